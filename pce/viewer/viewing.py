"""`pce.view`: from traces and results folders to one file."""

from collections.abc import Callable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from pce.envs.errors import InputError
from pce.envs.formats.fields import located
from pce.episode import Result
from pce.experiments.folder import read_results
from pce.experiments.worths import is_companion
from pce.trace import Trace
from pce.viewer.animation import as_gif
from pce.viewer.choosing import MOST_REPLAYS, episodes_in, watchable
from pce.viewer.page import page, write
from pce.viewer.replay import Replay, read_replay, replay_of
from pce.viewer.tree import as_svg

Source = str | PathLike[str] | Result | Trace


def view(
    *sources: Source, out: str | PathLike[str], step: int | None = None, agent: int | None = None
) -> Path:
    """Write episodes as a page, or one as an animation or a decision tree, by the ending of `out`.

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
    names = [str(source) for source in sources if not isinstance(source, Result | Trace)]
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


def _readers(sources: Sequence[Source]) -> tuple[list[Callable[[], Replay]], int]:
    """Those of the episodes to show, and the number that there were to choose from."""
    readers: list[Callable[[], Replay]] = []
    left_out = 0
    for source in sources:
        if isinstance(source, Trace):
            readers.append(partial(replay_of, source))
        elif isinstance(source, Result):
            if source.trace is None:
                raise InputError("this result has no trace. Run its episode with trace=True.")
            readers.append(partial(replay_of, source.trace, source.exchanges))
        elif not isinstance(source, str | PathLike):
            raise InputError(
                f"a {type(source).__name__} cannot be viewed. "
                "Give paths, results or traces, each as an argument of its own."
            )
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
