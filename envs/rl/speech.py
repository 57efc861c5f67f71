"""What a learner can say. It picks the topic; the claims come from what it has seen itself."""

from collections.abc import Sequence

from pce.envs.actions import Subgoal
from pce.envs.goals import Placed
from pce.envs.house import Place
from pce.envs.messages import At, Claim, Done, Intent, Searched
from pce.envs.rl.memory import Memory
from pce.envs.scenario import Object
from pce.envs.settings import ClaimKind

#: Each topic, and the kind of claim that it is made of.
TOPICS: dict[str, ClaimKind] = {
    "say_found": "at",
    "say_searched": "searched",
    "say_done": "done",
    "claim_object": "intent",
    "claim_room": "intent",
}
DRIFT = 0.004  # the chance per step that a partner has moved what is out of sight


def subjects(memory: Memory, objects: Sequence[Object], rooms: Sequence[int]) -> list[set[object]]:
    """By topic: what there is to talk about. `objects` and `rooms` are the observation's rows."""
    least = memory.briefing.channel.min_confidence
    return [
        {(obj.index, place.index) for obj, place, _ in _found(memory)},
        {spot for spot, (doubt, _) in memory.searched.items() if doubt < 1 and 1 - doubt >= least},
        set(memory.done),
        set(objects[:1]),
        set(rooms[:1]),
    ]


def claims(
    topic: str, memory: Memory, objects: Sequence[Object], rooms: Sequence[int], now: int
) -> list[Claim]:
    """All that the agent has to say on a topic, the freshest first."""
    memory.date()

    def still(step: int) -> float:
        return (1 - DRIFT) ** (now - step)

    dated: list[At] | list[Searched] | list[Done]
    match topic:
        case "say_found":
            dated = [At(obj, place, still(step), step) for obj, place, step in _found(memory)]
        case "say_searched":
            # Partners bring objects to the targets; anywhere else, what was empty stays so.
            goal = memory.briefing.goal
            busy = {memory.spot_of(p.place) for p in goal if isinstance(p, Placed)}
            dated = [
                Searched(
                    memory.spots[spot],
                    (1 - doubt) * (still(step) if spot in busy else 1),
                    step,
                    _in(memory, spot),
                )
                for spot, (doubt, step) in memory.searched.items()
            ]
        case "say_done":
            dated = [Done(predicate, still(step), step) for predicate, step in memory.done.items()]
        case "claim_object":
            return [Intent(Subgoal("grab", memory.loose[objects[0]], objects[0]))]
        case _:
            return [Intent(Subgoal("find", memory.spots[rooms[0]]))]
    ordered: list[At | Searched | Done] = sorted(dated, key=lambda claim: -claim.step)
    return [*ordered]


def _found(memory: Memory) -> list[tuple[Object, Place, int]]:
    return [
        (obj, place, step)
        for obj, (place, step, hearsay) in memory.sightings.items()
        if place and not hearsay and (place.room or obj in memory.in_sight)  # hands soon empty
    ]


def _in(memory: Memory, spot: int) -> tuple[Object, ...]:
    return tuple(
        obj
        for obj, (place, _, _) in memory.sightings.items()
        if place and obj.kind in memory.kinds and memory.spot_of(place) == spot
    )
