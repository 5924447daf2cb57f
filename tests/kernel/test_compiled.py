import os
import shutil
import subprocess
import sys
from pathlib import Path

import tdtui


def test_an_edited_rule_is_never_run_stale_from_the_cache(tmp_path):
    shutil.copytree(Path(tdtui.__file__).parent, tmp_path / "tdtui")
    code = "from tdtui import *; run = Run(parse_world('SG'), epsilon=0, compile=Compile.AT_ONCE); "
    code += "print(run.learn(episodes=1).V[0, 0])"

    def learnt():
        environment = {**os.environ, "PYTHONPATH": str(tmp_path)}
        return subprocess.run(
            [sys.executable, "-c", code], env=environment, capture_output=True, text=True
        ).stdout

    assert learnt() == "0.1\n"
    assert list(tmp_path.rglob("*.nbi"))
    rules = tmp_path / "tdtui/algorithms/rules.py"
    rules.write_text(rules.read_text("utf-8").replace("old + alpha *", "old + 2 * alpha *"), "utf-8")
    assert learnt() == "0.2\n"


def python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code], env=os.environ | environment, capture_output=True, text=True
    )


LEARN = "from tdtui import *; print(Run('cliff', compile=Compile.AT_ONCE).learn(episodes=500).V[3, 0])"


def test_a_damaged_cache_is_repaired(tmp_path):
    def learn():
        assert python(LEARN, NUMBA_CACHE_DIR=str(tmp_path)).stdout == "-13.0\n"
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
