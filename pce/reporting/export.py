"""The report as Markdown, CSV and LaTeX. In each, a user's names stay plain text."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

from pce.envs.parsing.fields import printable
from pce.reporting.columns import Record
from pce.reporting.summary import Summary
from pce.reporting.tables import Table, notes, tables, value_text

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
_LATEX_HEAD = r"""% For \input, with \usepackage{booktabs,graphicx}.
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


def as_markdown(summary: Summary, pictures: Mapping[str, str]) -> str:
    """`pictures` gives the title of each plot, by its file's name."""
    blocks = []
    for table in tables(summary):
        columns = by_column(table)
        texts = [
            [cell.replace("<", "&lt;") if numeric else _markdown(cell) for cell in cells]
            for numeric, cells in columns
        ]
        for (numeric, _), cells in zip(columns, texts, strict=True):
            cells.insert(1, "--:" if numeric else "---")
        grid = "\n".join(f"| {' | '.join(row)} |" for row in zip(*texts, strict=True))
        blocks += [f"## {_markdown(table.title)}", grid]
    blocks += map(_markdown, notes(summary))
    blocks += [f"![{_markdown(title)}]({name})" for name, title in pictures.items()]
    return "\n\n".join(blocks) + "\n"


def as_latex(summary: Summary) -> str:
    lines = [_LATEX_HEAD]
    for table in tables(summary):
        # A sweep point or a remark gets a row of its own, which keeps the table narrow.
        span = len(table.columns) + 1
        alignment = "".join("l" if column.spec == "s" else "r" for column in table.columns)
        headings = ["Arm", *(_latex(column.heading) for column in table.columns)]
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
                _latex(cell) if column.spec == "s" else f"${cell}$".replace("%", r"\%")
                for column, cell in zip(table.columns, row.cells, strict=True)
            ]
            lines += [" & ".join([_latex(row.label), *cells]) + r" \\"]
            if row.remarks:
                remarks = rf"\footnotesize\leftskip1em {_latex(row.remarks)}"
                lines += [rf"\multicolumn{{{span}}}{{p{{0.8\linewidth}}}}{{{remarks}}} \\"]
        lines += [r"\bottomrule", r"\end{tabular}}\par\bigskip", ""]
    lines += [rf"{{\noindent\footnotesize {_latex(note)}\par}}" for note in notes(summary)]
    return "\n".join(lines) + "\n"


def by_column(table: Table) -> list[tuple[bool, list[str]]]:
    """For each column that is not empty, whether it holds numbers, and its heading and cells."""
    rows = table.rows
    columns = [
        (False, ["Sweep point", *(row.point for row in rows)]),
        (False, ["Arm", *(row.label for row in rows)]),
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
