"""Our scenario files, and those of VirtualHome and Watch-And-Help. See docs/how-to/houses.md."""

from pce.envs.formats.loading import Imported, Loaded, import_file, load_scenarios
from pce.envs.formats.native.read import scenario_from_data
from pce.envs.formats.native.write import scenario_to_data

__all__ = [
    "Imported",
    "Loaded",
    "import_file",
    "load_scenarios",
    "scenario_from_data",
    "scenario_to_data",
]
