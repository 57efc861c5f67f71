"""The options that a model is offered, each named by what it is."""

from collections.abc import Mapping

from pce.envs.actions import Subgoal
from pce.envs.house import room_of
from pce.envs.messages import Message, Text
from pce.mind import Mind
from pce.mind.facts import is_unplaced, quoted
from pce.mind.untold import news
from pce.prompts.purposes import purposes

Menu = Mapping[str, Subgoal | Message]

SAY, TELL = "say", "tell news"
OWN_WORDS = "your own words"
_UNPLACED = "room not known, so the steps are a guess"


def menu(mind: Mind, talk: str) -> dict[str, Subgoal | Message]:
    """Subgoals, nearest first, and then messages. The text of `say` is still to be written."""
    offered: dict[str, Subgoal | Message] = {
        str(option): option for option in sorted(mind.options(), key=mind.cost)
    }
    channel = mind.briefing.channel
    if mind.may_speak and talk != "text" and (claims := news(mind, mind.remaining)):
        offered[TELL] = Message(tuple(claims))
    if mind.may_speak and talk != "claims" and "text" in channel.kinds and channel.max_chars:
        offered[SAY] = Message((Text(""),))
    return offered


def listing(mind: Mind, options: Menu) -> str:
    """One line for each room, with each option's steps in brackets; then one for each message.

    The last lines say what the options that serve the team are for.
    """
    rooms: dict[object, list[str]] = {}
    lines = []
    for name, option in options.items():
        if isinstance(option, Subgoal):
            room = room_of(option.site) if option.site else None
            heading = _UNPLACED if is_unplaced(mind, option.site) else room
            rooms.setdefault(heading, []).append(f"{name} ({mind.cost(option)})")
        else:
            words = quoted(str(option) or OWN_WORDS)
            lines.append(f"{name} ({mind.briefing.channel.cost}) {words}")
    physical = [f"{room or 'here'}: {', '.join(names)}" for room, names in rooms.items()]
    return "\n".join([*physical, *lines, *purposes(mind, options.values())])
