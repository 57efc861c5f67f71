"""The one-step rule that everything else is measured against."""

import pce


class Greedy(pce.SubgoalPolicy):
    """Takes the subgoal with the best expected gain per step."""

    def choose(self, mind: pce.Mind) -> pce.Subgoal:
        options = mind.options()
        return max(options, key=mind.gain_per_step) if len(options) > 1 else options[0]

    def should_reconsider(self, mind: pce.Mind) -> bool:
        # Choosing is cheap, so any look and any partner in sight is reason enough.
        seen = mind.observation
        return seen.looked or bool(seen.partners) or super().should_reconsider(mind)
