"""Train MaskablePPO in small houses, and compare it with random play in houses it has not met.

pip install "pce-sim[rl]"
python examples/train_ppo.py
pce compare --team examples/train_ppo.py:Trained --team random --scenario examples/flat.yaml
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from statistics import mean
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium.wrappers import FilterObservation, FlattenObservation
from pydantic import BaseModel
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

import pce
from pce.envs import SUITES

# Two rooms, two objects to bring, most of them hidden. Every episode has a new house.
FLAT = replace(
    SUITES["household"],
    name="flat",
    rooms=(2, 2),
    goal_objects=(2, 2),
    goal_classes=(1, 2),
    max_steps=100,
)
TEST_SEEDS = range(200)
HELD_OUT = 1_000_000  # training starts here, and a reset without a seed never draws a lower one
WEIGHTS = "ppo.zip"

load = cache(MaskablePPO.load)  # once in each worker, and not once in each episode


class Trained(pce.TrainedPolicy):
    """The saved network, as a member of any team."""

    class Settings(BaseModel):
        weights: str = WEIGHTS

    def predict(self, observation):
        torch.manual_seed(int(self.context.rng.integers(2**31)))  # so that a seed fixes its draws
        vector, mask = observation["observation"], observation["action_mask"]
        return load(self.settings.weights).predict(vector, action_masks=mask)[0]


def make_env() -> gymnasium.Env[Any, Any]:
    env = gymnasium.make("pce:Household-v0", suite=FLAT, partner=None)
    # MaskablePPO asks the environment for its mask, so the network needs only the vector.
    return FlattenObservation(FilterObservation(env, ["observation"]))


def evaluate(name: str, choose: Callable[[Any, Any], Any]) -> None:
    env, solved, steps = make_env(), [], []
    for seed in TEST_SEEDS:
        seen, _ = env.reset(seed=seed)
        count, terminated, truncated = 0, False, False
        while not (terminated or truncated):
            action = choose(seen, env.get_wrapper_attr("action_masks")())
            seen, _, terminated, truncated, _ = env.step(action)
            count += 1
        solved.append(terminated)
        steps.append(count)
    print(f"{name:12} solved {sum(solved)} of {len(solved)}, in {mean(steps):.1f} steps on average")


def main() -> None:
    parser = argparse.ArgumentParser(description="Train MaskablePPO in small houses.")
    parser.add_argument("--steps", type=int, default=400_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.set_num_threads(1)  # the network is too small to gain from more

    model = MaskablePPO(
        "MlpPolicy",
        DummyVecEnv([make_env] * 16),
        n_steps=128,
        batch_size=256,
        n_epochs=4,
        learning_rate=1e-3,
        gamma=0.97,
        ent_coef=0.01,
        seed=HELD_OUT + arguments.seed,
    )
    start = time.perf_counter()
    model.learn(arguments.steps)
    print(f"trained for {model.num_timesteps:,} steps in {time.perf_counter() - start:.0f} s")
    model.save(WEIGHTS)

    rng = np.random.default_rng(arguments.seed)
    evaluate("random", lambda _, mask: rng.choice(np.flatnonzero(mask)))
    evaluate("MaskablePPO", lambda seen, mask: model.predict(seen, action_masks=mask)[0])


if __name__ == "__main__":
    main()
