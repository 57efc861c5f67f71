"""What `pce view` writes, and what it refuses."""

import gzip
import json
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

import pce
from pce.viewer import animation, highlights, trace_schema
from pce.viewer.highlights import Played
from pce.viewer.replay import replay_of


def data_of(trace):
    return json.loads(gzip.decompress(trace.to_bytes()))


def texts_of(path):
    return [element.text for element in ElementTree.parse(path).findall("{*}text")]


def with_tree(trace, tree):
    trace = deepcopy(replace(trace, steps=trace.steps[:1]))
    trace.steps[0]["turns"][0]["notes"], trace.steps[0]["turns"][1]["notes"] = [{"tree": tree}], []
    return trace


def leaf(do, chosen=False):
    return {"do": do, "L": 0.5, "G": 0.25, "C": 0.1, "U": 0.025, "chosen": chosen}


def test_a_usual_page_is_small_and_needs_neither_scenario_nor_settings(trace):
    page = pce.view(trace, out="a.html").read_bytes()
    assert len(page) < 200_000
    assert pce.view(replace(trace, scenario={}, settings=[]), out="b.html").read_bytes() == page


def test_a_wildcard_may_also_name_the_files_beside_the_traces():
    files = sorted(Path(__file__).parents[2].glob("stored/1/results/traces/*/*"))
    assert len(files) == 4
    assert pce.view(*files, out="a.html").read_text("utf-8").count('class="replay"') == 2


def test_a_gif_has_a_frame_for_each_step_up_to_its_limit(small, monkeypatch):
    with Image.open(pce.view(small, out="a.gif")) as gif:
        frames = {frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(gif)}
    assert len(frames) == len(small.steps) + 1
    monkeypatch.setattr(animation, "MOST_FRAMES", 5)
    with Image.open(pce.view(small, out="a.gif")) as gif:
        assert 2 < gif.n_frames <= 5


def test_an_svg_holds_the_tree_and_markup_stays_text(small):
    choices = {"choices": [leaf("</text><script>\x00"), leaf("wait")]}
    tree = {"assumption": 'a & "b" <c>', "true": leaf("go", chosen=True), "false": choices}
    texts = texts_of(pce.view(with_tree(small, tree), out="a.svg"))
    assert {'a & "b" <c>?', "</text><script>\\x00", "go", "wait", "yes", "no"} <= set(texts)
    assert texts[1:5] == ["0.50", "0.25", "0.10", "+0.025"]


def test_step_and_agent_choose_the_last_tree_up_to_then(trace):
    noted = [n for n, step in enumerate(trace.steps[:13]) if "notes" in step["turns"][1]]
    texts = texts_of(pce.view(trace, out="a.svg", step=12, agent=1))
    assert f"household-3: agent 1, step {noted[-1]}" in texts


def test_what_cannot_be_written_is_refused(small):
    long = replace(small, steps=small.steps[:1] * (trace_schema.MOST_STEPS + 1))
    Path("folder.html").mkdir()
    for sources, options, message in [
        ([small], {"out": "a.png"}, r"\.html, \.gif or \.svg"),
        ([small], {"out": "a.gif", "step": 3}, "need an .svg"),
        ([small], {"out": "a.svg", "agent": 4}, "The first is agent 0's"),
        ([small], {"out": "a.svg", "step": -1}, "whole number"),
        ([small], {"out": "folder.html"}, "another file"),
        ([small, small], {"out": "a.gif"}, "one episode"),
        ([[small, small]], {"out": "a.html"}, "a list cannot be viewed"),
        ([small] * 61, {"out": "a.html"}, "1 to 60"),
        ([long], {"out": "a.html"}, "at most 10,000"),
        ([with_tree(small, {"choices": [leaf("a")] * 201})], {"out": "a.svg"}, "200 leaves"),
        ([with_tree(small, {"assumption": "half"})], {"out": "a.svg"}, "no decision tree"),
        (["missing.json.gz"], {"out": "a.html"}, "No such file"),
        (["folder.html"], {"out": "a.html"}, "not a results folder"),
    ]:
        with pytest.raises(pce.InputError, match=message):
            pce.view(*sources, **options)
    assert list(Path().iterdir()) == [Path("folder.html")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data.update(version=3), "Upgrade pce"),
        (
            lambda data: data["steps"][3]["changes"].update(cell=[[0, 30]]),
            "t.json: steps[3].changes.cell[0][1]: this part of the trace is damaged",
        ),
    ],
)
def test_a_damaged_or_newer_trace_gets_one_line_and_status_2(small, damage, message):
    data = data_of(small)
    damage(data)
    Path("t.json").write_text(json.dumps(data))
    command = [sys.executable, "-m", "pce", "view", "t.json", "--out", "a.html"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value[:2]):
            yield (*path, key)
            yield from paths_in(item, (*path, key))


@pytest.mark.slow
@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_damage_anywhere_is_refused_or_does_no_harm(small, choose):
    data = part = data_of(replace(small, steps=small.steps[:2], scenario={}, settings=[]))
    *path, last = choose.draw(st.sampled_from(list(paths_in(data))))
    for key in path:
        part = part[key]
    part[last] = choose.draw(st.sampled_from([None, -7, 10**400, float("nan"), "\ud800", [], {}]))
    if choose.draw(st.booleans()):
        del part[last]
    Path("t.json").write_text(json.dumps(data))
    for ending in ("html", "svg", "gif"):
        try:
            pce.view("t.json", out=f"a.{ending}")
        except pce.InputError as error:
            assert "\n" not in str(error)


def test_a_large_folder_shows_the_widest_gaps_and_the_failures():
    def played(arm, seed, steps, success=True):
        return Played(arm, "", ("house", seed, 0), steps, success, "", Path(f"{arm}{seed}"))

    episodes = [played(arm, seed, 40) for seed in range(100) for arm in "ab"]
    wide, wider = (
        [played("a", 100, 40), played("b", 100, 50)],
        [played("a", 101, 60), played("b", 101, 9)],
    )
    failed = played("b", 102, 250, success=False)
    episodes += [*wide, *wider, failed]
    assert highlights.contrasts(episodes, "a") == [tuple(wider), tuple(wide)]
    assert highlights.watchable(episodes, "a") == episodes[:55] + episodes[-5:]


def test_a_result_without_a_trace_shows_as_text_in_a_notebook():
    result = pce.run_episode(team="greedy", settings={"rules.max_steps": 1}, trace=False)
    assert result._repr_html_() is None


def test_a_crash_is_no_contrast_and_a_success_on_the_last_step_is_one():
    def played(arm, seed, steps, success, crashed=False):
        return Played(arm, "", ("house", seed, 0), steps, success, "", None, crashed)

    close = played("a", 0, 250, True), played("b", 0, 250, False)
    crash = played("a", 1, 30, True), played("b", 1, 250, False, crashed=True)
    assert highlights.contrasts([*close, *crash], "a") == [close]


def test_a_gif_says_that_a_message_was_lost():
    def speech(loss):
        result = pce.run_episode(
            team="greedy,greedy", comm="silent,always", settings={"channel.loss": loss}
        )
        moments = animation._moments(replay_of(result.trace))
        return {says.split('"')[0] for m in moments for *_, says in m.agents if says}

    assert speech(0) == {"says "}
    assert speech(1) == {"says (lost to 0) "}
