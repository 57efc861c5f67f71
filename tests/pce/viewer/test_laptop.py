"""The report and the viewer as they are used on a laptop: history, keys, small print and signs."""

from pathlib import Path

import pytest
from houses import Idle, flat

import pce
from pce.envs import At, Message, Text

SETTLE = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def hurried(steps):
    return {"team": "greedy,greedy", "set": {"rules.max_steps": steps}}


def report_of(folder, traces="all", **arms):
    out = folder / "out"
    pce.compare(arms=arms, episodes=2, workers=1, out=out, traces=traces, progress=False)
    pce.report(out, html=folder / "report.html")
    return folder / "report.html"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return report_of(tmp_path_factory.mktemp("report"), pair=hurried(250), brief=hurried(3))


@pytest.fixture(scope="module")
def large():
    return pce.run_episode(suite="large", team="greedy,greedy", settings={"rules.max_steps": 12})


def step_of(page):
    return int(page.inner_text("#clock").split()[1])


def width_of(page, pane=".pane"):
    return page.locator(f"{pane} .walls").bounding_box()["width"]


def assert_report_at(page, top, address):
    page.wait_for_selector("#report h1")
    page.wait_for_function(f"Math.abs(scrollY - {top}) < 2", timeout=5000)
    assert page.url == address


@pytest.mark.slow
def test_back_forward_and_reload_return_to_what_was_on_the_screen(visit, report):
    page = visit(report, "#report td")
    page.click("#report summary")
    link = page.locator("text=Watch").nth(1)
    link.evaluate("(link) => link.scrollIntoView({block: 'center'})")
    top, address = page.evaluate("scrollY"), page.url
    assert top > 200
    link.click()
    page.wait_for_selector(".two .body")
    page.click("nav button:has-text('Messages')")
    page.select_option("#speed", "15")
    for key in ("Shift+ArrowRight", "1", "+", "d"):
        page.keyboard.press(key)
    walls = page.locator(".walls").first.bounding_box()

    page.go_back()
    assert_report_at(page, top, address)
    assert link.evaluate("(link) => link === document.activeElement")
    for go in (page.go_forward, page.reload):
        go()
        page.wait_for_selector(".two .body")
        page.evaluate(SETTLE)
        assert (step_of(page), page.input_value("#speed")) == (10, "15")
        assert page.inner_text("nav [aria-pressed=true]").startswith("Messages")
        assert page.inner_text(".caption").startswith("What agent 1 knows")
        assert page.locator(".walls").first.bounding_box() == pytest.approx(walls, abs=1)
    page.click("#back")
    assert_report_at(page, top, address)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    bottom = page.evaluate("scrollY")
    page.reload()
    assert_report_at(page, bottom, address)
    assert page.locator("#report details[open]").count() == 1


@pytest.mark.slow
def test_a_replay_that_is_left_while_it_loads_stays_away(visit, report):
    page = visit(report, "#report td")
    page.evaluate("""() => {
      const json = Response.prototype.json;
      const gate = new Promise((open) => { window.letIn = open; });
      window.loads = [];
      Response.prototype.json = function () {
        loads.push(gate.then(() => json.call(this)));
        return loads.at(-1);
      };
    }""")
    page.click("text=Watch")
    page.wait_for_function("loads.length === 2")
    page.go_back()
    page.evaluate(f"letIn(), Promise.all(loads).then(() => {SETTLE})")
    assert page.is_visible("#report h1")


@pytest.mark.slow
def test_the_address_follows_a_replay_that_is_playing(visit, trace):
    page = visit(pce.view(trace, out="a.html"))
    page.click("#play")
    midway = [f"step={step}&" for step in range(1, len(trace.steps))]
    page.wait_for_url(lambda url: any(step in url for step in midway))


def test_a_control_that_has_the_focus_keeps_its_own_keys(visit, trace):
    page = visit(pce.view(trace, out="a.html"))
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.locator("#next:focus").count():
            break
    page.keyboard.press(" ")
    assert (step_of(page), page.inner_text("#play")) == (1, "Play")
    for button in ("#views button >> nth=2", ".team button >> nth=0", "nav button >> nth=1"):
        page.press(button, " ")
        assert page.get_attribute(button, "aria-pressed") == "true"
    page.press("#scrub", "ArrowUp")
    assert step_of(page) == 2

    spoken = [n for n, step in enumerate(trace.steps) for _ in step["messages"]]
    page.press(".message button >> nth=1", " ")
    assert page.inner_text(":focus") == f"step {spoken[1]}" == f"step {step_of(page)}"
    page.press("[popovertarget]", " ")
    assert page.is_visible("#help")
    page.keyboard.press("Escape")

    page.click("#previous")  # a click leaves the keys to the replay
    page.keyboard.press(" ")
    assert page.inner_text("#play") == "Pause"


def test_the_arrows_scroll_a_long_panel_that_has_the_focus(visit):
    class Wordy(Idle):
        def act(self, mind):
            self.context.note(text="line\n" * 200)
            return super().act(mind)

    page = visit(pce.view(pce.run_episode(scenario=flat(max_steps=3), team=[Wordy]), out="a.html"))
    page.press("nav button >> nth=2", "Tab")
    page.keyboard.press("End")
    page.wait_for_function("document.querySelector('.panel').scrollTop > 100", timeout=5000)
    assert step_of(page) == 0


def assert_names_can_be_read(page, trace):
    """Large enough, whole, apart, and on most of the cells that hold furniture."""
    names = page.eval_on_selector_all(
        ".house .piece text, .name:not(.covered) text, .label text",
        """(all) => all.map((text) => ({
          words: text.textContent,
          size: parseFloat(getComputedStyle(text).fontSize),
          beside: !text.closest(".piece"),
          ...text.getBoundingClientRect().toJSON(),
        }))""",
    )
    assert min(name["size"] for name in names) >= 11
    assert [name["words"] for name in names if name["words"].endswith(".")] == []
    beside = [name for name in names if name["beside"]]
    for n, a in enumerate(beside):
        for b in beside[:n]:
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) < 4, (a, b)
    named = page.locator(".piece:has(text), .name:not(.covered), .wanted").count()
    assert named > len({piece["cell"] for piece in trace.layout["furniture"]}) / 2


@pytest.mark.slow
def test_a_large_house_has_names_and_zooms_and_moves_by_keyboard(visit, large):
    page = visit(pce.view(large, out="a.html"))
    assert_names_can_be_read(page, large.trace)
    target = large.trace.names["furniture"][large.trace.layout["goal"][0]["piece"]]
    assert target in page.locator(".house text").all_text_contents()

    whole, frame = width_of(page), page.locator(".house").bounding_box()
    for key in "+=++":
        page.keyboard.press(key)
    assert width_of(page) > 4 * whole
    assert page.locator(".house .piece:not(:has(text))").count() == 0
    for agent in "10":
        page.keyboard.press(agent)
        body = page.locator(f".house .body.agent{agent}").bounding_box()
        assert 0 < body["x"] - frame["x"] < frame["width"]
        assert 0 < body["y"] - frame["y"] < frame["height"]
    for key, edge in (("w", "y"), ("a", "x")):
        for _ in range(20):
            page.keyboard.press(key)
        assert 0 < page.locator(".walls").bounding_box()[edge] - frame[edge] < 100
    page.keyboard.press("-")
    assert 3 * whole < width_of(page) < 4 * whole
    page.keyboard.press("f")
    assert width_of(page) == pytest.approx(whole)


def test_a_watch_and_help_house_has_names(visit, data):
    settings = {"rules.max_steps": 3}
    result = pce.run_episode(
        scenario=data / "cwah_test.json", task=0, team="greedy", settings=settings
    )
    assert_names_can_be_read(visit(pce.view(result, out="a.html")), result.trace)


def test_two_houses_zoom_together(visit, small):
    page = visit(pce.view(small, small, out="a.html"))
    whole = width_of(page, ".pane:last-child")
    page.locator(".house").first.hover()
    page.mouse.wheel(0, -400)
    page.wait_for_function(
        f"document.querySelector('.pane:last-child .walls').getBBox().width > {2 * whole}",
        timeout=5000,
    )


def assert_whole_on_screen(page, selector):
    page.wait_for_selector(selector)
    assert page.locator(selector).first.evaluate("""(element) => new Promise((done) => {
      if (element.scrollHeight > element.clientHeight + 1) done(0);
      new IntersectionObserver(([seen]) => done(seen.intersectionRatio)).observe(element);
    })""") == pytest.approx(1, abs=0.01)


def test_the_key_and_the_tip_of_a_crowded_cell_fit_the_window(visit):
    objects = [{"class": "plate", "on": "counter"}] * 200
    furniture = [{"class": kind, "at": [x, 0]} for x, kind in enumerate(["counter", "table"])]
    scenario = flat(max_steps=1, objects=objects, furniture=furniture)
    result = pce.run_episode(scenario=scenario, team=[Idle])
    page = visit(pce.view(result, result, out="a.html"))
    page.set_viewport_size({"width": 1366, "height": 625})  # what a browser's own bars leave
    page.evaluate(SETTLE)
    page.locator("[data-piece='0']").first.hover(force=True)
    assert_whole_on_screen(page, ".tip")
    assert page.inner_text(".tip").endswith("and 176 more")
    page.click("[popovertarget]")
    assert_whole_on_screen(page, "#help")
    for words in ("out of range", "utility", "a decision", "zoom in"):
        assert words in page.inner_text("#help")


def test_the_tip_follows_the_steps_while_the_pointer_rests(visit, small):
    page = visit(pce.view(small, out="a.html"))
    piece = next(piece for step in small.steps for piece, _ in step["changes"].get("open", ()))
    page.locator(f"[data-piece='{piece}']").hover(force=True)
    assert ", closed" in page.inner_text(".tip")
    page.keyboard.press("End")
    assert ", open" in page.inner_text(".tip")


def one_message(size=2, sure=True, **channel):
    """Agent 0 speaks once. Agent 1 is in another room, and agent 2 is in the speaker's."""
    scenario = flat(max_steps=3, starts=[[1, 1], [6, 1], [2, 1]])

    class Once(pce.Strategy):
        spoke = False

        def speak(self, mind, planned_action):
            guess = At(scenario.objects[0], scenario.places[0], 0.4, 0)
            first, self.spoke = mind.briefing.agent == 0 and not self.spoke, True
            return Message([Text("hello") if sure else guess]) if first else None

    settings = {f"channel.{name}": value for name, value in channel.items()}
    return pce.run_episode(scenario=scenario, team=[Idle] * size, comm=Once, settings=settings)


@pytest.mark.slow
def test_each_fate_of_a_message_has_its_own_shape_and_words(visit):
    shapes = {}
    for how, fate, words in [
        ({}, "delivered", "delivered to 1"),
        ({"loss": 1}, "lost", "lost to 1"),
        ({"range": "room"}, "out of range", "out of range of agent 1"),
        ({"range": 4.5}, "out of range", "out of range of agent 1"),
        ({"range": 5, "loss": 1}, "lost", "lost to 1"),
        (
            {"range": "room", "size": 3},
            "partly delivered",
            "out of range of agent 1; delivered to 2",
        ),
        ({"sure": False}, "held back", "held back"),
        ({"delay": 9}, "on its way at the end", "still on its way to 1"),
        ({"size": 1}, "out of range", "nobody to hear it"),
    ]:
        page = visit(pce.view(one_message(**how), out=f"{len(list(Path().iterdir()))}.html"))
        assert words in page.get_attribute(".said", "title")
        assert page.locator(".said svg").bounding_box()["width"] >= 11
        shapes[fate] = page.get_attribute(".said path", "d")
        if fate != "delivered":
            assert f"1 {fate}" in page.inner_text(".fates")
            assert words in page.inner_text(".doing")
    assert len(set(shapes.values())) == 6


def contrasts_in(page):
    table = "h2:text('Where the arms differed most') + div tr:has(td)"
    return [row.split("\t") for row in page.locator(table).all_inner_texts()]


@pytest.mark.slow
def test_the_report_offers_no_pair_that_both_failed_or_that_lacks_a_trace(visit, tmp_path):
    arms = {"brief": hurried(3), "briefer": hurried(2), "pair": hurried(250)}
    page = visit(report_of(tmp_path, traces="failures", **arms), "#report td")
    assert [(row[1], row[-1]) for row in contrasts_in(page)] == [("pair", "no trace of pair")] * 2
    assert "--traces all" in page.inner_text("#report")
    assert page.get_by_role("link", name="Watch").count() == 4  # the failures
