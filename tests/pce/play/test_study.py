"""`pce study` over HTTP, its file and its report."""

import csv
import json
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import mean
from threading import Event
from urllib.parse import urlsplit

import pytest
import sensible
from participants import Seat, command, fetch, studying
from scipy.stats import ttest_rel
from server import Server
from typer.testing import CliRunner

import pce
from pce.cli import app
from pce.play.study import balanced_orders
from pce.play.study_file import read_study
from pce.storage import study_folder

OUT = Path("out")
ONE_STEP = {"rules.max_steps": 1}


def people(researcher):
    return json.loads(fetch(f"{researcher}/progress")[1])["participants"]


def stored():
    return b"".join(path.read_bytes() for path in OUT.rglob("*") if path.is_file())


@pytest.mark.parametrize("count", range(1, 8))
def test_each_condition_is_equally_often_in_each_round_and_after_each_other(count):
    orders = balanced_orders("abcdefg"[:count])
    rounds = Counter(pair for order in orders for pair in enumerate(order))
    after = Counter(pair for order in orders for pair in pairwise(order))
    assert len(rounds) == count**2 and len(set(rounds.values())) == 1
    assert len(after) == count * (count - 1) and len(set(after.values())) <= 1


def test_a_study_from_joining_to_the_report(study_file):
    ratings, formula = [(2, 5), (6, 3), (1, 7), (4, 4)], '=HYPERLINK("x"),\n<b>'
    with studying(study_file(), OUT) as (entrance, researcher):
        seats = [Seat.joining(entrance, f"={n}") for n in range(4)]
        for seat, pair in zip(seats, ratings, strict=True):
            for rating in pair:
                seat.until("result")
                assert fetch(f"{seat.address}/replay")[0] == 404  # it names the strategy
                seat.until("page")
                seat.advance(rating, formula)
        assert [p["code"] for p in people(researcher)] == [s.screen["code"] for s in seats]
        sent = [fetch(entrance)[1], fetch(f"{entrance}/consent")[1], fetch(seats[0].address)[1]]
    sent = b"".join([*sent, *(data for seat in seats for data in seat.received)])
    assert [w for w in (b"hushed", b"chatty", b"narrate", b"silent", b"greedy") if w in sent] == []
    assert b"127.0.0.1" not in stored()

    run = CliRunner().invoke(app, ["report", "out", "--out", "tables"])
    assert "scripted participants, NOT PEOPLE" in run.output and ": people" not in run.output
    # The orders take turns, so the second and the fourth participant began with `chatty`.
    hushed, chatty = [2, 3, 1, 4], [5, 6, 7, 4]
    line = run.output.splitlines()[[*map(str.strip, run.output.splitlines())].index("trust") + 2]
    assert f"{mean(chatty):.2f} [" in line and f"+{mean(chatty) - mean(hushed):.2f} [" in line
    assert line.split()[-1] == f"{ttest_rel(chatty, hushed).pvalue:.3f}"
    assert [path.name for path in Path("tables").iterdir()] == ["report.csv"]
    with Path("tables/report.csv").open(encoding="utf-8", newline="") as file:
        lines = list(csv.DictReader(file))
    assert [int(line["trust"]) for line in lines] == [n for pair in ratings for n in pair]
    assert all(line["remarks"].startswith("'=HYPER") and line["id"][0] == "'" for line in lines)
    assert {(line["scripted"], line["reaction_seconds"]) for line in lines} == {("True", "0.5")}
    for line in lines:
        assert len(pce.Trace.load(OUT / line["trace"]).steps) == int(line["steps"])
    assert pce.worth(OUT / lines[1]["trace"], pairs=1, progress=False).records
    assert "small-1" in pce.view(OUT, out="rounds.html").read_text("utf-8")


def test_people_and_scripts_are_never_in_one_table(study_file):
    with studying(study_file(set=ONE_STEP), OUT) as (entrance, _):
        Seat.joining(entrance).until("farewell", rating=1)
        token = json.loads(fetch(f"{entrance}/join", {"key": "k" * 16})[1])["token"]
        Seat(f"{entrance.partition('/study/')[0]}/seat/{token}").until("farewell", rating=7)
    of_people, of_scripts = CliRunner().invoke(app, ["report", "out"]).output.split("NOT PEOPLE")
    assert "Fetching: people" in of_people and "7.00" in of_people and "7.00" not in of_scripts


def test_one_who_leaves_or_falls_silent_is_marked_and_their_order_is_given_out_again(
    study_file, monkeypatch
):
    with studying(study_file(participants=3), OUT) as (entrance, researcher):
        first, second, _ = (Seat.joining(entrance) for _ in range(3))
        assert fetch(f"{entrance}/join", {"key": "k" * 16}) == (
            422,
            b"This study is full. Thank you for your interest.",
        )
        assert second.send("leave")["screen"] == "left"
        assert second.send("order", order={"do": "wait"})["screen"] == "left"
        Seat.joining(entrance)
        assert [(p["status"], p["conditions"][0]) for p in people(researcher)] == [
            *(("playing", "hushed"), ("left", "chatty")),
            *(("playing", "hushed"), ("playing", "chatty")),
        ]
        with monkeypatch.context() as later:
            later.setattr(study_folder, "time", lambda: time.time() + 31 * 60)
            assert Counter(p["status"] for p in people(researcher)) == {"timed out": 3, "left": 1}
            Seat.joining(entrance)
            assert people(researcher)[-1]["conditions"][0] == "hushed"
        assert first.advance()["turn"] == 1


def test_one_who_leaves_at_the_questions_counts_for_the_partner_they_have_just_had(study_file):
    with studying(study_file(set=ONE_STEP), OUT) as (entrance, _):
        seat = Seat.joining(entrance)
        seat.until("page")
        seat.send("leave")
    assert "did not complete: hushed 1." in CliRunner().invoke(app, ["report", "out"]).output


def test_a_seat_is_reached_by_its_own_secret_and_by_nothing_else(study_file):
    with studying(study_file(), OUT) as (entrance, researcher):
        seat = Seat.joining(entrance, "P1", key="a" * 16)
        assert Seat.joining(entrance, "P1", key="a" * 16).address == seat.address
        status, said = fetch(f"{entrance}/join", {"key": "b" * 16, "id": "P1"})
        assert status == 422 and b"already begun" in said
        root, _, key = entrance.partition("/study/")
        for address in (f"researcher/{key}/progress", "seat/1", "seat/P1", "study/x/consent"):
            assert fetch(f"{root}/{address}")[0] == 404
        foreign = fetch(f"{researcher}/delete", {"participant": 1}, sec_fetch_site="cross-site")
        assert foreign[0] == 403 and len(people(researcher)) == 1


def test_an_id_is_stored_only_if_the_study_asks_and_deleting_leaves_nothing(study_file):
    with studying(study_file(id_parameter=None, set=ONE_STEP), OUT) as (entrance, researcher):
        gone, kept = Seat.joining(entrance, "Ada"), Seat.joining(entrance)
        gone.until("farewell", text="my own words")
        pce.report(OUT).save(OUT)
        assert b"my own words" in stored() and b"Ada" not in stored()
        fetch(f"{researcher}/delete", {"participant": 1})
        assert fetch(f"{gone.address}/screen")[0] == 404 and kept.advance()
        Seat.joining(entrance)
        assert [(p["number"], p["conditions"][0]) for p in people(researcher)] == [
            (2, "chatty"),
            (3, "hushed"),
        ]
    assert b"my own words" not in stored() and not (OUT / "participants" / "1").exists()


def test_wrong_answers_are_refused_and_a_changed_design_is_too(study_file):
    with studying(study_file(set=ONE_STEP), OUT) as (entrance, _):
        seat = Seat.joining(entrance)
        turn = seat.until("page")["turn"]
        for answers in ([], [0, ""], [8, ""], ["4", ""], [4, 4], [4, "a" * 2001]):
            given = {"turn": turn, "kind": "next", "answers": answers}
            assert fetch(f"{seat.address}/input", given)[0] == 422
    with (
        pytest.raises(pce.InputError, match=r"has changed since people took part.*max_steps"),
        studying(study_file(), OUT),
    ):
        pass


MODEL = {"team": "human,coela", "set": {"llm.model": "any"}}


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"version": 2}, "version"),
        ({"consent": ""}, "consent"),
        ({"titel": "x"}, "Did you mean 'title'"),
        ({"baseline": "hushd"}, "Did you mean 'hushed'"),
        ({"conditions": {"a": {"comm": "silnt"}}}, "Did you mean 'silent'"),
        ({"conditions": {"practice": {}}}, "the practice round has this name"),
        ({"team": "human,human"}, "one `human`"),
        ({"questions": [{"name": "steps", "text": "?"}]}, "another column 'steps'"),
        ({"participants": 2001}, "participants.*2,?000"),
        ({"conditions": {"a": MODEL}}, "Set cap.tokens or cap.money"),
        ({"conditions": {"a": {"set": {"cap.tokens": 5}}, "b": {}}}, "cap"),
    ],
)
def test_a_study_that_cannot_work_is_refused_with_the_cause(study_file, changes, problem):
    with pytest.raises(pce.InputError, match=rf"study\.json: .*{problem}"):
        read_study(study_file(**changes), {})


def test_the_papers_study_has_its_three_partners():
    run = CliRunner().invoke(app, ["study", "paper", "--out", "out", "--dry-run"])
    assert all(f"human, pce ({name})" in run.output for name in ("policy", "silent", "narrate"))
    assert "balanced after every 6" in run.output and not OUT.exists()


@pytest.mark.slow
def test_a_slow_model_holds_up_nobody_else_and_the_cap_stops_it(study_file):
    released = Event()
    with Server(lambda request: released.wait(60) and sensible.answer(request)) as server:
        model = {"llm.model": "scripted", "llm.base_url": server.url, "llm.max_tokens": 100}
        conditions = {"model": MODEL | {"set": model}, "rules": {}}
        file = study_file(conditions=conditions, suite="large", set={"cap.tokens": 9000})
        with studying(file, OUT) as (entrance, researcher):
            waiting, other = Seat.joining(entrance), Seat.joining(entrance)
            waiting.post("order", order={"do": "wait"})
            assert [other.advance()["turn"] for _ in range(3)] == [1, 2, 3]
            assert b'"thinking"' in fetch(f"{waiting.address}/screen")[1]
            released.set()
            waiting.settled()
            waiting.until("fault")
            assert "the cap is reached" in people(researcher)[0]["fault"]
    assert 0 < server.prompt_tokens + server.completion_tokens <= 9000


@pytest.mark.slow
def test_after_the_server_is_killed_everybody_goes_on_where_they_were(study_file):
    flags = ("study", study_file(), "--out", OUT)
    with command(*flags) as entrance:
        playing, answering, done = seats = [Seat.joining(entrance) for _ in range(3)]
        before = [playing.advance(), answering.until("page"), done.until("farewell")]
    with command(*flags, port=urlsplit(entrance).port) as again:
        assert again == entrance and [seat.look() for seat in seats] == before
        for seat in (*seats, Seat.joining(entrance)):
            seat.until("farewell")
    first = [line["condition"] for line in pce.report(OUT).records if line["round"] == 1]
    assert first == ["hushed", "chatty"] * 2
