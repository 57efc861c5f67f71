"""A world as pixels: the floor plan on the left, and the goal and the agents on the right."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from textwrap import shorten, wrap
from typing import NamedTuple
from unicodedata import combining, normalize

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from pce.envs.house import MAX_AGENTS, OUTSIDE
from pce.envs.render.geometry import Layout, Thing, layout_of
from pce.envs.render.text import agent_lines, goal_lines, headline, role_lines
from pce.envs.state import NONE
from pce.envs.world import World

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes say it all again.
AGENTS = ("#0072b2", "#cc79a7", "#009e73", "#56b4e9", "#000000", "#f0e442")
OBJECT, TARGET, INK, WOOD, CLOSED = "#e69f00", "#d55e00", "#222222", "#cfc8bc", "#6f6a62"
FLOORS = ("#f7f4ec", "#ebf0f4", "#eff3e9", "#f4edf0")

MARGIN, PANEL, LINE = 16, 352, 15  # pixels
PLAN, LARGEST_CELL = 800, 44  # pixels: the plan's longer side at most, and a cell's
PANEL_CHARS, SPEECH_LINES, ROLE_LINES, GOAL_LINES = 52, 3, 3, 12


class Moment(NamedTuple):
    """What one picture shows of a layout. A world gives it, and so does a trace."""

    title: str
    headline: str
    progress: float
    rooms: Sequence[str]
    goal: Sequence[str]
    agents: Sequence[tuple[str, str, str]]  # what each does, holds and says
    state: Mapping[str, Sequence[int]]  # the arrays of `State`
    routes: Sequence[Sequence[int]] = ()  # by agent: the cells that lie ahead
    roles: Sequence[str] = ()  # by agent, unless all have the usual one


def as_picture(world: World) -> NDArray[np.uint8]:
    """Rows by columns by RGB."""
    moment = Moment(
        world.scenario.name,
        headline(world),
        world.progress,
        [str(room) for room in world.scenario.house.rooms],
        goal_lines(world),
        [agent_lines(world, agent) for agent in range(world.team_size)],
        {name: getattr(world.state, name) for name in ("cell", "place", "carrier", "open", "grip")},
        roles=role_lines(world),
    )
    return np.array(drawn(layout_of(world.scenario), moment))


def drawn(layout: Layout, moment: Moment) -> Image.Image:
    """The size is fixed by the house, the goal and the team's size."""
    size = max(min(PLAN // max(layout["width"], layout["height"]), LARGEST_CELL), 2)
    lines = 9 + min(len(moment.goal), GOAL_LINES) + len(moment.agents) * (3 + SPEECH_LINES)
    lines += sum(len(_wrapped(role, ROLE_LINES)) for role in moment.roles)
    lines += 2 * _has_loads(layout)
    left = layout["width"] * size + 2 * MARGIN
    width, height = left + PANEL, max(layout["height"] * size, lines * LINE) + 2 * MARGIN
    # Video codecs work in blocks of 16.
    image = Image.new("RGB", (-(-width // 16) * 16, -(-height // 16) * 16), "white")
    pen = _Pen(image, layout, moment, size)
    pen.rooms()
    pen.furniture()
    pen.objects()
    pen.agents()
    pen.loads()
    pen.panel(left)
    return image


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class _Pen:
    def __init__(self, image: Image.Image, layout: Layout, moment: Moment, size: int) -> None:
        self._draw, self._size = ImageDraw.Draw(image), size
        self._layout, self._moment = layout, moment

    def rooms(self) -> None:
        for cell, room in enumerate(self._layout["grid"]):
            if room != OUTSIDE:
                box = _box(*self._centre(cell), self._size / 2)
                self._draw.rectangle(box, FLOORS[room % len(FLOORS)], "white")
        for wall in self._layout["walls"]:
            self._draw.line([MARGIN + metres * self._size for metres in wall], INK, 3)

    def furniture(self) -> None:
        layout, size = self._layout, self._size
        pieces = zip(layout["furniture"], self._moment.state["open"], strict=True)
        # Of the pieces that share a cell, a closed container is the one to show.
        ordered = sorted(pieces, key=lambda pair: (pair[0]["closable"], not pair[1]))
        for cell, (piece, is_open) in {pair[0]["cell"]: pair for pair in ordered}.items():
            x, y = self._centre(cell)
            if piece["closable"]:
                self._container(x, y, size * 0.42, is_open)
            else:
                self._draw.rounded_rectangle(_box(x, y, size * 0.42), 3, WOOD)
            if size >= 30:
                colour = "white" if piece["closable"] and not is_open else INK
                name = _short(piece["kind"], size * 0.84)
                self._draw.text((x, y - size * 0.26), name, colour, _font(9), "mm")
        for cell in {target["cell"] for target in layout["goal"]} - {OUTSIDE}:
            self._target(*self._centre(cell), size * 0.48)
        for cell, name in zip(layout["room"], self._moment.rooms, strict=True):
            x, y = self._centre(_clear_near(cell, layout))
            self._write(x, y + size / 8, name, 13, CLOSED, "mm")

    def objects(self) -> None:
        state, size = self._moment.state, self._size
        heaps: dict[int, list[tuple[Thing, bool]]] = defaultdict(list)
        for obj, index in zip(self._layout["object"], state["place"], strict=True):
            place = self._layout["place"][index]
            if (obj["needed"] or obj["carrier"] or obj.get("heavy")) and place["cell"] != OUTSIDE:
                hidden = place["door"] != NONE and not state["open"][place["door"]]
                heaps[place["cell"]].append((obj, hidden))
        for cell, heap in heaps.items():
            x, y = self._centre(cell)
            for number, (obj, hidden) in enumerate(heap):
                shift = ((number + 1) / (len(heap) + 1) - 0.5) * size * 0.8
                if obj.get("heavy"):
                    self._load(x + shift, y + size * 0.1, size * 0.3, hidden)
                else:
                    self._object(x + shift, y + size * 0.1, size * 0.2, obj["carrier"], hidden)
            if size >= 30:
                kinds = sorted({obj["kind"] for obj, _ in heap})
                name, at = _plain(kinds[0]) + "+" * (len(kinds) > 1), (x, y + size * 0.5)
                self._draw.rectangle(self._draw.textbbox(at, name, _font(10), "mm"), "white")
                self._write(*at, name, 10, INK, "mm")

    def agents(self) -> None:
        state, size = self._moment.state, self._size
        for agent, route in enumerate(self._moment.routes):
            for cell in route:
                self._draw.ellipse(_box(*self._centre(cell), size * 0.08), AGENTS[agent])
        objects = list(zip(self._layout["object"], state["place"], state["carrier"], strict=True))
        for agent in range(len(state["cell"])):
            x, y = self._stance(agent)
            if self._moment.agents[agent][2]:
                self._draw.ellipse(_box(x, y, size * 0.52), None, AGENTS[agent], 2)
            self._agent(x, y, size * 0.34, agent)
            hands = [obj for obj, place, carrier in objects if (place, carrier) == (agent, NONE)]
            for side, obj in zip((-1, 1), hands, strict=False):
                if not obj.get("heavy"):
                    at = x + side * size * 0.34, y + size * 0.2
                    self._object(*at, size * 0.17, obj["carrier"])

    def loads(self) -> None:
        """A line joins a heavy object to each agent who has hold of it."""
        state, size = self._moment.state, self._size
        for load in sorted(set(state.get("grip", ())) - {NONE}):
            holders = [self._stance(a) for a, held in enumerate(state["grip"]) if held == load]
            place = state["place"][load]
            if place < MAX_AGENTS:
                x, y = np.mean(holders, axis=0).tolist()
                y += size * 0.7
            else:
                x, y = self._centre(self._layout["place"][place]["cell"])
                y += size * 0.1
            for left, top in holders:
                self._draw.line((left, top + size * 0.3, x, y), INK, 3)
            self._load(x, y, size * 0.3)

    def panel(self, x: int) -> None:
        moment, y, right = self._moment, MARGIN, x + PANEL - MARGIN
        self._write(x, y, _fit(moment.title), 14)
        self._write(x, y + LINE + 2, moment.headline)
        y += 2 * LINE + 6
        self._draw.rectangle((x, y, right, y + 6), WOOD)
        if moment.progress:
            self._draw.rectangle((x, y, x + (right - x) * moment.progress, y + 6), TARGET)
        y += LINE
        for line in moment.goal[:GOAL_LINES]:
            self._write(x, y, _fit(line))
            y += LINE
        y += LINE
        for agent, (did, holds, says) in enumerate(moment.agents):
            speech = _wrapped(says, SPEECH_LINES)
            self._agent(x + 9, y + 7, 9, agent)
            for line in _wrapped(moment.roles[agent], ROLE_LINES) if moment.roles else ():
                self._write(x + 24, y, line, colour=CLOSED)
                y += LINE
            for number, line in enumerate([_fit(did), _fit(holds), *speech]):
                self._write(x + 24, y + number * LINE, line)
            y += (2 + SPEECH_LINES) * LINE + 8

        spots = [(x + 8 + n % 3 * 112, y + 8 + n // 3 * 22) for n in range(6)]
        self._object(*spots[0], 7)
        self._object(*spots[1], 7, hidden=True)
        self._object(*spots[2], 7, carrier=True)
        self._container(*spots[3], 7, False)
        self._container(*spots[4], 7, True)
        self._target(*spots[5], 7)
        names = "goal object", "hidden", "carrier", "closed", "open", "target"
        for (left, middle), name in zip(spots, names, strict=True):
            self._write(left + 14, middle, name, anchor="lm")
        if _has_loads(self._layout):
            self._load(x + 8, y + 52, 7)
            self._write(x + 22, y + 52, "heavy object, which takes two", anchor="lm")

    def _load(self, x: float, y: float, radius: float, hidden: bool = False) -> None:
        weight = (-0.55, -0.8), (0.55, -0.8), (1, 0.8), (-1, 0.8)
        points = [(x + dx * radius, y + dy * radius) for dx, dy in weight]
        self._draw.polygon(points, "white" if hidden else OBJECT, INK, 2)

    def _container(self, x: float, y: float, radius: float, is_open: int) -> None:
        self._draw.rectangle(_box(x, y, radius), "white" if is_open else CLOSED, CLOSED, 2)

    def _target(self, x: float, y: float, radius: float) -> None:
        self._draw.rounded_rectangle(_box(x, y, radius), radius / 2, None, TARGET, 3)

    def _object(
        self, x: float, y: float, radius: float, carrier: bool = False, hidden: bool = False
    ) -> None:
        diamond = (0, -1), (1, 0), (0, 1), (-1, 0)
        basket = (-1, -0.6), (1, -0.6), (0.6, 0.8), (-0.6, 0.8)
        points = [(x + dx * radius, y + dy * radius) for dx, dy in (basket if carrier else diamond)]
        if hidden:
            self._draw.line([*points, points[0]], OBJECT, 2)
        else:
            self._draw.polygon(points, "white" if carrier else OBJECT, INK)

    def _agent(self, x: float, y: float, radius: float, agent: int) -> None:
        self._draw.ellipse(_box(x, y, radius), AGENTS[agent], "white")
        colour = INK if agent in (1, 3, 5) else "white"
        self._draw.text((x, y), str(agent), colour, _font(max(int(radius * 1.4), 6)), "mm")

    def _write(
        self, x: float, y: float, text: str, size: int = 12, colour: str = INK, anchor: str = "la"
    ) -> None:
        self._draw.text(
            (x, y), _plain(text), colour, _font(size), anchor, stroke_width=1, stroke_fill="white"
        )

    def _stance(self, agent: int) -> tuple[float, float]:
        """Agents who share a cell stand side by side."""
        cells = self._moment.state["cell"]
        x, y = self._centre(cells[agent])
        crowd = [other for other, at in enumerate(cells) if at == cells[agent]]
        return x + ((crowd.index(agent) + 1) / (len(crowd) + 1) - 0.5) * self._size * 1.7, y

    def _centre(self, cell: int) -> tuple[float, float]:
        y, x = divmod(cell, self._layout["width"])
        return MARGIN + (x + 0.5) * self._size, MARGIN + (y + 0.5) * self._size


def _box(x: float, y: float, radius: float) -> tuple[float, float, float, float]:
    return x - radius, y - radius, x + radius, y + radius


def _clear_near(middle: int, layout: Layout) -> int:
    """A cell in or near the middle of a room, where its name covers no furniture."""
    width, grid = layout["width"], layout["grid"]
    taken = {piece["cell"] for piece in layout["furniture"]}
    for cell in (middle, middle - width, middle + width):
        inside = 0 <= cell < len(grid) and grid[cell] == grid[middle]
        if inside and taken.isdisjoint((cell - 1, cell, cell + 1)):
            return cell
    return middle


def _plain(text: str) -> str:
    """One line, without the accents that pillow's own font lacks."""
    return "".join(c for c in normalize("NFKD", " ".join(text.split())) if not combining(c))


def _short(kind: str, width: float) -> str:
    """As much of a class name as fits. Of "kitchencabinet", the end tells most."""
    name = re.sub("^.+(?=cabinet|counter|table|shelf|stand|washer|rack)", "", _plain(kind))[:12]
    while _font(9).getlength(name) > width:
        name = name.removesuffix(".")[:-1] + "."
    return name


def _has_loads(layout: Layout) -> bool:
    return any(obj.get("heavy") for obj in layout["object"])


def _wrapped(text: str, lines: int) -> list[str]:
    return wrap(text, PANEL_CHARS, max_lines=lines, placeholder=" ...")


def _fit(text: str) -> str:
    return shorten(text, PANEL_CHARS, placeholder=" ...")
