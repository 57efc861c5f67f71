"""Plays the batch and `World` side by side, with the same scenarios, actions and luck."""

from collections import Counter

import numpy as np
import pytest

import pce
from pce.batch.compiled import rules
from pce.batch.encoder import BatchEncoder, action_of
from pce.batch.layout import HouseLayout
from pce.envs import Turn, World
from pce.envs.house import MAX_AGENTS
from pce.envs.rl.episodes import outcome
from pce.envs.rl.global_state import true_state
from pce.envs.rules import LOST_RACE
from pce.envs.sight import Sight
from pce.envs.streams import Streams


class Luck:
    """Stands in for one of a world's generators, and gives the draws that the batch makes."""

    def __init__(self, twin, agent=None):
        self.twin, self.agent, self.looks = twin, agent, Counter()

    def integers(self, rivals):
        return int(rules.chance(self.twin.key, self.twin.world.state.step, rules.RACE) * rivals)

    def random(self, count=None):
        twin = self.twin
        if count is None:
            return twin.losses.pop(0)
        state, house, agent = twin.looking_at, twin.scenario.house, self.agent
        places = house.places_in[house.room_of[state.cell[agent]]]
        shown = (p for p in places if not p.door or state.open[p.door.index])
        missed = [o for p in shown for o in state.contents[p.index] if not state.noticed[agent][o]]
        self.looks.update(missed)
        rate, rows = twin.rates[agent], twin.rows
        return [
            float(o in rows and self.looks[o] > rules.misses(twin.key, rows[o], agent, rate))
            for o in missed
        ]


class Twin:
    """The `World` of one of the batch's episodes."""

    def __init__(self, env, number, seed, actions, symbols):
        self.key = int(env._supply.store.worlds.runs["key"][number])
        source = env._supply.sources[seed % len(env._supply.sources)]
        plain = source.numbered(seed)
        self.scenario, self.layout = plain.scenario, HouseLayout.of(plain)
        self.rows = {obj.index: row for row, obj in enumerate(self.layout.objects)}
        self.rates = [role.abilities.miss_rate for role in plain.roles]
        twin, usual = self, Streams.of

        class Watched(Sight):
            def view(self, state, *more):
                twin.looking_at = state
                return super().view(state, *more)

        def stream(streams, part, agent=0):
            return usual(streams, part, agent) if part == "start" else Luck(self, agent)

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Streams, "of", stream)
            patch.setattr("pce.envs.world.Sight", Watched)
            settings = {"rules": source.rules, "channel": plain.channel}
            self.world = World(plain.scenario, plain.team_size, seed=seed, **settings)
        self.world._bus._rng = Luck(self)
        seat = env._spaces.game.seat
        self.encoders = {
            agent: BatchEncoder(self.world.briefing(agent), actions, symbols)
            for agent in range(seat, seat + env.learners)
        }

    def step(self, numbers, partners):
        world = self.world
        turns = {a: self.encoders[a].turn(n) for a, n in zip(self.encoders, numbers, strict=True)}
        team = range(world.team_size)
        for agent in set(team) - set(turns):
            world.charts.pop(agent, None)  # a compiled partner acts in the true records
            turns[agent] = Turn(action_of(partners[agent], self.layout))
        self.losses = [
            rules.chance(self.key, world.state.step, rules.LOSS + sender * MAX_AGENTS + receiver)
            for sender in team
            for receiver in team
            if turns[sender].message and receiver != sender
        ]
        before = world.progress
        world.step([turns[agent] for agent in team])
        assert {seen.failure for seen in world.observations} <= {None, LOST_RACE}
        return outcome(world, before)


def eager(seen, names, rng):
    """Legal actions that get things done: mostly the first row that leads anywhere."""
    vectors, masks = seen["observation"], seen["action_mask"]
    rows = vectors[..., 54:342].reshape(*masks.shape[:2], 16, 18)
    pull = rows[..., 6] * np.repeat([4, 8, 1, 1], 4) + 0.2 * rows[..., 4] - rows[..., 2] + 1
    scores = rng.random(masks.shape)
    keen = rng.random((*masks.shape[:2], 1)) < 0.85
    if "north" in names:
        best = (pull * rows[..., 5]).argmax(-1)[..., None, None]
        way = np.take_along_axis(rows, best, 2)[..., :2]
        scores[..., 1:9] += keen * (way == pce.envs.house.DIRECTIONS).all(-1)
        scores[..., 9:15] += 2 * keen
    else:
        scores[..., 1:17] += 20 * keen * pull
    return np.where(masks, scores, -9).argmax(-1)


def play(suite, steps, *, seed=0, actions="primitive", symbols=0, num_envs=1, **more):
    """Assert that all is equal in every step. Returns a count of what happened."""
    env = pce.batch_env(suite, num_envs=num_envs, actions=actions, symbols=symbols, **more)
    rng, happened = np.random.default_rng(seed), Counter()
    seen, info = env.reset(seed=seed)
    twins = [None] * num_envs
    for _ in range(steps):
        states = env.state()
        for number in range(num_envs):
            if not info["steps"][number]:
                twins[number] = Twin(env, number, int(info["seed"][number]), actions, symbols)
            world = twins[number].world
            for learner, (agent, encoder) in enumerate(twins[number].encoders.items()):
                for key, own in encoder.observe(world.observations[agent]).items():
                    differ = np.flatnonzero(own != seen[key][number, learner])
                    assert not len(differ), (key, differ, world.scenario.name, world.state.step)
            assert (info["progress"][number], info["steps"][number]) == (
                world.progress,
                world.state.step,
            )
            assert np.allclose(states[number], true_state(world, False))
        chosen = eager(seen, env.action_names, rng)
        wild = rng.random(chosen.shape) < 0.05  # these are often masked
        chosen[wild] = rng.integers(len(env.action_names), size=wild.sum())
        planned = env._supply.store.worlds.bodies.copy()
        seen, rewards, terminated, truncated, info = env.step(chosen)
        assert seen in env.observation_space
        for number, twin in enumerate(twins):
            expected = 0, False, False
            if not twin.world.over:
                # A random partner chooses within the step, and the others at the end of the last.
                bodies = (
                    env._supply.store.worlds.bodies if more.get("partner") == "random" else planned
                )
                expected = twin.step(chosen[number], bodies[number])
                happened.update(type(action).__name__ for action in twin.world.actions)
                happened.update(seen.failure for seen in twin.world.observations if seen.failure)
                happened["heard"] += sum(len(sent.reached) for sent in twin.world.dispatches)
                happened["unheard"] += sum(len(sent.missed) for sent in twin.world.dispatches)
                happened["lifted"] += twin.world.state.leader(0) >= 0
                happened["success"] += expected[1]
            assert rewards[number] == pytest.approx(expected[0], abs=1e-6)
            assert (terminated[number] == expected[1]).all()
            assert (truncated[number] == expected[2]).all()
    return happened
