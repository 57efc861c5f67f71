"""Agents in constructed positions, and the prompts that they would get."""

from houses import act, episode_of

import pce
from pce.envs.actions import Subgoal

WHOLE = "$rules\n\n$situation\n\n$menu"


class Reader(pce.ModelPolicy):
    full_menu = True

    @classmethod
    def uses_model(cls, settings):
        return False

    def decide(self, mind):
        return Subgoal("wait")


def after(scenario, *steps, **settings):
    """The two agents after some steps, each given as their turns."""
    episode = episode_of(scenario, [Reader] * 2, "policy", settings)
    for turns in ((), *steps):
        seen = act(episode.world, *turns) if turns else episode.world.observations
        for agent, observation in zip(episode.agents, seen, strict=True):
            agent.mind.update(observation)
    return episode.agents


def told(agent, template=WHOLE):
    return agent.policy.prompt(template, agent.mind)
