import pytest

import pce


@pytest.mark.parametrize("policy", ["floor-nearest", "floor-random"])
def test_a_floor_finishes_where_rooms_stay_on_offer_after_a_search(policy):
    result = pce.run_episode(
        suite="unequal", seed=10001, team=[policy] * 2, comm="silent", trace=False
    )
    assert result.success


def test_the_nearest_option_ignores_what_is_likely_and_so_loses_to_greedy():
    def steps(policy):
        runs = (pce.run_episode(seed=seed, team=policy, trace=False) for seed in range(4))
        return sum(run.steps for run in runs)

    assert steps("greedy") < steps("floor-nearest") < steps("floor-random")
