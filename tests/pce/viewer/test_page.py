"""The page, in a real browser, against the trace."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest
import sensible
from houses import Idle, Names, flat
from server import Server

import pce
from pce.envs import At, Message, Text
from pce.storage.companions import write_worth
from pce.storage.results_reader import read_results


def state_at(trace, step):
    state = deepcopy(trace.start)
    for record in trace.steps[:step]:
        for name, changes in record["changes"].items():
            for index, value in changes:
                state[name][index] = value
    return state


def numbers(page, selector, name):
    script = "(all, name) => all.map((element) => Number(element.dataset[name]))"
    return page.eval_on_selector_all(selector, script, name)


def cells(page, selector):
    return [row.split("\t") for row in page.locator(selector).all_inner_texts()]


def assert_shows(page, trace, step, pane=".pane"):
    state, layout = state_at(trace, step), trace.layout
    assert numbers(page, f"{pane} .house [data-agent]", "cell") == state["cell"]
    lying = {
        obj: place
        for obj, place in enumerate(state["place"])
        if (layout["object"][obj]["needed"] or layout["object"][obj]["carrier"]) and place >= 6
    }
    drawn = (numbers(page, f"{pane} .thing[data-object]", name) for name in ("object", "place"))
    assert dict(zip(*drawn, strict=True)) == lying
    assert numbers(page, f"{pane} .piece.open", "piece") == [
        piece for piece, is_open in enumerate(state["open"]) if is_open
    ]
    met = [text.strip("✓ ") for text in page.locator(f"{pane} .goal b").all_inner_texts()]
    assert met == [f"{n}/{t['count']}" for n, t in zip(state["met"], layout["goal"], strict=True)]


def leaves_of(node):
    return leaves_of(node["true"]) + leaves_of(node["false"]) if "assumption" in node else [node]


@pytest.mark.slow
def test_keys_buttons_the_slider_and_the_timeline_move_through_the_episode(visit, trace):
    page, last = visit(pce.view(trace, out="a.html")), len(trace.steps)
    track = page.locator(".track").bounding_box()

    def drag():
        page.mouse.move(track["x"] + 3, track["y"] + track["height"] - 4)
        page.mouse.down()
        page.mouse.move(track["x"] + track["width"] * 9.5 / (last + 1), track["y"], steps=3)
        page.mouse.up()

    for act, step in [
        (lambda: page.keyboard.press("ArrowLeft"), 0),
        (lambda: page.keyboard.press("Shift+ArrowRight"), 10),
        (lambda: page.click("#next"), 11),
        (lambda: page.keyboard.press("End"), last),
        (lambda: page.click("#previous"), last - 1),
        (lambda: page.fill("#scrub", "17"), 17),
        (lambda: page.keyboard.press("ArrowRight"), 18),
        (drag, 9),
    ]:
        act()
        assert page.inner_text("#clock") == f"step {step} of {last}"
        assert_shows(page, trace, step)
    page.select_option("#speed", "60")
    page.keyboard.press(" ")
    page.wait_for_selector(f"#clock:text('step {last} of')")
    assert page.inner_text("#play") == "Play"


def test_an_agents_view_holds_what_it_knows_and_its_belief_shades_the_places(visit, small):
    page, the = visit(pce.view(small, out="a.html")), Names(flat())
    assert numbers(page, ".thing[data-object]", "object") == [the.plate.index, the.basket.index]
    page.click("#views button:nth-child(3)")  # agent 1, alone in the hall
    assert numbers(page, ".thing[data-object]", "object") == []
    assert numbers(page, ".house [data-agent]", "cell") == [-1, 18]
    assert numbers(page, ".house .unseen", "room") == [the.kitchen.index]

    page.select_option("#object", label=str(the.plate))
    [(_, believed)] = small.steps[0]["turns"][1]["beliefs"]
    assert numbers(page, ".house .shade", "place") == [place for place, _ in believed]
    assert numbers(page, ".truly", "place") == [the.in_cabinet.index]
    place, chance = believed[0]
    assert page.inner_text(".belief tr:has(td)").split() == [
        *small.names["place"][place].split(),
        f"{chance:.0%}",
    ]
    page.locator("#object").blur()
    page.keyboard.press("t")
    assert_shows(page, small, 0)
    page.wait_for_url(lambda url: url.endswith("object=0"))
    page.reload()
    page.wait_for_selector(".truly")


def test_a_decision_shows_its_tree_and_the_chosen_leaf(visit, trace):
    page = visit(pce.view(trace, out="a.html"))
    trees = {
        step: note["tree"]
        for step, record in enumerate(trace.steps)
        for note in record["turns"][1].get("notes", ())
        if "tree" in note
    }
    page.click(".team button:nth-child(2)")
    for step, tree in list(trees.items())[:4]:
        assert f"decided in step {step}" in page.inner_text(".panel h3")
        leaves = leaves_of(tree)
        assert page.locator(".leaf span").all_inner_texts() == [leaf["do"] for leaf in leaves]
        assert [float(figure) for row in cells(page, ".leaf") for figure in row[1:]] == (
            pytest.approx([leaf[letter] for leaf in leaves for letter in "LGCU"], abs=0.0051)
        )
        assert [page.inner_text(".chosen span")] == [x["do"] for x in leaves if x["chosen"]]
        page.keyboard.press("ArrowDown")


@pytest.mark.slow
def test_a_search_and_a_plug_ins_own_notes_are_shown(visit):
    class Noting(Idle):
        def act(self, mind):
            options = [{"do": "go", "visits": 90, "value": -12.5, "prior": 0.7}]
            self.context.note(search=options, tree={"true": 1}, effort="some", mood=[1, None])
            return super().act(mind)

    result = pce.run_episode(scenario=flat(max_steps=2), team=[Noting])
    page = visit(pce.view(result, out="a.html"))
    assert page.inner_text(".search .chosen").split() == ["go", "90", "-12.50", "0.70"]
    notes = page.locator(".note").all_inner_texts()
    assert notes == ['tree {"true": 1}', "effort some", "mood [1, null]"]


def test_messages_show_their_fate_and_worth_and_markup_stays_text(visit, nasty):
    scenario = flat(
        name=nasty,
        verbatim=True,
        max_steps=8,
        objects=[{"class": nasty, "on": "counter"}, {"class": "plate", "on": "counter"}],
        furniture=[{"class": kind, "at": [x, 0]} for x, kind in enumerate(["counter", "table"])],
    )

    class Talking(pce.Strategy):
        def speak(self, mind, planned_action):
            guess = At(scenario.objects[0], scenario.places[0], 0.4, 0)
            return Message([Text(nasty), guess]) if mind.briefing.agent == 0 else None

    settings = {"channel.loss": 0.5}
    trace = pce.run_episode(
        scenario=scenario, team=[Idle] * 2, comm=Talking, settings=settings
    ).trace
    trace.save("t.json.gz")
    worth = {"worth": 3.0, "spread": 0.5, "pairs": [], "measure": "steps", "kinds": {}}
    write_worth(Path("t.json.gz"), [worth | {"step": 2, "sender": 0, "text": nasty}])
    page = visit(pce.view("t.json.gz", out="a.html"))
    page.click(".said[data-step='2']")
    assert "worth +3.0 ± 0.5 steps" in page.inner_text(".latest")
    sent = [step["messages"][0] for step in trace.steps]
    assert {bool(message["missed"]) for message in sent} == {True, False}
    for message, shown in zip(sent, page.locator(".message").all_inner_texts(), strict=True):
        assert ("lost to 1" if message["missed"] else "delivered to 1") in shown
        assert f"{nasty}\nheld back {scenario.objects[0]} is on counter 3 (40%)" in shown
    page.locator("[data-piece='0']").hover()
    assert str(scenario.objects[0]) in page.inner_text(".tip")
    assert page.inner_text("#scenario") == scenario.name
    assert page.locator("img").count() == 0


@pytest.mark.slow
def test_prompts_replies_and_fallbacks_show_as_text_in_a_notebook(visit, nasty):
    def answer(request):
        return nasty if sensible.stage_of(request) != "planner" else f"{nasty} \ud83d"

    with Server(answer) as server:
        settings = {"llm.model": "scripted", "llm.base_url": server.url, "llm.prompts": "brief"}
        result = pce.run_episode(scenario=flat(max_steps=2), team="pce", settings=settings)
    Path("notebook.html").write_text(f"<meta charset=utf-8>{result._repr_html_()}", "utf-8")
    frame = visit(Path("notebook.html"), "iframe").frame_locator("iframe")
    assert "malformed" in frame.locator(".warning").inner_text()
    passages = frame.locator("pre").all_text_contents()
    assert passages[0] == result.exchanges[0]["messages"][0]["content"]
    assert passages[-2] == nasty
    assert frame.locator("img").count() == 0
    frame.locator("#next").click()
    assert frame.locator("#clock").inner_text() == "step 1 of 2"


@pytest.mark.slow
def test_the_report_leads_to_two_arms_on_one_clock_and_to_the_failures(visit, nasty):
    arms = {"pair": {"team": "greedy,greedy"}, nasty: {"team": "greedy"}}
    arms["hurried"] = {"team": "greedy", "set": {"rules.max_steps": 3}}
    pce.compare(arms=arms, episodes=2, workers=1, out="out", progress=False)
    pce.report("out", html="report.html")
    rows = list(read_results("out").rows)
    pairs = [(b, r) for b in rows[::3] for r in rows if r["seed"] == b["seed"]]
    widest = max(pairs, key=lambda pair: abs(pair[0]["steps"] - pair[1]["steps"]))

    page = visit(Path("report.html"), "#report td")
    assert page.get_by_role("cell", name=nasty, exact=True).count() >= 3
    assert page.locator("img:not([src^='data:'])").count() == 0 < page.locator("img").count()
    assert ["rules.max_steps", "null", "null", "3"] in cells(page, "#report tr")
    page.click("text=Watch")
    page.fill("#scrub", "7")
    for number, row in enumerate(widest, 1):
        pane = f".pane:nth-child({number})"
        assert page.inner_text(f"{pane} h2").startswith(row["arm"])
        assert_shows(page, pce.Trace.load(Path("out", row["trace"])), 7, pane)
    page.click("#back")
    page.locator("text=Watch").last.click()
    page.wait_for_selector(".one h2:has-text('hurried')")

    page = visit(pce.view("out", out="all.html"))
    page.select_option("#right", label="hurried")
    page.wait_for_selector("h2:has-text('hurried')")
    page.select_option("#scenario", label="household-1")
    page.wait_for_selector(f"h2:has-text('pair solved in {rows[3]['steps']} steps')")
    assert page.locator("h2:has-text('hurried')").count() == 1


@pytest.mark.slow
@pytest.mark.parametrize(("suite", "size"), [("large", 6), ("transport", 2), ("evening", 1)])
def test_every_step_can_be_shown_and_no_label_covers_another(visit, suite, size):
    result = pce.run_episode(suite=suite, team=["greedy"] * size, settings={"rules.max_steps": 50})
    page = visit(pce.view(result, out="a.html"))
    script = """(steps) => {
      const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
      const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      let clashes = 0;
      for (let step = 0; step <= steps; step++) {
        ["ArrowRight", "t0o1"[step % 4]].forEach(press);
        const boxes = [...document.querySelectorAll(".label text")].map((e) => e.getBoundingClientRect());
        clashes += boxes.filter((a, n) => boxes.slice(0, n).some((b) => meet(a, b))).length;
      }
      return clashes;
    }"""  # noqa: E501
    assert page.evaluate(script, result.steps) == 0
    assert page.evaluate("document.documentElement.scrollHeight") == 768
    before = page.locator(".walls").bounding_box()["width"]
    page.mouse.move(400, 300)
    page.mouse.wheel(0, -400)
    page.wait_for_function(f"document.querySelector('.walls').getBBox().width > {2 * before}")


@pytest.mark.slow
def test_an_episode_of_no_steps_can_be_shown(visit, small):
    page = visit(pce.view(replace(small, steps=[]), out="a.html"))
    for key in ("0", "o", " ", "ArrowDown", "t"):
        page.keyboard.press(key)
    assert_shows(page, small, 0)
