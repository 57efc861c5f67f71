"""Monte-Carlo tree search over subgoals."""

import pce
from pce.search.model import Model
from pce.search.planning import priors, search


class MCTS(pce.SubgoalPolicy):
    """Searches over subgoals, in worlds drawn from the belief, with the partners simulated."""

    _surroundings: object = None  # as they were at the last choice

    def choose(self, mind: pce.Mind) -> pce.Subgoal:
        context, settings = self.context, self.context.settings.mcts
        self._surroundings = _surroundings(mind)
        if len(mind.options()) > 1 and not mind.doubted:
            model = Model(mind)
            if len(options := priors(mind, model, settings.options)) > 1:
                worlds = model.draw(settings.simulations, context.rng)
                verdicts = search(model, options, worlds, settings)
                context.count("simulations", settings.simulations)
                context.note(search=[verdict.as_data() for verdict in verdicts])
                return verdicts[0].subgoal
        return max(mind.options(), key=lambda option: mind.gain(option) / mind.cost(option))

    def should_reconsider(self, mind: pce.Mind) -> bool:
        return _surroundings(mind) != self._surroundings or super().should_reconsider(mind)


def _surroundings(mind: pce.Mind) -> object:
    """What changes when a new site is seen, or a partner comes, goes, sets off or stops."""
    in_sight = [partner for partner in mind.partners if partner.last_seen == mind.observation.step]
    return len(mind.looked_at), [(p.agent, p.came_from is None) for p in in_sight]
