"""The `belief` reasoner's Planner under `pce.utility=expected`: what to weigh, and when."""

from collections import Counter
from copy import copy
from dataclasses import dataclass, field

from pce.comms.goal_questions import GoalInquirer, is_told_soon
from pce.envs.actions import Subgoal
from pce.envs.house import Room, room_of
from pce.envs.messages import Message
from pce.mind import Mind
from pce.mind.skills import has_looked
from pce.policy import Context
from pce.policy.base import has_cause_to_choose
from pce.policy.budget import greedy_choice
from pce.reasoning.belief_stages import SURE, assumptions_of, stock_of
from pce.reasoning.tree import Assumption, Plan
from pce.search.message_value import chance_of_news, draft

_ERRANDS = 3  # candidates that are not searches, and come before them
_IN_ONE_ROOM = 2  # searches, so that the candidates lead in different directions


@dataclass
class TeamPlanner:
    """Proposes options that differ, news and a question, and names what each takes for granted.

    With no Planner, `selects` is false, and every option is passed on.
    """

    context: Context
    selects: bool = True
    _inquirer: GoalInquirer = field(default_factory=GoalInquirer)

    def plan(self, mind: Mind) -> Plan:
        options = _open_options(mind)
        if self.selects:
            options = _varied(mind, options)[: self.context.settings.pce.candidates]
        assumptions = [a for option in options for a in _assumptions(mind, option)]
        messages: list[Message] = []
        if mind.may_speak and (news := news_for(mind, options[0])):
            messages.append(news)
            text = f"a partner does not know that {news.claims[0]}"
            assumptions.append(Assumption(text, None, "knows", chance_of_news(mind, news)))
        asking = mind.may_speak and not (mind.goal.complete or is_told_soon(mind))
        if asking and (inquiry := self._inquirer.due(mind, self.context)):
            messages.append(inquiry.message)
            chance = (1 - mind.briefing.channel.loss) ** 2
            assumptions.append(Assumption("a partner can tell me the goal", None, "knows", chance))
        return Plan(stock_of(mind), (*options, *messages), tuple(assumptions))


def plays_out(mind: Mind) -> bool:
    """Whether playouts model this decision. They guess at no goal, and wait by no convention."""
    if not mind.goal.complete or mind.goal.doubted or mind.observation.me.grip:
        return False
    return not (mind.team.calls and greedy_choice(mind) in mind.offer.joint)


def is_open(mind: Mind) -> bool:
    """Whether the subgoal is to be chosen anew: whenever `greedy` would choose."""
    seen = mind.observation
    return bool(seen.looked or seen.partners) or has_cause_to_choose(mind)


def news_for(mind: Mind, subgoal: Subgoal | None) -> Message | None:
    """What the agent would have to tell and to ask for, if it took up a subgoal."""
    committed = copy(mind)
    committed.subgoal = subgoal
    return draft(committed, subgoal)


def _open_options(mind: Mind) -> list[Subgoal]:
    """The options, the most promising first, or just the present subgoal if that is to be kept."""
    own = mind.subgoal
    if own and not is_open(mind):
        return [own]
    ranked = sorted(mind.options(), key=lambda option: -mind.gain_per_step(option))
    if not plays_out(mind):
        return ranked
    loads = _early_lifts(mind)
    if own and own in loads and own.object == mind.team.own_call:
        return [own]  # it has called a partner there, and keeps its word
    return list(dict.fromkeys((ranked[0], *loads, *ranked)))


def _early_lifts(mind: Mind) -> list[Subgoal]:
    """Lifts before the light work is done. Only agents who can talk may leave the convention."""
    left, team = mind.remaining, mind.team
    talks = mind.may_speak or any(map(team.in_touch, mind.partners))
    able = mind.briefing.role.abilities.hands and mind.belief.can_lift and not left.cargo
    if team.gave_up or not (talks and able and "meet" in mind.briefing.channel.kinds):
        return []
    return [
        Subgoal("grab", place, obj)
        for obj, place in left.lying.items()
        if obj.heavy and obj.kind in left.wanted and team.committed(obj) < 2
    ]


def _varied(mind: Mind, options: list[Subgoal]) -> list[Subgoal]:
    """The first option and the present subgoal, then errands, then searches in several rooms."""
    going = [o for o in options if o == mind.subgoal and not has_looked(mind, o)]
    errands = [option for option in options if option.skill != "find"]
    searches: list[Subgoal] = []
    rooms: Counter[Room] = Counter()
    for option in options:
        if option.skill == "find" and option.site:
            rooms[room := room_of(option.site)] += 1
            searches += [option] * (rooms[room] <= _IN_ONE_ROOM)
    return list(dict.fromkeys((options[0], *going, *errands[:_ERRANDS], *searches, *errands)))


def _assumptions(mind: Mind, option: Subgoal) -> list[Assumption]:
    if option not in mind.prospects:
        return []
    assumptions, goal, obj = list(assumptions_of(mind, option)), mind.goal, option.object
    if obj and option.skill == "grab":
        chance, where = goal.chance_wanted(obj.kind, mind.offer.wanted[obj.kind]), ""
    elif obj and (target := mind.remaining.cargo.get(obj)):
        chance, where = goal.chance_of_target(obj.kind, target), f" {option.site}"
    else:
        return assumptions
    wanted = Assumption(f"the goal wants another {obj.kind}{where}", option, "goal", chance)
    return [*assumptions, wanted] if chance < 1 - SURE else assumptions
