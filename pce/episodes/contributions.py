"""Who met which part of the goal, and whose actions brought nothing: PARTNR's two measures."""

from typing import Any

from pce.envs.actions import Move, Sit, TurnOn, Wait
from pce.envs.goals import Placed, Predicate, Sitting, TurnedOn
from pce.envs.world import World


class Contributions:
    """Follows an episode. It has work only in a step that changes the house."""

    def __init__(self, world: World) -> None:
        self._world, state = world, world.state
        #: By predicate, the agents behind each unit that is met. A load for two has both.
        self._credits: list[list[set[int]]] = [
            [set() for _ in range(state.met(world.scenario, p))] for p in world.scenario.goal
        ]
        self._actions, self._useful = [0] * world.team_size, [0] * world.team_size
        self._place, self._grip = state.place[:], state.grip[:]

    def after_change(self) -> None:
        world, state = self._world, self._world.state
        acted = {
            agent
            for agent, action in enumerate(world.actions)
            if not (isinstance(action, Move | Wait) or world.observations[agent].failure)
        }
        useful: set[int] = set()
        for predicate, credits in zip(world.scenario.goal, self._credits, strict=True):
            met = state.met(world.scenario, predicate)
            del credits[met:]
            if met > len(credits):
                new = self._makers(predicate, acted)
                if len(new) > (lacking := met - len(credits)):  # more came at once than was needed
                    new = [set().union(*new)] * lacking
                credits += new
                useful.update(*new)
        for agent in acted:
            self._actions[agent] += 1
            self._useful[agent] += agent in useful
        self._place, self._grip = state.place[:], state.grip[:]

    def _makers(self, predicate: Predicate, acted: set[int]) -> list[set[int]]:
        """For each unit of a predicate that this step has brought, the agents who brought it."""
        world = self._world
        match predicate:
            case TurnedOn(piece):
                return [{agent for agent in acted if world.actions[agent] == TurnOn(piece)}]
            case Sitting(agent, piece):
                return [{agent} if world.actions[agent] == Sit(piece) else set()]
            case Placed():
                here = predicate.place.index
                return [
                    self._holders(obj, here)
                    for obj in world.state.contents[here]
                    if self._place[obj] != here
                    and world.scenario.objects[obj].kind == predicate.kind
                ]

    def _holders(self, obj: int, target: int) -> set[int]:
        """Who held the object before this step, or has it now. An agent's hand has its index."""
        size = self._world.team_size
        gripping = {agent for agent, load in enumerate(self._grip) if load == obj}
        return gripping | {hand for hand in (self._place[obj], target) if hand < size}

    def of_agent(self, agent: int) -> dict[str, Any]:
        return {
            "goal_share": self._share({agent}),
            "extraneous_effort": _wasted(self._actions[agent], self._useful[agent]),
        }

    def of_team(self) -> dict[str, Any]:
        partners = set(range(1, self._world.team_size))
        return {
            "offloading": self._share(partners) if partners else None,
            "extraneous_effort": _wasted(sum(self._actions), sum(self._useful)),
        }

    def _share(self, agents: set[int]) -> float:
        units = (makers for credits in self._credits for makers in credits if makers)
        met = sum(len(makers & agents) / len(makers) for makers in units)
        return round(met / sum(p.count for p in self._world.scenario.goal), 6)


def _wasted(actions: int, useful: int) -> float | None:
    return round(1 - useful / actions, 6) if actions else None
