"""Tokens for an episode with the brief prompts: a scripted run's, and a real model's replies.

    python benchmarks/model_tokens.py SCENARIOS RESULTS URL [key=value]...

RESULTS is a folder from `benchmarks/small_model.yaml`, whose arm `llm` gives the mean length of
each stage's reply. URL is the llama.cpp server, such as http://127.0.0.1:18081, whose chat template
and tokenizer count the prompts.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from urllib.request import Request, urlopen

import pce

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
import sensible
from server import Server


def count(url: str, messages: object) -> int:
    def post(path: str, **body: object) -> dict[str, list[int]]:
        with urlopen(Request(f"{url}/{path}", json.dumps(body).encode())) as reply:
            return dict(json.load(reply))

    prompt = post("apply-template", messages=messages)["prompt"]
    return len(post("tokenize", content=prompt, add_special=True)["tokens"])


def reply_lengths(results: Path) -> dict[str, float]:
    calls: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    for row in map(json.loads, (results / "episodes.jsonl").read_text("utf-8").splitlines()):
        for stage, used in row["stages"].items() if row["arm"] == "llm" else ():
            calls[stage] += used["llm_calls"]
            tokens[stage] += used["completion_tokens"]
    return {stage: tokens[stage] / calls[stage] for stage in calls}


def main(file: str, results: str, url: str, *changes: str) -> None:
    lengths, scenarios = reply_lengths(Path(results)), pce.envs.load_scenarios(file).scenarios
    with Server(sensible.answer) as server:
        settings = {"llm.model": "scripted", "llm.base_url": server.url, "llm.cache": "off"}
        settings["llm.prompts"] = "brief"
        settings.update(change.split("=", 1) for change in changes)
        runs = [pce.run_episode(scenario=s, settings=settings, trace=False) for s in scenarios]
    n = len(runs)
    prompts = sum(count(url, request["messages"]) for request in server.requests) / n
    replies = sum(lengths[sensible.stage_of(request)] for request in server.requests) / n
    schemas = sum(
        count(url, [{"role": "user", "content": json.dumps(form, separators=",:")}])
        for request in server.requests
        if (form := request.get("response_format"))
    )
    print("mean reply:", {stage: round(length) for stage, length in lengths.items()})
    print(
        f"solved {sum(r.success for r in runs)} of {n}, {len(server.requests) / n:.1f} calls each"
    )
    print(f"an episode: {prompts:,.0f} prompt + {replies:,.0f} reply = {prompts + replies:,.0f}")
    print(f"and at most {schemas / n:,.0f} more where a server bills for schemas")


if __name__ == "__main__":
    main(*sys.argv[1:])
