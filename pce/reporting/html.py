"""The report as one page, which leads to the replays that are worth watching."""

from base64 import b64encode
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pce.envs.settings import dotted
from pce.reporting.columns import value_text
from pce.reporting.export import by_column
from pce.reporting.merge import Joined
from pce.reporting.summary import Summary
from pce.reporting.tables import notes, tables
from pce.viewer.highlights import Played, contrasts, episodes_in, failures
from pce.viewer.page import page, text


def as_page(joined: Joined, summary: Summary) -> str:
    episodes = _episodes(joined)
    pairs, failed = contrasts(episodes, summary.baseline), failures(episodes)
    traced = list(dict.fromkeys(chain(*(s for s in [*pairs, *zip(failed)] if not _untraced(s)))))

    def link(*shown: Played) -> str:
        if lacking := _untraced(shown):
            return text("no trace" + f" of {lacking[0].arm}" * (len(lacking) < len(shown)))
        numbers = ",".join(str(traced.index(episode)) for episode in shown)
        return f'<a href="#show={numbers}">Watch</a>'

    title = f"{len(episodes):,} episodes {summary.where}"
    blocks = [f"<h1>{text(title)}</h1>", as_tables(summary)]
    if pairs:
        rows = [
            [
                *map(text, (base.draw[0], other.label, other.outcome, base.outcome)),
                link(base, other),
            ]
            for base, other in pairs
        ]
        headings = ["Scenario", "Arm", "Its result", f"Result of {summary.baseline}", "Replay"]
        blocks += ["<h2>Where the arms differed most</h2>", _table(headings, rows)]
        blocks += [
            "<p>These are extremes among the scenarios that at least one of the two solved. "
            "They show how arms can differ, not which is better.</p>"
        ]
    total = sum(not episode.success for episode in episodes)
    blocks += [f"<h2>Failures: {total:,}</h2>"]
    if failed:
        rows = [[*map(text, (e.draw[0], e.label, e.outcome)), link(e)] for e in failed]
        blocks += [_table(["Scenario", "Arm", "Result", "Replay"], rows)]
        blocks += [f"<p>{len(failed)} of them are listed.</p>"] * (total > len(failed))
    if any(not episode.crashed for episode in _untraced([*chain(*pairs), *failed])):
        blocks += ["<p>To watch an episode that has no trace, run it with --traces all.</p>"]
    blocks += ["<h2>Plots</h2>", *_plots(summary), "<h2>Settings</h2>"]
    blocks += [f"<p>{text(summary.methods)}</p>", *_settings(joined)]
    return page(title, (episode.replay() for episode in traced), report="\n".join(blocks))


def as_tables(summary: Summary) -> str:
    blocks = []
    for table in tables(summary):
        numeric, columns = zip(*by_column(table), strict=True)
        headings, *rows = zip(*columns, strict=True)
        cells = [[text(cell) for cell in row] for row in rows]
        blocks += [f"<h2>{text(table.title)}</h2>", _table(headings, cells, numeric)]
    return "\n".join([*blocks, *(f"<p>{text(note)}</p>" for note in notes(summary))])


def _episodes(joined: Joined) -> list[Played]:
    """Each once, and with a trace if any folder has one."""
    found: dict[object, Played] = {}
    for results, names in joined.folders:
        for episode in episodes_in(results, names):
            key = episode.arm, episode.point, episode.draw
            if key not in found or (episode.trace and not found[key].trace):
                found[key] = episode
    return list(found.values())


def _untraced(episodes: Sequence[Played]) -> list[Played]:
    return [episode for episode in episodes if not episode.trace]


def _plots(summary: Summary) -> Iterator[str]:
    from pce.reporting import plots  # matplotlib is slow to import

    with TemporaryDirectory(prefix="pce-") as folder:
        for name, title in plots.save(summary, Path(folder), ()).items():
            picture = b64encode(Path(folder, name).read_bytes()).decode()
            yield f'<img alt="{text(title)}" src="data:image/png;base64,{picture}">'


def _settings(joined: Joined) -> Iterator[str]:
    arms: dict[str, dict[str, Any]] = {}
    for results, names in joined.folders:
        for name, arm in results.manifest["arms"].items():
            team = {part: ",".join(arm[part]) for part in ("team", "comm")}
            swept = {setting: f"swept: {value_text(v)}" for setting, v in joined.sweep.items()}
            versions = {f"version of {k}": v for k, v in results.manifest["versions"].items()}
            arms[names[name]] = team | dotted(arm["settings"]) | swept | versions
    rows = [
        [text(name), *(text(value_text(arm[name])) if name in arm else "" for arm in arms.values())]
        for name in dict.fromkeys(chain(*arms.values()))
    ]
    if differing := [row for row in rows if len(set(row[1:])) > 1]:
        yield _table(["Setting", *arms], differing)
    same = _table(["Setting", "Value"], [row[:2] for row in rows if row not in differing])
    yield f"<details><summary>The same in every arm</summary>{same}</details>"


def _table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: Sequence[bool] = ()
) -> str:
    """The rows are markup already."""
    styles = [' class="number"' * flag for flag in numeric or [False] * len(headings)]

    def line(tag: str, cells: Iterable[str]) -> str:
        parts = (f"<{tag}{style}>{cell}</{tag}>" for style, cell in zip(styles, cells, strict=True))
        return f"<tr>{''.join(parts)}</tr>"

    lines = [line("th", map(text, headings)), *(line("td", row) for row in rows)]
    return f'<div class="wide"><table>{"".join(lines)}</table></div>'
