"""The floor."""

import pce
from pce.envs.actions import WAIT, Action, Close, Grab, LetGo, Move, Open, Sit, TurnOn, put
from pce.envs.house import DIRECTIONS


class Random(pce.Policy):
    """Takes any action that can be done, all equally likely: the floor."""

    def act(self, mind: pce.Mind) -> Action:
        house, me, view = mind.briefing.house, mind.observation.me, mind.observation.view
        abilities = mind.briefing.role.abilities
        lifted = any(me.grip in body.hands for body in (me, *mind.observation.partners))
        actions: list[Action] = [WAIT, *([LetGo()] if me.grip else [])]
        if not lifted or me.grip in me.hands:
            steps = (step for step in DIRECTIONS if house.neighbour(me.cell, *step) is not None)
            actions += [Move(*step) for step in steps]
        near = [place for place in view.places if house.reaches(me.cell, place.cell)]
        actions += [put(obj, place) for obj in me.hands for place in near]
        if len(me.hands) < abilities.hands and not lifted:
            actions += [
                Grab(obj)
                for obj, place in view.objects
                if house.reaches(me.cell, place.cell)
                and obj != me.grip
                and not (obj.heavy and me.hands)
            ]
        for piece in house.furniture_in[house.room_of[me.cell]]:
            if not house.reaches(me.cell, piece.cell):
                continue
            if piece.closable and abilities.can_open(piece):
                actions.append(Close(piece) if piece in view.open else Open(piece))
            if piece.switch and piece not in view.on:
                actions.append(TurnOn(piece))
            if piece.seat and piece != me.seat and not me.grip:
                actions.append(Sit(piece))
        return actions[self.context.rng.integers(len(actions))]
