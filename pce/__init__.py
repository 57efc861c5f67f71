"""A laboratory for teams of embodied agents that cannot see everything."""

from importlib import import_module
from typing import TYPE_CHECKING

import gymnasium

if TYPE_CHECKING:
    from pce import uot
    from pce.agents.pce import PCE
    from pce.checking import check_policy
    from pce.clock import Halt
    from pce.envs.actions import Subgoal
    from pce.envs.errors import InputError
    from pce.episode import Result, run_episode
    from pce.experiments.comparing import compare
    from pce.experiments.estimating import estimate
    from pce.experiments.weighing import worth
    from pce.gym import BeliefObservation
    from pce.llm.model import BadReply, Model
    from pce.mind import Mind
    from pce.policy import Context, Policy, Strategy, SubgoalPolicy
    from pce.probing.probe import probe
    from pce.reasoning.driven import ModelPolicy
    from pce.reasoning.tree import (
        Assumption,
        Composer,
        Evaluator,
        Leaf,
        Plan,
        Planner,
        Score,
        Split,
        leaves,
    )
    from pce.reporting import Report, report
    from pce.search.planning import remaining_steps
    from pce.trace import Trace
    from pce.trained import TrainedPolicy
    from pce.viewer.viewing import view

__all__ = [
    "PCE",
    "Assumption",
    "BadReply",
    "BeliefObservation",
    "Composer",
    "Context",
    "Evaluator",
    "Halt",
    "InputError",
    "Leaf",
    "Mind",
    "Model",
    "ModelPolicy",
    "Plan",
    "Planner",
    "Policy",
    "Report",
    "Result",
    "Score",
    "Split",
    "Strategy",
    "Subgoal",
    "SubgoalPolicy",
    "Trace",
    "TrainedPolicy",
    "check_policy",
    "compare",
    "estimate",
    "leaves",
    "probe",
    "remaining_steps",
    "report",
    "run_episode",
    "uot",
    "view",
    "worth",
]

# Names load on first use, so that `pce --help` answers at once.
_HOMES = {
    "pce.agents.pce": ("PCE",),
    "pce.checking": ("check_policy",),
    "pce.clock": ("Halt",),
    "pce.envs.actions": ("Subgoal",),
    "pce.envs.errors": ("InputError",),
    "pce.episode": ("Result", "run_episode"),
    "pce.experiments.comparing": ("compare",),
    "pce.experiments.estimating": ("estimate",),
    "pce.experiments.weighing": ("worth",),
    "pce.gym": ("BeliefObservation",),
    "pce.llm.model": ("BadReply", "Model"),
    "pce.reasoning.driven": ("ModelPolicy",),
    "pce.mind": ("Mind",),
    "pce.policy": ("Context", "Policy", "Strategy", "SubgoalPolicy"),
    "pce.probing.probe": ("probe",),
    "pce.reasoning.tree": (
        *("Planner", "Composer", "Evaluator"),
        *("Assumption", "Plan", "Leaf", "Split", "Score", "leaves"),
    ),
    "pce.search.planning": ("remaining_steps",),
    "pce.reporting": ("Report", "report"),
    "pce.trace": ("Trace",),
    "pce.trained": ("TrainedPolicy",),
    "pce.viewer.viewing": ("view",),
}

if not TYPE_CHECKING:

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(home), name)
        if name in ("envs", "uot"):
            return import_module(f"pce.{name}")
        raise AttributeError(f"module 'pce' has no attribute {name!r}")

    def __dir__():
        return [*__all__, "envs"]


for _suite in ("household", "evening", "informed", "noisy", "large", "transport"):
    gymnasium.register(f"{_suite.title()}-v0", "pce.gym:make_env", kwargs={"suite": _suite})
