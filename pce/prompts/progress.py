"""An agent's progress in its own voice, for partners who plan together."""

from collections.abc import Iterator

from pce.envs.goals import Placed
from pce.envs.house import Room
from pce.envs.settings import Channel
from pce.mind import Mind
from pce.mind.facts import is_unplaced
from pce.prompts.situation import position

_LABEL = 30  # characters of a message that a turn's label may take


def room_for_text(channel: Channel) -> int:
    """The characters of a turn that are sure to fit one message."""
    return channel.max_chars - _LABEL


def progress_text(mind: Mind) -> str:
    """As many sentences as fit one message, the most useful first."""
    text, *others = _sentences(mind)
    for sentence in others:
        if len(text) + 1 + len(sentence) <= room_for_text(mind.briefing.channel):
            text += f" {sentence}"
    return text


def found(mind: Mind) -> set[str]:
    """The wanted classes of which the agent has seen an object."""
    wanted = {p.kind for p in mind.goal.stated if isinstance(p, Placed)}
    return wanted & {obj.kind for obj in mind.seen_at}


def delivered(mind: Mind) -> set[str]:
    """The objects that it has seen at their targets."""
    return {f"{obj} is delivered" for obj in mind.remaining.settled if obj in mind.seen_at}


def finished(mind: Mind) -> set[str]:
    """The parts of the goal that it has seen met."""
    return {f"{p} is done" for p in mind.goal.seen_done if p not in mind.unsatisfied}


def _sentences(mind: Mind) -> Iterator[str]:
    house, me, left = mind.briefing.house, mind.observation.me, mind.remaining
    held = ", ".join(map(str, me.carried)) or "nothing"
    yield f"I am in {house.room_at(me.cell)} {position(mind, me.cell)}, holding {held}."
    if mind.briefing.goal and not all(partner.role.knows_goal for partner in mind.partners):
        yield f"We need {', '.join(map(str, mind.briefing.goal))}."
    yield from (f"{sentence}." for sentence in sorted(finished(mind)))
    for obj, place in left.lying.items():
        if obj in mind.seen_at and obj.kind in left.missing:
            yield f"{obj} is {place} in {place.room}."
    yield from (f"{sentence}." for sentence in sorted(delivered(mind)))
    if any(partner.role.briefing == "rooms" for partner in mind.partners):
        targets = (p.place.furniture for p in left.unsatisfied if isinstance(p, Placed))
        for piece in dict.fromkeys(targets):
            if piece and not is_unplaced(mind, piece):
                yield f"{piece} is in {piece.room}."
    for room in mind.house.looked_at:
        if isinstance(room, Room):
            doors = [p for p in house.places_in[room.index] if p.door and not is_unplaced(mind, p)]
            closed = sum(place not in mind.house.looked_at for place in doors)
            yield f"I saw {room} ({closed} of {len(doors)} containers unsearched)."
