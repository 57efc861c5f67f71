"""The floor."""

import pce
from pce.envs.actions import WAIT, Action, Close, Grab, Move, Open, Sit, TurnOn, put
from pce.envs.house import DIRECTIONS
from pce.envs.scenario import HAND_COUNT


class Random(pce.Policy):
    """Takes any action that can be done, all equally likely: the floor."""

    def act(self, mind: pce.Mind) -> Action:
        house, me, view = mind.briefing.house, mind.observation.me, mind.observation.view
        actions: list[Action] = [WAIT]
        actions += [
            Move(*step) for step in DIRECTIONS if house.neighbour(me.cell, *step) is not None
        ]
        near = [place for place in view.places if house.reaches(me.cell, place.cell)]
        actions += [put(obj, place) for obj in me.hands for place in near]
        if len(me.hands) < HAND_COUNT:
            actions += [
                Grab(obj) for obj, place in view.objects if house.reaches(me.cell, place.cell)
            ]
        for piece in house.furniture_in[house.room_of[me.cell]]:
            if not house.reaches(me.cell, piece.cell):
                continue
            if piece.closable:
                actions.append(Close(piece) if piece in view.open else Open(piece))
            if piece.switch and piece not in view.on:
                actions.append(TurnOn(piece))
            if piece.seat and piece != me.seat:
                actions.append(Sit(piece))
        return actions[self.context.rng.integers(len(actions))]
