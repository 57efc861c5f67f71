"""The report as Markdown, CSV and LaTeX. In each, a user's names stay plain text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from pce.envs.parsing.fields import printable
from pce.reporting.columns import Record, value_text
from pce.reporting.matrix import matrices
from pce.reporting.summary import Summary
from pce.reporting.tables import Table, TableRow, notes, score_notes, scores, tables

_LATEX = {
    **{c: "\\" + c for c in "#$%&_{}"},
    **{c: "{" + c + "}" for c in "[]*"},  # at the start of a row they would belong to the last \\
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "-": "-{}",  # two would make a dash
}
_PDFLATEX_KNOWS = re.compile("[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ]")
_MOST_ROWS = 36  # that fit on a page, since a table cannot break
_LATEX_HEAD = r"""% Compile this file as it is, or \input it, with \usepackage{booktabs,graphicx}.
\def\pcebegin{\documentclass{article}\usepackage[margin=2cm]{geometry}%
  \usepackage{booktabs,graphicx}\def\pceend{\end{document}}\begin{document}}
\expandafter\ifx\csname @nodocument\endcsname\relax\def\pcebegin{}\def\pceend{}\fi
\pcebegin
% XeLaTeX and LuaLaTeX set a non-Latin character itself; pdfLaTeX, which cannot, sets its number.
\providecommand{\pcechar}[2]{\ifdefined\Umathcode#1\else[U+#2]\fi}
\providecommand{\pcefit}[1]{\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{#1}}
"""


def as_csv(records: Sequence[Record]) -> str:
    def field(value: object) -> object:
        if value is None or isinstance(value, int | float):
            return value
        text = printable(value_text(value))
        # A spreadsheet would run these as formulas.
        return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text

    out = io.StringIO()
    lines = [list(records[0]), *(list(record.values()) for record in records)]
    csv.writer(out, lineterminator="\n").writerows(map(field, line) for line in lines)
    return out.getvalue()


def further_files(summary: Summary) -> dict[str, str]:
    """By name: the tables that report.csv has no lines for, and the talk score on its own."""
    rivals, crossed = [], []
    for each in summary.each:
        place = {"task": each.source, **dict.fromkeys(summary.sweep)}
        rivals += [place | line.point | line.record for line in each.rivals]
        names = dict.fromkeys(name for _, *pair in summary.pairings.values() for name in pair)
        for matrix in matrices(each):
            for first in matrix.names:
                row = {"matrix": matrix.group, "measure": each.measure, "agent 0": first}
                cells = {
                    f"with {name}": matrix.cells.get((first, name), {}).get(each.measure)
                    for name in names
                }
                mean = {"mean with strangers": matrix.with_strangers(first)}
                crossed.append(place | matrix.point | row | cells | mean)
    found = {"talk-differences.csv": rivals, "cross.csv": crossed}
    files = {name: as_csv(records) for name, records in found.items() if records}
    if scored := list(scores(summary)):
        files["talk-table.tex"] = as_latex(summary, scored, score_notes(summary))
    return files


def as_markdown(summary: Summary, pictures: Mapping[str, str]) -> str:
    """`pictures` gives the title of each plot, by its file's name."""
    blocks = []
    for table in tables(summary):
        columns = by_column(table)
        texts = [
            [
                _markdown(heading),
                *(c.replace("<", "&lt;") if numeric else _markdown(c) for c in cells),
            ]
            for numeric, (heading, *cells) in columns
        ]
        for (numeric, _), cells in zip(columns, texts, strict=True):
            cells.insert(1, "--:" if numeric else "---")
        grid = "\n".join(f"| {' | '.join(row)} |" for row in zip(*texts, strict=True))
        blocks += [f"## {_markdown(table.title)}", grid]
    blocks += [*map(_markdown, notes(summary)), "## Methods", _markdown(summary.methods)]
    blocks += [f"![{_markdown(title)}]({name})" for name, title in pictures.items()]
    return "\n\n".join(blocks) + "\n"


def as_latex(summary: Summary, shown: Iterable[Table], footnotes: Iterable[str]) -> str:
    lines = [_LATEX_HEAD]
    for table in (page for whole in shown for page in _pages(whole)):
        # A sweep point or a remark gets a row of its own, which keeps the table narrow.
        span = len(table.columns) + 1
        alignment = "".join("l" if column.spec == "s" else "r" for column in table.columns)
        headings = [table.heading, *(_latex(column.heading) for column in table.columns)]
        lines += [rf"\noindent\textbf{{{_latex(table.title)}}}\par\nopagebreak\smallskip"]
        lines += [rf"\noindent\pcefit{{\begin{{tabular}}{{l{alignment}}}", r"\toprule"]
        lines += [" & ".join(headings) + r" \\"]
        point = None
        for row in table.rows:
            if row.point != point:
                point = row.point
                lines += [r"\midrule"]
                if point:
                    lines += [rf"\multicolumn{{{span}}}{{l}}{{\emph{{{_latex(point)}}}}} \\"]
            cells = [
                _latex(cell) if column.spec == "s" else _formula(cell)
                for column, cell in zip(table.columns, row.cells, strict=True)
            ]
            lines += [" & ".join([_latex(row.label), *cells]) + r" \\"]
            if row.remarks:
                remarks = rf"\footnotesize\leftskip1em {_latex(row.remarks)}"
                lines += [rf"\multicolumn{{{span}}}{{p{{0.8\linewidth}}}}{{{remarks}}} \\"]
        lines += [r"\bottomrule", r"\end{tabular}}\par\bigskip", ""]
    lines += [rf"{{\noindent\footnotesize {_latex(note)}\par}}" for note in footnotes]
    lines += ["", r"\medskip\noindent\textbf{Methods.} " + _latex(summary.methods), r"\pceend"]
    return "\n".join(lines) + "\n"


def _pages(table: Table) -> Iterator[Table]:
    """A long table in pieces, cut between groups of rows where that is possible."""
    pages: list[list[TableRow]] = [[]]
    for _, rows in groupby(table.rows, lambda row: row.point):
        group = list(rows)
        for number, row in enumerate(group):
            if pages[-1] and _height(pages[-1] + ([row] if number else group)) > _MOST_ROWS:
                pages.append([])
            pages[-1].append(row)
    for number, page in enumerate(pages):
        yield replace(table, title=table.title + ", continued" * (number > 0), rows=page)


def _height(rows: Sequence[TableRow]) -> int:
    return len({row.point for row in rows}) + sum(1 + 2 * bool(row.remarks) for row in rows)


def _formula(cell: str) -> str:
    return f"${cell}$".replace("%", r"\%").replace(" [", r"\ [")


def by_column(table: Table) -> list[tuple[bool, list[str]]]:
    """For each column that is not empty, whether it holds numbers, and its heading and cells."""
    rows = table.rows
    columns = [
        (False, [table.grouping, *(row.point for row in rows)]),
        (False, [table.heading, *(row.label for row in rows)]),
        *(
            (column.spec != "s", [column.heading, *(row.cells[index] for row in rows)])
            for index, column in enumerate(table.columns)
        ),
        (False, ["Remarks", *(row.remarks for row in rows)]),
    ]
    return [(numeric, cells) for numeric, cells in columns if any(cells[1:])]


def _markdown(text: str) -> str:
    # The later alternatives would start a list, or become links or emoji by themselves.
    special = r"[\\`*_\[\]<>|~&$#@:]|^[-+=]|(?<=www)\.|(?<=\d)[.)](?= )"
    return re.sub(special, r"\\\g<0>", printable(text).strip())


def _latex(text: str) -> str:
    return "".join(
        _LATEX.get(c, c) if _PDFLATEX_KNOWS.match(c) else rf"\pcechar{{{c}}}{{{ord(c):04X}}}"
        for c in printable(text)
    )
