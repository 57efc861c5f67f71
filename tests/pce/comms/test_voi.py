"""`voi`, and the message leaves of the belief reasoner that share its estimate."""

from statistics import mean

import pytest
from houses import Idle, episode_of, flat

import pce
from pce.envs import SUITES, At, Searched
from pce.search.message_value import draft

CLOSETS = [{"class": "cabinet", "at": [x, 0], "is": "closable"} for x in (0, 14, 16, 18, 20, 29)]


def told(**changes):
    """Agent 0 knows that the plate is in the last cabinet, next to which agent 1 stands."""
    data = {
        "plan": ["k" * 6 + "h" * 24],
        "doors": [[[5, 0], [6, 0]]],
        "furniture": [
            *CLOSETS[:-1],
            CLOSETS[-1] | {"id": "last"},
            {"class": "table", "at": [27, 0]},
        ],
        "objects": [{"class": "plate", "in": "cabinet last"}],
        "starts": [[0, 0], [22, 0]],
        "known": [["plate"], []],
    }
    return flat(**data | changes)


def run(scenario, policy="greedy", comm="voi", **settings):
    return pce.run_episode(scenario=scenario, team=[policy] * 2, comm=comm, settings=settings)


def first_step(scenario, partner="greedy", **settings):
    episode = episode_of(
        scenario, [{"policy": "greedy", "comm": "voi"}, partner], "silent", settings
    )
    episode.step()
    return episode


@pytest.mark.parametrize(
    ("policy", "comm"), [("greedy", "voi"), ("mcts", "voi"), ("pce", "policy")]
)
def test_a_place_that_saves_the_partner_a_search_is_told_at_once(policy, comm):
    talking, silent = run(told(), policy, comm), run(told(), policy, "silent")
    [message] = talking.trace.steps[0]["messages"]
    assert message["claims"][0]["type"] == "At"
    assert talking.steps <= silent.steps - 4


@pytest.mark.parametrize(
    "channel", [{"cost": 40}, {"delay": 60}, {"loss": 1}, {"range": "room"}, {"range": 2}], ids=str
)
def test_the_same_news_stays_unsaid_where_the_channel_makes_it_worthless(channel):
    assert first_step(told()).turns[0].message is not None
    assert first_step(told(), channel=channel).turns[0].message is None


def test_what_the_partner_is_about_to_see_stays_unsaid():
    only = [CLOSETS[-1] | {"id": "last"}, {"class": "table", "at": [27, 0]}]
    episode = first_step(told(furniture=only, starts=[[8, 0], [27, 0]]))
    assert any(isinstance(claim, At) for claim in episode.agents[0].mind.untold())
    assert episode.turns[0].message is None


def test_free_talk_tells_all_news():
    only = [CLOSETS[-1] | {"id": "last"}, {"class": "table", "at": [27, 0]}]
    episode = first_step(told(furniture=only, starts=[[8, 0], [27, 0]]), **{"channel.cost": 0})
    assert episode.turns[0].message is not None


@pytest.mark.parametrize(("loss", "again"), [(0, False), (0.5, True)])
def test_a_claim_may_be_said_again_only_if_it_may_have_been_lost(loss, again):
    episode = first_step(told(), Idle, **{"channel.loss": loss})
    assert episode.turns[0].message is not None
    mind = episode.agents[0].mind
    mind.update(episode.world.observations[0])
    message = draft(mind, mind.subgoal)
    assert again == any(isinstance(c, At | Searched) for c in (message.claims if message else ()))


@pytest.mark.parametrize(("cost", "speaks"), [(1, True), (40, False)])
def test_a_message_stands_beside_the_tree_and_wins_only_if_it_pays(cost, speaks):
    episode = episode_of(told(), "pce,pce", "policy", {"channel.cost": cost})
    episode.step()
    _, talking = episode.agents[0].notes[0]["tree"]["choices"]
    assert talking["do"].startswith("say: plate")
    assert talking["chosen"] == speaks == (episode.turns[0].message is not None)


@pytest.mark.slow
def test_voi_beats_silence_where_one_agent_is_informed():
    def steps(comm):
        scenarios = map(SUITES["informed"].scenario, range(10_000, 10_200))
        return mean(run(scenario, comm=comm).steps for scenario in scenarios)

    assert steps("voi") < steps("silent") - 0.5


def test_two_agents_who_talk_for_free_do_not_trade_claims_for_ever():
    settings = {"channel.cost": 0, "belief.suspicion": 1e6}
    result = pce.run_episode(suite="informed", seed=195, team="greedy,greedy", settings=settings)
    assert result.success and result.steps < 60


def test_telepaths_pool_what_they_were_told_as_well():
    def known(comm):
        return episode_of(told(), "greedy,greedy", comm).agents[1].mind.briefing.known

    assert len(known("telepathy")) == 1 and not known("silent")
