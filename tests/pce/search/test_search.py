"""The search, against worked values and against problems that are solved exactly."""

from functools import cache
from math import inf

import numpy as np
import pytest
from houses import Names, episode_of, flat, mind_in
from pytest import approx

import pce
from pce.envs import SUITES, At
from pce.search.compiled.tree import score
from pce.search.encoding import SearchProblem
from pce.search.planning import priors, search
from pce.settings import MctsSettings


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((10, 3, 1.5, 0.25, 1e6, 0.1), 0.519766),
        ((100, 9, -2.7, 0.5, 19652, 1.25), 0.327563),
        ((400, 39, 31.2, 0.2, 100, 1.0), 1.061144),
        ((400, 0, 0.0, 0.0, 100, 1.0), inf),
    ],
)
def test_the_worked_selection_scores(arguments, expected):
    assert score(*arguments) == approx(expected, abs=1e-6)


def corridor(monkeypatch, start, boxes, spare=None):
    """One row of 30 cells, with the table at 0. A plate is in one of `boxes`, x to its chance.

    A spare plate may lie in sight at x = `spare`.
    """
    furniture = [{"class": f"box{x}", "at": [x, 0], "is": "closable"} for x in boxes]
    furniture += [{"class": "table", "at": [0, 0]}, {"class": "shelf", "at": [spare or 0, 0]}]
    objects = [{"class": "plate", "in": furniture[0]["class"]}]
    objects += [{"class": "plate", "on": "shelf"}] * (spare is not None)
    parts = {"furniture": furniture, "objects": objects, "starts": [[start, 0]]}
    scenario = flat(plan=["h" * 30], rooms=["hall"], doors=[], **parts)
    prior = np.zeros((len(objects), len(scenario.house.places)))
    for x, chance in boxes.items():
        prior[:, getattr(Names(scenario), f"in_box{x}").index] = chance
    monkeypatch.setattr("pce.mind.knowledge.prior_for", lambda briefing, name: prior)
    return mind_in(scenario)[1]


def solve(start, boxes, spare=None):
    """The expected steps after each first choice, by enumeration. A choice is its x."""

    def walk(here, x):
        return max(abs(here - x) - 1, 0), min(max(here, x - 1), x + 1)

    def fetch(there):  # grab, walk to the table, put
        return 1 + walk(there, 0)[0] + 1

    @cache
    def values(here, left):
        table = {}
        if spare is not None:
            steps, there = walk(here, spare)
            table[spare] = steps + fetch(there)
        for x in left:
            steps, there = walk(here, x)
            chance = boxes[x] / sum(boxes[other] for other in left)
            rest = min(values(there, left - {x}).values(), default=0)
            table[x] = steps + 1 + chance * fetch(there) + (1 - chance) * rest
        return table

    return values(start, frozenset(boxes))


def searched(mind):
    model, settings = SearchProblem(mind), MctsSettings(simulations=20_000, depth=4)
    worlds = model.draw(settings.simulations, np.random.default_rng(0))
    best = search(model, priors(mind, model, settings.options), worlds, settings)[0][0]
    return best.subgoal.site.cell, -best.value


@pytest.mark.parametrize(
    ("start", "boxes", "spare", "best"),
    [
        pytest.param(14, {9: 0.7, 29: 0.3}, 18, 9, id="look before committing"),
        pytest.param(14, {9: 0.2, 29: 0.8}, 18, 18, id="commit without a look"),
        pytest.param(14, {18: 0.15, 8: 0.5, 5: 0.35}, None, 8, id="the nearest box is wrong"),
    ],
)
def test_the_search_finds_the_best_first_subgoal(monkeypatch, start, boxes, spare, best):
    exact = solve(start, boxes, spare)
    assert min(exact, key=exact.get) == best
    x, steps = searched(corridor(monkeypatch, start, boxes, spare))
    # A search that read the hidden place would promise fewer steps than can be had.
    assert (x, steps) == (best, approx(exact[best], abs=0.4))


@pytest.mark.parametrize("seed", range(12))
def test_the_search_is_near_the_optimum_of_random_problems(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    start, spare, *xs = rng.choice(range(2, 30), 6, replace=False).tolist()
    problem = start, dict(zip(xs, rng.dirichlet([3] * 4), strict=True)), spare if seed % 2 else None
    exact = solve(*problem)
    assert exact[searched(corridor(monkeypatch, *problem))[0]] <= min(exact.values()) + 0.2


def test_the_trace_keeps_each_options_visits_value_and_prior():
    result = pce.run_episode(team="mcts,mcts", settings={"mcts.simulations": 120})
    turns = [turn for step in result.trace.steps for turn in step["turns"]]
    searches = [n["search"] for turn in turns for n in turn.get("notes", ()) if "search" in n]
    assert result.simulations == 120 * len(searches) > 0
    for options in searches:
        assert (
            60 <= sum(option["visits"] for option in options) < 120
        )  # the rest are plain rollouts
        assert sum(option["prior"] for option in options) == approx(1, abs=0.01)
        assert options[0]["visits"] == max(option["visits"] for option in options)
    assert searches[0][0]["value"] < -5


def test_two_silent_agents_divide_the_house():
    scenario = flat(
        plan=["k" * 8 + "h" * 5 + "p" * 8],
        rooms=["kitchen", "hall", "pantry"],
        doors=[["kitchen", "hall"], ["hall", "pantry"]],
        furniture=[
            {"class": "box", "id": "west", "at": [0, 0], "is": "closable"},
            {"class": "box", "id": "east", "at": [20, 0], "is": "closable"},
            {"class": "table", "at": [10, 0]},
        ],
        objects=[{"class": "plate", "in": "box west"}],
        starts=[[10, 0], [10, 0]],
    )
    for seed in range(5):
        episode = episode_of(scenario, "mcts,mcts", "silent", {"belief.prior": "uniform"}, seed)
        for _ in range(6):
            episode.step()
        west, east = sorted(episode.world.state.cell)
        assert west < 8 and east > 12


def test_remaining_steps_is_exact_when_all_is_known():
    _, mind = mind_in(flat(known=[["plate"]]))
    assert pce.remaining_steps(mind) == 10  # open, grab, 7 moves, put


def test_remaining_steps_shows_what_a_message_is_worth():
    boxes = [
        {"class": "box", "id": x + 100, "at": [x, 0], "is": "closable"} for x in range(0, 12, 2)
    ]
    scenario = flat(
        plan=["k" * 12 + "h" * 40],
        doors=[["kitchen", "hall"]],
        furniture=[*boxes, {"class": "table", "at": [0, 0]}],
        objects=[{"class": "plate", "in": "box 100"}],
        starts=[[51, 0], [11, 0]],
        known=[["plate"]],
    )
    _, mind = mind_in(scenario, 2)
    mind.partners[0].cell, mind.partners[0].last_seen = 11, 0
    news = At(scenario.objects[0], scenario.places[0], 1.0, 0)
    silent, useless, useful = (pce.remaining_steps(mind, told) for told in (None, [], [news]))
    assert useful <= silent - 3 and useless >= silent


@pytest.mark.slow
@pytest.mark.parametrize("suite", SUITES)
def test_pce_takes_its_gains_from_the_search(suite):
    settings = {"pce.gain": "search", "mcts.simulations": 60, "rules.max_steps": 400}
    paper = {"pce.utility": "paper"}
    result, plain = (pce.run_episode(suite=suite, seed=2, settings=s) for s in (settings, paper))
    assert result.success and result.simulations > 0 == plain.simulations
    assert result.trace.steps != plain.trace.steps


@pytest.mark.parametrize("suite", ["household", "noisy", "unequal", "heavy"])
def test_looking_up_rollouts_changes_no_verdict(suite, monkeypatch):
    from pce.search.compiled import loop

    kept, room_for = [], loop.precedents_for

    def both_ways(problem, options, worlds, *more):
        monkeypatch.setattr(loop, "precedents_for", lambda *_: room_for(0, 0))
        played = search(problem, options, worlds, *more)
        kept.append(room_for(len(worlds), len(options)))
        monkeypatch.setattr(loop, "precedents_for", lambda *_: kept[-1])
        assert search(problem, options, worlds, *more) == played
        return played

    monkeypatch.setattr("pce.agents.mcts.search", both_ways)
    settings = {"rules.max_steps": 40, "mcts.simulations": 200}
    pce.run_episode(suite=suite, seed=10_000, team="mcts,mcts", settings=settings, trace=False)
    firsts = sum(len(set(known.passages["simulation"])) for known in kept)
    assert 0 < firsts < 0.9 * 200 * len(kept)


def test_a_wide_house_gets_a_narrower_search(tmp_path):
    def simulations(suite, wanted):
        settings = {"rules.max_steps": 1, "mcts.simulations": wanted}
        return pce.run_episode(suite=suite, team=["mcts"], settings=settings).simulations

    wide = SUITES["household"].scaled(5)
    assert simulations(SUITES["large"], 200) == 200
    assert [simulations(wide, wanted) for wanted in (200, 50, 5)] == [40, 20, 5]

    def marks(suite, team):
        out = tmp_path / f"{suite.name}-{team}"
        settings = {"rules.max_steps": 1}
        pce.compare(suite=suite, team=[team], episodes=1, settings=settings, out=out, workers=1)
        return "wide-search" in (out / "manifest.json").read_text()

    assert marks(wide, "mcts")
    assert not marks(wide, "greedy") and not marks(SUITES["large"], "mcts")
