"""Many runs in one call of the compiled loop, against the same runs one by one."""

import numpy as np
import pytest

from tdtui import Compile, load_world
from tdtui.experiments import series, short_runs
from tdtui.experiments.experiment import Experiment
from tdtui.kernel import compiler
from tests.methods import METHODS
from tests.worlds import world_of

WORLD = world_of("S . . H / . # . S / . C . G", "step_reward = -0.25\nslip = 0.2\nmax_steps = 40")


def compiled_at_once(entry, arguments, runs):
    return compiler.fastest_loop(entry, Compile.AT_ONCE, None, arguments, runs)[1]


def curves(world, method, with_optimal):
    settings = world.settings.changed(method)
    trial = Experiment(world, [settings], 12, 10, points=4, with_optimal=with_optimal)
    trial.prepare()
    return np.array(trial.curves(settings, range(12)))


@pytest.mark.parametrize(
    ("world", "method"),
    [
        *((WORLD, method) for method in METHODS if "batch" not in method),
        (load_world("short-cliff"), {"alpha": 1, "epsilon_decay": 0.5}),
        (load_world("maximization-bias"), {"gamma": 0.9}),
    ],
)
@pytest.mark.slow
def test_they_are_the_very_same_runs(world, method, monkeypatch):
    with_optimal, slow = world.settings.changed(method).learns_q, []
    monkeypatch.setattr(series, "are_short", lambda *_: False)
    one_by_one = curves(world, method, with_optimal)
    monkeypatch.setattr(series, "are_short", short_runs.are_short)
    monkeypatch.setattr(short_runs, "loop_for_many_runs", compiled_at_once)
    monkeypatch.setattr(short_runs.ShortRuns, "missed", lambda self, seconds: slow.append(seconds))
    np.testing.assert_array_equal(curves(world, method, with_optimal), one_by_one)
    assert len(slow) < 6
