import pytest

from pce.batch.compiled import loop, observation


@pytest.fixture(autouse=True)
def _plain_python_unless_slow(request, monkeypatch):
    """The quick tests skip the compiler. In plain Python, an index out of range is caught too."""
    if not request.node.get_closest_marker("slow"):
        for module, name in ((loop, "step_worlds"), (observation, "observe_alone")):
            function = getattr(module, name)
            monkeypatch.setattr(module, name, getattr(function, "py_func", function))
