"""The batch's observations and actions, for an agent in an ordinary `World`."""

import operator
from typing import SupportsIndex

import numpy as np

from pce.batch.compiled import arrays, observation
from pce.batch.compiled.arrays import (
    GRAB,
    LET_GO,
    OPEN,
    PACK,
    PUT,
    ROWS,
    SIT_DOWN,
    TURN_ON,
    Terrain,
)
from pce.batch.compiled.skills import intend
from pce.batch.layout import HouseLayout, Told
from pce.batch.spaces import Actions, LearnerSpaces
from pce.envs.actions import WAIT, Action, Grab, LetGo, Open, PutIn, Sit, Subgoal, TurnOn, put
from pce.envs.errors import InputError
from pce.envs.goals import Placed, Sitting, TurnedOn
from pce.envs.house import HANDS, MAX_AGENTS, Place
from pce.envs.rl.action_space import STEPS
from pce.envs.rl.encoder import Encoded
from pce.envs.scenario import Briefing, Object
from pce.envs.sight import Observation, chance_of_missing
from pce.envs.sites import sites_in
from pce.envs.world import Turn
from pce.search.compiled.arrays import GONE, NONE, OPTION, SimState
from pce.search.compiled.compiler import warm_up

_NOTICE = "pce: compiling the encoder. This takes some 10 seconds, and is kept for the next time."


class BatchEncoder:
    """One agent's translator for one episode. It knows only the briefing and what it is shown.

    Call `observe` with every observation, in order, and `turn` with the action chosen for it.
    Of what partners say, it takes in the symbols.
    """

    def __init__(
        self, briefing: Briefing, actions: Actions = "primitive", symbols: int = 0
    ) -> None:
        self.spaces = LearnerSpaces(actions, symbols, briefing.channel)
        self._me = briefing.agent
        self._lay_out(briefing)

    def observe(self, seen: Observation) -> Encoded:
        """The next observation, as `{"observation": vector, "action_mask": mask}`."""
        if seen.briefing:
            self._grow(seen.briefing)
        for look in (*seen.pooled, seen):
            self._see(look)
        self._feel(seen)
        self._seen = seen
        vector = np.empty(self.spaces.size, np.float32)
        mask = np.empty(len(self.spaces.names), np.int8)
        notes, game = np.empty(arrays.SYMBOLS, np.uint8), self.spaces.game
        given = (
            game,
            self._plan,
            self._state,
            self._me,
            seen.step,
            self._entries,
            notes,
            vector,
            mask,
        )
        warm_up(_NOTICE, observation.observe_alone, *given)
        observation.observe_alone(*given)
        return {"observation": vector, "action_mask": mask}

    def turn(self, action: SupportsIndex) -> Turn:
        """What an action's number means now. A verb or a symbol that is masked does nothing."""
        try:
            number = operator.index(action)
        except TypeError:
            number = -1
        if not 0 <= number < len(self.spaces.names):
            last = len(self.spaces.names) - 1
            raise InputError(f"action: give a whole number from 0 to {last}, not {action!r}.")
        game, body = self.spaces.game, self._state.bodies[self._me]
        verb, symbol = game.choices[number].tolist()
        intend(self._plan, self._state, self._me, self._entries, verb, game.subgoals)
        if symbol == NONE or body.speaking:
            return Turn(self.intended())
        body.ever_said |= 1 << symbol
        return Turn(self.intended(), self.spaces.messages[symbol])

    def meanings(self) -> dict[int, Action]:
        """What each legal verb would do now."""
        bodies, meanings = self._state.bodies, {}
        before = bodies.copy()
        for verb in range(int(before["legal"][self._me]).bit_length()):
            if before["legal"][self._me] >> verb & 1:
                meanings[verb] = self.turn(verb).action
                bodies[:] = before
        return meanings

    def is_about(self, verb: int, subgoal: Subgoal) -> bool:
        """Whether a verb is a row of the table that stands for a subgoal."""
        if not (self.spaces.game.subgoals and 0 < verb <= ROWS):
            return False
        match self._subgoals[self._entries[verb - 1].subgoal]:
            case Object() as obj:
                return (subgoal.skill, subgoal.object) == ("grab", obj)
            case Placed(kind, place):
                return subgoal.site == place and getattr(subgoal.object, "kind", None) == kind
            case TurnedOn(piece) | Sitting(_, piece):
                return subgoal.site == piece
            case site:
                return bool(subgoal.site == site)

    def intended(self) -> Action:
        """The action that the last `turn` came to."""
        action = action_of(self._state.bodies[self._me], self._layout)
        if isinstance(action, Grab) and all(o != action.object for o, _ in self._seen.view.objects):
            return WAIT  # only a telepath's partner has noticed it
        return action

    def _lay_out(self, briefing: Briefing) -> None:
        told = Told(
            briefing.role, briefing.goal, briefing.family, briefing.known, briefing.unplaced
        )
        sizes = briefing.team_size, briefing.max_steps
        layout = HouseLayout(
            briefing.house, briefing.objects, briefing.goal, {self._me: told}, *sizes
        )
        laid, house = layout.arrays, briefing.house
        self._layout, self._miss_rate = layout, briefing.miss_rate
        self._subgoals = [*layout.sites, *layout.objects, *layout.goal]
        self._sites = {site.id: index for index, site in enumerate(layout.sites)}
        self._objects = {obj.index: index for index, obj in enumerate(layout.objects)}
        count = len(self._subgoals)
        scratch = np.zeros(count, OPTION), np.zeros(count), np.zeros(len(layout.sites))
        self._state = SimState(laid.sites, laid.goal, laid.objects, laid.bodies, *scratch)
        self._entries = np.zeros(ROWS + count, arrays.ENTRY)
        steps, heading = np.ascontiguousarray(laid.ways)
        self._plan = Terrain(
            *(steps, heading, laid.room_of, laid.walks, laid.places, laid.odds),
            np.ascontiguousarray(laid.chances),
            *(len(house.rooms), house.width, briefing.max_steps, False, 0.0, False),
        )

    def _grow(self, briefing: Briefing) -> None:
        """Carry what it knows over to a house that has more in it. Places keep their indexes."""
        old, sites, objects, before = self._state, self._sites, self._objects, self._layout
        subgoals = self._subgoals
        self._lay_out(briefing)
        new = self._state
        rows = [self._sites[site] for site in sites]
        for name in ("unseen", "shut", "entered"):
            new.sites[name][rows] = old.sites[name]
        rows = [self._objects[obj] for obj in objects]
        for name in ("known", "carried"):
            new.objects[name][rows] = old.objects[name]
        new.goal["done"][: len(briefing.goal)] = old.goal["done"][: len(briefing.goal)]
        new.bodies[:] = old.bodies
        body = new.bodies[self._me]
        body.met_grip[:] = [NONE if grip == NONE else rows[grip] for grip in body.met_grip]
        if body.chosen != NONE:
            # A guess at a target is a place, and so is a container: look among the same kind.
            first = len(self._layout.sites) * (body.chosen >= len(before.sites))
            body.chosen = self._subgoals.index(subgoals[body.chosen], first)

    def _see(self, look: Observation) -> None:
        state, me, view = self._state, self._me, look.view
        unseen, shut = state.sites["unseen"][:, me], state.sites["shut"][:, me]
        for index, site in enumerate(self._layout.sites):
            if isinstance(site, Place) and site.room in view.rooms:
                shut[index] = site.door not in view.open
        for site in sites_in(view):
            unseen[self._sites[site.id]] *= chance_of_missing(look, self._miss_rate)
        for index, predicate in enumerate(self._layout.goal):
            if isinstance(predicate, TurnedOn) and predicate.furniture in view.on:
                state.goal["done"][index, me] = True

        bodies, known = (look.me, *look.partners), state.objects["known"][:, me]
        shown = {place.index for place in view.places} | {body.agent for body in bodies}
        known[[place in shown for place in known.tolist()]] = GONE
        held = ((obj, HANDS[body.agent]) for body in bodies for obj in body.carried)
        for obj, place in (*view.objects, *held):
            if obj.index in self._objects:
                known[self._objects[obj.index]] = place.index
        own = state.bodies[me]
        for body in bodies:
            if body.agent != me:
                own.met_cell[body.agent], own.met_time[body.agent] = body.cell, look.step
                own.met_load[body.agent] = len(body.hands)
                own.met_grip[body.agent] = self._objects[body.grip.index] if body.grip else NONE

    def _feel(self, seen: Observation) -> None:
        """Take in the agent's own body, and the symbols that have come."""
        me, objects, body = seen.me, self._state.objects, self._state.bodies[self._me]
        body.cell, body.load, body.speaking = me.cell, len(me.hands), seen.speaking
        body.grip = self._objects[me.grip.index] if me.grip else NONE
        body.seated = me.seat is not None and Sitting(me.agent, me.seat) in self._layout.goal
        known = objects["known"][:, self._me]
        objects["place"] = np.where(known >= 0, known, MAX_AGENTS)
        objects["packed"] = [obj in me.packed for obj in self._layout.objects]
        claims = {claim for heard in seen.messages for claim in heard.message.claims}
        said = enumerate(self.spaces.messages)
        body.heard = sum(1 << symbol for symbol, message in said if message.claims[0] in claims)
        body.ever_heard |= body.heard


def action_of(body: np.record, layout: HouseLayout) -> Action:
    """A compiled body's action, in the records of its layout."""
    verb, index, target = body["verb"], body["object"], body["target"]
    if verb < OPEN:
        return STEPS[verb]
    if verb == GRAB:
        return Grab(layout.objects[index])
    if verb == PACK:
        return PutIn(layout.objects[index], layout.objects[target])
    if verb == PUT:
        return put(layout.objects[index], layout.house.places[target])
    if verb == LET_GO:
        return LetGo()
    match layout.sites[target] if verb == OPEN else layout.goal[target]:
        case Place(door=door) if door:
            return Open(door)
        case TurnedOn(piece) if verb == TURN_ON:
            return TurnOn(piece)
        case Sitting(_, piece) if verb == SIT_DOWN:
            return Sit(piece)
    raise AssertionError(f"verb {verb} has no target {target}")
