"""Each agent's mind at each step of a trace, rebuilt from the recorded turns. No policy is run."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple, get_args

from pce.behaviour import ADDED_SETTINGS
from pce.envs.actions import Action, Subgoal
from pce.envs.errors import InputError
from pce.envs.formats import scenario_from_data
from pce.envs.goals import Predicate
from pce.envs.messages import Claim, Heard, Intent, Message, Text
from pce.envs.scenario import Scenario
from pce.envs.settings import nested, validated
from pce.envs.sight import Observation
from pce.envs.world import Privilege, Turn, World
from pce.episodes.trace import Trace
from pce.llm.model import Model
from pce.mind import Mind
from pce.mind.reading import Reading
from pce.policy import Context
from pce.policy.registry import Group, registered
from pce.settings import Settings
from pce.viewer.trace_schema import checked
from pce.words.listening import understood
from pce.words.readers import RuleReader

_TYPES = {
    cls.__name__: cls
    for cls in (*get_args(Action), *get_args(Claim), *get_args(Predicate), Subgoal)
}


class PastTurn(NamedTuple):
    """An agent's mind just before its turn, and what it then did, all in its own records."""

    mind: Mind
    subgoal: Subgoal | None  # the one that it followed from here on
    message: Message | None
    notes: Sequence[Mapping[str, Any]]


def past_turns(trace: Trace, given: Settings) -> Iterator[PastTurn]:
    """Every turn in order, but for those spent on a long message. Each mind goes on changing.

    `given` may say where the prior's file is now.
    """
    row = checked(trace)["row"]
    settings = _settings(trace, given, len(row["team"]))
    if any(own.talk.speak == "words" for own in settings):
        raise InputError(
            "with talk.speak=words, the trace does not say which claims a sender meant, so its "
            "decisions cannot be judged."
        )
    world = World(
        scenario_from_data(trace.scenario, "scenario"),
        len(settings),
        seed=row["seed"],
        repeat=row["repeat"],
        rules=settings[0].rules,
        channel=settings[0].channel,
        privileges=_privileges(trace.row),
    )
    minds = [Mind(world.briefing(agent), own) for agent, own in enumerate(settings)]
    for mind, comm in zip(minds, row["comm"], strict=True):
        mind.may_speak = comm == "policy" and len(minds) > 1
    subgoals: list[Any] = [None] * len(minds)
    for number, step in enumerate(trace.steps):
        for mind, own, turn in zip(minds, settings, step["turns"], strict=True):
            mind.update(_as_read(world, mind, own, turn.get("read", ())))
        for sent in (sent for sent in step["messages"] if "round" in sent):
            _say_in_round(world, minds, sent)
        turns, said = [], {sent["sender"]: sent for sent in step["messages"] if "round" not in sent}
        for agent, (mind, turn) in enumerate(zip(minds, step["turns"], strict=True)):
            if mind.observation.speaking:
                turns.append(Turn())
                continue
            subgoals[agent] = turn.get("subgoal", subgoals[agent])
            action, subgoal, message = _own(world, agent, turn, subgoals[agent], said.get(agent))
            yield PastTurn(mind, subgoal, message, turn.get("notes", ()))
            mind.subgoal = subgoal
            if message is not None:
                mind.record_message(message)
            mind.record_action(action)
            turns.append(Turn(action, message))
        if world.over or not _goes_as_recorded(world, turns, step):
            raise InputError(
                f"steps[{number}]: the recorded turns do not have the recorded effects. The trace "
                "is damaged, or comes from a version of pce with other rules."
            )


def _as_read(world: World, mind: Mind, settings: Settings, read: Sequence[Any]) -> Observation:
    """The agent's observation, with the claims that it read in free text.

    The rules read it again. What a model or a user's class read is taken from the trace.
    """
    agent = mind.briefing.agent
    seen, chart, readings = world.observations[agent], world.charts.get(agent), iter(read)
    if not read:
        return seen
    if seen.briefing:
        mind.learn_house(seen.briefing)

    def recorded(heard: Heard) -> Heard:
        if not any(isinstance(claim, Text) for claim in heard.message.claims):
            return heard
        try:
            claims = _record(next(readings)["claims"], world.scenario)
            if not all(isinstance(claim, Claim) for claim in claims):
                raise TypeError
        except (LookupError, StopIteration, TypeError, ValueError, RecursionError):
            raise InputError(
                f"steps[{seen.step}]: the trace's record of what agent {agent} read is damaged."
            ) from None
        claims, sent = chart.own(claims) if chart else claims, heard.message
        return heard._replace(message=Reading((*sent.claims, *claims), sent.to, claims))

    if settings.talk.reader != "rules":
        return seen._replace(messages=tuple(recorded(heard) for heard in seen.messages))
    reader, rng = RuleReader(), world.streams.of("reader", agent)
    reader.context = Context(mind.briefing, rng, settings, Model(Settings().llm))
    return seen._replace(messages=tuple(understood(h, reader, mind) for h in seen.messages))


def _say_in_round(world: World, minds: Sequence[Mind], sent: Mapping[str, Any]) -> None:
    try:
        agent, message = (
            sent["sender"],
            Message(_record(sent["claims"], world.scenario), sent["to"]),
        )
        message = chart.own(message) if (chart := world.charts.get(agent)) else message
        minds[agent].record_message(message)
        world.say(agent, message, sent["round"])
    except (LookupError, TypeError, ValueError, RecursionError):
        raise InputError(f"steps[{world.state.step}]: a message of a round is damaged.") from None


def _settings(trace: Trace, given: Settings, size: int) -> list[Settings]:
    if len(trace.settings) != size:
        raise InputError("settings: there should be one entry for each member of row.team.")
    moved = (
        given.member(a).model_dump(include={"belief"}, exclude_unset=True) for a in range(size)
    )
    return [
        validated(Settings, nested(ADDED_SETTINGS, written, own), f"settings[{agent}]")
        for agent, (written, own) in enumerate(zip(trace.settings, moved, strict=True))
    ]


def _privileges(row: Mapping[str, Any]) -> list[Privilege | None]:
    """What each member was shown beyond its own sight. Only built-in classes are loaded to ask."""

    def granted(name: str, group: Group) -> Any:
        point = registered(group).get(name)
        if point and point.module.startswith("pce."):
            return point.load().privileged
        raise InputError(
            f"this team was handed more than it could see, and its {group} {name[:200]!r} is not "
            "built in, so the trace does not say what each agent knew."
        )

    members = zip(row["team"], row["comm"], strict=True) if row.get("ceiling") else ()
    both = [(granted(policy, "policy"), granted(comm, "strategy")) for policy, comm in members]
    return ["everything" if "everything" in own else own[0] or own[1] for own in both]


def _own(
    world: World, agent: int, turn: Mapping[str, Any], subgoal: object, sent: Any
) -> tuple[Action, Subgoal | None, Message | None]:
    try:
        action, aim = (_record(data, world.scenario) for data in (turn["action"], subgoal))
        message = sent and Message(_record(sent["claims"], world.scenario), sent["to"])
        if not isinstance(action, Action):
            raise TypeError
        if aim is not None:
            Message((Intent(aim),))  # which checks the subgoal's fields
    except (LookupError, TypeError, ValueError, RecursionError):
        raise InputError(
            f"steps[{world.state.step}]: the turn of agent {agent} is damaged, or holds a kind of "
            "action or claim that is not built in."
        ) from None
    chart = world.charts.get(agent)
    return chart.own((action, aim, message)) if chart else (action, aim, message)


def _record(data: Any, scenario: Scenario) -> Any:
    """The reverse of `plain`, for actions, subgoals and claims."""
    house = scenario.house
    match data:
        case list():
            return tuple(_record(item, scenario) for item in data)
        case {"type": name}:
            parts = (_record(data[field.name], scenario) for field in fields(_TYPES[name]))
            return _TYPES[name](*parts)
        case {"room": int(index)} if index >= 0:
            return house.rooms[index]
        case {"furniture": int(index)} if index >= 0:
            return house.furniture[index]
        case {"place": int(index)} if index >= 0:
            return house.places[index]
        case {"object": int(index)} if index >= 0:
            return scenario.objects[index]
        case dict():
            raise ValueError
    return data


def _goes_as_recorded(world: World, turns: Sequence[Turn], step: Mapping[str, Any]) -> bool:
    try:
        world.step(turns)
    except (AttributeError, LookupError, TypeError, ValueError):  # a field of the wrong type
        return False
    reached = [list(dispatch.reached) for dispatch in world.dispatches]
    changes = ((n, step["changes"].get(n, ())) for n in ("cell", "place", "open", "on", "seat"))
    return (
        reached == [message["reached"] for message in step["messages"]]
        and world.progress == step["progress"]
        and all(getattr(world.state, n)[i] == new for n, pairs in changes for i, new in pairs)
    )
