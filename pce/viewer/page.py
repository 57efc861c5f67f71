"""The page: the files of web/ and the replays, in one file."""

import gzip
import json
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from pce.envs.errors import InputError
from pce.envs.parsing.fields import printable
from pce.storage.trace_file import StoredTrace
from pce.viewer.replay import Replay, outcome, replay_of

MOST_BYTES = 100 * 2**20
# Each imports only from those before it.
_SCRIPTS = (
    "dom address replay labels plan scene signs house decision messages status timeline pane main"
)
_STYLES = ("base", "page", "house", "panels", "timeline", "report")


def page(title: str, replays: Iterable[Replay], report: str = "", remark: str = "") -> str:
    """`report` is markup, which leads to replays by their numbers, as in `#show=0,1`."""
    blocks, size = [], 0
    houses: dict[str, int] = {}
    labels: Counter[tuple[str, str]] = Counter()
    for replay in replays:
        row = replay["row"]
        # Only replays of one scenario can be laid side by side.
        house = json.dumps([row["scenario"], replay["names"], replay["layout"]])
        labels[house, replay["label"]] += 1
        nth = labels[house, replay["label"]]
        facts = {
            "house": str(houses.setdefault(house, len(houses))),
            "scenario": row["scenario"],
            "label": replay["label"] + f" ({nth})" * (nth > 1),
            "outcome": outcome(row),
        }
        named = "".join(f' data-{name}="{text(fact)}"' for name, fact in facts.items())
        blocks.append(f'<script type="text/plain" class="replay"{named}>{_packed(replay)}</script>')
        if (size := size + len(blocks[-1])) > MOST_BYTES:
            raise InputError(f"a page holds at most {MOST_BYTES >> 20} MB. Name fewer traces.")
    script = "".join(_source(f"{name}.js") for name in _SCRIPTS.split())
    return Template(_source("page.html")).substitute(
        title=text(title),
        remark=text(remark),
        report=report,
        replays="\n".join(blocks),
        style=f"<style>\n{''.join(_source(f'{name}.css') for name in _STYLES)}</style>",
        # A page that is opened from a disk cannot import, so the modules are made one.
        script='<script type="module">\n{}</script>'.format(
            re.sub(r"^import [^;]*;\n|^export ", "", script, flags=re.MULTILINE)
        ),
    )


def in_notebook(trace: StoredTrace, exchanges: Sequence[dict[str, Any]] = ()) -> str:
    """A frame of its own keeps the page's styles and keys apart from the notebook's."""
    try:
        whole = page("episode", [replay_of(trace, exchanges)])
    except InputError as error:
        return f"<p>This episode cannot be shown: {text(error)}</p>"
    style = "width: 100%; height: 680px; border: 1px solid #ccc"
    return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escape(whole)}"></iframe>'


def write(path: Path, data: bytes) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    except (FileExistsError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path}: {error.strerror}. Choose another file to write.") from None
    return path


def text(value: object) -> str:
    """Any value as one line of text in HTML or SVG, or in an attribute."""
    return escape(printable(str(value)))


def _packed(replay: Replay) -> str:
    """In base 64, no text of a user or a model can be taken for markup."""
    try:
        data = json.dumps(replay, separators=(",", ":"), allow_nan=False)
    except (ValueError, RecursionError):
        scenario = replay["row"]["scenario"]
        raise InputError(f"{scenario}: a note, claim or prompt of its trace is damaged.") from None
    return b64encode(gzip.compress(data.encode(), 6, mtime=0)).decode()


def _source(name: str) -> str:
    return (files("pce.viewer") / "web" / name).read_text(encoding="utf-8")
