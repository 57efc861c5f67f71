import csv
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt
from rich.cells import cell_len
from typer.testing import CliRunner

import pce
from pce.cli import app
from pce.reporting import plots

NAMES = ["=1+1", "a|b", "_c_", "../../d", "[red]e", r"$\frac{$ 5%", "f\x1b[2J\n", "沉默 é", "<i>*"]
SHOWN = [name.replace("\x1b", r"\x1b").replace("\n", r"\n") for name in NAMES]


@pytest.fixture
def awkward(results, rows):
    point = {"plugins.x/../../y": "=$z^$"}
    lists = [rows(name, [50, 60 + i, 70 - i], sweep=point) for i, name in enumerate(NAMES)]
    return pce.report(results(*lists))


@pytest.fixture
def texts(awkward, tmp_path, monkeypatch):
    monkeypatch.setattr(plots, "save", lambda *_: {})
    return {path.suffix: path.read_text("utf-8") for path in awkward.save(tmp_path / "out")}


def test_names_stay_plain_text_in_the_terminal(awkward, capsys):
    awkward.show()
    out = capsys.readouterr().out
    assert "\x1b" not in out
    assert all(out.count(f"  {name}  ") >= 2 for name in SHOWN)


def test_names_stay_plain_text_in_markdown(texts):
    tokens = MarkdownIt().enable("table").parse(texts[".md"])
    spans = [span for token in tokens for span in token.children or ()]
    assert {span.type for span in spans} == {"text"}
    assert set(SHOWN) <= {span.content for span in spans}


def test_no_field_of_the_csv_is_a_formula(texts):
    lines = list(csv.DictReader(texts[".csv"].splitlines()))
    assert [line["arm"] for line in lines] == ["'=1+1", *SHOWN[1:]]
    assert (lines[0]["plugins.x/../../y"], lines[0]["steps"]) == ("'=$z^$", "60.0")


def test_names_stay_plain_text_in_latex(texts):
    assert {line.partition(" & ")[0] for line in texts[".tex"].splitlines()} >= {
        r"a\textbar{}b",
        r"\_c\_",
        "{[}red{]}e",
        r"\$\textbackslash{}frac\{\$ 5\%",
        r"f\textbackslash{}x1b{[}2J\textbackslash{}n",
        r"\pcechar{沉}{6C89}\pcechar{默}{9ED8} é",
    }


@pytest.mark.slow
def test_plots_draw_any_name_inside_the_folder_and_leave_matplotlib_alone(
    awkward, tmp_path, monkeypatch
):
    import matplotlib

    drawn, savefig = [], plots.Figure.savefig

    def spy(figure, *args, **options):
        drawn.append({text.get_text() for text in figure.findobj(plots.Text)})
        savefig(figure, *args, **options)

    monkeypatch.setattr(plots.Figure, "savefig", spy)
    settings, before = repr(matplotlib.rcParams), set(tmp_path.rglob("*"))
    paths = awkward.save(tmp_path / "out")
    assert {path.parent for path in paths} == {tmp_path / "out"}
    assert set(tmp_path.rglob("*")) - before == {tmp_path / "out", *paths}
    assert len(drawn) == 3 * 3  # each as PNG, PDF and SVG
    assert all({*SHOWN[1:7], r"\u6c89\u9ed8 é"} <= texts for texts in drawn)
    assert repr(matplotlib.rcParams) == settings


@pytest.mark.parametrize("width", [40, 80])
def test_a_narrow_terminal_cuts_no_number(results, rows, capsys, monkeypatch, width):
    big = {"prompt_tokens": 123_456_789, "simulations": 987_654_321, "seconds": 4321.5}
    report = pce.report(results(rows("a", [10, 90_000], **big), rows("長い名前" * 9, [99_999, 20])))

    def numbers(columns):
        monkeypatch.setenv("COLUMNS", str(columns))
        report.show()
        out = capsys.readouterr().out
        assert max(map(cell_len, out.splitlines())) <= columns
        return sorted(re.findall(r"[-+]?\d[\d.]*%?", out))

    assert numbers(width) == numbers(300)
    assert "123456789" in numbers(width)


def test_the_command_says_what_is_noise_marks_ceilings_and_saves(results, rows, tmp_path):
    folder = results(rows("a", [50, 60, 70]), rows("b", [52, 55, 71], ceiling=True))
    out = tmp_path / "out"
    run = CliRunner().invoke(app, ["report", str(folder), "--baseline", "b", "--out", str(out)])
    assert run.exit_code == 0
    for text in (run.output, *((out / f"report.{kind}").read_text() for kind in ("md", "tex"))):
        assert "cannot be told from noise" in text and "b (ceiling)" in text and "+0.7" in text
    assert "(differences.png)" in (out / "report.md").read_text()


def test_one_arm_is_summed_up_without_the_slow_imports(results, rows):
    code = (
        "import sys, pce; pce.report(sys.argv[1]).show();"
        "assert not {'scipy.stats', 'matplotlib'} & set(sys.modules)"
    )
    folder = results(rows("a", [50, 60, 70]))
    out = subprocess.check_output([sys.executable, "-c", code, folder], text=True)
    assert "a on household: 3 scenarios" in out
    assert "60.0  95% interval [35.2, 84.8]" in out  # 4.303 * 10 / sqrt(3) either way
