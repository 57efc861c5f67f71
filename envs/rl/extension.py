"""The numbers that follow the usual ones where agents differ, know less, or lift together."""

import numpy as np

from pce.envs.abilities import HAND_COUNT, MAX_PACE
from pce.envs.goals import Placed
from pce.envs.house import MAX_AGENTS, Place, Site
from pce.envs.messages import Furnished, Meet, Need, Request
from pce.envs.rl.memory import Memory
from pce.envs.rl.observation_table import (
    CODE,
    FLAGS,
    GOALS,
    HALFWAY,
    NOWHERE,
    OBJECTS,
    ROOMS,
    ROWS,
    WAY,
    Ranking,
    Vector,
    code_of,
)
from pce.envs.rl.speech import MORE_TOPICS, TOPICS
from pce.envs.scenario import Role
from pce.envs.sight import Body, Observation

_HEARD = Need, Furnished, Request, Meet
ROLE, BODY, MARKS = 8, 4, 4
AGENT = ROLE + BODY + 1 + HAND_COUNT * CODE
APPEAL = WAY + FLAGS + CODE

# Where each part begins, counted from the end of the usual vector.
KNOWS_GOAL, UNSEEN, NEWS = range(3)
HEARD = NEWS + len(MORE_TOPICS)
AGENTS = HEARD + len(_HEARD)
ENTRIES = AGENTS + MAX_AGENTS * AGENT
APPEALS = ENTRIES + ROWS * MARKS
SIZE = APPEALS + 2 * APPEAL


def extension(
    memory: Memory, seen: Observation, ranking: Ranking, topics: list[int], ways: Vector
) -> Vector:
    """`topics` are those with news, and `ways` are those from the agent's cell, by route."""
    briefing, vector = memory.briefing, np.zeros(SIZE, np.float32)
    vector[KNOWS_GOAL] = memory.knows_goal
    vector[UNSEEN] = len(briefing.unseen) / len(briefing.house.rooms)
    vector[NEWS:HEARD] = [len(TOPICS) + n in topics for n in range(len(MORE_TOPICS))]
    kinds = {type(claim) for heard in seen.messages for claim in heard.message.claims}
    vector[HEARD:AGENTS] = [kind in kinds for kind in _HEARD]

    bodies = memory.partners.bodies | {briefing.agent: (seen.me, seen.step)}
    order = sorted(range(briefing.team_size), key=lambda agent: agent != briefing.agent)
    for row, agent in zip(vector[AGENTS:ENTRIES].reshape(-1, AGENT), order, strict=False):
        row[:ROLE] = role_numbers(briefing.roles[agent])
        if agent in bodies:
            body, step = bodies[agent]
            together = [other for other, at in bodies.values() if at == step]
            row[ROLE : ROLE + BODY] = body_numbers(body, together)
            row[ROLE + BODY] = 1 - _squashed(seen.step - step)
            slots = row[-HAND_COUNT * CODE :].reshape(-1, CODE)
            for slot, obj in zip(slots, body.carried, strict=False):
                slot[:] = code_of(obj.kind)

    _mark(vector[ENTRIES:APPEALS].reshape(-1, MARKS), memory, seen, ranking)
    call, request = vector[APPEALS:].reshape(-1, APPEAL)
    _call(call, memory, seen, ways)
    _request(request, memory, seen, ways)
    return vector


def role_numbers(role: Role) -> tuple[float, ...]:
    own = role.abilities
    return (
        *(own.hands / HAND_COUNT, bool(own.opens), own.opens is True, own.pace / MAX_PACE),
        *(own.miss_rate or 0, role.knows_goal, role.briefing == "rooms", role.briefing == "places"),
    )


def body_numbers(body: Body, together: list[Body]) -> tuple[float, ...]:
    """Its stride, and whether it holds on to a load, leads with one, or goes along with one."""
    leads = body.grip in body.hands
    lifted = any(body.grip in other.hands for other in together)
    return body.stride / MAX_PACE, bool(body.grip) and not lifted, leads, lifted and not leads


def _squashed(steps: int) -> float:
    return steps / (abs(steps) + HALFWAY)


def _mark(rows: Vector, memory: Memory, seen: Observation, ranking: Ranking) -> None:
    """Four more features for each entry of the table."""
    briefing = memory.briefing
    goals, objects, rooms, containers = np.split(rows, np.cumsum([GOALS, OBJECTS, ROOMS]))
    partners = [role for agent, role in enumerate(briefing.roles) if agent != briefing.agent]
    taken = {obj.kind for obj in memory.partners.taken}
    for row, number in zip(goals, ranking.goals, strict=False):
        predicate = memory.goal[number]
        site = predicate.place if isinstance(predicate, Placed) else predicate.furniture
        clue = number >= len(memory.stated)
        row[:] = memory.is_unplaced(site), clue, memory.is_closed(site), memory.is_barred(site)
    for row, obj in zip(objects, ranking.objects, strict=False):
        place = memory.loose[obj]
        row[:] = obj.heavy, obj.kind in taken, memory.is_closed(place), memory.is_barred(place)
    for row, column in zip(rooms, ranking.rooms, strict=False):
        room = briefing.house.rooms[column]
        last = [body.cell for body, _ in memory.partners.bodies.values()]
        row[:] = (
            room in briefing.unseen,
            _squashed(seen.step - memory.searched[column][1]) if column in memory.searched else 1,
            room in map(briefing.house.room_at, last),
            any(memory.is_barred(place) for place in memory.hidden_in[column]),
        )
    for row, column in zip(containers, ranking.containers, strict=False):
        inside = memory.sites.all[column]
        assert isinstance(inside, Place) and inside.door
        able = [role.abilities.can_open(inside.door) for role in partners]
        row[:] = any(able), not all(able), memory.is_closed(inside), memory.is_barred(inside)


def _call(row: Vector, memory: Memory, seen: Observation, ways: Vector) -> None:
    """The heavy object at which a partner waits, or has asked to meet."""
    if load := next(iter(memory.calls), None):
        place = memory.calls[load]
        waits = any(body.grip == load for body, _ in memory.partners.bodies.values())
        due = [meet.step for meet in memory.partners.meetings.values() if meet.object == load]
        row[:WAY] = ways[_route(memory, place)]
        row[WAY:-CODE] = (
            *(1, waits, bool(due), _squashed(min(due, default=seen.step) - seen.step)),
            *(load in memory.in_sight, load == seen.me.grip),
        )
        row[-CODE:] = code_of(load.kind)


def _request(row: Vector, memory: Memory, seen: Observation, ways: Vector) -> None:
    """The latest request that the agent has not seen done."""
    if memory.request:
        subgoal, step = memory.request
        site, skill = subgoal.site, subgoal.skill
        named = subgoal.object or (site.furniture or site.room if isinstance(site, Place) else site)
        row[:WAY] = ways[_route(memory, site)]
        row[WAY:-CODE] = (
            *(1, skill == "find", skill == "grab", skill in ("put", "put_in")),
            *(memory.is_barred(site), _squashed(seen.step - step)),
        )
        row[-CODE:] = code_of(named.kind if named else "")


def _route(memory: Memory, site: Site | None) -> int:
    return memory.briefing.house.route(site) if site else NOWHERE
