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
    rules = tmp_path / "tdtui/learning/rules.py"
    rules.write_text(rules.read_text("utf-8").replace("old + alpha *", "old + 2 * alpha *"), "utf-8")
    assert learnt() == "0.2\n"
