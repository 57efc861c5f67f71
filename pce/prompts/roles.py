"""The rules that a model must be told where agents differ, know less, or lift together."""

from collections.abc import Iterator

from pce.envs.abilities import Abilities
from pce.envs.scenario import Role
from pce.mind import Mind

#: In place of our `rules.txt`, which gives every agent two hands and the goal.
OPENING = (
    "You are agent $agent of $team_size, working toward one goal in a house. Use few steps. "
    "You see only your room, not into closed containers."
)


def roles_text(mind: Mind) -> str:
    """Everyone's abilities and briefing, the agent's own first. Empty if all are as usual."""
    briefing = mind.briefing
    if not briefing.uses_additions:
        return ""
    alike: dict[Role, list[str]] = {briefing.role: ["you"]}
    for partner in mind.partners:
        alike.setdefault(partner.role, []).append(f"agent {partner.agent}")
    sentences: list[str] = []
    for role, names in alike.items():
        sentences += _role(_listed(names).capitalize(), role, len(names) > 1 or "you" in names)
    heavy = sorted({obj.kind for obj in (*briefing.objects, *mind.belief.needed) if obj.heavy})
    if heavy:
        sentences.append(
            f"Lifting the {_listed(heavy, 'or')} takes two agents with empty hands. The first to "
            "grab it holds on until a second does, and then leads while the second goes along."
        )
    return " ".join(sentences)


def _role(name: str, role: Role, plural: bool) -> Iterator[str]:
    yield f"{name} {_listed([*_body(role.abilities, plural)])}."
    house = {
        "rooms": "only the rooms, not what is in them",
        "house": "the rooms and their furniture",
        "places": "where every object was",
    }[role.briefing]
    goal = "told the goal" if role.knows_goal else "not told the whole goal"
    yield f"{name} started out knowing {house}, and {'were' if plural else 'was'} {goal}."


def _body(own: Abilities, plural: bool) -> Iterator[str]:
    hands = ("no hands to carry with", "one hand", "two hands")[own.hands]
    yield f"{'have' if plural else 'has'} {hands}"
    if own.opens is True:
        yield "can open containers"
    elif own.opens:
        yield f"can open only a {_listed(list(own.opens), 'or')}"
    else:
        yield "cannot open containers"
    if own.pace > 1:
        yield f"{'take' if plural else 'takes'} {own.pace} steps for each move"
    if own.miss_rate:
        yield f"{'overlook' if plural else 'overlooks'} an object in {own.miss_rate:.0%} of looks"


def _listed(words: list[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else words[0]
