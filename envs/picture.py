"""A world as pixels: the floor plan on the left, and the goal and the agents on the right."""

from collections import defaultdict
from functools import cache
from textwrap import shorten, wrap
from unicodedata import combining, normalize

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from pce.envs.house import OUTSIDE, House
from pce.envs.render import Item, agent_lines, goal_lines, headline, items, targets
from pce.envs.world import World

# Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes say it all again.
AGENTS = ("#0072b2", "#cc79a7", "#009e73", "#56b4e9", "#000000", "#f0e442")
OBJECT, TARGET, INK, WOOD, CLOSED = "#e69f00", "#d55e00", "#222222", "#cfc8bc", "#6f6a62"
FLOORS = ("#f7f4ec", "#ebf0f4", "#eff3e9", "#f4edf0")

MARGIN, PANEL, LINE = 16, 352, 15  # pixels
PLAN, LARGEST_CELL = 800, 44  # pixels: the plan's longer side at most, and a cell's
PANEL_CHARS, SPEECH_LINES, GOAL_LINES = 52, 3, 12


def as_picture(world: World) -> NDArray[np.uint8]:
    """Rows by columns by RGB. The size is fixed by the house, the goal and the team's size."""
    house = world.scenario.house
    size = max(min(PLAN // max(house.width, house.height), LARGEST_CELL), 2)
    lines = 9 + min(len(world.scenario.goal), GOAL_LINES) + world.team_size * (3 + SPEECH_LINES)
    left = house.width * size + 2 * MARGIN
    width, height = left + PANEL, max(house.height * size, lines * LINE) + 2 * MARGIN
    # Video codecs work in blocks of 16.
    image = Image.new("RGB", (-(-width // 16) * 16, -(-height // 16) * 16), "white")
    pen = _Pen(image, house, size)
    pen.rooms()
    pen.contents(world)
    pen.panel(world, left)
    return np.array(image)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class _Pen:
    def __init__(self, image: Image.Image, house: House, size: int) -> None:
        self._draw, self._house, self._size = ImageDraw.Draw(image), house, size

    def rooms(self) -> None:
        house, half = self._house, self._size / 2
        cells = [cell for cell, room in enumerate(house.room_of) if room != OUTSIDE]
        for cell in cells:
            floor = FLOORS[house.room_of[cell] % len(FLOORS)]
            self._draw.rectangle(_box(*self._centre(cell), half), floor, "white")
        for cell in cells:
            x, y = self._centre(cell)
            for dx, dy in ((0, -1), (1, 0), (0, 1), (-1, 0)):
                if house.neighbour(cell, dx, dy) is None:
                    ends = [(x + (dx + s * dy) * half, y + (dy + s * dx) * half) for s in (-1, 1)]
                    self._draw.line(ends, INK, 3)

    def contents(self, world: World) -> None:
        house, state, size = self._house, world.state, self._size
        # Of the pieces that share a cell, a closed container is the one to show.
        pieces = sorted(house.furniture, key=lambda p: (p.closable, not state.open[p.index]))
        on_top = {piece.cell: piece for piece in pieces}
        for piece in on_top.values():
            if piece.closable:
                self._container(*self._centre(piece.cell), size * 0.42, state.open[piece.index])
            else:
                self._draw.rounded_rectangle(_box(*self._centre(piece.cell), size * 0.42), 3, WOOD)
        if size >= 30:
            for cell, piece in on_top.items():
                dark = piece.closable and not state.open[piece.index]
                x, y = self._centre(cell)
                name, colour = _plain(piece.kind)[: size // 6], "white" if dark else INK
                self._draw.text((x, y - size * 0.26), name, colour, _font(9), "mm")
        for cell in targets(world):
            self._target(*self._centre(cell), size * 0.48)
        for room in house.rooms:
            x, y = self._centre(house.floor(room).cell)
            self._write(x, y - size / 2, str(room), 13, CLOSED, "mm")

        heaps: dict[int, list[Item]] = defaultdict(list)
        for item in items(world):
            heaps[item.place.cell].append(item)
        for cell, heap in heaps.items():
            x, y = self._centre(cell)
            for number, (obj, _, hidden) in enumerate(heap):
                shift = ((number + 1) / (len(heap) + 1) - 0.5) * size * 0.8
                self._object(x + shift, y + size * 0.1, size * 0.2, obj.carrier, hidden)
            if size >= 30:
                kinds = sorted({item.object.kind for item in heap})
                self._write(x, y + size * 0.5, kinds[0] + "+" * (len(kinds) > 1), 10, INK, "mm")

        speakers = {sent.sender for sent in world.dispatches if sent.message.claims}
        for agent, cell in enumerate(state.cell):
            x, y = self._centre(cell)
            crowd = [other for other, at in enumerate(state.cell) if at == cell]
            x += ((crowd.index(agent) + 1) / (len(crowd) + 1) - 0.5) * size * 1.7
            if agent in speakers:
                self._draw.ellipse(_box(x, y, size * 0.52), None, AGENTS[agent], 2)
            self._agent(x, y, size * 0.34, agent)
            for side, obj in zip((-1, 1), world.observations[agent].me.hands, strict=False):
                self._object(x + side * size * 0.34, y + size * 0.2, size * 0.17, obj.carrier)

    def panel(self, world: World, x: int) -> None:
        y, right = MARGIN, x + PANEL - MARGIN
        self._write(x, y, _fit(world.scenario.name), 14)
        self._write(x, y + LINE + 2, headline(world))
        y += 2 * LINE + 6
        self._draw.rectangle((x, y, right, y + 6), WOOD)
        if world.progress:
            self._draw.rectangle((x, y, x + (right - x) * world.progress, y + 6), TARGET)
        y += LINE
        for line in goal_lines(world)[:GOAL_LINES]:
            self._write(x, y, _fit(line))
            y += LINE
        y += LINE
        for agent in range(world.team_size):
            did, holds, says = agent_lines(world, agent)
            speech = wrap(says, PANEL_CHARS, max_lines=SPEECH_LINES, placeholder=" ...")
            self._agent(x + 9, y + 7, 9, agent)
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

    def _centre(self, cell: int) -> tuple[float, float]:
        x, y = self._house.xy(cell)
        return MARGIN + (x + 0.5) * self._size, MARGIN + (y + 0.5) * self._size


def _box(x: float, y: float, radius: float) -> tuple[float, float, float, float]:
    return x - radius, y - radius, x + radius, y + radius


def _plain(text: str) -> str:
    """One line, without the accents that pillow's own font lacks."""
    return "".join(c for c in normalize("NFKD", " ".join(text.split())) if not combining(c))


def _fit(text: str) -> str:
    return shorten(text, PANEL_CHARS, placeholder=" ...")
