"""The bus: it gates, cuts, delays and loses messages. It never asks whether a claim is true."""

from collections.abc import Sequence
from functools import cached_property
from math import dist
from typing import NamedTuple

import numpy as np

from pce.envs.house import Furniture, House, Place, Room
from pce.envs.messages import SEPARATOR, Claim, Heard, Message, Text, confidence_of, named
from pce.envs.scenario import Briefing, Object
from pce.envs.settings import Channel
from pce.envs.streams import Streams


class Dispatch(NamedTuple):
    """What became of one message. This is for the record: its sender is not told."""

    sender: int
    message: Message  # what went out
    held_back: tuple[Claim, ...]
    reached: tuple[int, ...]
    missed: tuple[int, ...]  # lost on the way, or out of range
    arrival: int
    round: int | None = None  # from 0, if it was sent in a round before the step's actions


def passes(channel: Channel, claim: Claim) -> bool:
    """Whether a claim is of an allowed kind, and at or above the gate."""
    confidence = confidence_of(claim)
    return claim.kind in channel.kinds and (
        confidence is None or channel.min_confidence <= confidence <= 1
    )


def admit(channel: Channel, message: Message) -> tuple[Message, tuple[Claim, ...]]:
    """What of a message would go out, and the claims that would be held back whole.

    The first claim that does not fit ends the message; free text is cut short instead.
    """
    sent: list[Claim] = []
    held: list[Claim] = []
    space = channel.max_chars
    for claim in message.claims:
        if not passes(channel, claim):
            held.append(claim)
            continue
        length = len(str(claim))
        if length <= space:
            sent.append(claim)
        elif isinstance(claim, Text) and space > 0:
            sent.append(Text(claim.text[:space]))
        else:
            held.append(claim)
        space -= length + len(SEPARATOR)
    if tuple(sent) == message.claims:  # a new message would be checked again
        return message, ()
    return Message(tuple(sent), message.to), tuple(held)


def strangers(value: object, briefing: Briefing) -> list[Object | Place | Room | Furniture]:
    """The records in a message or a claim that are not those of a briefing."""
    house = briefing.house
    lists: dict[type, Sequence[object]] = {
        Object: briefing.objects,
        Place: house.places,
        Room: house.rooms,
        Furniture: house.furniture,
    }
    return [r for r in named(value) if r not in lists[type(r)][r.index : r.index + 1]]


def check_names(message: Message, briefing: Briefing, speaker: str) -> None:
    """Refuse a claim about another house's things, which would crash or mislead its receiver."""
    for record in strangers(message, briefing):
        raise ValueError(
            f"{speaker} (agent {briefing.agent}) spoke of the {type(record).__name__.lower()} "
            f"'{record}', which is not of this house. Take objects and places from this "
            "episode's mind or briefing, and keep none from an earlier one."
        )


def latency(channel: Channel) -> int:
    """The steps from starting to speak until the message arrives."""
    return max(channel.cost, 1) - 1 + max(channel.delay, 1)


def rounds_of(channel: Channel) -> int:
    """The exchanges that fit between two steps: none if a message takes steps to say or to come."""
    return channel.rounds if channel.cost == 0 and channel.delay <= 1 else 0


def in_range(channel: Channel, house: House, cell: int, other: int) -> bool:
    match channel.range:
        case "house":
            return True
        case "room":
            return house.room_of[cell] == house.room_of[other]
        case metres:
            return dist(house.xy(cell), house.xy(other)) <= metres


class Bus:
    """The messages that are on their way."""

    def __init__(self, channel: Channel, house: House, streams: Streams) -> None:
        self._channel, self._house, self._streams = channel, house, streams
        self._due: dict[tuple[int, int], tuple[Heard, ...]] = {}  # by step and receiver

    @cached_property
    def _rng(self) -> np.random.Generator:
        return self._streams.of("channel")  # slow to seed, and a silent team does without it

    def reseed(self, streams: Streams) -> np.random.Generator:
        self._rng = streams.of("channel")
        return self._rng

    def send(self, sender: int, message: Message, step: int, cells: Sequence[int]) -> Dispatch:
        """Take a message whose sender starts to speak in this step."""
        channel = self._channel
        sent, held = admit(channel, message)
        arrival = step + latency(channel)
        reached: list[int] = []
        missed: list[int] = []
        for receiver, cell in enumerate(cells):
            if receiver == sender or message.to not in (None, receiver) or not sent.claims:
                continue
            lost = channel.loss and self._rng.random() < channel.loss
            if lost or not in_range(channel, self._house, cells[sender], cell):
                missed.append(receiver)
            else:
                reached.append(receiver)
                key = arrival, receiver
                self._due[key] = (*self._due.get(key, ()), Heard(sender, step, sent))
        return Dispatch(sender, sent, held, tuple(reached), tuple(missed), arrival)

    def collect(self, receiver: int, step: int) -> tuple[Heard, ...]:
        return self._due.pop((step, receiver), ())
