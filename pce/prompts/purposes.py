"""What the options that serve the team are for, which their names do not say."""

from collections.abc import Iterable

from pce.envs.actions import Subgoal
from pce.envs.house import Place, Room
from pce.mind import Mind
from pce.mind.helping import leading, trailing, watching
from pce.mind.lifting import lifts


def purposes(mind: Mind, options: Iterable[object]) -> list[str]:
    """One line for each purpose, with the options that have it."""
    names: dict[str, list[str]] = {}
    for option in options:
        if isinstance(option, Subgoal) and option in mind.offer.joint:
            names.setdefault(purpose_of(mind, option), []).append(str(option))
    return [f"To {purpose}, {' or '.join(these)}." for purpose, these in names.items()]


def purpose_of(mind: Mind, option: Subgoal) -> str:
    for partner in mind.partners:
        if partner.request == option:
            return f"do what agent {partner.agent} asked for"
    match option.skill, option.site, option.object:
        case "grab", _, load if load in mind.team.calls:
            return "lift with the partner who is waiting or on the way"
        case "grab", _, load if load and load == mind.observation.me.grip:
            return "keep holding on until a partner comes"
        case "grab", _, _:
            return "take hold of a heavy object until a partner comes to lift it"
        case "put", _, _:
            return "put down what you took on a wrong guess"
        case "find", Place(), _:
            return "open a container for a partner who cannot"
        case "find", Room() as room, _:
            return _purpose_of_going(mind, option, room)
    return "help a partner"


def _purpose_of_going(mind: Mind, option: Subgoal, room: Room) -> str:
    left, hands = mind.remaining, mind.briefing.role.abilities.hands
    if option in lifts(mind, left):
        return "look for a partner to lift with"
    if not hands and option in leading(mind, left):
        return "meet a partner who can carry, and lead it to what you found"
    if hands and option in trailing(mind, left):
        return "follow a partner who cannot carry, and may be showing the way"
    if option not in watching(mind, left):
        return "help a partner"
    if room in mind.observation.view.rooms:
        return "stay and watch for signs of the goal"
    return "learn the goal from what partners take or have delivered"
