"""A laboratory for teams of embodied agents that cannot see everything."""

from pce import interrupts

if interrupts.is_the_command():
    interrupts.take_over()

import gymnasium
import lazy_loader

# The names are listed in __init__.pyi. Each loads on first use, so that `pce --help` is quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Reading these names from `SUITES` would nearly double the time that `import pce` takes.
_SUITES = "household evening informed noisy large transport unknown helper visitor unequal heavy"
for _suite in _SUITES.split():
    gymnasium.register(f"{_suite.title()}-v0", "pce.gym:make_env", kwargs={"suite": _suite})
