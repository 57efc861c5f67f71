"""Train a pair with MaskablePPO on the batched environment, and enter it beside other policies.

pip install ".[rl]"
python examples/train_team.py
PAIR=examples/train_team.py:Learner,examples/train_team.py:Learner
pce compare --team greedy,greedy --team floor-nearest,floor-nearest --team $PAIR --comm silent
python examples/train_team.py --suite helper,visitor,unequal,heavy --symbols 4
pce compare talk-benchmark --team $PAIR --comm policy --episodes 20
"""

import argparse
import time
from functools import cache

import numpy as np
import torch
from gymnasium import spaces
from pydantic import BaseModel
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.utils import FloatSchedule
from stable_baselines3.common.vec_env import VecEnv
from torch.nn import Linear

import pce

HELD_OUT = 1_000_000  # training starts here, so the seeds below are unseen
STEPS, ROUNDS = 200_000, 10
TABLE = slice(54, 342)  # of an observation: 16 rows of 18 numbers, one row for each subgoal

torch.set_num_threads(1)  # the network is too small to gain from more


class Network(torch.nn.Module):
    """Rates each row of the table with the same weights, which learns far faster than an MLP."""

    def __init__(self, size, actions, width=32):
        super().__init__()
        self.shape, self.symbols = (size, actions, width), (size - TABLE.stop) // 3
        self.latent_dim_pi, self.latent_dim_vf = actions, 2 * width
        self.own, self.row = Linear(size - 16 * 18, width), Linear(18, width)
        self.position = torch.nn.Parameter(torch.randn(16, width) / 4)
        self.summary = Linear(5 * width, 2 * width)
        self.question, self.others = Linear(2 * width, width), Linear(2 * width, actions)

    def forward(self, seen):
        own = self.own(torch.cat([seen[:, : TABLE.start], seen[:, TABLE.stop :]], 1))
        rows = (self.row(seen[:, TABLE].reshape(-1, 16, 18)) + self.position + own[:, None]).relu()
        kinds = rows.view(len(seen), 4, 4, -1).mean(2).flatten(1)
        summary = self.summary(torch.cat([own.relu(), kinds], 1)).relu()
        logits = self.others(summary)
        logits[:, 1:17] += (rows * self.question(summary)[:, None]).sum(2)
        return logits, summary

    def forward_critic(self, seen):
        return self(seen)[1]


class ActorCritic(MaskableActorCriticPolicy):
    def __init__(self, *arguments, **named):
        super().__init__(*arguments, ortho_init=False, **named)
        self.action_net = torch.nn.Identity()  # the network's ratings are the logits

    def _build_mlp_extractor(self):
        self.mlp_extractor = Network(self.features_dim, int(self.action_space.n))


def save(network, path):
    torch.save((network.shape, network.state_dict()), path)


@cache  # once in each worker, and not once in each episode
def load(path):
    shape, weights = torch.load(path)
    network = Network(*shape)
    network.load_state_dict(weights)
    return network


class Learner(pce.BatchPolicy):
    """The saved network, as a member of any team."""

    actions = "subgoal"

    class Settings(BaseModel):
        weights: str = "team.pt"

    @classmethod
    def loaded_files(cls, settings):
        return [settings.weights]

    def reset(self, context):
        self.network = load(self.settings.weights)
        self.symbols = self.network.symbols

    def predict(self, observation):
        return choose(self.network, observation, self.context.rng)


@torch.no_grad()
def choose(network, seen, rng):
    """Draw a legal action from the network, for one learner or for a batch of them."""
    vectors, masks = torch.from_numpy(seen["observation"]), seen["action_mask"]
    logits = network(vectors.view(-1, vectors.shape[-1]))[0].view(masks.shape)
    return np.where(masks, logits.numpy() + rng.gumbel(size=masks.shape), -np.inf).argmax(-1)


class Seats(VecEnv):
    """Stable-Baselines3 takes each learner of each world for an environment of its own."""

    def __init__(self, batch, seed):
        self.batch, self.first_seed = batch, seed
        vector = spaces.Box(-1, 1, batch.observation_space["observation"].shape[2:])
        actions = spaces.Discrete(len(batch.action_names))
        super().__init__(batch.num_envs * batch.learners, vector, actions)

    def reset(self):
        self.seen, _ = self.batch.reset(seed=self.first_seed)
        return self.seen["observation"].reshape(self.num_envs, -1)

    def step_async(self, actions):
        self.actions = actions.reshape(self.batch.action_space.shape)

    def step_wait(self):
        self.seen, rewards, terminated, truncated, info = self.batch.step(self.actions)
        # The step in which a world resets is an episode of its own, with no reward.
        ends = terminated | truncated | (info["steps"] == 0)[:, None]
        vectors = self.seen["observation"].reshape(self.num_envs, -1)
        return vectors, rewards.ravel(), ends.ravel(), [{}] * self.num_envs

    def env_method(self, name):  # MaskablePPO asks only for the masks
        return self.seen["action_mask"].reshape(self.num_envs, -1)

    def get_attr(self, name):
        return [None] * self.num_envs

    set_attr = env_is_wrapped = close = None


def reward(events):
    """Picking up what is wanted pays at once, and every step costs."""
    return events["progress"] + events["fetched"] + events["success"] - 0.01


def train(suite, symbols, steps, seed):
    """Both agents share one network. Yields it after each round."""
    batch = pce.batch_env(
        suite, num_envs=128, actions="subgoal", symbols=symbols, reward=reward, steps_per_house=500
    )
    model = MaskablePPO(
        ActorCritic,
        Seats(batch, HELD_OUT * (1 + seed)),
        n_steps=32,
        batch_size=512,
        n_epochs=2,
        gamma=0.97,
        gae_lambda=0.9,
        ent_coef=0.003,
        seed=seed,
    )
    for done in range(ROUNDS):
        model.lr_schedule = FloatSchedule(4e-3 * (1 - done / ROUNDS))
        model.learn(steps * batch.learners // ROUNDS, reset_num_timesteps=False)
        yield model.policy.mlp_extractor


def evaluate(network, batch, first_seed):
    """For the first episode of each world: whether the pair solves it, and its steps."""
    (seen, _), rng = batch.reset(seed=first_seed), np.random.default_rng(0)
    steps, solved = np.zeros(batch.num_envs), np.zeros(batch.num_envs, bool)
    while not steps.all():
        seen, _, terminated, truncated, info = batch.step(choose(network, seen, rng))
        first = (terminated | truncated)[:, 0] & (steps == 0)
        steps[first], solved[first] = info["steps"][first], info["is_success"][first]
    return solved, steps


def main():
    parser = argparse.ArgumentParser(description="Train a pair with MaskablePPO.")
    parser.add_argument("--suite", default="household", help="or several, as in helper,heavy")
    parser.add_argument("--symbols", type=int, default=0)
    parser.add_argument("--steps", type=int, default=STEPS, help="steps of a world, in all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="team.pt")
    given = parser.parse_args()
    unseen = pce.batch_env(given.suite, actions="subgoal", symbols=given.symbols)
    for network in train(given.suite, given.symbols, given.steps, given.seed):
        solved, steps = np.mean(evaluate(network, unseen, first_seed=10_000), axis=1)
        print(f"{time.process_time():4.0f} s of CPU: solves {solved:4.0%}, in {steps:5.1f} steps")
        save(network, given.out)


if __name__ == "__main__":
    main()
