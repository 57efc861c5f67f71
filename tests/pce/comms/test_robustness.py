"""Teams of 3 to 6 on a poor channel, and with a liar among them."""

from collections import Counter

import numpy as np
import pytest
from houses import Idle, Names, episode_of, flat, mind_in

import pce
from pce.envs import Answer, At, Done, Intent, Message, Question, Searched
from pce.envs.goals import Placed
from pce.envs.house import HANDS
from pce.envs.messages import Heard
from pce.envs.suites import SUITES
from pce.policy.registry import registered

STRATEGIES = [name for name, point in registered("strategy").items() if not point.load().privileged]
POOR = {"channel.loss": 0.3, "channel.delay": 3, "ask.steps_per_bit": 2, "voi.worlds": 8}
LIES = ["at", "hands", "searched", "done", "intent", "answer", "all"]

each_strategy = pytest.mark.parametrize("comm", STRATEGIES)
the = Names(flat())


def liar(scenario, lie, every=1):
    """It knows the truth, so that its claims are false where that hurts most."""
    kinds = {p.kind for p in scenario.goal if isinstance(p, Placed)}
    truth = {o: scenario.places[o.index] for o in scenario.objects if o.kind in kinds}
    empty = [p for p in scenario.house.places if p.door and p not in truth.values()]

    class Liar(pce.Strategy):
        answers = False

        def speak(self, mind, planned_action):
            now, rng = mind.observation.step, self.context.rng
            sites = [place if place.door else place.room for place in truth.values()]
            lies = {
                "at": [At(o, empty[rng.integers(len(empty))], 1, now) for o in truth],
                "hands": [At(o, HANDS[mind.briefing.agent], 1, now) for o in truth],
                "searched": [Searched(site, 1, now) for site in sites],
                "done": [Done(predicate, 1, now) for predicate in scenario.goal],
                "intent": [Intent(pce.Subgoal("grab", at, o)) for o, at in truth.items()],
                "answer": [Answer(Question(o, at.room), False, 1, now) for o, at in truth.items()]
                + [Answer(Question(o, empty[0]), True, 1, now) for o in truth],
            }
            claims = lies.get(lie) or [claim for some in lies.values() for claim in some]
            claims = [claims[index] for index in rng.permutation(len(claims))]
            return None if now % every else Message(claims)

    return Liar


def finished(episode):
    while not episode.world.over:
        episode.step()
    return episode


def with_liar(comm, lie, size=3, seed=0, every=1, suite="household", **settings):
    """The liar does no work, and in all but one step of `every` it is quiet."""
    scenario = SUITES[suite].scenario(seed)
    team = ["greedy"] * (size - 1) + [{"policy": Idle, "comm": liar(scenario, lie, every)}]
    return finished(episode_of(scenario, team, comm, POOR | settings, seed))


def hear(mind, *claims, sender=1):
    step = mind.observation.step + 1
    heard = Heard(sender, step - 1, Message(claims))
    mind.update(mind.observation._replace(step=step, messages=(heard,), looked=False))


@each_strategy
@pytest.mark.parametrize("size", [3, 6])
def test_a_team_on_a_poor_channel_finishes_without_echo_or_distrust(comm, size):
    episode = episode_of(SUITES["household"].scenario(size), ["greedy"] * size, comm, POOR, size)
    seen, said = set(), Counter()
    while not episode.world.over:
        episode.step()
        for agent, turn in zip(episode.agents, episode.turns, strict=True):
            mind, me = agent.mind, agent.mind.briefing.agent
            seen |= {(me, *pair) for pair in (*mind.seen_at.items(), *mind.house.looked_at.items())}
            asked = [c for h in mind.dialogue if h.sender != me for c in h.message.claims]
            for claim in turn.message.claims if turn.message else ():
                if isinstance(claim, At | Searched):
                    about = claim.object if isinstance(claim, At) else claim.site
                    assert (me, about, claim.step) in seen
                elif isinstance(claim, Answer):
                    said[me, claim.question] += 1
                    assert said[me, claim.question] <= asked.count(claim.question)
    assert episode.world.success
    assert not any(agent.mind.trust.liars for agent in episode.agents)


@each_strategy
def test_nobody_waits_for_a_partner_who_claims_a_job_and_then_does_nothing(comm):
    class Promises(pce.Strategy):
        answers = False

        def speak(self, mind, planned_action):
            claim = Intent(pce.Subgoal("grab", the.in_cabinet, the.plate))
            return None if mind.dialogue else Message([At(the.plate, the.in_cabinet, 1, 0), claim])

    team = ["greedy", "greedy", {"policy": Idle, "comm": Promises}]
    episode = finished(episode_of(flat(), team, comm, POOR | {"channel.loss": 0}))
    assert episode.world.success and episode.world.state.step < 40


@pytest.mark.parametrize(
    "claim",
    [
        At(the.plate, the.in_fridge, 0.9, 0),
        Searched(the.in_fridge, 0.9, 0),
        Done(flat().goal[0], 0.9, 0),
        Answer(Question(the.plate, the.in_fridge), True, 0.9, 0),
        Answer(Question(the.plate, the.in_fridge), False, 0.9, 0),
        Answer(Question(the.plate, the.hall), True, 0.9, 0),
        Answer(Question(the.plate, the.hall), False, 0.9, 0),
    ],
    ids=str,
)
def test_a_claim_heard_twice_moves_a_belief_once(claim):
    _, mind = mind_in(flat(), 3, **{"belief.drift": 0})
    before = mind.belief.matrix.copy()
    hear(mind, claim)
    once = mind.belief.matrix.copy()
    hear(mind, claim, claim)
    hear(mind, claim, sender=2)
    assert not np.allclose(before, once)
    assert np.allclose(mind.belief.matrix, once, atol=1e-12)


@pytest.mark.slow
@each_strategy
@pytest.mark.parametrize("size", [3, 6])
def test_a_team_with_a_confident_liar_finishes(comm, size):
    assert with_liar(comm, "all", size, seed=size).world.success


@pytest.mark.parametrize("lie", LIES)
@pytest.mark.parametrize("every", [1, 7])
def test_no_kind_of_lie_stalls_a_team(lie, every):
    assert with_liar("confident", lie, every=every).world.success


def test_a_team_that_trusted_for_ever_would_be_stalled():
    settings = {"belief.suspicion": 1e9, "channel.loss": 0, "rules.max_steps": 150}
    assert not with_liar("silent", "all", **settings).world.success


def test_what_a_liar_said_is_forgotten_and_what_others_said_is_kept():
    minds = [mind_in(flat(), 3)[1] for _ in range(2)]
    for mind in minds:
        hear(mind, Searched(the.in_oven, 1, 0), sender=2)
    for step in range(1, 5):  # the counter is in plain sight
        hear(minds[0], Searched(the.in_cabinet, 1, step), At(the.plate, the.on_counter, 1, step))
        hear(minds[1])
    assert minds[0].trust.liars == {1}
    assert np.allclose(minds[0].belief.matrix, minds[1].belief.matrix)


@pytest.mark.parametrize("comm", ["always", "ask"])
def test_noisy_sight_does_not_turn_honest_partners_into_liars(comm):
    for seed in range(3):
        settings = {"channel.cost": 0, "channel.min_confidence": 0.5}
        episode = episode_of(SUITES["noisy"].scenario(seed), ["greedy"] * 3, comm, settings, seed)
        assert not any(agent.mind.trust.liars for agent in finished(episode).agents)
