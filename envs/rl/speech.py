"""What a learner can say. It picks the topic; the claims come from what it has seen itself."""

from collections.abc import Iterator

from pce.envs.actions import Subgoal
from pce.envs.bus import admit
from pce.envs.goals import Placed
from pce.envs.house import Place
from pce.envs.messages import (
    At,
    Claim,
    Done,
    Furnished,
    Intent,
    Meet,
    Message,
    Need,
    Request,
    Searched,
)
from pce.envs.rl.memory import Memory
from pce.envs.rl.observation_table import Ranking
from pce.envs.scenario import Role

TOPICS = ("say_found", "say_searched", "say_done", "claim_object", "claim_room")
MORE_TOPICS = ("say_need", "say_map", "ask_open", "ask_grab", "ask_meet")
ALL_TOPICS = (*TOPICS, *MORE_TOPICS)
_KINDS = (  # of each topic's claims
    *("at", "searched", "done", "intent", "intent"),
    *("need", "furniture", "request", "request", "meet"),
)
DRIFT = 0.004  # the chance per step that a partner has moved what is out of sight


class Speech:
    """One agent's news. On a channel that always delivers, what has been said is no longer news."""

    def __init__(self, memory: Memory, extended: bool) -> None:
        self._memory = memory
        channel = memory.briefing.channel
        self._reliable = not channel.loss and channel.range == "house"
        kinds = _KINDS if extended else _KINDS[: len(TOPICS)]
        self._topics = [n for n, kind in enumerate(kinds) if kind in channel.kinds]
        self._told: dict[object, object] = {}  # by subject: what was said of it
        self._asked: dict[object, int] = {}  # by subject: the step, since appeals lapse

    def topics(self, ranking: Ranking, now: int, cell: int) -> list[int]:
        """The numbers of the topics on which there is news that is sure enough for the gate."""
        return [topic for topic in self._topics if any(self._news(topic, ranking, now, cell))]

    def say(self, topic: int, ranking: Ranking, now: int, cell: int) -> Message:
        """The news on a topic, the freshest first."""
        self._memory.date()
        news = sorted(
            self._news(topic, ranking, now, cell), key=lambda claim: -getattr(claim, "step", 0)
        )
        message = Message(tuple(news))
        if self._reliable:
            sent, _ = admit(self._memory.briefing.channel, message)
            self._told.update(map(_gist, sent.claims))
            self._asked.update(
                {_gist(c)[0]: now for c in sent.claims if isinstance(c, Request | Meet)}
            )
        return message

    def _news(self, topic: int, ranking: Ranking, now: int, cell: int) -> Iterator[Claim]:
        memory, told = self._memory, self._told
        gate = memory.briefing.channel.min_confidence

        def still(step: int) -> float:
            return (1 - DRIFT) ** (now - step)

        subgoal = None
        match ALL_TOPICS[topic]:
            case "say_found":
                for obj, (place, step, hearsay) in memory.sightings.items():
                    # Hands soon empty, so they are only spoken of while they are in sight.
                    if not place or hearsay or not (place.room or obj in memory.in_sight):
                        continue
                    matters = obj.carrier or obj.kind in memory.kinds
                    if matters and still(step) >= gate and told.get(obj) != place:
                        yield At(obj, place, still(step), step)
            case "say_searched" if memory.knows_goal:  # the claim is about all the goal's classes
                targets = {memory.column_of(p.place) for p in memory.goal if isinstance(p, Placed)}
                for column, (doubt, step) in memory.searched.items():
                    # Partners bring objects to the targets; anywhere else, empty stays empty.
                    sure = (1 - doubt) * (still(step) if column in targets else 1)
                    if sure > 0 and sure >= gate and memory.sites.all[column] not in told:
                        yield Searched(
                            memory.sites.all[column], sure, step, memory.needed_at(column)
                        )
            case "say_done":
                for predicate, step in memory.done.items():
                    if predicate not in told and still(step) >= gate:
                        yield Done(predicate, still(step), step)
            case "claim_object" if ranking.objects and memory.briefing.role.abilities.hands:
                subgoal = Subgoal("grab", memory.loose[ranking.objects[0]], ranking.objects[0])
            case "claim_room":
                subgoal = Subgoal("find", memory.sites.all[ranking.rooms[0]])
            case "say_need" | "say_map" as name:
                yield from (claim for claim in self._briefs(name) if _gist(claim)[0] not in told)
            case "ask_open" | "ask_grab" | "ask_meet" as name if memory.uneven:
                appeal = next(self._appeals(name, ranking, now, cell), None)
                life = memory.partners.life
                if appeal and now - self._asked.get(_gist(appeal)[0], -life - 1) > life:
                    yield appeal
        if subgoal and told.get(subgoal.skill) != subgoal:
            yield Intent(subgoal)

    def _briefs(self, topic: str) -> list[Need | Furnished]:
        """What it was told or has seen of the goal or the house, if a partner was not told."""
        briefing = self._memory.briefing
        house, goal, own = briefing.house, briefing.goal, briefing.role
        claims: list[Need | Furnished] = []
        if topic == "say_need" and not all(role.knows_goal for role in self._others()):
            claims += [Need(p, len(goal) if own.knows_goal else None) for p in goal]
        if topic == "say_map" and any(role.briefing == "rooms" for role in self._others()):
            claims += [
                Furnished(room, tuple(house.furniture_in[room.index]))
                for room in house.rooms
                if own.briefing != "rooms" or room.index in self._memory.searched
            ]
        # A claim that can never fit would hold up all those behind it.
        return [claim for claim in claims if len(str(claim)) <= briefing.channel.max_chars]

    def _appeals(
        self, topic: str, ranking: Ranking, now: int, cell: int
    ) -> Iterator[Request | Meet]:
        """What it could ask for, in the order of the table."""
        memory, own = self._memory, self._memory.briefing.role.abilities
        bodies = [role.abilities for role in self._others()]
        wanted = {o: memory.loose[o] for o in ranking.objects if o.kind in memory.wanted}
        if topic == "ask_open":
            unmet = [memory.goal[n] for n in ranking.goals if memory.met[n] < memory.goal[n].count]
            sites = [
                *wanted.values(),
                *(p.place for p in unmet if isinstance(p, Placed)),
                *(memory.sites.all[column] for column in ranking.containers),
            ]
            for site in sites:
                door = site.door if isinstance(site, Place) and memory.is_barred(site) else None
                if door and not memory.is_unplaced(site) and any(b.can_open(door) for b in bodies):
                    yield Request(Subgoal("find", site))
        elif any(body.hands for body in bodies):
            for obj, place in wanted.items():
                if topic == "ask_grab" and not obj.heavy:
                    yield Request(Subgoal("grab", place, obj))
                elif topic == "ask_meet" and obj.heavy and own.hands:
                    walk = memory.briefing.house.distance(cell, place) * own.pace
                    yield Meet(obj, place, now + walk + 1)

    def _others(self) -> list[Role]:
        briefing = self._memory.briefing
        return [role for agent, role in enumerate(briefing.roles) if agent != briefing.agent]


def _gist(claim: Claim) -> tuple[object, object]:
    """What a claim is about, and what it says of that."""
    match claim:
        case At(obj, place):
            return obj, place
        case Searched(site):
            return site, True
        case Done(predicate):
            return predicate, True
        case Need(predicate):
            return (claim.kind, str(predicate)), True  # its target's record may yet change
        case Furnished(about) | Request(about) | Meet(about):
            return (claim.kind, about), True
    assert isinstance(claim, Intent)
    return claim.subgoal.skill, claim.subgoal
