"""The world. It imports nothing else of pce, and can be used on its own."""

from typing import TYPE_CHECKING, Any

from pce.envs.actions import Action, Close, Grab, Move, Open, Put, PutIn, Sit, TurnOn, Wait
from pce.envs.messages import Answer, At, Done, Intent, Message, Question, Searched, Text
from pce.envs.scenario import Briefing, Scenario
from pce.envs.sight import Observation
from pce.envs.world import Turn, World

if TYPE_CHECKING:
    from pce.envs.formats import import_file, load_scenarios
    from pce.envs.rl.encoder import Encoder
    from pce.envs.rl.parallel import parallel_env
    from pce.envs.suites import SUITES

__all__ = [
    "SUITES",
    "Action",
    "Answer",
    "At",
    "Briefing",
    "Close",
    "Done",
    "Encoder",
    "Grab",
    "Intent",
    "Message",
    "Move",
    "Observation",
    "Open",
    "Put",
    "PutIn",
    "Question",
    "Scenario",
    "Searched",
    "Sit",
    "Text",
    "Turn",
    "TurnOn",
    "Wait",
    "World",
    "import_file",
    "load_scenarios",
    "parallel_env",
]

# These are slow to import, so they load on first use.
_HOMES = {
    "SUITES": "suites",
    "Encoder": "rl.encoder",
    "import_file": "formats",
    "load_scenarios": "formats",
    "parallel_env": "rl.parallel",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module 'pce.envs' has no attribute {name!r}")
        return getattr(import_module(f"pce.envs.{_HOMES[name]}"), name)
