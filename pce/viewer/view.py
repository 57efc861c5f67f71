"""`pce.view`: from traces and results folders to one file."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from pce.envs.errors import InputError
from pce.envs.parsing.fields import located
from pce.storage.companions import is_companion, traces_in
from pce.storage.results_reader import read_results
from pce.storage.study_folder import is_study
from pce.storage.trace_file import StoredTrace
from pce.viewer.animation import as_gif
from pce.viewer.highlights import MOST_REPLAYS, episodes_in, watchable
from pce.viewer.page import page, write
from pce.viewer.replay import Replay, read_replay, replay_of
from pce.viewer.tree_svg import as_svg


@runtime_checkable
class ViewableResult(Protocol):
    """What `run_episode` returns, as far as the viewer needs it."""

    @property
    def trace(self) -> StoredTrace | None: ...

    @property
    def exchanges(self) -> list[dict[str, Any]]: ...


Viewable = str | PathLike[str] | ViewableResult | StoredTrace


def view(
    *sources: Viewable, out: str | PathLike[str], step: int | None = None, agent: int | None = None
) -> Path:
    """Write a replay page (.html), an animation (.gif) or a decision tree (.svg) to `out`.

    `step` and `agent` choose the tree.
    """
    out = Path(out)
    if (ending := out.suffix.lower()) not in (".html", ".gif", ".svg"):
        raise InputError(f"{out}: end its name with .html, .gif or .svg.")
    if ending != ".svg" and (step, agent) != (None, None):
        raise InputError(f"{out}: step and agent choose a decision tree, so they need an .svg.")
    # A shell's `*` also names what lies beside a trace.
    sources = tuple(source for source in sources if not is_companion(source)) or sources
    readers, total = _readers(sources)
    names = [
        str(source) for source in sources if not isinstance(source, ViewableResult | StoredTrace)
    ]
    if ending == ".html":
        title = ", ".join(Path(name).resolve().name for name in names) or "episode"
        remark = f"{len(readers)} of {total} traces" if total > len(readers) else ""
        return write(out, page(title, (read() for read in readers), remark=remark).encode())
    if total > 1:
        raise InputError(
            f"{out}: a picture shows one episode, and these are {total}. "
            "Name one trace; a results folder keeps them under traces/."
        )
    replay = readers[0]()
    with located(names[0] if names else replay["row"]["scenario"]):
        data = as_gif(replay) if ending == ".gif" else as_svg(replay, step, agent).encode()
    return write(out, data)


def _readers(sources: Sequence[Viewable]) -> tuple[list[Callable[[], Replay]], int]:
    """Those of the episodes to show, and the number that there were to choose from."""
    readers: list[Callable[[], Replay]] = []
    left_out = 0
    for source in sources:
        if isinstance(source, StoredTrace):
            readers.append(partial(replay_of, source))
        elif isinstance(source, ViewableResult):
            if source.trace is None:
                raise InputError("this result has no trace. Run its episode with trace=True.")
            readers.append(partial(replay_of, source.trace, source.exchanges))
        elif not isinstance(source, str | PathLike):
            raise InputError(
                f"a {type(source).__name__} cannot be viewed. "
                "Give paths, results or traces, each as an argument of its own."
            )
        elif is_study(Path(source)):
            traces = traces_in(Path(source))
            readers += [partial(read_replay, path) for path in traces[:MOST_REPLAYS]]
            left_out += len(traces[MOST_REPLAYS:])
        elif Path(source).is_dir():
            results = read_results(source)
            episodes = list(episodes_in(results))
            if not (chosen := watchable(episodes, results.manifest["baseline"])):
                raise InputError(f"{source}: it holds no trace. Run it anew with --traces all.")
            readers += [episode.replay for episode in chosen]
            left_out += sum(bool(episode.trace) for episode in episodes) - len(chosen)
        else:
            readers.append(partial(read_replay, source))
    if not 0 < len(readers) <= MOST_REPLAYS:
        raise InputError(f"a page shows 1 to {MOST_REPLAYS} episodes, not {len(readers)}.")
    return readers, len(readers) + left_out
