"""What an agent knows about a partner, and about what that partner knows."""

from dataclasses import dataclass, field

from pce.envs.actions import Subgoal
from pce.envs.goals import Predicate
from pce.envs.house import Place, Room
from pce.envs.messages import Answer, At, Claim, Done, Question, Searched
from pce.envs.scenario import Object


@dataclass(slots=True)
class Knowledge:
    """What a partner was told, has said, or was seen to see."""

    places: dict[Object, Place] = field(default_factory=dict)
    searched: set[Place | Room] = field(default_factory=set)
    done: set[Predicate] = field(default_factory=set)

    def add(self, claim: Claim) -> None:
        match claim:
            case At(obj, place):
                self.places[obj] = place
            case Answer(Question(obj, Place() as place), yes) if yes:
                self.places[obj] = place
            case Searched(site):
                self.searched.add(site)
            case Done(predicate):
                self.done.add(predicate)

    def __contains__(self, claim: Claim) -> bool:
        match claim:
            case At(obj, place):
                return self.places.get(obj) == place
            case Searched(site):
                return site in self.searched
            case Done(predicate):
                return predicate in self.done
        return False


@dataclass(slots=True)
class Partner:
    """One partner, as far as it is known."""

    agent: int
    cell: int | None = None  # where it was last seen
    last_seen: int | None = None  # and in which step
    came_from: int | None = None  # its cell one step before that, if it was seen to move
    saw_me_at: int | None = None  # where this agent itself stood then
    active: int = 0  # the last step in which it was heard, or seen to have moved or handled things
    holding: tuple[Object, ...] = ()  # as last seen or said
    intent: Subgoal | None = None  # the subgoal that it has claimed, until the claim lapses
    intent_step: int = 0
    knows: Knowledge = field(default_factory=Knowledge)  # if no message was lost
    surely_knows: Knowledge = field(default_factory=Knowledge)  # what it said, or was seen to see
