"""The skills' heuristics: what each option is worth, and who is likely to get there first."""

from typing import NamedTuple

import numpy as np

from pce.envs.abilities import HAND_COUNT
from pce.envs.actions import Subgoal
from pce.envs.house import House, Place, Room, Site, room_of
from pce.mind.helping import impatience
from pce.mind.knowledge import Knowledge
from pce.mind.options import Options
from pce.mind.partners import Partner
from pce.mind.remaining import Remaining
from pce.mind.skills import approach, has_looked

# Worth is in objects picked up. docs/methods/policies.md says how these weights were chosen.
SPARE = 0.5  # finding an instance beyond those wanted, which may only save a walk
NEARBY = 0.1  # the credit that a search gets for what else its room may hold
HANDS_FULL = 0.2  # finding something that cannot be taken along yet
DELIVERY = 0.5  # delivering one object while there is space for more
ERRAND = 0.5  # a switch, a seat or a check
CARRIER = 1.0  # a carrier, for each object in the agent's share beyond two
BARRED = 0.3  # multiplies a delivery to a closed container that the agent cannot open
CAUTION = 3  # the power of its target's chance that multiplies a delivery on a guess

# The share of an option that is left to the agent when a partner ...
RIVAL = 0.1  # is ahead of it, and would choose the same
AHEAD = 0.75  # is only ahead of it, or has not been seen and owns the room by convention
ASTRAY = 0.1  # not a share: how much less likely it is to choose what it was not walking toward
MEMORY = 12  # steps for which a sighting tells where a partner is
ERRAND_WALK = 4  # steps in which a partner is taken to reach what it has claimed
_LIKELY = 0.05  # the chance from which a search gets all of `NEARBY`
_WAVERINGS = 3  # changes of mind with nothing learnt, after which it sees a subgoal through
_RESOLVE = 1000  # multiplies that subgoal's worth


class Prospect(NamedTuple):
    """What may come of a subgoal."""

    chance: float  # that its site holds what it is after
    share: float  # the chance that no partner gets there first
    worth: float  # if both hold

    @property
    def gain(self) -> float:
        return self.chance * self.share * self.worth


def prospects(known: Knowledge, left: Remaining, offer: Options) -> dict[Subgoal, Prospect]:
    """The prospect of every option."""
    options, joint = offer.subgoals, offer.joint
    searches = _searches(known, left, offer)
    unshared = [
        search or _errand(known, left, offer, option)
        for option, search in zip(options, searches, strict=True)
    ]
    alone = {
        number: option
        for number, option in enumerate(options)
        if searches[number] or not (joint and option in joint)
    }
    if left.only_heavy and not any(map(known.team.in_touch, known.partners)):
        shares = _keeping_up(known, alone)
    else:
        shares = _shares(known, alone, unshared)
    table = {}
    for number, (option, prospect) in enumerate(zip(options, unshared, strict=True)):
        if (share := shares.get(number, 1.0)) != 1:
            prospect = Prospect(prospect.chance, share, prospect.worth)
        if joint and option in joint:
            prospect = Prospect(
                1.0, 1.0, joint[option] + (prospect.gain if searches[number] else 0)
            )
        table[option] = prospect
    if (
        known.wavered >= _WAVERINGS
        and (own := known.subgoal) in table
        and own
        and not has_looked(known, own)
    ):
        table[own] = table[own]._replace(worth=_RESOLVE * table[own].worth)
    return table


def _searches(known: Knowledge, left: Remaining, offer: Options) -> list[Prospect | None]:
    """By option: its prospect as a search, if it is one that may find something."""
    if not offer.sought:
        return [None] * len(offer.subgoals)
    sites, wanted = known.house.sites, offer.wanted
    lying = [obj.kind for obj in left.lying if obj not in left.promised]
    weights = [1.0 if wanted[obj.kind] > lying.count(obj.kind) else SPARE for obj in offer.sought]
    if not known.goal.complete:
        odds = (known.goal.chance_wanted(obj.kind, wanted[obj.kind]) for obj in offer.sought)
        weights = [weight * chance for weight, chance in zip(weights, odds, strict=True)]
    by_site = (np.array(weights)[:, None] * offer.chances).sum(axis=0)
    found, in_room = by_site.tolist(), np.bincount(sites.rooms, by_site)[sites.rooms].tolist()
    empty = (1 - np.minimum(offer.chances, 1)).prod(axis=0).tolist()
    use = 1 if left.space > 0 else HANDS_FULL

    def prospect(site: Site | None) -> Prospect | None:
        column = sites.column.get(site)  # type: ignore[arg-type]
        if column is None or (chance := 1 - empty[column]) <= 0 or site in known.goal.doubted:
            return None
        # A site that is all but ruled out earns no credit, or agents would go in and out of it.
        credit = NEARBY * min(chance / _LIKELY, 1)
        gain = (found[column] + credit * (in_room[column] - found[column])) * use
        return Prospect(chance, 1.0, gain / chance)

    return [prospect(option.site) if option.skill == "find" else None for option in offer.subgoals]


def _errand(known: Knowledge, left: Remaining, offer: Options, option: Subgoal) -> Prospect:
    match option:
        case Subgoal("grab", Place() as place, obj) if obj:
            worth = known.goal.chance_wanted(obj.kind, offer.wanted[obj.kind])
            if obj.kind not in offer.wanted:
                share = (left.wanted.total() + len(left.cargo)) / known.briefing.team_size
                worth = CARRIER * min(max(share - HAND_COUNT, 0.01), 3)
            return Prospect(known.belief.probability(obj, place), 1.0, worth)
        case Subgoal("put" | "put_in", Place() as place, obj) if obj:
            load = max(sum(target == place for target in left.cargo.values()), 1)
            sure = known.goal.chance_of_target(obj.kind, place) ** CAUTION
            sure = sure if sure == 1 else max(sure, impatience(known))
            return Prospect(
                1.0,
                1.0,
                sure
                * (BARRED if known.is_barred(place) else 1)
                * load
                * (DELIVERY if left.space > 0 else 1),
            )
        case Subgoal("wait"):
            return Prospect(1.0, 1.0, 0.0)
    return Prospect(1.0, 1.0, ERRAND)


def cell_of(house: House, site: Site) -> int:
    return house.floor(site).cell if isinstance(site, Room) else site.cell


def whereabouts_of(known: Knowledge, partner: Partner) -> tuple[int, int] | None:
    """A partner's latest cell and step: as seen, or where and when its claim takes it."""
    house, cell, seen = known.briefing.house, partner.cell, partner.last_seen
    site = partner.intent.site if partner.intent else None
    if site and (seen is None or seen <= partner.intent_step):
        return cell_of(house, site), partner.intent_step + ERRAND_WALK
    return None if cell is None or seen is None else (cell, seen)


def _shares(
    known: Knowledge, options: dict[int, Subgoal], unshared: list[Prospect]
) -> dict[int, float]:
    """Split the work without talk, by guessing what each partner will do next.

    Options go by their numbers here, since those are quicker to look up.
    """
    house, now, me = known.briefing.house, known.observation.step, known.observation.me
    sites = {
        number: site
        for number, option in options.items()
        if option.skill in ("find", "grab", "turn_on") and (site := approach(known, option))
    }
    shares, own_pace = dict.fromkeys(sites, 1.0), known.briefing.role.abilities.pace
    steps = house.routes.steps.item
    for partner in known.partners if sites else ():
        if not (theirs := _open_to(known, partner, options, sites)):
            continue
        if (whereabouts := whereabouts_of(known, partner)) is None:
            for number, site in theirs.items():
                owner = room_of(site).index % known.briefing.team_size
                if options[number].skill == "find" and owner == partner.agent:
                    shares[number] *= AHEAD
            continue
        cell, step = whereabouts
        age = now - step
        hands, pace = partner.role.abilities.hands, partner.role.abilities.pace
        full = 0 < hands <= len(partner.holding) and not any(o.carrier for o in partner.holding)
        if full or age > MEMORY:
            continue
        came_from = partner.came_from if step == partner.last_seen else None
        rates, ahead = {}, []
        for number, site in theirs.items():
            route = house.route(site)
            walk = steps(route, cell)
            rates[number] = unshared[number].gain * shares[number] / (walk + 1)
            if came_from is not None and steps(route, came_from) <= walk:
                rates[number] *= ASTRAY
            if (walk * pace - age, partner.agent) < (steps(route, me.cell) * own_pace, me.agent):
                ahead.append(number)
        choice = max(rates, key=rates.__getitem__)
        for number in ahead:
            shares[number] *= RIVAL if number == choice else AHEAD
    return shares


def _open_to(
    known: Knowledge, partner: Partner, options: dict[int, Subgoal], sites: dict[int, Site]
) -> dict[int, Site]:
    """The options that a partner could take off the agent's hands."""
    abilities, told = partner.role.abilities, partner.role.knows_goal or partner.knows.needs
    if not told or not (abilities.hands or known.team.in_touch(partner)):
        return {}
    if abilities.hands and abilities.opens is True:
        return sites
    return {
        number: site
        for number, site in sites.items()
        if (abilities.hands or options[number].skill != "grab")
        and not (
            isinstance(site, Place)
            and site.door
            and known.house.is_closed(site)
            and not abilities.can_open(site.door)
        )
    }


def _keeping_up(known: Knowledge, options: dict[int, Subgoal]) -> dict[int, float]:
    """Agents who look for a heavy load and cannot talk gain nothing by parting.

    One goes where a partner with a lower number is going, or where any partner has just gone.
    """
    house, now, shares = known.briefing.house, known.observation.step, {}
    for partner in known.partners:
        cell, before, seen = partner.cell, partner.came_from, partner.last_seen
        if cell is None or before is None or seen is None or partner.holding or now - seen > MEMORY:
            continue
        if partner.agent < known.briefing.agent or seen < now:
            for number, option in options.items():
                site = option.site
                if site and house.distance(before, site) <= house.distance(cell, site):
                    shares[number] = ASTRAY
    return shares
