"""How large a file and its house may be. docs/reference/scenario-files.md lists these."""

from pce.envs.errors import InputError

MAX_BYTES = 256 << 20  # a Watch-And-Help episode takes about 150 kB
MAX_VALUES = 30_000_000  # and holds about 20,000 values
MAX_PICKLE_MEMORY = 2 << 30  # bytes, estimated while reading
MAX_YAML_BYTES = 2 << 20  # YAML is far slower to read than JSON
MAX_YAML_VALUES = 100_000  # with aliases written out
MAX_DEPTH = 50

MAX_NAME = 100  # characters
MAX_ID = 2**31 - 1
MAX_SCENARIOS = 10_000
MAX_SIDE = 200  # cells
MAX_ROOMS = 200
MAX_DOORS = 1_000
MAX_FURNITURE = 2_000
MAX_OBJECTS = 5_000
MAX_PREDICATES = 100
MAX_TASKS = 100  # of a suite, or of a goal's family
MAX_CLASSES = 100  # in one list
MAX_GOAL_OBJECTS = 100  # that a suite or a family may ask for
MAX_NODES = 20_000  # of a scene graph
MAX_EDGES = 1_000_000
# `Routes` needs memory for destinations times cells, and time for that times the longest walk.
MAX_ROUTE_ENTRIES = 10_000_000
MAX_WALK = 1_000


def at_most(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise InputError(f"it has {count:,} {things}, and the limit is {limit:,}. Use fewer.")
