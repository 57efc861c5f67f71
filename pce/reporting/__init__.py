"""Tables and plots from results folders."""

from os import PathLike
from pathlib import Path
from typing import Any

from pce.envs.errors import InputError
from pce.envs.parsing.fields import printable
from pce.reporting import export, terminal
from pce.reporting.merge import join
from pce.reporting.summary import Summary, summarise
from pce.reporting.tables import notes, tables
from pce.storage.study_folder import is_study

__all__ = ["Report", "report"]


class Report:
    """The summary of an experiment, which `compare` and `report` return."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary

    @property
    def records(self) -> list[dict[str, Any]]:
        """The lines of report.csv: one flat dictionary for each task, arm and sweep point."""
        summary = self._summary
        return [
            {"arm": line.arm, **dict.fromkeys(summary.sweep), **line.point, **line.record}
            for each in summary.each
            for line in each.lines
        ]

    def show(self) -> None:
        """Print the tables, or a short summary if there is only one line."""
        terminal.show(self._summary)

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write report.md, report.csv, report.tex and the figures, and return their paths."""
        from pce.reporting import plots  # matplotlib is slow to import

        folder, summary = Path(folder), self._summary
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except (FileExistsError, NotADirectoryError):
            raise InputError(f"{folder}: a file is in the way. Give a folder.") from None
        pictures = plots.save(summary, folder)
        texts = {
            "report.md": export.as_markdown(summary, pictures),
            "report.csv": export.as_csv(self.records),
            "report.tex": export.as_latex(summary, tables(summary), notes(summary)),
            **export.further_files(summary),
        }
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
        vectors = (Path(name).with_suffix(kind) for name in pictures for kind in plots.VECTORS)
        return [folder / name for name in (*texts, *pictures, *map(str, vectors))]

    def __repr__(self) -> str:
        summary = self._summary
        return printable(f"<Report {summary.where}: {', '.join(summary.arms)}>")

    def _repr_html_(self) -> str:
        from pce.reporting.html import as_tables

        # A notebook would set what stands between two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{as_tables(self._summary)}</div>'


def report(
    *folders: str | PathLike[str],
    baseline: str | None = None,
    html: str | PathLike[str] | None = None,
) -> Report:
    """Join results folders, and compare each arm with `baseline`: by default the first folder's.

    `html` names a file in which to write it all as one page, with replays. A study's folder is
    reported by condition, and its records are its participants' rounds.
    """
    if study := next((Path(folder) for folder in folders if is_study(Path(folder))), None):
        from pce.reporting.study import StudyReport

        if len(folders) > 1 or html is not None:
            raise InputError(f"{study}: a study is reported alone, as a table and one CSV.")
        return StudyReport(study, baseline)
    if html is not None and Path(html).suffix.lower() != ".html":
        raise InputError(f"{html}: end the page's name with .html.")
    joined = join([Path(folder) for folder in folders], baseline)
    summary = summarise(joined)
    if html is not None:
        from pce.reporting.html import as_page
        from pce.viewer.page import write

        write(Path(html), as_page(joined, summary).encode())
    return Report(summary)
