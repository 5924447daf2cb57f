"""A rule that tdtui has never seen, added to a copy of the package as one file."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tdtui

RULE = """
from tdtui.algorithms.record import Aim, Algorithm, Listing
from tdtui.algorithms.rules import max_value, nudge


def halfway(Q, t, alpha, gamma):
    ahead = 0.0 if t.terminated else (Q[t.s2, t.a2] + max_value(Q, t.s2)) / 2
    return nudge(Q[t.s, t.a], t.r, ahead, alpha, gamma)


ALGORITHM = Algorithm(
    name="halfway", label="Halfway", about="between SARSA and Q-learning", rule=halfway, aim=Aim.UNKNOWN,
    ahead="mid Q(s′,a′)", listing=Listing("(Q[s2, a2] + Q[s2].max()) / 2"), needs_next_action=True,
)
"""
USE = """
import asyncio, json
from tdtui import Compile, Run
from tdtui.testing import open_app

async def screens():
    async with open_app(algorithm="halfway", size=(140, 40)) as app:
        await app.do("step 700; back 100")
        seen = [app.text()]
        for key in "ta":
            await app.press(key)
            seen.append(app.text())
        return seen, app.run.Q

seen, rewound = asyncio.run(screens())
compiled = Run("cliff", "halfway", compile=Compile.AT_ONCE).learn(steps=600)
steps = [(t.s, t.a, t.reward, t.s2, t.a2, t.terminated) for t in Run("cliff", "halfway").trace(steps=600)]
print(json.dumps([seen, steps, rewound.tolist(), compiled.Q.tolist()]))
"""


@pytest.mark.slow
def test_a_rule_in_one_file_is_right_everywhere(tmp_path):
    package = Path(tdtui.__file__).parent
    shutil.copytree(package, tmp_path / "tdtui", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(tdtui.bundled.FOLDER, tmp_path / "tdtui/worlds", dirs_exist_ok=True)
    (tmp_path / "tdtui/algorithms/halfway.py").write_text(RULE, "utf-8")

    def python(*words):
        command = [sys.executable, "-W", "error::RuntimeWarning", *words]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)

    (stepped, truth, picker), steps, rewound, compiled = python("-c", USE)
    printed = python("-m", "tdtui", "run", "cliff", "-a", "halfway", "--steps", "600", "--json")["Q"]

    Q, bound = [[0.0] * 4 for _ in range(48)], None
    for s, a, r, s2, a2, terminated in steps:
        assert bound in (a, None)
        Q[s][a] += 0.5 * (r + (0 if terminated else (Q[s2][a2] + max(Q[s2])) / 2) - Q[s][a])
        bound = None if terminated else a2
    for row, col in [(row, col) for row in range(3) for col in range(12)]:
        expected = pytest.approx(Q[12 * row + col])
        assert rewound[row][col] == compiled[row][col] == list(printed[row][col].values()) == expected
    for said in ("mid Q(s′,a′)", "Now bound to a′", "Halfway in Python", "else (Q[s2, a2] +"):
        assert said in stepped
    assert "Halfway has no exact target" in truth
    assert "between SARSA and Q-learning" in picker
