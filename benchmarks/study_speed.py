"""How soon `pce study` answers 30 scripted participants who play at once.

A step is timed from the order until the page is asked for the next one, so it holds the whole walk
and the partner's thinking. The participants pause for 1 s on average, which is quicker than people
read. The peer is one participant who has the server alone.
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
from participants import Seat, command, pick
from server import Reply, Server

CROWD, SECONDS, PAUSE, MODEL_SECONDS = 30, 9, 1.0, 5.0


def study_file(folder: str, partner: str, model_url: str) -> Path:
    """The second participant begins beside the model. The others begin beside `partner`."""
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
        f"{name}: {len(times)} steps, {np.mean(np.array(times) <= 200):.1%} within 200 ms; "
        f"median {middle:.0f} ms, 95th percentile {high:.0f} ms "
        f"({high / np.percentile(alone, 95):.1f} times that of one alone)"
    )


def measure(partner: str, with_model: bool) -> None:
    slow = Server(lambda request: Reply(sensible.answer(request), delay=MODEL_SECONDS))
    with TemporaryDirectory() as folder, slow:
        file = study_file(folder, partner, slow.url)
        with command("study", file, "--out", Path(folder, "data")) as entrance:
            joined = [Seat.joining(entrance) for _ in range(2 * (2 + CROWD * (1 + with_model)))]
            first, lone, *seats = joined[::2]
            timed(first, 0, 30, 0)  # loads what a first round loads
            alone = timed(lone, 0, 30, 0)
            tell(f"{CROWD} beside {partner}", together(seats[:CROWD]), alone)
            if with_model:
                waiting = joined[1]
                waiting.post("order", order={"do": "wait for news"})
                tell("  while another waits for a slow model", together(seats[CROWD:]), alone)
                assert slow.requests


if __name__ == "__main__":
    measure("greedy", with_model=True)
    measure("pce", with_model=False)
