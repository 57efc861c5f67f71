"""Discussions over the bus, with scripted words in place of a model's unless a test names one."""

import pickle
from copy import deepcopy

import pytest
from houses import episode_of, flat
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel
from server import Server

import pce
from pce.counterfactual.muting import Muted
from pce.counterfactual.replay import Permissions, forks
from pce.discussion import wire
from pce.envs import Wait
from pce.episodes.episode import play_out

FREE = {"channel.cost": 0, "channel.rounds": 8}


class Scripted(pce.DiscussionPolicy):
    @classmethod
    def uses_model(cls, settings):
        return False

    comm = "policy"

    def decide(self, mind):
        return max(mind.options(), key=mind.gain_per_step)


def plan(number):
    return f"plan {number}: " + "search the kitchen, " * 4


class Revising(Scripted):
    """Proposes and revises, as CaPo does. Partners accept only the third plan."""

    def reset(self, context):
        self.asked, self.views = [], []

    def discuss(self, mind):
        for number in range(1, 4):
            self.context.count("proposals")
            self.context.note(proposal=number)
            views = self.consult("plan", plan(number))
            self.once(lambda: self.views.append((number, views)))  # noqa: B023
            if all(view.startswith("yes") for view in views.values()):
                break
        return plan(number)

    def respond(self, mind, remark):
        self.asked.append(remark.text)
        return view(mind.briefing.agent, remark.text)


def view(agent, text):
    return f"{'yes' if text == plan(3) else 'no'} from {agent} to {text[:6]}"


def until_all_have_acted(episode, agents):
    """The step in which each of some agents first did anything."""
    first = {}
    while first.keys() < set(agents) and not episode.over:
        step = episode.world.state.step
        episode.step()
        for agent in agents:
            if not isinstance(episode.world.actions[agent], Wait):
                first.setdefault(agent, step)
    return first


@pytest.mark.parametrize(
    ("channel", "steps"),
    [
        ({}, 7),  # three questions, three replies and the outcome
        ({"channel.cost": 2}, 14),
        ({"channel.delay": 3}, 21),
        ({"channel.rounds": 8}, 7),
        ({"channel.cost": 0}, 7),
        (FREE | {"channel.rounds": 1}, 3),  # a question and its reply make one exchange
        (FREE | {"channel.rounds": 3}, 1),
        (FREE | {"channel.rounds": 4}, 0),
        (FREE | {"channel.delay": 3}, 21),
    ],
)
def test_a_partner_stands_still_for_as_long_as_the_turns_take(channel, steps):
    episode = episode_of(flat(), [Revising] * 2, settings=channel)
    assert until_all_have_acted(episode, [1]) == {1: steps}
    assert [agent.policy.agreed for agent in episode.agents] == [plan(3)] * 2
    assert episode.agents[0].counts["proposals"] == 3


@settings(max_examples=40)
@given(
    team=st.lists(st.sampled_from([Revising] * 3 + ["greedy"]), min_size=1, max_size=6),
    loss=st.sampled_from([0, 0, 0.3, 0.7, 1]),
    delay=st.integers(0, 3),
    cost=st.integers(0, 2),
    rounds=st.sampled_from([0, 1, 5]),
    max_chars=st.sampled_from([0, 50, 500]),
    seed=st.integers(0, 99),
)
def test_any_team_on_any_channel_goes_to_work_and_mishears_nothing(team, seed, **channel):
    given = {"channel": channel, "rules.max_steps": 400}
    episode = episode_of(flat(), team, settings=given, seed=seed)
    result = play_out(episode, False)
    assert result.success
    talkers = {n: a.policy for n, a in enumerate(episode.agents) if team[n] is Revising}
    for policy in talkers.values():
        assert policy.agreed in (None, plan(1), plan(2), plan(3))
        assert policy.asked == sorted({*policy.asked} & {plan(1), plan(2), plan(3)})
        for number, views in policy.views:
            assert views == {agent: view(agent, plan(number)) for agent in views}
    if set(team) == {Revising} and not channel["loss"] and channel["max_chars"]:
        assert {p.agreed for p in talkers.values()} == {plan(3 if len(team) > 1 else 1)}
        assert "turns_repeated" not in result.counts


def test_asking_again_makes_up_for_most_losses():
    """One try brings 49% of the replies, and three bring 87%."""
    replied = repeated = 0
    for seed in range(30):
        episode = episode_of(
            flat(), [Revising] * 2, settings=FREE | {"channel.loss": 0.3}, seed=seed
        )
        episode.step()
        replied += bool(episode.agents[0].policy.views[0][1])
        repeated += "turns_repeated" in episode.agents[0].counts
    assert replied >= 22 and repeated >= 15


@pytest.mark.parametrize(("team", "agent"), [([Revising, "greedy"], 0), (["greedy", Revising], 1)])
def test_a_partner_who_does_not_discuss_costs_one_short_wait(team, agent):
    episode = episode_of(flat(goal=["on(plate, table)", "on(apple, table)"]), team)
    assert until_all_have_acted(episode, [agent])[agent] <= 4


@given(st.text("a é\n[]:/1", max_size=300), st.integers(wire.LEAST_CHARS, 120))
def test_a_turn_fits_its_messages_and_is_put_together_again(text, max_chars):
    label = wire.Label("a" * 16, wire.ASKS, 9_999_999)
    parts = wire.split(label, text, max_chars)
    assert all(len(str(part)) <= max_chars and wire.read(str(part)) == part for part in parts)
    joined = "".join(part.text for part in parts)
    assert joined == text or (len(parts) == wire.MOST_PARTS and text.startswith(joined))


@pytest.mark.parametrize("channel", [{"channel.loss": 0.3}, FREE | {"channel.rounds": 1}])
def test_a_copy_made_in_mid_discussion_ends_as_the_original_does(channel):
    episode = episode_of(flat(), [Revising] * 3, settings=channel)
    episode.step(), episode.step()
    assert episode.agents[0].policy.agreed is None
    copies = [deepcopy(episode), pickle.loads(pickle.dumps(episode)), episode]
    rows = [play_out(each, False).row() | {"seconds": 0} for each in copies]
    assert rows[0] == rows[1] == rows[2]


class InTurn(Scripted):
    """Each speaks in turn, as in Organized Teams: to all, to some with different texts, or not."""

    def leader(self, mind):
        return mind.briefing.agent if mind.observation.step == 0 else None

    def discuss(self, mind):
        self.wait_for_turn()
        heard = "+".join(remark.text for remark in self.minutes)
        self.say(
            "talk",
            ["a", {0: f"b after {heard}", 2: "c"}, f"d after {heard}", {}][mind.briefing.agent],
        )


@pytest.mark.parametrize("channel", [{}, FREE | {"channel.rounds": 1}])
def test_speakers_in_turn_have_heard_what_earlier_ones_sent_them(channel):
    episode = episode_of(flat(), [InTurn] * 4, settings=channel)
    for _ in range(12):
        episode.step()
    heard = [
        [remark.text for remark in agent.policy.minutes if remark.sender != number]
        for number, agent in enumerate(episode.agents)
    ]
    last = "d after a+c"
    assert heard == [["b after a", last], ["a", last], ["a", "c"], ["a", last]]


class Everyone(Revising):
    def leader(self, mind):
        return mind.briefing.agent if mind.observation.step == 0 else None

    def discuss(self, mind):
        self.consult("plan", "mine")
        return f"the plan of {mind.briefing.agent}"


@pytest.mark.parametrize("channel", [{}, FREE])
def test_of_several_leaders_the_lowest_goes_on(channel):
    episode = episode_of(flat(), [Everyone] * 3, settings=channel)
    until_all_have_acted(episode, range(3))
    assert {agent.policy.agreed for agent in episode.agents} == {"the plan of 0"}


def test_talk_without_end_cannot_keep_agents_from_acting():
    class Endless(Revising):
        def discuss(self, mind):
            while self.consult("plan", "again"):
                pass

    episode = episode_of(flat(), [Endless] * 2)
    assert max(until_all_have_acted(episode, [0, 1]).values()) <= 52
    assert play_out(episode, False).success


def test_a_script_that_takes_another_path_when_run_again_is_told_so():
    class Fickle(Revising):
        def discuss(self, mind):
            self.consult("late" if mind.observation.step else "early", "text")

    with pytest.raises(RuntimeError, match=r"consult\('late'\).*self\.once"):
        play_out(episode_of(flat(), [Fickle] * 2), False)


class Review(BaseModel):
    score: int


class Reviewed(Scripted):
    """Drafts are reviewed, as in CoTS, and a review that cannot be read scores nothing."""

    def discuss(self, mind):
        scores = {}
        for _ in range(3):
            draft = self.think("Draft a plan.", stage="draft")
            scores[draft] = sum(
                r.score for r in self.consult("plan", draft, schema=Review).values()
            )
        return max(scores, key=scores.get)

    def respond(self, mind, remark):
        return self.ask(f"Review {remark.text}", schema=Review, stage="review")


def test_each_model_call_is_made_once_and_a_bad_reply_is_a_counted_fallback():
    replies = iter(["A", {"score": 2}, "B", "junk", "more junk", "C", {"score": 4}])
    with Server(lambda request: next(replies)) as server:
        model = {"llm.model": "scripted", "llm.base_url": server.url}
        episode = episode_of(flat(), [Reviewed] * 2, settings=model)
        result = play_out(episode, False)
    assert [(e["step"], e["agent"], e["stage"]) for e in result.exchanges] == [
        *[(0, 0, "draft"), (1, 1, "review"), (2, 0, "draft"), (3, 1, "review"), (3, 1, "repair")],
        *[(4, 0, "draft"), (5, 1, "review")],
    ]
    assert result.fallbacks == 1 and [a.policy.agreed for a in episode.agents] == ["C", "C"]


def test_a_trace_with_rounds_is_shown_and_each_of_its_messages_is_weighed(tmp_path):
    team, channel = [Revising] * 2, FREE | {"channel.rounds": 2}
    result = pce.run_episode(scenario=flat(), team=team, settings=channel)
    steps = result.trace.steps
    said = [(n, m["round"], m["sender"]) for n, step in enumerate(steps) for m in step["messages"]]
    assert said == [(0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1), (1, 0, 0), (1, 0, 1), (1, 1, 0)]
    notes = [note for step in steps for note in step["turns"][0].get("notes", ())]
    assert [note["proposal"] for note in notes if "proposal" in note] == [1, 2, 3]
    result.trace.save(file := tmp_path / "rounds.json.gz")
    worth = pce.worth(file, plugins=[Revising], pairs=1, progress=False)
    assert [(r["step"], r["sender"]) for r in worth.records] == [(n, who) for n, _, who in said]
    assert result._repr_html_()
    outcome = forks(result.trace, Permissions([Revising], None, False))[-1]
    without = outcome.branch()
    without.agents[0] = Muted(without.agents[0], outcome.sent.message.claims)
    play_out(without, False)
    assert [agent.policy.agreed for agent in without.agents] == [plan(3), None]
