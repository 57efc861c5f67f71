"""Model calls of adaptive `pce` against fixed, with the scripted server that reads the prompt.

The server is no model: these figures show the plumbing, and say nothing of a model's planning.
"""

import sys
from pathlib import Path

import pce

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
import sensible
from server import Server

if __name__ == "__main__":
    with Server(sensible.answer) as server:
        report = pce.compare(
            episodes=60,
            arms={how: {"set": {"pce.deliberation": how}} for how in ("fixed", "adaptive")},
            settings={
                "llm.model": "scripted",
                "llm.base_url": server.url,
                "llm.cache": "off",
                "llm.prompts": "brief",
            },
            workers=1,
            progress=False,
        )
    for line in report.records:
        print(f"{line['arm']}: {line['llm_calls']:.1f} calls, {line['steps']:.1f} steps")
    low, high = line["difference_low"], line["difference_high"]
    print(
        f"difference in steps: {line['difference']:+.1f} [{low:+.1f}, {high:+.1f}], n = {line['n']}"
    )
