import ast
import subprocess
import sys
from pathlib import Path

import pytest

import tdtui

PACKAGE = Path(tdtui.__file__).parent
LAYERS = ["world", "learning", "teaching", "drawing", "ui", "cli"]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    above = tuple(f"tdtui.{name}" for name in LAYERS[LAYERS.index(layer) + 1 :])
    found = [
        (p.name, name)
        for p in (PACKAGE / layer).rglob("*.py")
        for name in imports(p)
        if name.startswith(above)
    ]
    assert found == []


@pytest.mark.parametrize(
    ("library", "allowed"), [("textual", {"ui", "testing.py"}), ("numba", {"compiled.py"})]
)
def test_a_slow_library_is_imported_in_one_place(library, allowed):
    users = [p for p in PACKAGE.rglob("*.py") if any(name.split(".")[0] == library for name in imports(p))]
    assert users
    assert all(allowed & set(path.relative_to(PACKAGE).parts) for path in users)


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize("words", [["--help"], ["run", "cliff", "--episodes", "50"]])
def test_short_commands_load_neither_numba_nor_textual(words):
    code = (
        f"import atexit, sys, tdtui.cli as c; atexit.register(lambda: print(*sys.modules)); c.main({words})"
    )
    loaded = python(code).splitlines()[-1].split()
    assert "click" in loaded
    assert not {"numba", "textual", "gymnasium"} & set(loaded)


@pytest.mark.parametrize("order", ["tdtui, gymnasium", "gymnasium, tdtui"])
def test_envs_are_registered_whichever_is_imported_first(order):
    assert python(f"import {order}; print(gymnasium.make('tdtui/cliff-v0').reset()[0])") == "36\n"
