import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

FLAT = Path(__file__).parents[3] / "examples" / "flat.yaml"
# Dask serves a status page even without a dashboard, so that is kept on the loopback too.
LOOPBACK = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
QUIET = {"module": "dask", "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
STUDY = "compare --team mine.py:Gated,greedy --comm silent,always --json"


@pytest.fixture
def scheduler(lab):
    file = Path("scheduler.json")
    process = lab.start(f"scheduler {LOOPBACK} --port 0 --scheduler-file {file}", **QUIET)
    lab.until(lambda: file.exists() and file.read_text().endswith("}"))
    return process, json.loads(file.read_text())["address"]


def start_workers(lab, address, count):
    Path("elsewhere").mkdir()
    for _ in range(count):
        flags = f"{LOOPBACK} --nthreads 1 --no-nanny --local-directory ."
        lab.start(f"worker {address} {flags}", cwd="elsewhere", **QUIET)


def test_a_cluster_gives_the_same_rows_without_our_disk_and_though_a_worker_dies(lab, scheduler):
    _, address = scheduler
    shutil.copy(FLAT, "flat.yaml")
    Path("prior.yaml").write_text("{version: 1, classes: {plate: {fridge: 1}}}")
    study = f"{STUDY} --scenario flat.yaml --repeats 8 --set belief.prior=prior.yaml"
    assert lab(f"{study} --out local")[0] == 0
    Path("started").unlink()

    Path("hold").touch()
    run = lab.start(f"{study} --scheduler {address} --out cluster")
    assert "no workers yet" in run.stderr.readline()
    for name in ("mine.py", "flat.yaml", "prior.yaml"):
        Path(name).unlink()
    start_workers(lab, address, 2)
    (_, dask_worker), _ = lab.held(2)
    os.kill(dask_worker, signal.SIGKILL)
    Path("hold").unlink()
    err = run.communicate()[1]
    # Dask warns if the worker dies just as one of its results is being fetched.
    said = [line for line in err.splitlines()[:-1] if "keys, rescheduling" not in line]
    assert (run.returncode, said) == (0, []), err
    assert lab.rows("cluster") == lab.rows("local")


def test_a_lost_scheduler_stops_the_run_and_scores_nothing(lab, scheduler):
    process, address = scheduler
    start_workers(lab, address, 1)
    Path("hold").touch()
    run = lab.start(f"{STUDY} --episodes 8 --scheduler {address} --out results")
    lab.held(1)
    process.kill()
    err = run.communicate()[1]
    assert run.returncode == 1 and "pce: the cluster failed" in err
    assert {row["error"] for row in lab.rows("results")} == {None}


def test_an_absent_scheduler_is_named_and_nothing_is_written(lab):
    with socket.socket() as ours:  # bound, so that nobody else is there, but not listening
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        run = lab.start(f"{STUDY} --scheduler {address} --out results")
        err = run.communicate()[1]
    assert run.returncode == 1 and f"no Dask scheduler answers at {address}" in err
    assert not Path("results").exists()


def test_a_cluster_plays_a_users_suite_that_its_workers_cannot_import(lab, scheduler):
    _, address = scheduler
    Path("houses_of_mine.py").write_text(
        "from pce.envs import SUITES\n"
        "class Odd:\n"
        "    def scenario(self, seed):\n"
        "        return SUITES['unknown'].scenario(2 * seed + 1)\n"
    )
    study = "compare --team greedy,greedy --suite houses_of_mine.py:Odd --episodes 2 --json"
    start_workers(lab, address, 1)
    assert lab(f"{study} --scheduler {address} --out cluster")[0] == 0
    assert lab(f"{study} --out local")[0] == 0
    assert lab.rows("cluster") == lab.rows("local")
    assert [row["scenario"] for row in lab.rows("cluster")] == ["unknown-1", "unknown-3"]
