"""Whether this pce gives the rows of another install, such as the last release.

    python benchmarks/same_rows.py OTHER/bin/python --seeds 200 --keep FOLDER

Each built-in policy that needs no model, and each strategy, plays in one arm on every suite of the
other install, with the default settings. Time, and fields that the other lacks, are not compared.
Its rows stay in FOLDER, and are computed only once. The exit status is 1 if any row differs.
"""

import argparse
import json
import subprocess
import sys
from itertools import zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

#: The costly policies and the costly strategies are in different arms. Any other plays with greedy.
PAIRS = {"silent": "random", "telepathy": "oracle", "confident": "mcts", "policy": "pce"}
NEED_A_MODEL = {"coela"}
NAMES = """
import json, pce.envs
from importlib.metadata import distribution
points = distribution("pce-sim").entry_points
names = [sorted(points.select(group=group).names) for group in ("pce.policies", "pce.strategies")]
print(json.dumps([*names, list(pce.envs.SUITES)]))
"""
RUN = "import json, pce, sys; pce.compare(**json.loads(sys.argv[1]), traces='none', progress=False)"


def rows(python: str, folder: Path, **experiment: Any) -> dict[tuple[str, int], Any]:
    arguments = json.dumps(experiment | {"out": str(folder)})
    subprocess.run([python, "-I", "-c", RUN, arguments], check=True)  # -I: not this folder's pce
    found = map(json.loads, (folder / "episodes.jsonl").read_text("utf-8").splitlines())
    return {(r["arm"], r["seed"]): r for r in found if r["seed"] < experiment["episodes"]}


def differences(ours: Any, theirs: Any, name: str = "") -> list[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        parts = [(ours.get(k, "absent"), v, k) for k, v in theirs.items() if k != "seconds"]
    elif isinstance(ours, list) and isinstance(theirs, list):
        parts = [(a, b, str(n)) for n, (a, b) in enumerate(zip_longest(ours, theirs))]
    else:
        return [] if ours == theirs else [f"{name[1:]} was {theirs} and is {ours}"]
    return [line for a, b, key in parts for line in differences(a, b, f"{name}.{key}")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", help="the interpreter of the other install")
    parser.add_argument("--seeds", type=int, default=200, help="for each suite, from 0")
    parser.add_argument("--keep", type=Path, help="a folder for the other install's rows")
    parser.add_argument("--suites", nargs="+", help="only these")
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()

    listed = subprocess.check_output([given.python, "-I", "-c", NAMES])
    policies, strategies, suites = json.loads(listed)
    pairs = [(PAIRS.get(strategy, "greedy"), strategy) for strategy in strategies]
    pairs += [(p, "silent") for p in policies if p not in {*dict(pairs), *NEED_A_MODEL}]
    arms = {f"{policy}+{comm}": {"team": [policy] * 2, "comm": comm} for policy, comm in pairs}
    print("Arms:", ", ".join(arms))
    unequal = 0
    with TemporaryDirectory() as scratch:
        for suite in given.suites or suites:
            run = {"suite": suite, "arms": arms, "episodes": given.seeds, "workers": given.workers}
            theirs = rows(given.python, Path(given.keep or f"{scratch}/theirs", suite), **run)
            ours = rows(sys.executable, Path(scratch, "ours", suite), **run)
            found = {
                key: [row["error"]] if row["error"] else differences(ours[key], row)
                for key, row in theirs.items()
            }
            wrong = [(key, lines) for key, lines in found.items() if lines]
            print(f"{suite}: {len(found) - len(wrong)} of {len(found)} rows are equal", flush=True)
            for (arm, seed), lines in wrong[:5]:
                print(f"  {arm}, seed {seed}: {'; '.join(lines[:3])}")
            unequal += len(wrong)
    return int(unequal > 0)


if __name__ == "__main__":
    sys.exit(main())
