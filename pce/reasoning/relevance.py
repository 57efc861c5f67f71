"""REVECA's memory: entries, graded by class, and scored by their grade and their nearness."""

from collections.abc import Mapping, Sequence
from math import dist
from typing import Any, Literal, NamedTuple

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed
from pce.envs.house import Furniture, Room, room_of
from pce.envs.suites.catalogue import usual_places
from pce.mind import Mind
from pce.mind.facts import goal_text, is_unplaced
from pce.mind.gain import cell_of
from pce.policy.budget import greedy_choice
from pce.prompts.situation import steps_text

TIERS = {"strong": 1000, "medium": 100, "low": 10, "none": 1}
KEPT, RECALLED = 3, 5  # entries on the shortlist, and past subgoals in the prompt
_MEDIUM, _LOW = 0.1, 0.02  # the catalogue's chance that a class of place holds a wanted object

#: By partner: the cell where it was last seen or said to be, and the step of that.
Whereabouts = Mapping[int, tuple[int, int]]


class Class(NamedTuple):
    """What a grade is kept for. A dishwasher to fill is not graded as one to search."""

    kind: str
    role: Literal["room", "container", "object", "target"]

    def in_words(self) -> str:
        return {
            "room": "a room of the class {}, to look around in",
            "container": "a container of the class {}, to open and search",
            "object": "an object of the class {}, to pick up",
            "target": "the {} that the goal names, as the place where work is finished",
        }[self.role].format(self.kind)


class Ranked(NamedTuple):
    subgoal: Subgoal
    grade: str
    score: float
    mine: bool  # whether no partner scores higher
    where: str

    def __str__(self) -> str:
        nearer = "you are the nearest" if self.mine else "a partner is nearer"
        return f"- {self.subgoal}: {self.where}; relevance {self.grade}; {nearer}."

    def data(self, choice: Subgoal) -> dict[str, Any]:
        figures = {"grade": self.grade, "score": round(self.score, 2), "mine": self.mine}
        return {"do": str(self.subgoal), **figures, "chosen": self.subgoal == choice}


def score(grade: str, metres: float) -> float:
    return TIERS[grade] + 1 / (1 + metres)


def class_of(entry: Subgoal) -> Class:
    site = entry.site
    assert site is not None
    if entry.skill == "grab" and entry.object:
        return Class(entry.object.kind, "object")
    piece = site if isinstance(site, Room | Furniture) else site.furniture
    kind = piece.kind if piece else "floor"
    if entry.skill != "find":
        return Class(kind, "target")
    return Class(kind, "room" if isinstance(site, Room) else "container")


def entries(mind: Mind) -> list[Subgoal]:
    """The options that are not done, without searches if the hands are full.

    There are none where the method has no answer: while the goal is a guess, when a partner needs
    a hand, and once every place has been searched.
    """
    offer, left = mind.offer, mind.remaining
    if not mind.goal.complete or (offer.joint and greedy_choice(mind) in offer.joint):
        return []
    told = {site for partner in mind.partners for site in partner.surely_knows.searched}
    done = (told - set(mind.briefing.unseen)) | mind.house.looked_at.keys()
    full = left.space <= 0 and bool(left.cargo)
    return [
        option
        for option in offer.subgoals
        if option.site
        and option not in offer.joint
        and not (option.skill == "find" and (full or option.site in done))
    ]


def from_catalogue(mind: Mind, class_: Class) -> str:
    """What the goal names is strong. A place is graded by how often it holds a wanted class."""
    if class_.role in ("object", "target"):
        return "strong"
    briefing = mind.briefing
    kinds = sorted({p.kind for p in mind.goal.stated if isinstance(p, Placed)})
    columns = [
        place.index
        for place in briefing.house.places
        if (owner := place.room if class_.role == "room" else place.door)
        and owner.kind == class_.kind
    ]
    table = usual_places(briefing.house, kinds, briefing.unseen, briefing.unplaced)
    chance = max(table[:, columns].sum(axis=1), default=0)
    return "medium" if chance >= _MEDIUM else "low" if chance >= _LOW else "none"


def shortlist(mind: Mind, grades: Mapping[Subgoal, str], known: Whereabouts) -> list[Ranked]:
    """The entries on which the agent scores highest, best first, topped up from the others."""
    house, me = mind.briefing.house, mind.observation.me
    cells = {
        partner.agent: known[partner.agent][0]
        for partner in mind.partners
        if partner.agent in known and len(partner.holding) < partner.role.abilities.hands
    } | {me.agent: me.cell}

    def scored(entry: Subgoal, agent: int) -> float:
        assert entry.site is not None
        there = house.xy(cell_of(house, entry.site))
        return score(grades[entry], dist(house.xy(cells[agent]), there))

    ranked = []
    for rank, entry in enumerate(sorted(grades, key=lambda entry: -scored(entry, me.agent))):
        rivals = sorted(cells) if entry.skill in ("find", "grab", "turn_on") else [me.agent]
        best = max(scored(entry, agent) for agent in rivals)
        tied = [agent for agent in rivals if scored(entry, agent) == best]
        # Agents who stand together take turns, or they would walk as one for ever.
        mine = tied[rank % len(tied)] == me.agent
        own = scored(entry, me.agent)
        ranked.append(Ranked(entry, grades[entry], own, mine, _where(mind, entry)))
    return sorted(ranked, key=lambda entry: not entry.mine)[:KEPT]


def could_be_first(mind: Mind, room: Room, known: Whereabouts) -> bool:
    """Whether some partner has had the time to get there. One that was never placed has."""
    house, now = mind.briefing.house, mind.observation.step
    for partner in mind.partners:
        cell, step = known.get(partner.agent, (house.floor(room).cell, 0))
        if house.distance(cell, room) * partner.role.abilities.pace < now - step:
            return True
    return False


def plain_goal(mind: Mind) -> str:
    """The goal and its progress, without the distances that the choice is not to see."""
    return f"The goal: {goal_text(mind, mind.remaining)}."


def team_text(mind: Mind, known: Whereabouts, past: Sequence[Subgoal]) -> str:
    house, me, left = mind.briefing.house, mind.observation.me, mind.remaining
    held = ", ".join(map(str, me.carried)) or "nothing"
    space = f"with space for {max(left.space, 0)} more"
    lines = [f"You are in {house.room_at(me.cell)}, holding {held}, {space}."]
    lines += [f"{_last_known(mind, partner.agent, known)}." for partner in mind.partners]
    latest = ", ".join(map(str, past[-RECALLED:])) or "none"
    return "\n".join([*lines, f"Your latest choices, the oldest first: {latest}."])


def trail_text(mind: Mind, room: Room, known: Whereabouts) -> str:
    """What bears on whether a partner has been in a room."""
    house, me, looked = mind.briefing.house, mind.observation.me, mind.house.looked_at
    last = f"last saw it at step {looked[room]}" if room in looked else "have never been there"
    lines = [f"You are {steps_text(house.distance(me.cell, room))} from {room}, and {last}."]
    for partner in mind.partners:
        line = _last_known(mind, partner.agent, known)
        if partner.agent in known:
            line += f", {steps_text(house.distance(known[partner.agent][0], room))} from {room}"
        lines.append(f"{line}.")
    return "\n".join(lines)


def _last_known(mind: Mind, agent: int, known: Whereabouts) -> str:
    if agent not in known:
        return f"You do not know where agent {agent} is"
    cell, step = known[agent]
    room, age = mind.briefing.house.room_at(cell), mind.observation.step - step
    when = f"was, {steps_text(age)} ago," if age else "is"
    return f"Agent {agent} {when} in {room}"


def _where(mind: Mind, entry: Subgoal) -> str:
    assert entry.site is not None
    if is_unplaced(mind, entry.site):
        return "in a room that you have yet to find"
    if isinstance(entry.site, Room):
        return "a room that you have not been in"
    here = mind.briefing.house.room_at(mind.observation.me.cell)
    return "in this room" if room_of(entry.site) == here else f"in {room_of(entry.site)}"
