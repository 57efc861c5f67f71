"""The skills' heuristics: what each option is worth, and who is likely to get there first.

Worth is in objects picked up. The weights were tuned for `greedy` on training seeds.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from pce.envs.actions import Subgoal
from pce.envs.house import Place, Room
from pce.envs.scenario import HAND_COUNT
from pce.skills import approach

if TYPE_CHECKING:
    from pce.mind import Mind

T = dict(find=1.0, full=0.3, spare=0.3, deliver=0.3, last=1.0, switch=0.5, carrier=0.5, rival=0.3, memory=8, near=0.5, terr=1.0, visited=1.0, away=0.0, recon=1, pf=1.0, pg=1.0, ps=1.0, pn=0.0, hold=1, surplus=1, done=1, intent=99, srch=99)
T.update(json.loads(os.environ.get("T", "{}")))


class Prospect(NamedTuple):
    """What may come of a subgoal."""

    chance: float  # that its site holds what it is after
    share: float  # the chance that no partner gets there first
    worth: float  # if both hold

    @property
    def gain(self) -> float:
        return self.chance * self.share * self.worth


def prospects(mind: Mind) -> dict[Subgoal, Prospect]:
    """The prospect of every option."""
    finds = _finds(mind)
    alone = {
        subgoal: finds[subgoal] if subgoal in finds else _errand(mind, subgoal)
        for subgoal in mind.options()
    }
    for subgoal, share in _shares(mind, alone).items():
        alone[subgoal] = alone[subgoal]._replace(share=share)
    if T["away"]:
        house = mind.briefing.house
        t = [p.place for p in mind.unsatisfied if hasattr(p, "place") and p.place.room]
        if t:
            cell = mind.observation.me.cell
            for s in alone:
                if s.skill in ("find", "grab"):
                    c = mind.cost(s)
                    extra = c + house.distance(house.arrival(cell, s.site), t[0]) - house.distance(cell, t[0])
                    alone[s] = alone[s]._replace(worth=alone[s].worth * c / (c + T["away"] * max(extra, 0)))
    return alone


def _finds(mind: Mind) -> dict[Subgoal, Prospect]:
    offer, needs = mind.offer, mind.needs
    lying = Counter(obj.kind for obj in needs.lying if obj not in needs.promised)
    sought = Counter(obj.kind for obj in offer.sought)
    # An instance beyond those that are wanted only saves a walk.
    weights = np.array(
        [1.0 if offer.wanted[o.kind] > lying[o.kind] else T["spare"] for o in offer.sought]
    )
    found = weights @ offer.chances
    chance = 1 - np.prod(1 - np.minimum(offer.chances, 1), axis=0)
    scale = T["find"] if needs.space > 0 else T["full"]
    if T["near"]:
        house = mind.briefing.house
        sites = mind.sites.all
        rooms = np.array([s.index if isinstance(s, Room) else s.room.index for s in sites])
        mass = np.bincount(rooms, found)
        here = house.room_of[mind.observation.me.cell]
        found = found + T["near"] * (mass[rooms] - found) * (rooms != here) * (found > 0)
    return {
        Subgoal("find", site): Prospect(p, 1.0, scale * n / p)
        for site, p, n in zip(mind.sites.all, chance.tolist(), found.tolist(), strict=True)
        if p > 0 and site not in mind.doubted
    }


def _errand(mind: Mind, subgoal: Subgoal) -> Prospect:
    needs, obj, site = mind.needs, subgoal.object, subgoal.site
    match subgoal.skill:
        case "grab" if obj and isinstance(site, Place):
            worth = 1.0
            if obj.kind not in mind.offer.wanted:
                left = (needs.wanted.total() + len(needs.cargo)) / mind.briefing.team_size
                worth = T["carrier"] * min(max(left - HAND_COUNT, 0.01), 3)
            return Prospect(mind.belief.probability(obj, site), 1.0, worth)
        case "put" | "put_in":
            load = sum(place == site for place in needs.cargo.values())
            return Prospect(1.0, 1.0, max(load, 1) * (T["deliver"] if needs.space > 0 else T["last"]))
        case "wait":
            return Prospect(1.0, 1.0, 0.0)
    return Prospect(1.0, 1.0, T["switch"])


def _shares(mind: Mind, alone: dict[Subgoal, Prospect]) -> dict[Subgoal, float]:
    """Guess what each partner will do next, from where it was last seen."""
    house, now, me = mind.briefing.house, mind.observation.step, mind.observation.me
    sites = {s: site for s in alone if s.skill in ("find", "grab", "turn_on") and (site := approach(mind, s))}
    shares = dict.fromkeys(sites, 1.0)
    for partner in mind.partners:
        if partner.cell is None or partner.last_seen is None:
            for s, site in sites.items():
                room = site if isinstance(site, Room) else site.room
                if s.skill == "find" and room.index % mind.briefing.team_size == partner.agent:
                    shares[s] *= T["terr"]
            continue
        if partner.intent or now - partner.last_seen > T["memory"] or not sites:
            continue
        if len(partner.holding) >= HAND_COUNT and not any(o.carrier for o in partner.holding):
            continue
        walks = {s: house.distance(partner.cell, site) for s, site in sites.items()}
        ahead = [s for s in sites if (walks[s] - (now - partner.last_seen), partner.agent) < (house.distance(me.cell, sites[s]), me.agent)]
        best = max(sites, key=lambda s: alone[s].gain * shares[s] / (walks[s] + 1))
        for s in ahead:
            shares[s] *= T["rival"] if s == best else T["visited"]
    return shares
