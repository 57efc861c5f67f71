import pytest

import pce
from pce.envs import SUITES
from pce.mind.remaining import Remaining


class Checking(pce.SubgoalPolicy):
    def act(self, mind):
        assert vars(mind.remaining) == vars(Remaining(mind))
        self.context.count("checks")
        return super().act(mind)

    def choose(self, mind):
        return max(mind.options(), key=mind.gain_per_step)


@pytest.mark.parametrize("suite", SUITES)
def test_what_remains_is_never_out_of_date(suite):
    result = pce.run_episode(suite=suite, team=[Checking] * 2, comm="always", trace=False)
    assert result.counts["checks"] > 5
