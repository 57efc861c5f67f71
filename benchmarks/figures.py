"""Regenerate the marked tables of docs/figures.md, and its plot docs/talk.png.

    python benchmarks/figures.py FOLDER --cwah cwah_test.json

It takes some three CPU hours. Results are kept in FOLDER, so a stopped run goes on where it was.
The figures with a real model need a server, and are left as they are.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

from matplotlib.figure import Figure

import pce

ROOT = Path(__file__).parents[1]
CWAH = "cwah_test.json"
EPISODES = dict.fromkeys(("household", "informed", "noisy"), 30) | {
    "evening": 15,
    "large": 15,
    "transport": 8,
}
SWEEPS = ("cost", "delay", "loss", "range", "kinds", "gate", "team")
EVERY_PAIR = (
    " ".join(f"--team {p},{p}" for p in ("greedy", "pce", "mcts", "oracle", "random"))
    + " --comm silent,always,periodic,confident,ask,voi,policy,telepathy"
)
STUDIES = {
    "cwah": f"policies --scenario {CWAH} --episodes 10 --repeats 20",
    "cwah-rooms": f"--scenario {CWAH} --repeats 20 --set rules.briefing=rooms --set closable=cwah "
    "--team greedy,greedy --team mcts,mcts --comm voi",
    **{
        f"reveca-{briefing}": f"--scenario {CWAH} --repeats 20 --set rules.briefing={briefing} "
        + "--set closable=cwah " * (briefing == "rooms")
        + "--team greedy,greedy --team reveca,reveca"
        for briefing in ("house", "rooms")
    },
    "benchmark": "talk-benchmark",
    "teamwork": "teamwork",
    "teamwork-mcts": "--suite unknown,helper,visitor --episodes 500 --team mcts,mcts "
    "--comm silent,telepathy",
    "helper-alone": "--suite helper --episodes 500 --comm silent "
    "--team greedy --team greedy,greedy",
    "goal-questions": "goal-questions",
    "teamwork-composer": "teamwork-composer",
    "teamwork-ablations": "teamwork-ablations",
    "pce-greedy": "--episodes 2000 --team greedy,greedy --team pce,pce --comm confident,policy",
    "ablations": "ablations",
    **{
        f"{policy}-{suite}": f"--suite {suite} --episodes {n} --team {policy},{policy} "
        "--comm silent,always,voi,telepathy"
        for policy, n in (("greedy", 2000), ("mcts", 1000), ("pce", 1000))
        for suite in ("household", "informed")
    },
    **{f"talk-{name}": f"talk-{name}" for name in SWEEPS},
    "home-cost": "talk-cost --suite household --episodes 100",
    "words": "words",
    "questions": "questions",
    "simulations": "simulations",
    "deliberation": "deliberation",
    "skipping": "benchmarks/skipping.yaml",
    **{
        f"all-{suite}": f"--suite {suite} --episodes {n} {EVERY_PAIR}"
        for suite, n in EPISODES.items()
    },
    "all-cwah": f"--scenario {CWAH} {EVERY_PAIR}",
}
SCRIPTS = (
    "episode_speed",
    "env_speed",
    "batch_speed",
    "batch_partners",
    "search_speed",
    "viewer_speed",
    "study_speed",
    "questions",
    "adaptive_calls",
    "goal_belief",
    "decision_loss",
)


def measure(name: str, folder: Path, cwah: Path) -> None:
    if name.endswith(".py"):
        command = [sys.executable, f"benchmarks/{name}"]
        printed = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
        (folder / name).with_suffix(".txt").write_bytes(printed)
        return
    words = [str(cwah) if word == CWAH else word for word in shlex.split(STUDIES[name])]
    flags = ["--out", str(folder / name), "--traces", "none"]
    subprocess.run([sys.executable, "-m", "pce", "compare", *words, *flags], cwd=ROOT, check=True)


def interval(record: dict, key: str, ends: str, form: str) -> str:
    if record[key] is None:
        return ""
    low, high = record[f"{ends}low"], record[f"{ends}high"]
    return f"{record[key]:{form}}" + ("" if low is None else f" [{low:{form}}, {high:{form}}]")


def markdown(rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


def table(records: list[dict]) -> str:
    """A line for each arm at each point of the sweep."""
    swept = [key for key in records[0] if re.fullmatch(r"(channel|mcts)\..*|team_size", key)]
    tasks = ["task"] * (len({record.get("task") for record in records}) > 1)
    costs = [key for key in ("messages", "simulations") if any(r[key] for r in records)]
    rows = [
        [
            *map(str.title, tasks),
            *swept,
            "Arm",
            "Steps",
            f"Against {records[0]['baseline']}",
            *map(str.title, costs),
        ]
    ]
    for record in records:
        name = record["arm"] + " (ceiling)" * record["ceiling"]
        steps = interval(record, "steps", "", ".1f")
        difference = interval(record, "difference", "difference_", "+.2f")
        spent = [f"{record[key]:,.{2 if key == 'messages' else 0}f}" for key in costs]
        rows.append(
            [*(str(record[key]) for key in (*tasks, *swept)), name, steps, difference, *spent]
        )
    return markdown(rows)


def scores(records: list[dict]) -> str:
    """Tasks down, and strategies across: the talk score, and the messages sent."""
    cells = {(r["task"], r["arm"]): r for r in records if r.get("talk_score") is not None}
    tasks, arms = (dict.fromkeys(key[n] for key in cells) for n in (0, 1))
    rows = [["Task", "Silent", "Telepathy", *(f"`{arm}` (messages)" for arm in arms)]]
    for task in tasks:
        own = [cells[task, arm] for arm in arms]
        means = (f"{own[0][key]:.1f}" for key in ("silent_mean", "telepathy_mean"))
        scored = (
            f"{interval(r, 'talk_score', 'talk_score_', '.2f')} ({r['messages']:.1f})" for r in own
        )
        rows.append([task, *means, *scored])
    return markdown(rows)


def grid(records: list[dict]) -> str:
    """Strategies down, and policies across."""
    measure = records[0]["measure"]
    form = ".0f" if measure == "steps" else ".2f"
    cells = {(r["comm"].split(",")[0], r["team"].split(",")[0]): r for r in records}
    strategies, policies = (dict.fromkeys(key[n] for key in cells) for n in (0, 1))
    rows = [[s, *(interval(cells[s, p], measure, "", form) for p in policies)] for s in strategies]
    return markdown([[measure.title(), *policies], *rows])


def sweeps(folder: Path) -> str:
    """`voi` against `silent`, at every point of every sweep."""
    rows = [["Setting", "Suite", "n", "`voi` against `silent`, at each value"]]
    for study in [name for name in STUDIES if name.startswith(("talk-", "home-"))]:
        records = [r for r in pce.report(folder / study).records if r["arm"] == "voi"]
        setting = list(records[0])[1]
        suite = json.loads((folder / study / "manifest.json").read_bytes())["source"]["suite"]
        points = (
            f"{r[setting]}: {interval(r, 'difference', 'difference_', '+.1f')}" for r in records
        )
        rows.append([f"`{setting}`", f"`{suite}`", str(records[0]["n"]), "; ".join(points)])
    return markdown(rows)


def block(name: str, folder: Path) -> str:
    if name == "sweeps":
        return sweeps(folder)
    if name.endswith(".py"):
        printed = (folder / name).with_suffix(".txt").read_text("utf-8").strip()
        return f"`python benchmarks/{name}`\n\n```text\n{printed}\n```"
    records = pce.report(folder / name).records
    command = STUDIES[name].replace(EVERY_PAIR, "$PAIRS")
    body = grid(records) if name.startswith("all-") else table(records)
    if name == "benchmark":
        body = scores(records)
    return f"`pce compare {command}`, n = {min(r['n'] for r in records):,}\n\n{body}"


def draw_sweeps(folder: Path, path: Path) -> None:
    figure = Figure((11, 5.4), layout="constrained")
    panels = figure.subplots(2, 4, sharey=True).ravel()
    for axes, name in zip(panels, SWEEPS, strict=False):
        records = pce.report(folder / f"talk-{name}").records
        setting = list(records[0])[1]
        for arm, colour, marker in (("always", "#E69F00", "s"), ("voi", "#0072B2", "o")):
            own = [record for record in records if record["arm"] == arm]
            middle = [r["difference"] for r in own]
            reach = [r["difference_high"] - r["difference"] for r in own]
            values = [str(r[setting]) for r in own]
            axes.errorbar(values, middle, reach, color=colour, marker=marker, label=arm)
        axes.axhline(0, color="0.3", linewidth=1)
        axes.set(xlabel=setting, ylim=(-4, 16))
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].axis("off")
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    figure.supylabel("Steps against silent, with 95% interval", size="medium")
    figure.savefig(path, dpi=90)


def write(folder: Path) -> None:
    """Rewrite each marked block of the page for which the folder has results."""
    measured = {path.name.replace(".txt", ".py") for path in folder.iterdir()}
    if measured >= {name for name in STUDIES if name.startswith(("talk-", "home-"))}:
        measured.add("sweeps")
        draw_sweeps(folder, ROOT / "docs" / "talk.png")
    page = ROOT / "docs" / "figures.md"
    text = page.read_text("utf-8")
    for name in measured & set(re.findall(r"<!-- (\S+) -->", text)):
        before, marker, rest = text.partition(f"<!-- {name} -->\n")
        text = f"{before}{marker}{block(name, folder)}\n{rest[rest.index('<!-- end -->') :]}"
    page.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cwah", type=Path, default=Path(CWAH), help="the C-WAH test episodes")
    parser.add_argument("--only", nargs="*", help="measure just these; with no name, only write")
    arguments = parser.parse_args()
    folder = arguments.folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    names = [*STUDIES, *(f"{script}.py" for script in SCRIPTS)]
    for name in names if arguments.only is None else arguments.only:
        measure(name, folder, arguments.cwah.absolute())

    write(folder)


if __name__ == "__main__":
    main()
