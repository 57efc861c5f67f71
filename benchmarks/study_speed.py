"""How soon `pce study` answers 30 scripted participants who play at once.

A step is timed from the order until the page is asked for the next one, so it holds the whole walk
and the partner's thinking. The participants pause for 1 s on average, which is quicker than people
read. All the while, three more wait for a model that does not answer. The peer is five others, who
have the server alone, one after another.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
import sensible
from participants import Seat, command, fetch, pick
from server import Reply, Server

CROWD, LONE, SECONDS, PAUSE = 30, 5, 12, 1.0


def study_file(folder: str, partner: str, model_url: str) -> Path:
    """Participants begin beside `partner` and beside the model, in turn."""
    model = {"llm.model": "scripted", "llm.base_url": model_url}
    study = {
        "version": 1,
        "title": "Load",
        "consent": "Scripted.",
        "suite": "unknown",
        "practice": False,
        "set": {"cap.tokens": 10**7},
        "conditions": {
            "rules": {"team": ["human", partner], "comm": "confident"},
            "model": {"team": ["human", "coela"], "set": model},
        },
    }
    (path := Path(folder, "study.json")).write_text(json.dumps(study), encoding="utf-8")
    return path


def timed(seat: Seat, number: int, seconds: float, pause: float) -> list[float]:
    dice, times, end = Random(number), [], time.monotonic() + seconds
    while seat.state == "asked":
        time.sleep(dice.uniform(0, 2 * pause))
        if (began := time.monotonic()) > end:
            break
        seat.send("order", order=pick(seat.screen["scene"], dice)["order"])
        times.append(1000 * (time.monotonic() - began))
    return times


def together(seats: list[Seat]) -> list[float]:
    with ThreadPoolExecutor(len(seats)) as pool:
        each = pool.map(lambda pair: timed(pair[1], pair[0], SECONDS, PAUSE), enumerate(seats))
        return [ms for times in each for ms in times]


def tell(name: str, times: list[float], alone: list[float]) -> None:
    middle, high = np.percentile(times, [50, 95])
    print(
        f"beside {name}: {len(times)} steps, {np.mean(np.array(times) <= 200):.1%} within 200 ms; "
        f"median {middle:.0f} ms, 95th percentile {high:.0f} ms "
        f"({high / np.percentile(alone, 95):.1f} times that of one alone)"
    )


def measure(partner: str) -> None:
    slow = Server(lambda request: Reply(sensible.answer(request), delay=600))
    with TemporaryDirectory() as folder, slow:
        file = study_file(folder, partner, slow.url)
        with command("study", file, "--out", Path(folder, "data")) as entrance:
            joined = [Seat.joining(entrance) for _ in range(2 * (LONE + CROWD))]
            lone, crowd, waiting = joined[: 2 * LONE : 2], joined[2 * LONE :: 2], joined[1:6:2]
            alone = [ms for n, seat in enumerate(lone) for ms in timed(seat, n, SECONDS, 0)]
            for seat in waiting:
                seat.post("order", order={"do": "wait"})
            tell(partner, together(crowd), alone)
            assert all(b'"thinking"' in fetch(f"{s.address}/screen")[1] for s in waiting)


if __name__ == "__main__":
    measure("greedy")
    measure("pce")
