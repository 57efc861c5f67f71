"""Tokens for an episode on `unknown` with the full prompts, beside the dry run's estimate.

    python benchmarks/full_prompt_tokens.py EPISODES TOKENIZER.json...

A scripted server answers, with about 150 words of reasoning and 80 of comparison. Each of the
tokenizers counts the prompts and replies. This needs `pip install 'tokenizers<1'`.
"""

import sys
from pathlib import Path

from tokenizers import Tokenizer

import pce

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))
import sensible
from server import Server

FIRST_SEED = 20_000
ARMS = {"pce": {}, "pce, grades": {"pce.scores": "grades"}, "coela": {}}


def main(episodes: str, *tokenizers: str) -> None:
    n = int(episodes)
    for arm, changes in ARMS.items():
        run = {"suite": "unknown", "team": [arm.partition(",")[0]] * 2}
        with Server(sensible.answer) as server:
            settings = {"llm.model": "m", "llm.base_url": server.url, "llm.cache": "off", **changes}
            seeds = range(FIRST_SEED, FIRST_SEED + n)
            results = [pce.run_episode(**run, seed=seed, settings=settings) for seed in seeds]
        dry = pce.estimate(**run, seed=FIRST_SEED, episodes=n, settings=settings).total
        guess = (dry["prompt_tokens"] + dry["completion_tokens"]) / n
        print(
            f"{arm}: solved {sum(r.success for r in results)} of {n}, "
            f"{sum(r.fallbacks for r in results)} fallbacks, {len(server.requests) / n:.1f} calls; "
            f"the dry run says {dry['llm_calls'] / n:.1f} calls and {guess:,.0f} tokens"
        )
        asked = [exchange for result in results for exchange in result.exchanges]
        texts = [text for e in asked for text in (e["messages"][0]["content"], e["reply"])]
        for path in tokenizers:
            tokenizer = Tokenizer.from_file(path)
            tokens = sum(len(tokenizer.encode(text).ids) for text in texts) / n
            print(f"  {Path(path).stem}: {tokens:,.0f} tokens, dry run {guess / tokens - 1:+.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
