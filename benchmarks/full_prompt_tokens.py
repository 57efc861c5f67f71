"""Tokens for an episode on `unknown` with the full prompts, beside the dry run's estimate.

    python benchmarks/full_prompt_tokens.py [EPISODES] [TOKENIZER.json]

A scripted server answers, with about 150 words of reasoning and 80 of comparison. It counts four
characters as a token. With a tokenizer's file (`pip install tokenizers`), that counts instead.
"""

import sys
from pathlib import Path

import pce

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
import sensible
from server import Server

FIRST_SEED = 10_000
ARMS = {"pce": {}, "pce, grades": {"pce.scores": "grades"}, "coela": {}}


def main(episodes: str = "20", tokenizer: str | None = None) -> None:
    n = int(episodes)
    for arm, changes in ARMS.items():
        run = {"suite": "unknown", "team": [arm.partition(",")[0]] * 2}
        with Server(sensible.answer) as server:
            settings = {"llm.model": "m", "llm.base_url": server.url, "llm.cache": "off", **changes}
            seeds = range(FIRST_SEED, FIRST_SEED + n)
            results = [pce.run_episode(**run, seed=seed, settings=settings) for seed in seeds]
        tokens = sum(result.prompt_tokens + result.completion_tokens for result in results)
        if tokenizer:
            from tokenizers import Tokenizer

            asked = [exchange for result in results for exchange in result.exchanges]
            texts = [text for e in asked for text in (e["messages"][0]["content"], e["reply"])]
            tokens = sum(map(len, Tokenizer.from_file(tokenizer).encode_batch(texts)))
        dry = pce.estimate(**run, seed=FIRST_SEED, episodes=n, settings=settings).total
        guess = dry["prompt_tokens"] + dry["completion_tokens"]
        print(
            f"{arm}: solved {sum(r.success for r in results)} of {n}, "
            f"{sum(r.fallbacks for r in results)} fallbacks, {len(server.requests) / n:.1f} calls "
            f"and {tokens / n:,.0f} tokens an episode; the dry run says "
            f"{dry['llm_calls'] / n:.1f} and {guess / n:,.0f} ({guess / tokens - 1:+.0%})"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
