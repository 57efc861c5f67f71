"""What the probe found: as values, as text, and in a folder."""

import json
from collections.abc import Iterator, Mapping
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any

from pce.envs.errors import counted
from pce.envs.parsing.fields import printable
from pce.probing import advice
from pce.probing.statistics import LINES, SIDES, TITLES, Outcomes, record, shapes
from pce.storage.files import replace_file
from pce.storage.formats import Format

PROBE = Format("pce-probe", 1, "a probe's result")


class ProbeResult:
    """Printed, it gives the accuracies, the tests and the advice."""

    def __init__(self, about: Mapping[str, Any], outcomes: Outcomes, limit: int, paid: str) -> None:
        points = sorted(outcomes, key=lambda point: (list(TITLES).index(point.task), point))
        #: One flat dictionary for each point of each curve, and for each of the two lines.
        self.records = [record(point, outcomes[point]) for point in points]
        self._shapes = shapes(outcomes)
        self.u_shape = any(shape["u_shape"] for shape in self._shapes)
        self.order, order_reason = advice.order(outcomes, self.u_shape)
        self.prompt_tokens, limit_reason = advice.limit(outcomes, limit)
        self._reasons = {"order": order_reason, "prompt_tokens": limit_reason}
        self._about, self._paid = about, paid

    @property
    def data(self) -> dict[str, Any]:
        """All of it, as probe.json holds it."""
        return {
            **PROBE.header,
            **self._about,
            "records": self.records,
            "shapes": self._shapes,
            "u_shape": self.u_shape,
            "order": self.order,
            "prompt_tokens": self.prompt_tokens,
            "reasons": self._reasons,
        }

    def save(self, folder: str | PathLike[str]) -> None:
        """Write probe.json and probe.png."""
        from pce.probing.plot import draw  # matplotlib is slow to import

        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        replace_file(folder / "probe.json", [json.dumps(self.data, indent=2).encode(), b"\n"])
        draw(self.records, self._heading(), folder / "probe.png")

    def __str__(self) -> str:
        lines = [f"{self._heading()}, by the relevant fact's position", *self._tables(), ""]
        for shape in self._shapes:
            shares = ", ".join(f"{part} {shape[part]:.0%}" for part in ("start", "middle", "end"))
            verdict = "a U-shape" if shape["u_shape"] else "no U-shape shown"
            where = f"{TITLES[shape['task']]}, {SIDES[shape['question']]}"
            lines.append(f"{where}: {verdict} ({shares}; p = {shape['p']:.2g})")
        if too_long := sum(each["too_long"] for each in self.records):
            lines.append(f"Prompts too long for the server, and so not scored: {too_long:,}.")
        if unusable := sum(each["unusable"] for each in self.records if each["size"]):
            lines.append(
                f"Replies without one clear answer, scored as wrong: {unusable:,}. "
                "A model that reasons may need more llm.max_tokens."
            )
        for name, value in (("order", self.order), ("prompt_tokens", self.prompt_tokens)):
            told = f"No advice on llm.{name}." if value is None else f"Use llm.{name}={value}."
            lines.append(f"{told} {self._reasons[name]}")
        return "\n".join([*lines, self._paid])

    def _heading(self) -> str:
        model, trials = printable(self._about["model"]), self._about["trials"]
        return f"{model}: accuracy with 95% interval, {counted(trials, 'trial')} a point"

    def _tables(self) -> Iterator[str]:
        for (task, size), group in groupby(self.records, lambda r: (r["task"], r["size"])):
            points = list(group)
            if size < len(LINES):
                yield from ["", TITLES[task]] * (size == 0)
                yield f"  {LINES[size]:<32}{_share(points[0])}"
                continue
            name = f"{size:,} {task}, {points[-1]['prompt_tokens']:,} tokens"
            yield f"  {name:<32}{SIDES['after']:<20}{SIDES['both']}"
            half = len(points) // 2
            for after, both in zip(points[:half], points[half:], strict=True):
                yield f"    at {after['position']:<27}{_share(after):<20}{_share(both)}"


def _share(point: Mapping[str, Any]) -> str:
    if not point["n"]:
        return "too long"
    return f"{point['accuracy']:>4.0%} ({100 * point['low']:.0f} to {100 * point['high']:.0f})"
