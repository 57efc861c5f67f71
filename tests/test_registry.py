"""Every policy on every suite, and with every strategy on some of them."""

import pytest
import sensible
from houses import without_model
from server import Server

import pce
from pce.envs import SUITES
from pce.policy.registry import registered


@pytest.mark.slow
@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize("policy", [name for name in registered("policy") if name != "human"])
def test_every_policy_finishes_an_episode_with_every_strategy(policy, suite):
    settings = {"mcts.simulations": 50, "voi.worlds": 24}
    # A floor may not get there, and a model's episodes are slow to script: they run to a limit.
    short = policy in ("random", "floor-random", "floor-nearest") or policy not in without_model()
    settings |= {"rules.max_steps": 15} if short else {}
    with Server(sensible.answer) as server:
        if policy not in without_model():
            settings |= {"llm.model": "scripted", "llm.base_url": server.url}
        # Under any strategy but `policy`, these only choose, so one such strategy stands for all.
        few = policy in ("capo", "cots", "organized")
        strategies = ["policy", "confident"] if few else list(registered("strategy"))
        turns = 2 if few else 4
        for strategy in strategies[list(SUITES).index(suite) % turns :: turns]:
            result = pce.run_episode(
                suite=suite, team=[policy] * 2, comm=strategy, settings=settings, trace=False
            )
            assert result.invalid_actions == result.lost_races and not result.fallbacks, strategy
            if short:
                assert result.success or result.steps == 15, strategy
            else:
                assert result.progress >= (0.7 if suite == "transport" else 1), strategy
