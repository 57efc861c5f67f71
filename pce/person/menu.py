"""What a person can do and say at a click. Each entry goes by its own text, which orders quote."""

from collections.abc import Iterator

from pce.comms.answering import answer
from pce.envs.actions import Subgoal
from pce.envs.bus import passes, strangers
from pce.envs.goals import Placed
from pce.envs.house import Furniture, Place
from pce.envs.messages import (
    Answer,
    At,
    Claim,
    Done,
    GoalAnswer,
    GoalQuestion,
    Meet,
    Need,
    Question,
    Request,
    Searched,
)
from pce.envs.scenario import CARRIER_SIZE, Object
from pce.mind import Mind
from pce.mind.options import WAITING, delivery


def placed_pieces(mind: Mind) -> list[Furniture]:
    """The furniture whose place the agent knows."""
    return [p for p in mind.briefing.house.furniture if p not in mind.briefing.unplaced]


def known_places(mind: Mind) -> list[Place]:
    unplaced = mind.briefing.unplaced
    return [p for p in mind.briefing.house.places if p.room and p.furniture not in unplaced]


def known_objects(mind: Mind) -> dict[Object, Place]:
    """The objects that it has seen or been told of, each where it was last."""
    return {obj: at for obj in mind.briefing.objects if (at := mind.belief.located(obj))}


def wanted_kinds(mind: Mind) -> set[str]:
    """The classes that the goal still lacks, by what was stated. Guesses are the person's job."""
    lacking = mind.remaining.unsatisfied
    return {p.kind for p in mind.goal.stated if isinstance(p, Placed) and p in lacking}


def can_take(mind: Mind, obj: Object) -> bool:
    """Whether it could pick an object up without putting another down."""
    me, hands = mind.observation.me, mind.briefing.role.abilities.hands
    if not hands or me.grip:
        return False
    if obj.heavy:
        return not me.hands
    packs = sum(held.carrier for held in me.hands) == 1 < hands and len(me.packed) < CARRIER_SIZE
    return len(me.hands) < hands or packs


def deeds(mind: Mind) -> dict[str, Subgoal]:
    """Every subgoal that the person may take up, wise or not."""
    places = [place for place in known_places(mind) if not mind.is_barred(place)]
    reachable, me = set(places), mind.observation.me
    subgoals = [WAITING, *(Subgoal("find", room) for room in mind.briefing.house.rooms)]
    subgoals += [Subgoal("find", p) for p in places if mind.house.is_closed(p)]
    subgoals += [
        Subgoal("grab", place, obj)
        for obj, place in known_objects(mind).items()
        if place in reachable and can_take(mind, obj)
    ]
    subgoals += [delivery(obj, place) for obj in me.carried for place in places]
    for piece in placed_pieces(mind):
        if piece.switch and piece not in mind.observation.view.on:
            subgoals.append(Subgoal("turn_on", piece))
        if piece.seat and piece != me.seat:
            subgoals.append(Subgoal("sit", piece))
    return {str(subgoal): subgoal for subgoal in subgoals}


def remarks(mind: Mind) -> dict[str, Claim]:
    """Every claim that the person may send without typing, and that the bus would pass."""
    if not mind.partners:
        return {}
    channel = mind.briefing.channel
    claims = (*_answers(mind), *_reports(mind), *_appeals(mind))
    named = {str(claim): claim for claim in claims if passes(channel, claim)}
    return {text: claim for text, claim in named.items() if len(text) <= channel.max_chars}


def _answers(mind: Mind) -> Iterator[Answer | GoalAnswer]:
    """To the latest message that asked something, unless the person has spoken since."""
    for sender, _, message in reversed(mind.dialogue):
        if sender == mind.briefing.agent:
            return
        asked = [
            claim
            for claim in message.claims
            if (isinstance(claim, Question) and not strangers(claim, mind.briefing))
            or (isinstance(claim, GoalQuestion) and mind.goal.complete)
        ]
        if asked:
            yield from (answer(mind, question) for question in asked)
            return


def _reports(mind: Mind) -> Iterator[Claim]:
    briefing, belief, wanted = mind.briefing, mind.belief, wanted_kinds(mind)
    if not all(partner.role.knows_goal for partner in mind.partners):
        total = len(briefing.goal) if briefing.role.knows_goal else None
        yield from (Need(predicate, total) for predicate in briefing.goal)
    for obj, place in known_objects(mind).items():
        if obj.kind in wanted or obj.carrier or not mind.goal.complete:
            yield At(obj, place, belief.probability(obj, place), belief.evidence_step(obj))
    yield from (claim for claim in mind.untold() if isinstance(claim, Done | Searched))


def _appeals(mind: Mind) -> Iterator[Request | Meet]:
    places, wanted = known_places(mind), wanted_kinds(mind)
    yield from (Request(Subgoal("find", room)) for room in mind.briefing.house.rooms)
    yield from (Request(Subgoal("find", p)) for p in places if mind.house.is_closed(p))
    for obj, place in known_objects(mind).items():
        if obj.kind in wanted and place in places and obj not in mind.remaining.settled:
            grab = Subgoal("grab", place, obj)
            arrival = mind.observation.step + mind.cost(grab)
            yield Meet(obj, place, arrival) if obj.heavy else Request(grab)
