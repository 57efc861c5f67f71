"""The source keeps its layout, and a clone on Windows can run it."""

import ast
import tomllib
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LINKS = ("agents", "configs", "envs")  # in pce/, for the type checker and the layer check
POSIX_ONLY = {
    *("fcntl", "grp", "pty", "pwd", "resource", "termios"),
    *("fork", "getpgid", "getuid", "geteuid", "killpg", "mkfifo", "setsid"),
    *("SIGALRM", "SIGCONT", "SIGHUP", "SIGKILL", "SIGPIPE", "SIGSTOP", "SIGUSR1"),
}


def parsed(*folders):
    paths = [path.relative_to(ROOT) for name in folders for path in (ROOT / name).rglob("*.py")]
    own = [path for path in paths if not (path.parts[0] == "pce" and path.parts[1] in LINKS)]
    return {path.as_posix(): ast.parse((ROOT / path).read_bytes()) for path in own}


@pytest.fixture(scope="module")
def source():
    return parsed("pce", "envs", "agents")


def test_no_class_name_is_defined_twice(source):
    """A plug-in's nested `Settings` is known by its owner's name."""
    classes = (n for tree in source.values() for n in tree.body if isinstance(n, ast.ClassDef))
    counts = Counter(node.name for node in classes)
    assert counts["World"] == 1
    assert [name for name, count in counts.items() if count > 1] == []


def test_every_folder_of_the_source_is_installed(source):
    """An editable install works without it, so no other test would notice."""
    folders = {"pce." + ".".join(Path(path).parent.parts) for path in source}
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
    assert {name.replace("pce.pce", "pce") for name in folders} <= set(listed["packages"])


def test_at_most_ten_files_lie_loose_in_the_package():
    loose = [p.name for p in (ROOT / "pce").iterdir() if p.is_file() and p.name not in LINKS]
    assert len(loose) <= 10, loose


def test_the_source_names_the_encoding_of_every_text_file(source):
    """The default is the system's code page on Windows."""

    def names_none(call):
        given = len(call.args) + sum(word.arg == "encoding" for word in call.keywords)
        match call:
            case ast.Call(func=ast.Attribute(attr="read_text")):
                return given < 1
            case ast.Call(func=ast.Attribute(attr="write_text")):
                return given < 2
            case ast.Call(func=ast.Attribute(attr="open"), args=[] | [ast.Constant()]):
                is_binary = call.args and "b" in call.args[0].value
                return not is_binary and given == len(call.args)
        return False

    assert [
        f"{path}:{node.lineno}"
        for path, tree in source.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and names_none(node)
    ] == []


def names_used_on_import(node):
    children = ast.iter_child_nodes(node)
    match node:
        case ast.FunctionDef():
            children = [*node.decorator_list, node.args]
        case ast.alias(name=name) | ast.Attribute(attr=name) | ast.ImportFrom(module=name):
            yield name
    for child in children:
        yield from names_used_on_import(child)


def test_every_file_can_be_imported_on_windows(source):
    """A test can skip what Windows lacks, but only once its file has been imported."""
    files = source | parsed("tests")
    used = {path: POSIX_ONLY.intersection(names_used_on_import(t)) for path, t in files.items()}
    assert {path: names for path, names in used.items() if names} == {}


def test_git_leaves_line_ends_alone_on_windows():
    rules = (ROOT / ".gitattributes").read_text("utf-8").splitlines()
    assert rules.index("* text=auto eol=lf") < rules.index("tests/stored/** -text")
