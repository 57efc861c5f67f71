"""The menu of a full prompt: each option with its cost, its chance and what it leads on to."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from pce.envs.actions import Subgoal
from pce.envs.bus import admit, passes
from pce.envs.goals import Placed
from pce.envs.house import Place, Room, Site, room_of
from pce.envs.messages import Answer, Claim, GoalQuestion, Intent, Message, Need, Question, Text
from pce.llm.usage import ample_tokens
from pce.mind import Mind
from pce.mind.facts import is_unplaced
from pce.mind.gain import MEMORY, cell_of, whereabouts_of
from pce.mind.options import WAITING
from pce.mind.skills import approach
from pce.mind.untold import is_background
from pce.prompts.menu import SAY, TELL, Menu, menu
from pce.prompts.purposes import purpose_of
from pce.prompts.situation import percent, position, steps_text, still_to_find, summary, targets_in

ASK_GOAL, ASK_PLACES = "ask about the goal", "ask about places"
PATIENCE = 3  # steps for which a chosen wait lasts if nothing happens
_UNLIKELY = 0.03  # the chance below which a search is only named
_WORK_FOR_TWO = 1.5  # objects that a site holds on average
_OPENING, _OTHER = "Options, each with its exact name before the colon:", "Other:"
_OTHERS = 6  # subgoals named beside those that are judged
_FEWEST = 6  # searches that are listed however low the limit
_INTENT_CHARS = 60  # of a message, kept free for the claim on the next subgoal
_QUESTIONS = 3  # about places, in one message


def joinable(mind: Mind) -> list[Subgoal]:
    """The searches of unseen rooms that partners have claimed. A room can hold work for two."""
    return [
        search
        for search in dict.fromkeys(mind.team.claimed)
        if search.skill == "find" and isinstance(search.site, Room) and mind.offer.sought
        if search.site not in mind.house.looked_at and search not in mind.options()
    ]


def full_menu(mind: Mind, talk: str) -> dict[str, Subgoal | Message]:
    """Subgoals, nearest first, then waiting, and then messages as the bus would pass them."""
    brief, channel = menu(mind, talk), mind.briefing.channel
    subgoals = sorted([*mind.options(), *joinable(mind)], key=mind.cost)
    offered: dict[str, Subgoal | Message] = {str(subgoal): subgoal for subgoal in subgoals}
    offered[str(WAITING)] = WAITING
    if mind.may_speak and talk != "text":
        for name, claims in ((TELL, news_in_order(mind)), (ASK_PLACES, _questions(mind))):
            if (message := admit(channel, Message(tuple(claims)))[0]).claims:
                offered[name] = message
    return offered | ({SAY: brief[SAY]} if SAY in brief else {})


def is_minor(mind: Mind, claim: Claim) -> bool:
    """Whether a claim only says what was searched, or maps a room that the goal does not name."""
    return is_background(claim) and not targets_in(mind, claim)


def name_of(choice: Subgoal | Message) -> str:
    if isinstance(choice, Subgoal):
        return str(choice)
    names = {Text: SAY, GoalQuestion: ASK_GOAL, Question: ASK_PLACES}
    return next((names[type(claim)] for claim in choice.claims if type(claim) in names), TELL)


def with_intent(mind: Mind, message: Message, then: Subgoal | None, talk: str) -> Message:
    """A message that also claims the next subgoal, which the agent then takes up unasked.

    Words also take along the news that fits beside them, and are never cut to make room.
    """
    channel = mind.briefing.channel
    if talk != "text" and name_of(message) == SAY:
        intent = [Intent(then)] if then and then != WAITING else []
        extras: list[Claim] = [*intent, *news_in_order(mind)]
        for claim in extras:
            longer = Message((*message.claims, claim), message.to)
            if passes(channel, claim) and len(str(longer)) <= channel.max_chars:
                message = longer
        return message
    if not then or then == WAITING or talk == "text" or not passes(channel, Intent(then)):
        return message
    claims = sorted((*message.claims, Intent(then)), key=is_background)
    return admit(channel, Message(tuple(claims), message.to))[0]


def room_for_words(mind: Mind) -> int:
    """The characters that leave space for the untold goal and for the next subgoal."""
    most = mind.briefing.channel.max_chars
    needs = Message(tuple(claim for claim in mind.untold() if isinstance(claim, Need)))
    return max(most - _INTENT_CHARS - len(str(needs)), most // 2)


def menu_section(mind: Mind, options: Menu, tokens: int) -> str:
    """One line for each option, by room. The poorest searches give way to keep within `tokens`."""
    searches = [
        name
        for name, option in options.items()
        if isinstance(option, Subgoal) and option.skill == "find"
        if option not in mind.offer.joint and option not in mind.team.claimed
    ]
    text, kept = _by_room(mind, options), len(searches)
    while ample_tokens(text) > tokens and kept > _FEWEST:
        searches.sort(key=lambda name: -mind.gain_per_step(cast(Subgoal, options[name])))
        kept = max(min(kept * 4 // 5, tokens // 10), _FEWEST)
        poorer = set(searches[kept:])
        text = _by_room(mind, {n: option for n, option in options.items() if n not in poorer})
        text += f"\nSearches left out, as they promise less for each step: {len(poorer)}."
    return text


def numbered_menu(mind: Mind, options: Menu) -> str:
    """The options in their own order, for a reply that follows it."""
    lines = (
        f"{number}. {name}: {_account(mind, option, with_room=True)}"
        for number, (name, option) in enumerate(options.items(), 1)
    )
    return "\n".join([_OPENING, *lines])


def news_in_order(mind: Mind) -> list[Claim]:
    """Of the maps, which seldom all fit in a message, that of the goal's room comes first."""
    return sorted(mind.untold(), key=lambda claim: is_background(claim) + is_minor(mind, claim))


def _by_room(mind: Mind, options: Menu) -> str:
    lines = [_OPENING]
    rooms: dict[str, list[str]] = {}
    unlikely = []
    for name, option in options.items():
        if isinstance(option, Subgoal) and _is_unlikely(mind, option):
            unlikely.append(f"- {name}: {steps_text(mind.cost(option))}")
        else:
            line = f"- {name}: {_account(mind, option, with_room=False)}"
            rooms.setdefault(_heading(mind, option), []).append(line)
    other = rooms.pop(_OTHER, [])
    for heading, entries in rooms.items():
        lines += [heading, *entries]
    if unlikely:
        lines += [f"With a chance under {_UNLIKELY:.0%}:", *unlikely]
    return "\n".join([*lines, *[_OTHER] * bool(other), *other])


def others_text(mind: Mind, options: Menu) -> str:
    """The likeliest subgoals that are not among some options, since a route goes on to them."""
    rest = [o for o in mind.options() if o.site and o not in options.values()]
    rest = sorted(rest, key=lambda option: -mind.gain(option))[:_OTHERS]
    entries = [
        f"{option} ({steps_text(mind.cost(option))}"
        + f", {percent(mind.prospects[option].chance)}" * (option.skill == "find")
        + ")"
        for option in rest
        if not _is_unlikely(mind, option)
    ]
    return f"Not to be judged, but open afterwards: {', '.join(entries)}." if entries else ""


def _questions(mind: Mind) -> list[Question]:
    """Whether each sought object is in its likeliest room. Only a known object can be named."""
    if "answer" not in mind.briefing.channel.kinds:
        return []
    said = [claim for heard in mind.dialogue for claim in heard.message.claims]
    asked = {claim.question for claim in said if isinstance(claim, Answer)}
    asked |= {claim for claim in said if isinstance(claim, Question)}
    questions = [
        Question(obj, max(mind.briefing.house.rooms, key=lambda r: mind.belief.probability(obj, r)))
        for obj in mind.offer.sought
        if obj.index >= 0 and mind.goal.complete and not mind.belief.located(obj)
    ]
    return [question for question in questions if question not in asked][:_QUESTIONS]


def _heading(mind: Mind, option: Subgoal | Message) -> str:
    if isinstance(option, Message) or option.site is None:
        return _OTHER
    if is_unplaced(mind, option.site):
        return "Room unknown, so the steps are a guess:"
    return f"In {room_of(option.site)}:"


def _is_unlikely(mind: Mind, option: Subgoal) -> bool:
    prospect = mind.prospects.get(option)
    plain = option.skill == "find" and option not in mind.offer.joint
    fresh = option.site not in mind.house.looked_at and not is_unplaced(mind, option.site)
    return bool(plain and fresh and prospect and prospect.chance < _UNLIKELY)


def _account(mind: Mind, option: Subgoal | Message, with_room: bool) -> str:
    if isinstance(option, Message):
        return _message(mind, option)
    if option.site is None:
        return f"stay here until something happens, for up to {steps_text(PATIENCE)}."
    cost = steps_text(mind.cost(option))
    if is_unplaced(mind, option.site):
        cost += " at a guess" * with_room
    elif not isinstance(option.site, Room):
        room = f" in {room_of(option.site)}" * with_room
        cost += f",{room} {position(mind, option.site.cell)}"
    parts = [cost, *(_search if option.skill == "find" else _errand)(mind, option, option.site)]
    if option in mind.offer.joint:
        parts.append(f"this is to {purpose_of(mind, option)}")
    elif who := [partner.agent for partner in mind.partners if partner.intent == option]:
        parts.append(f"agent {who[0]} has said that it will do this")
    else:
        parts += _rivals(mind, option)
    return "; ".join(parts) + "."


def _message(mind: Mind, message: Message) -> str:
    cost, name = steps_text(mind.briefing.channel.cost), name_of(message)
    if not str(message):
        most = room_for_words(mind)
        return f"{cost}; your own words, to tell, ask or propose anything, in {most} characters."
    answered = "; answering takes the partner as long" * (name in (ASK_GOAL, ASK_PLACES))
    exact = ", which partners take in exactly" * (name == TELL)
    return f"{cost}; sends this{exact}: {summary(message.claims, mind)}{answered}."


def _search(mind: Mind, option: Subgoal, site: Site) -> Iterator[str]:
    assert isinstance(site, Place | Room)
    column = mind.house.sites.column.get(site)
    missed: dict[str, float] = {}
    chances = [] if column is None else mind.offer.chances[:, column].tolist()
    for obj, chance in zip(mind.offer.sought, chances, strict=False):
        missed[obj.kind] = missed.get(obj.kind, 1) * max(1 - chance, 0)
    likeliest = sorted(missed, key=missed.__getitem__)[:4]
    found = [k for n, k in enumerate(likeliest) if not n or 1 - missed[k] >= _UNLIKELY]
    if found:
        unfound = still_to_find(mind)
        yield "chance of " + ", ".join(
            f"{kind} {percent(1 - missed[kind])}"
            + " (not needed, as enough are located)" * (mind.goal.complete and not unfound[kind])
            for kind in found
        )
    if (haul := _haul(mind, site)) >= _WORK_FOR_TWO:
        yield f"probably holds {haul:.0f} of the objects still to be found"
    what = "overlooked or " * bool(
        mind.briefing.miss_rate or mind.briefing.role.abilities.miss_rate
    )
    if site in mind.house.looked_at:
        yield f"a second look, for what was {what}put there since step {mind.house.looked_at[site]}"
    elif who := [p.agent for p in mind.partners if site in p.surely_knows.searched]:
        yield f"a second look, for what was {what}put there since agent {who[0]} searched it"
    if site in mind.goal.doubted:
        yield "checks a goal that only seems to be met"
    if found and isinstance(site, Room):
        yield from _onward(mind, found[0], site)


def _haul(mind: Mind, site: Site) -> float:
    """How many of the objects that are still to be found a site holds, on average."""
    column = mind.house.sites.column.get(site) if isinstance(site, Place | Room) else None
    if column is None or not mind.goal.complete:
        return 0
    chances = [*zip(mind.offer.sought, mind.offer.chances[:, column].tolist(), strict=False)]
    haul = 0.0
    for kind, wanted in still_to_find(mind).items():
        counts = np.ones(1)
        for chance in (min(chance, 1) for obj, chance in chances if obj.kind == kind):
            counts = np.convolve(counts, [1 - chance, chance])
        haul += float(counts @ np.minimum(np.arange(len(counts)), wanted))
    return haul


def _errand(mind: Mind, option: Subgoal, site: Site) -> Iterator[str]:
    obj, left = option.object, mind.remaining
    if isinstance(site, Place) and mind.is_barred(site):
        yield "you cannot open it, and would wait there for a partner"
    if obj and option.skill == "grab":
        if (prospect := mind.prospects.get(option)) and prospect.chance < 0.9:
            yield f"{percent(prospect.chance)} that it is still there"
        if obj.carrier and obj.kind not in left.missing:
            yield "lets you carry more on each trip"
        yield from _onward(mind, obj.kind, site)
    elif obj in left.cargo:
        if more := sum(place == site for place in left.cargo.values()) - 1:
            yield f"then {steps_text(more)} for the rest that you carry"
        if left.wanted and left.space > 0:
            yield "you would arrive with space unused"
    if not obj:
        return
    if obj in left.cargo and isinstance(site, Place):
        sure = mind.goal.chance_of_target(obj.kind, site)
    else:
        sure = mind.goal.chance_wanted(obj.kind, left.wanted[obj.kind])
    if sure < 1:
        yield f"a guess, as the goal wants it with chance {percent(sure)}"


def _onward(mind: Mind, kind: str, site: Site) -> Iterator[str]:
    """The walk from a site to where a class is wanted."""
    house, body = mind.briefing.house, mind.briefing.role.abilities
    places = (p.place for p in mind.unsatisfied if isinstance(p, Placed) and p.kind == kind)
    if not (target := next((place for place in places if place.room), None)):
        return
    if not (is_unplaced(mind, target) or is_unplaced(mind, site)):
        here = mind.observation.me.cell
        start = cell_of(house, site) if isinstance(site, Room) else house.arrival(here, site)
        moves = house.distance(start, target)
        if not body.hands:
            yield f"a partner would have to carry it about {moves} moves"
            return
        steps = steps_text(moves * body.pace + 1 + mind.house.is_closed(target))
        yield f"then {'about ' * isinstance(site, Room)}{steps} to deliver"
    elif not isinstance(site, Room):
        yield "then it must be delivered, by a way that you do not know yet"


def _rivals(mind: Mind, option: Subgoal) -> Iterator[str]:
    """The partners who can be there sooner, where the belief counts on that."""
    house, now, site = mind.briefing.house, mind.observation.step, approach(mind, option)
    prospect = mind.prospects.get(option)
    if not (site and prospect) or prospect.share == 1:
        return
    own = house.distance(mind.observation.me.cell, site) * mind.briefing.role.abilities.pace
    for partner in mind.partners:
        cell, step = whereabouts_of(mind, partner) or (None, 0)
        in_sight = partner.last_seen == now
        # Later words may say where it is, and only the model can be sure to understand them.
        outdated = not in_sight and mind.text_step >= max(partner.last_seen or 0, 0)
        busy = partner.intent and partner.intent.site and not in_sight
        if cell is not None and now - step <= MEMORY and not outdated and not busy:
            pace = partner.role.abilities.pace
            least = 0 if in_sight else _from_out_of_sight(mind, site) * pace
            if (theirs := max(house.distance(cell, site) * pace - (now - step), least)) <= own:
                lead = "as near" if theirs == own else f"{steps_text(own - theirs)} nearer"
                guess = prospect.share < 0.5 and not partner.intent and mind.text_step < 0
                likely = ", and may choose this too" * (guess and _haul(mind, site) < _WORK_FOR_TWO)
                yield f"agent {partner.agent} {'is' if in_sight else 'may be'} {lead}{likely}"


def _from_out_of_sight(mind: Mind, site: Site) -> int:
    """The fewest moves to a site for a partner who is not in the agent's room."""
    house = mind.briefing.house
    here = house.room_at(mind.observation.me.cell)
    if room_of(site) != here:
        return 0
    outside = (cell for door in house.doors for cell in door if house.room_at(cell) != here)
    return min((house.distance(cell, site) for cell in outside), default=0)
