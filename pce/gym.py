"""What `gymnasium.make` calls, and a wrapper that adds the belief to the observation."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, SupportsIndex

import gymnasium
import numpy as np

from pce.envs.errors import InputError
from pce.envs.goals import Placed
from pce.envs.house import MAX_AGENTS
from pce.envs.rl.encoder import Encoded, Encoder
from pce.envs.rl.episodes import METADATA, ScenarioSource, refuse_unknown
from pce.envs.rl.gymnasium_env import LearnerEnv, checked_seat
from pce.envs.rl.observation_table import CONTAINERS, GOALS, OBJECTS, ROOMS, Vector
from pce.envs.sight import Observation
from pce.envs.suites import GivenSuite
from pce.envs.world import Turn, World
from pce.episodes.team import Comm, Entry, Team, listed, refuse_unread
from pce.mind import Mind
from pce.policy.isolation import SameFolder
from pce.settings import Settings, settings_from

# Holds the learner's seat in the team, so that `agents.1.*` means agent 1 of the world.
_LEARNER = {"policy": "random", "comm": "silent"}


def make_env(
    suite: GivenSuite = "household",
    *,
    partner: Entry | Sequence[Entry] | None = "greedy",
    comm: Comm | Sequence[Comm] | None = None,
    seat: int = 0,
    scenario: ScenarioSource | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    render_mode: str | None = None,
    **unknown: object,
) -> LearnerEnv:
    """One learner beside the named partners, whose strategies `comm` names, or alone.

    The learner is agent `seat`, and the partners take the other numbers in order.
    """
    refuse_unknown(unknown, make_env)
    tree = settings_from(settings)
    team = _team(_listed(partner), _listed(comm), seat, tree)
    refuse_unread([team])
    return LearnerEnv(
        suite,
        scenario=scenario,
        partner=partial(_Partner, team),
        partners=len(team.members) - 1,
        seat=seat,
        privileges=team.privileges,
        settings=tree.model_dump(include={"rules", "channel", "goal", "closable"}),
        render_mode=render_mode,
    )


# Gymnasium reads this from the entry point, to offer modes such as `rgb_array_list`.
make_env.metadata = METADATA  # type: ignore[attr-defined]


class _Partner:
    """An agent that cannot move the training loop to another folder."""

    def __init__(self, team: Team, index: int, world: World) -> None:
        self._agent = team.agent(index, world)

    def step(self, observation: Observation) -> Turn:
        with SameFolder():
            return self._agent.step(observation)


def _team(partners: list[Any], comms: list[Any], seat: int, tree: Settings) -> Team:
    count = tree.team_size - 1 if tree.team_size else len(partners)
    if count >= MAX_AGENTS or (count and not partners):
        raise InputError(f"partner: name 1 to {MAX_AGENTS - 1} partners, not {len(partners)}.")
    if len(comms) > 1 and len(comms) != len(partners):
        raise InputError(
            f"comm: {len(comms)} strategies for {len(partners)} partners. "
            "Give one for all, or one for each."
        )
    if comms and not partners:
        raise InputError("comm: it names the partners' strategy. Leave it out, or name a partner.")
    if count < len(partners):
        Team.of(partners, comms or None)  # a wrong name is refused even if `team_size` cuts it
    entries, strategies = (partners * count)[:count], ((comms or [None]) * count)[:count]
    seat = checked_seat(seat, count + 1)
    entries.insert(seat, _LEARNER)
    strategies.insert(seat, "silent")
    return Team.of(entries, strategies, tree)


def _listed(value: Any) -> list[Any]:
    return [] if value is None else listed(value)


class BeliefObservation(
    gymnasium.ObservationWrapper[Encoded, SupportsIndex, Encoded],
    gymnasium.utils.RecordConstructorArgs,
):
    """A Gymnasium wrapper that adds `belief` to the observation.

    For each goal row, it holds the chance of finding such an object in each room and container.
    It is the belief that the built-in agents have, and `settings` may hold its `belief.*`.
    Extended spaces also get `goal_belief`: that each goal row and object row is really wanted.
    """

    def __init__(
        self,
        env: gymnasium.Env[Encoded, SupportsIndex],
        settings: Settings | Mapping[str, Any] | None = None,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, settings=settings)
        gymnasium.ObservationWrapper.__init__(self, env)
        space = env.observation_space
        if not (isinstance(env.unwrapped, LearnerEnv) and isinstance(space, gymnasium.spaces.Dict)):
            raise InputError("env: wrap a pce environment whose observation is still a dict.")
        self._learner: LearnerEnv = env.unwrapped
        self._settings: Settings = settings_from(settings)
        belief = gymnasium.spaces.Box(0, 1, (GOALS, ROOMS + CONTAINERS), np.float32)
        added = {"belief": belief}
        if self._learner.extended:
            added["goal_belief"] = gymnasium.spaces.Box(0, 1, (GOALS + OBJECTS,), np.float32)
        self.observation_space = gymnasium.spaces.Dict({**space, **added})

    def observation(self, observation: Encoded) -> Encoded:
        world, seat = self._learner.world, self._learner.seat
        seen = world.observations[seat]
        if not seen.step:
            self.mind = Mind(world.briefing(seat), self._settings)
        self.mind.update(seen)
        return observation | beliefs(self.mind, self._learner.encoder)


def beliefs(mind: Mind, encoder: Encoder) -> Encoded:
    """The keys that `BeliefObservation` adds."""
    added = {"belief": chances(mind, encoder)}
    return added | {"goal_belief": _wanted(mind, encoder)} if encoder.extended else added


def _wanted(mind: Mind, encoder: Encoder) -> Vector:
    """That the goal has each goal row's predicate, and names each object row's class."""
    memory, ranking = encoder.memory, encoder.ranking
    guess = None if memory.knows_goal else mind.goal.belief
    odds = guess.at_least if guess else {}
    vector = np.zeros(GOALS + OBJECTS, np.float32)
    for row, number in enumerate(ranking.goals):
        clue = memory.goal[number] if number >= len(memory.stated) else None
        if guess and isinstance(clue, Placed):
            vector[row] = guess.chance(clue.kind, clue.place, clue.count)
        else:
            vector[row] = clue is None
    for row, obj in enumerate(ranking.objects, GOALS):
        chance = sum(counts[0] for (kind, _), counts in odds.items() if kind == obj.kind)
        vector[row] = obj.kind in memory.kinds or chance
    return np.minimum(vector, 1)


def chances(mind: Mind, encoder: Encoder) -> Vector:
    """For the rows that the encoder shows now: that an object of a goal's class is at a site."""
    briefing, ranking = encoder.briefing, encoder.ranking
    covers = np.zeros((len(briefing.house.places), ROOMS + CONTAINERS))
    for column, room in enumerate(ranking.rooms):
        covers[[p.index for p in briefing.house.places_in[room] if not p.door], column] = 1
    for column, number in enumerate(ranking.containers, ROOMS):
        covers[encoder.memory.sites.all[number].index, column] = 1
    table = np.zeros((GOALS, ROOMS + CONTAINERS), np.float32)
    for row, number in enumerate(ranking.goals):
        if isinstance(goal := encoder.memory.goal[number], Placed):
            rows = mind.belief.matrix[[o.index for o in mind.belief.needed if o.kind == goal.kind]]
            rows[:, goal.place.index] = 0  # what has been delivered is no find
            table[row] = 1 - np.prod(1 - np.minimum(rows @ covers, 1), axis=0)
    return table
