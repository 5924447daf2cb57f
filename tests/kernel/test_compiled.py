import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tdtui


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )


# A small function stands in for the loop, which takes seconds to compile. It too calls one in another file.
UPDATE = """
import numpy as np
from tdtui.algorithms.exploration.record import Behaviour
from tdtui.algorithms.expected_sarsa import expected_sarsa
from tdtui.algorithms.record import Transition
from tdtui.kernel.compiler import Compile, fastest_loop

arguments = np.zeros((2, 4)), Transition(0, 0, 1.0, 1, 0, True, Behaviour(0, 0.1)), 0.1, 1.0
print(fastest_loop(expected_sarsa, Compile.AT_ONCE, None, arguments, 1)[0](*arguments).new)
"""


@pytest.mark.slow
def test_an_edited_rule_is_never_run_stale_from_the_cache(tmp_path):
    shutil.copytree(Path(tdtui.__file__).parent, tmp_path / "tdtui", ignore=shutil.ignore_patterns("loop-*"))
    assert python(UPDATE, PYTHONPATH=str(tmp_path)).stdout == "0.1\n"
    assert list(tmp_path.rglob("*.nbi"))
    rules = tmp_path / "tdtui/algorithms/rules.py"
    rules.write_text(rules.read_text("utf-8").replace("old + alpha *", "old + 2 * alpha *"), "utf-8")
    assert python(UPDATE, PYTHONPATH=str(tmp_path)).stdout == "0.2\n"


LEARN = "from tdtui import *; print(Run('cliff', compile=Compile.AT_ONCE).learn(episodes=500).V[3, 0])"


@pytest.mark.slow
def test_a_damaged_cache_is_repaired(tmp_path):
    def learn():
        assert python(UPDATE, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "0.1\n"
        return {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.nb?")}

    (code,) = (path for path in learn() if path.suffix == ".nbc")
    whole = code.read_bytes()
    code.write_bytes(whole[:512] + bytes(512) + whole[1024:])
    repaired = learn()
    assert bytes(512) != code.read_bytes()[512:1024]
    assert learn() == repaired


def test_without_a_compiler_the_plain_loop_runs_and_that_is_said_once():
    ended = python(f"import sys; sys.modules['numba'] = None; {LEARN}; {LEARN}", PYTHONWARNINGS="always")
    assert (ended.stdout, ended.stderr.count("could not be compiled")) == ("-13.0\n" * 2, 1)
