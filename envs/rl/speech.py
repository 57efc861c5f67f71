"""What a learner can say. It picks the topic; the claims come from what it has seen itself."""

from collections.abc import Iterator

from pce.envs.actions import Subgoal
from pce.envs.bus import admit
from pce.envs.goals import Placed
from pce.envs.messages import At, Claim, Done, Intent, Message, Searched
from pce.envs.rl.memory import Memory
from pce.envs.rl.observation_table import Ranking

TOPICS = ("say_found", "say_searched", "say_done", "claim_object", "claim_room")
_KINDS = ("at", "searched", "done", "intent", "intent")  # of each topic's claims
DRIFT = 0.004  # the chance per step that a partner has moved what is out of sight


class Speech:
    """One agent's news. On a channel that always delivers, what has been said is no longer news."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        briefing, channel = memory.briefing, memory.briefing.channel
        self._reliable = not channel.loss and channel.range == "house"
        self._topics = [n for n, kind in enumerate(_KINDS) if kind in channel.kinds]
        self._targets = {memory.column_of(p.place) for p in briefing.goal if isinstance(p, Placed)}
        self._told: dict[object, object] = {}  # by subject: what was said of it

    def topics(self, ranking: Ranking, now: int) -> list[int]:
        """The numbers of the topics on which there is news that is sure enough for the gate."""
        return [topic for topic in self._topics if any(self._news(topic, ranking, now))]

    def say(self, topic: int, ranking: Ranking, now: int) -> Message:
        """The news on a topic, the freshest first."""
        self._memory.date()
        news = sorted(self._news(topic, ranking, now), key=lambda claim: -getattr(claim, "step", 0))
        message = Message(tuple(news))
        if self._reliable:
            sent, _ = admit(self._memory.briefing.channel, message)
            self._told.update(map(_gist, sent.claims))
        return message

    def _news(self, topic: int, ranking: Ranking, now: int) -> Iterator[Claim]:
        memory, told = self._memory, self._told
        gate = memory.briefing.channel.min_confidence

        def still(step: int) -> float:
            return (1 - DRIFT) ** (now - step)

        subgoal = None
        match TOPICS[topic]:
            case "say_found":
                for obj, (place, step, hearsay) in memory.sightings.items():
                    # Hands soon empty, so they are only spoken of while they are in sight.
                    if not place or hearsay or not (place.room or obj in memory.in_sight):
                        continue
                    if still(step) >= gate and told.get(obj) != place:
                        yield At(obj, place, still(step), step)
            case "say_searched":
                for column, (doubt, step) in memory.searched.items():
                    # Partners bring objects to the targets; anywhere else, empty stays empty.
                    sure = (1 - doubt) * (still(step) if column in self._targets else 1)
                    if sure > 0 and sure >= gate and memory.sites.all[column] not in told:
                        yield Searched(
                            memory.sites.all[column], sure, step, memory.needed_at(column)
                        )
            case "say_done":
                for predicate, step in memory.done.items():
                    if predicate not in told and still(step) >= gate:
                        yield Done(predicate, still(step), step)
            case "claim_object" if ranking.objects:
                subgoal = Subgoal("grab", memory.loose[ranking.objects[0]], ranking.objects[0])
            case "claim_room":
                subgoal = Subgoal("find", memory.sites.all[ranking.rooms[0]])
        if subgoal and told.get(subgoal.skill) != subgoal:
            yield Intent(subgoal)


def _gist(claim: Claim) -> tuple[object, object]:
    """What a claim is about, and what it says of that."""
    match claim:
        case At(obj, place):
            return obj, place
        case Searched(site):
            return site, True
        case Done(predicate):
            return predicate, True
    assert isinstance(claim, Intent)
    return claim.subgoal.skill, claim.subgoal
