"""The strategy `ask`: questions about the goal and about places, by Uncertainty of Thoughts."""

from collections.abc import Iterator
from heapq import merge, nlargest
from math import prod

from pce import uot
from pce.comms.goal_questions import GoalInquirer
from pce.comms.question_log import Inquiries
from pce.envs.actions import Action, Wait
from pce.envs.house import Place, Room
from pce.envs.messages import SEPARATOR, Answer, Message, Question
from pce.envs.scenario import Object
from pce.envs.sites import within
from pce.mind import Mind
from pce.mind.partners import Partner
from pce.policy import Context, Strategy

_POSSIBLE = 1e-3  # the chance from which a place is a hypothesis
_LEAST = 0.05  # expected bits below which a question is not worth its words


class Ask(Strategy):
    """Asks what is needed and where it is, when the answers should save more than they cost."""

    def reset(self, context: Context) -> None:
        self._inquiries = Inquiries(context.briefing)
        self._goal = GoalInquirer()

    def speak(self, mind: Mind, planned_action: Action) -> Message | None:
        channel, settings = mind.briefing.channel, self.context.settings.ask
        inquiries = self._inquiries
        inquiries.follow(mind)
        listeners = [p for p in mind.partners if p.agent not in mind.trust.liars]
        if not listeners or not {"question", "answer"} <= set(channel.kinds):
            return None
        cost = channel.cost * (1 if isinstance(planned_action, Wait) else 2)
        if (about_goal := self._goal.due(mind, self.context)) and about_goal.steps > cost:
            self.context.note(asking={"steps": round(about_goal.steps, 2), "cost": cost})
            return about_goal.message
        if not settings.steps_per_bit:
            return None
        if channel.cost:
            if not (mind.news or mind.observation.looked or mind.observation.messages):
                return None  # nothing has changed since it last weighed the matter
            listeners = [max(listeners, key=inquiries.rate)]  # each would spend a turn answering
        objects = [obj for obj in mind.offer.sought if obj.index >= 0 and not inquiries.awaits(obj)]
        lines = [self._line(mind, obj, listeners) for obj in objects]

        asked: list[Question] = []
        bits, space = 0.0, channel.max_chars + len(SEPARATOR)
        for gain, question in merge(*lines, key=lambda pair: -pair[0]):
            if settings.questions != "uot":
                question = self._at_random(mind, question, asked)
            space -= len(str(Answer(question, None))) + len(SEPARATOR)  # the longest reply
            if space < 0:
                break
            asked.append(question)
            bits += gain
        if bits * settings.steps_per_bit <= cost:
            return None
        self.context.note(asking={"bits": round(bits, 2), "cost": cost})
        return Message(tuple(asked), listeners[0].agent if channel.cost else None)

    def _line(
        self, mind: Mind, obj: Object, listeners: list[Partner]
    ) -> Iterator[tuple[float, Question]]:
        """The best question about an object, then the best after its likelier answer, and so on.

        Each comes with the bits that it is expected to bring.
        """
        house, settings = mind.briefing.house, self.context.settings.ask
        inquiries, omega = self._inquiries, _hypotheses(mind, obj)
        offered: dict[int | Room, uot.Question] = {}
        meaning: dict[uot.Question, Question] = {}
        for site in _sites(mind, omega):
            question = Question(obj, site)
            if known := 1 - prod(1 - inquiries.chance(p, question) for p in listeners):
                split = uot.Question(str(site), [p.index for p in within(house, site)], known)
                offered[site.index if isinstance(site, Place) else site] = split
                meaning[split] = question
        rooms = [split for site, split in offered.items() if isinstance(site, Room)]

        def propose(left: uot.Weights) -> list[uot.Question]:
            likeliest = nlargest(
                settings.width, filter(offered.__contains__, left), left.__getitem__
            )
            return [*rooms, *(offered[place] for place in likeliest)]

        reach = 1.0  # the chance that the answers lead this far
        while reach * max((split.known for split in meaning), default=0) >= _LEAST:
            best = uot.best_question(omega, propose, depth=settings.depth, width=settings.width)
            gain = reach * best.known * uot.information_gain(omega, best) if best else 0
            if best is None or gain < _LEAST:
                return
            yield gain, meaning[best]
            p = sum(omega.get(place, 0) for place in best.yes) / sum(omega.values())
            omega, reach = uot.narrow(omega, best, p > 0.5), reach * max(p, 1 - p)

    def _at_random(self, mind: Mind, like: Question, asked: list[Question]) -> Question:
        """The baselines: the same object, and any room or place where it may still be."""
        sites = _sites(mind, _hypotheses(mind, like.object))
        if self.context.settings.ask.questions == "matched":
            sites = [site for site in sites if type(site) is type(like.site)]
        others = [q for site in sites if (q := Question(like.object, site)) not in asked]
        return others[self.context.rng.integers(len(others))] if others else like


def _hypotheses(mind: Mind, obj: Object) -> uot.Weights:
    """The chances of the places where an object may be, by their index."""
    row = mind.belief.matrix[obj.index].tolist()
    least = min(_POSSIBLE, max(row))
    return {place: chance for place, chance in enumerate(row) if chance >= least}


def _sites(mind: Mind, omega: uot.Weights) -> list[Place | Room]:
    places = [mind.briefing.house.places[index] for index in omega]
    return [*dict.fromkeys(place.room for place in places if place.room), *places]
