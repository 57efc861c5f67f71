"""The pages, in Chromium."""

import json
from pathlib import Path

import pytest
from houses import Idle, flat
from participants import Seat, fetch, playing, studying

import pce

pytestmark = pytest.mark.slow

OUT = Path("out")
MARKUP = "<img src=x onerror=alert(1)> & </script>"


@pytest.fixture
def page(browser):
    """An error in a script, or a dialog that the test did not expect, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 768}), []
    context.on("weberror", lambda error: faults.append(error.error.stack))
    page = context.new_page()
    page.on(
        "dialog",
        lambda dialog: (
            dialog.accept() if "Delete" in dialog.message else faults.append(dialog.message)
        ),
    )
    yield page
    context.close()
    assert faults == []


def settled(page, turn):
    """The screen that follows a seat's input number `turn`."""
    busy = "[data-screen=thinking], [data-screen=loading]"
    return page.wait_for_selector(f'body[data-turn="{turn}"]:not({busy})').get_attribute(
        "data-screen"
    )


def begin(page, address):
    page.goto(address)
    page.get_by_role("button", name="Start playing").click()


def click_on(page, selector):
    """With the pointer, where the thing is drawn."""
    box = page.locator(selector).first.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_an_episode_by_clicks_on_the_map_and_then_its_replay(page):
    with playing(OUT, ["human", Idle], "silent", scenario=flat()) as [address]:
        begin(page, address)
        assert "Put a plate on the table in the hall" in page.inner_text("#goal")
        click_on(page, "#map .piece[data-piece='1']")
        settled(page, 1)
        assert page.inner_text("#news") == "You opened the cabinet. Inside: a plate."
        page.locator("#facts li.wanted", has_text="Plate").get_by_text("Tell").click()
        settled(page, 2)
        assert "A plate is in the cabinet" in page.inner_text("#chat")
        click_on(page, "#map [data-object] .thing")
        settled(page, 3)
        assert "plate" in page.inner_text("#hands")
        click_on(page, "#map [data-room='1']")
        settled(page, 4)
        assert page.inner_text("#news") == "You are in the hall."
        click_on(page, "#map .target")
        assert settled(page, 5) == "result" and "You did it!" in page.inner_text("dialog")
        assert f"in {page.inner_text('#clock b').split()[1]} steps" in page.inner_text("dialog")
        with page.expect_popup() as replay:
            page.get_by_text("Watch the replay").click()
        replay.value.wait_for_selector(".body")


def test_an_episode_by_keyboard_alone(page):
    with playing(OUT, "human,greedy", suite="visitor") as [address]:
        page.goto(address)
        page.wait_for_selector("dialog[open]")
        page.keyboard.press("Enter")
        page.keyboard.type(f"t{MARKUP}\n")
        settled(page, 1)
        assert MARKUP in page.inner_text("#chat") and not page.locator("img").count()
        page.keyboard.type("asay we need\n")
        settled(page, 2)
        assert "We need to put" in page.inner_text("#chat")
        for turn in range(3, 80):
            if turn % 2:
                page.keyboard.press("1")
            else:
                for key in ("ArrowDown", "ArrowUp", "Enter"):
                    page.keyboard.press(key)
            if settled(page, turn) == "result":
                break
        assert "You did it!" in page.inner_text("dialog")


def test_a_double_click_a_reload_a_second_tab_and_a_lost_answer_repeat_nothing(page):
    def wait_a_step(tab, clicks=1):
        tab.get_by_role("button", name="Wait one step").click(click_count=clicks, delay=40)

    def lose_the_answer(route):
        answer = route.fetch()
        if mended:
            route.fulfill(response=answer)
        else:
            route.abort()

    mended = False
    with playing(OUT, ["human", Idle], "silent", scenario=flat()) as [address]:
        begin(page, address)
        wait_a_step(page, clicks=2)
        settled(page, 1)
        page.reload()
        settled(page, 1)
        page.route("**/screen", lambda route: route.abort())  # so that this tab stays behind
        tab = page.context.new_page()
        tab.goto(address)
        settled(tab, 1)
        wait_a_step(tab)
        settled(tab, 2)
        wait_a_step(page)
        settled(page, 2)
        tab.route("**/input", lose_the_answer)
        wait_a_step(tab)
        tab.get_by_text("The connection is lost").wait_for()
        mended = True
        settled(tab, 3)
        assert tab.is_hidden("#notice") and tab.inner_text("#clock b") == "Step 3"
        assert json.loads(fetch(f"{address}/screen")[1])["turn"] == 3


def test_one_of_two_people_is_told_to_wait_and_reads_what_the_other_wrote(page):
    with playing(OUT, "human,human", scenario=flat()) as (address, partners):
        begin(page, address)
        page.keyboard.press("1")
        assert settled(page, 1) == "waiting" and page.is_disabled("#quit")
        assert page.inner_text("#news") == "Waiting for your partner…"
        Seat(partners).send("order", order={"say": MARKUP})
        page.wait_for_selector("body[data-screen=asked]")
        assert MARKUP in page.inner_text("#chat") and page.is_enabled("#quit")


@pytest.mark.parametrize("house", ["visitor", "C-WAH"])
def test_all_is_in_view_on_a_laptop_and_on_a_large_screen(page, house, request):
    source = {"suite": house}
    if house == "C-WAH":
        source = {"scenario": request.getfixturevalue("data") / "cwah_test.json", "tasks": [0]}
    with playing(OUT, "human,greedy", **source) as [address]:
        begin(page, address)
        for width, height in ((1366, 768), (1920, 1080)):
            page.set_viewport_size({"width": width, "height": height})
            page.reload()
            settled(page, 0)
            for part in (
                "#goal li",
                "#hands",
                "#facts li",
                "#moves button",
                "#words",
                "#map .floor",
            ):
                for box in (each.bounding_box() for each in page.locator(part).all()[:5]):
                    assert 0 <= box["x"] < box["x"] + box["width"] <= width, part
                    assert 0 <= box["y"] < box["y"] + box["height"] <= height, part
                assert page.locator(part).count()


def test_a_study_from_consent_to_code(page, study_file):
    file = study_file(practice=True, instructions=MARKUP, completion_code="DONE42")
    with studying(file, OUT) as (entrance, researcher):
        page.goto(f"{entrance}?pid=<b>7")
        page.get_by_text("I do not agree").click()
        assert not (OUT / "participants").exists()
        page.reload()
        page.get_by_text("I agree to take part").click()
        assert settled(page, 0) == "page" and MARKUP in page.inner_text("main")
        for turn in range(200):
            match settled(page, turn):
                case "asked":
                    if page.is_visible("dialog"):
                        page.get_by_text("Start playing").click()
                    page.click("#moves button")
                case "farewell":
                    break
                case screen:
                    if screen == "page" and turn:
                        page.get_by_label("6").check()
                        page.fill("textarea", MARKUP)
                    page.get_by_role("button", name="Continue").click()
        assert page.inner_text("#code") == "DONE42"
        page.goto(f"{entrance}?pid=<b>7")
        assert page.inner_text("#code") == "DONE42"
        lines = pce.report(OUT).records
        assert [
            (x["id"], x["scripted"], x["success"], x["trust"], x["remarks"]) for x in lines
        ] == [("<b>7", True, True, 6, MARKUP)] * 2
        page.goto(researcher)
        assert "<b>7\tfinished (scripted)" in page.inner_text("table")
        page.get_by_role("button", name="Delete").click()
        page.get_by_text("Nobody has begun").wait_for()
    assert not any((OUT / "participants").iterdir())
