"""A replay as an animated GIF."""

from collections.abc import Iterator
from io import BytesIO
from itertools import takewhile
from math import ceil
from typing import Any

from PIL import Image, ImageColor

from pce.envs.render import image
from pce.envs.render.roles import load_words
from pce.viewer.replay import Replay, outcome

MOST_FRAMES = 300
_STEP, _SPEECH, _END = 200, 1200, 2500  # milliseconds
_AHEAD = 40  # the most steps of a route


def as_gif(replay: Replay) -> bytes:
    """A frame for each step, or for evenly spaced ones if there are too many."""
    moments, palette = list(_moments(replay)), _palette()
    first, *others = (
        image.drawn(replay["layout"], moment).quantize(palette=palette, dither=Image.Dither.NONE)
        for moment in moments
    )
    times = [_SPEECH if any(says for *_, says in m.agents) else _STEP for m in moments[:-1]]
    file = BytesIO()
    first.save(file, "GIF", save_all=True, append_images=others, duration=[*times, _END], loop=0)
    return file.getvalue()


def _palette() -> Image.Image:
    """One for all frames, so that no colour flickers: those in use, and greys for the letters."""
    names = [*image.AGENTS, *image.FLOORS, image.OBJECT, image.TARGET, image.INK]
    names += [image.WOOD, image.CLOSED, *(f"#{grey:x}{grey:x}{grey:x}" for grey in range(16))]
    palette = Image.new("P", (1, 1))
    palette.putpalette([part for name in names for part in ImageColor.getrgb(name)])
    return palette


def _moments(replay: Replay) -> Iterator[image.Moment]:
    steps, names, row = replay["steps"], replay["names"], replay["row"]
    counts = [target["count"] for target in replay["layout"]["goal"]]
    state = dict(replay["start"])
    subgoals: list[Any] = [None] * len(row["team"])
    every = ceil((len(steps) + 1) / (MOST_FRAMES - 1))
    for number, step in enumerate([*steps, None]):
        for agent, turn in enumerate(step["turns"] if step else ()):
            subgoals[agent] = turn.get("subgoal", subgoals[agent])
        if not (step and number % every):
            progress = min(sum(state["met"]) / sum(counts), 1)
            goal = zip(state["met"], counts, names["goal"], strict=True)
            yield image.Moment(
                f"{row['scenario']}: {replay['label']}",
                f"step {number}  progress {progress:.0%}" if step else outcome(row),
                progress,
                names["room"],
                [f"{met}/{count} {name}" for met, count, name in goal],
                [_lines(replay, state, step, *pair) for pair in enumerate(subgoals)],
                dict(state),
                [_route(steps[number : number + _AHEAD], a) for a in range(len(subgoals))],
                replay["roles"],
            )
        for name, changes in step["changes"].items() if step else ():
            state[name] = list(state[name])
            for index, value in changes:
                state[name][index] = value


def _lines(replay: Replay, state: Any, step: Any, agent: int, subgoal: Any) -> tuple[str, str, str]:
    objects = zip(replay["names"]["object"], state["place"], strict=True)
    held = ", ".join(name for name, place in objects if place == agent)
    sent = [message for message in step["messages"] if message["sender"] == agent] if step else []
    said = "; ".join(claim["text"] for message in sent for claim in message["claims"])
    mishaps = [words for m in sent for name, words in m["fates"] if name != "delivered"]
    says = f"says ({'; '.join(mishaps)})" if mishaps else "says"
    doing = (subgoal or step["turns"][agent]["action"])["text"] if step else ""
    holds = load_words(replay["names"]["object"], state, agent) or (held and f"holds {held}")
    return doing, holds, said and f'{says} "{said}"'


def _route(steps: list[Any], agent: int) -> list[int]:
    """The cells that an agent walks through before its subgoal changes."""
    same = [*steps[:1], *takewhile(lambda step: "subgoal" not in step["turns"][agent], steps[1:])]
    return [cell for step in same for who, cell in step["changes"].get("cell", ()) if who == agent]
