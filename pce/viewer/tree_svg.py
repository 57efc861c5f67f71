"""A decision tree as SVG: assumptions from left to right, and a row for each leaf."""

from collections.abc import Iterator
from textwrap import wrap

from pce.envs.errors import InputError, whole
from pce.envs.parsing.fields import printable
from pce.viewer.notes import Node, branches, leaves
from pce.viewer.page import text
from pce.viewer.replay import Replay

MOST_LEAVES = 200
_BLUE, _PALE, _GREY = "#0072b2", "#e3f1f9", "#777777"
_MARGIN, _TOP, _BOX, _GAP, _LEAF, _SCORE, _LINE = 16, 64, 190, 46, 270, 58, 16  # pixels
_LETTER = 7.2  # pixels, with room for wide ones


def as_svg(replay: Replay, step: int | None, agent: int | None) -> str:
    """The last tree up to `step`, or else the episode's largest."""
    for name, value in (("step", step), ("agent", agent)):
        whole(0 if value is None else value, name)
    if not (trees := list(_trees(replay))):
        raise InputError("it holds no decision tree. The policy `pce` makes them.")
    wanted = [t for t in trees if agent in (None, t[1]) and (step is None or t[0] <= step)]
    if not wanted:
        first = f"agent {trees[0][1]}'s, at step {trees[0][0]}"
        raise InputError(f"no decision tree fits that step and agent. The first is {first}.")
    step, agent, tree = max(wanted, key=lambda t: len(leaves(t[2]))) if step is None else wanted[-1]
    if len(leaves(tree)) > MOST_LEAVES:
        raise InputError(f"a drawn tree has at most {MOST_LEAVES} leaves. Choose another --step.")
    return _Drawing(tree).whole(f"{replay['row']['scenario'][:40]}: agent {agent}, step {step}")


def _trees(replay: Replay) -> Iterator[tuple[int, int, Node]]:
    """Of two in one turn, the later is the one that was followed."""
    for step, record in enumerate(replay["steps"]):
        for agent, turn in enumerate(record["turns"]):
            if trees := [part["tree"] for part in turn["notes"] if "tree" in part]:
                yield step, agent, trees[-1]


class _Drawing:
    def __init__(self, tree: Node) -> None:
        self._shapes: list[str] = []
        self._column = _MARGIN + _depth(tree) * (_BOX + _GAP)  # of the leaves
        self._right = self._column + _LEAF + 4 * _SCORE
        self._bottom = float(_TOP)
        self._node(tree, _MARGIN)

    def whole(self, title: str) -> str:
        self._write(_MARGIN, 26, title, 'font-size="15" font-weight="bold"')
        self._scores(_TOP - 10, list("LGCU"), 'font-weight="bold"')
        key = "L likelihood, G gain, C cost, U utility. The heavy line leads to the choice."
        self._write(_MARGIN, self._bottom + 12, key, 'fill="#555555" font-size="12"')
        width, height = self._right + _MARGIN, self._bottom + 12 + _MARGIN
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height:g}" '
            f'viewBox="0 0 {width} {height:g}" font-family="Helvetica, Arial, sans-serif" '
            'font-size="13">\n<rect width="100%" height="100%" fill="white"/>\n'
            + "\n".join(self._shapes)
            + "\n</svg>\n"
        )

    def _node(self, node: Node, x: int) -> tuple[int, float]:
        """Draw a node and all after it. Return the middle of its left edge."""
        if not (children := branches(node)):
            return self._leaf(node)
        ends = [self._node(child, x + _BOX + _GAP) for _, child in children]
        y, fork = (ends[0][1] + ends[-1][1]) / 2, x + _BOX + 12
        edges = sorted(zip(children, ends, strict=True), key=lambda edge: _taken(edge[0][1]))
        for (answer, child), (left, middle) in edges:
            path = f"M{x + _BOX} {y:g}H{fork}V{middle:g}H{left}"
            self._shapes.append(f'<path d="{path}" fill="none" {_stroke(child)}/>')
            self._write(fork + 7, middle - 5, answer, 'font-size="12" font-style="italic"')
        question = f"{node['assumption']}?" if "assumption" in node else "one of these"
        self._box(node, x, y, _BOX, _wrapped(question, _BOX, 4), "white")
        return x, y

    def _leaf(self, leaf: Node) -> tuple[int, float]:
        lines = _wrapped(leaf["do"], _LEAF, 16)
        # Rows are at least so high that no two assumptions of one column can meet.
        height = max(len(lines) * _LINE + 24, 48)
        y, self._bottom = self._bottom + height / 2, self._bottom + height
        fill = _PALE if leaf["chosen"] else "#f6f6f6"
        self._box(leaf, self._column, y, self._right - self._column, lines, fill)
        scores = [*(f"{leaf[letter]:.2f}" for letter in "LGC"), f"{leaf['U']:+.3f}"]
        self._scores(y + 4.5, scores, 'font-weight="bold"' * leaf["chosen"])
        return self._column, y

    def _box(self, node: Node, x: int, y: float, width: int, lines: list[str], fill: str) -> None:
        top = y - len(lines) * _LINE / 2
        place = f'x="{x}" y="{top - 7:g}" width="{width}" height="{len(lines) * _LINE + 14}"'
        self._shapes.append(f'<rect {place} rx="6" fill="{fill}" {_stroke(node)}/>')
        for number, line in enumerate(lines):
            self._write(x + 9, top + 12.5 + number * _LINE, line)

    def _scores(self, y: float, scores: list[str], style: str) -> None:
        for number, score in enumerate(scores, 1):
            x = self._column + _LEAF + number * _SCORE - 10
            self._write(x, y, score, f'text-anchor="end" {style}')

    def _write(self, x: float, y: float, words: str, style: str = "") -> None:
        if words:
            self._shapes.append(f'<text x="{x:g}" y="{y:g}" {style}>{text(words)}</text>')


def _depth(node: Node) -> int:
    return max((1 + _depth(child) for _, child in branches(node)), default=0)


def _taken(node: Node) -> bool:
    return any(leaf["chosen"] for leaf in leaves(node))


def _stroke(node: Node) -> str:
    return f'stroke="{_BLUE}" stroke-width="2.5"' if _taken(node) else f'stroke="{_GREY}"'


def _wrapped(words: str, width: int, lines: int) -> list[str]:
    line = printable(" ".join(words[:1000].split()))
    return wrap(line, int((width - 12) / _LETTER), max_lines=lines, placeholder=" ...") or [""]
