"""Monte-Carlo tree search over subgoals."""

import pce
from pce.behaviour import WIDE_HOUSE
from pce.envs.messages import Message
from pce.policy.budget import SPARING, Decision, Effort, Level, doubt, greedy_choice
from pce.search.encoding import SearchProblem
from pce.search.planning import priors, search, surroundings
from pce.settings import MctsSettings

_FEWEST = 20  # simulations, below which a search is no better than the cheapest rule


class MCTS(pce.SubgoalPolicy):
    """Searches over subgoals, in worlds drawn from the belief, with the partners simulated."""

    _surroundings: object = None  # as they were at the last choice

    def reset(self, context: pce.Context) -> None:
        settings = context.settings.mcts
        adaptive = settings.deliberation == "adaptive"
        self._effort = Effort(context, "simulations", settings.budget, adaptive)

    def choose(self, mind: pce.Mind) -> pce.Subgoal | Message:
        self._surroundings = surroundings(mind)
        if len(mind.options()) == 1 or mind.goal.doubted:
            return greedy_choice(mind)
        joint = mind.offer.joint
        if not mind.goal.complete or (joint and greedy_choice(mind) in joint):
            # The search plays out a known goal, and has no model of guessing or of conventions.
            self.context.count("unsearched")
            return greedy_choice(mind)
        self._effort.begin(mind)
        thought = self._think(mind)
        self._effort.end(thought)
        return thought.choice

    def should_reconsider(self, mind: pce.Mind) -> bool:
        return surroundings(mind) != self._surroundings or super().should_reconsider(mind)

    def _think(self, mind: pce.Mind) -> Decision:
        context, settings = self.context, _for_house(mind, self.context.settings.mcts)
        adaptive = settings.deliberation == "adaptive"
        if adaptive and (stakes := doubt(mind)) < settings.clear:
            return Decision(greedy_choice(mind), "none", f"only {stakes:.1f} steps are in doubt")
        wanted = settings.simulations * (2 if adaptive else 1)
        if (most := int(min(wanted, self._effort.credit))) < min(wanted, _FEWEST):
            return Decision(greedy_choice(mind), "none", SPARING)
        problem = SearchProblem(mind)
        if not mind.briefing.is_even and any(map(mind.team.in_touch, mind.partners)):
            problem = problem.talking()
        if len(options := priors(mind, problem, settings.options)) < 2:
            return Decision(greedy_choice(mind), "none", "the options come to the same")
        worlds = problem.draw(most, context.rng)
        verdicts, used = search(problem, options, worlds, settings, settings.regret * adaptive)
        context.count("simulations", used)
        context.note(search=[verdict.as_data() for verdict in verdicts])
        why = "the race stayed close" if adaptive else "the effort is fixed"
        why = "the leader is safe" if used < most else SPARING if most < wanted else why
        level: Level = "shallow" if used < settings.simulations else "deep"
        return Decision(verdicts[0].subgoal, level, why)


def _for_house(mind: pce.Mind, settings: MctsSettings) -> MctsSettings:
    """A wide house gets a narrower search, as its playouts are long and its options much alike."""
    if len(mind.briefing.house.rooms) <= WIDE_HOUSE:
        return settings
    simulations = max(settings.simulations // 5, min(settings.simulations, _FEWEST))
    options = max(settings.options // 2, 2)
    return settings.model_copy(update={"simulations": simulations, "options": options})
