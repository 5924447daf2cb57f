"""Rewinding, and what it costs: uv run python -m tests.benchmarks.rewind [SECONDS OF FULL SPEED]"""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from time import perf_counter

import numpy as np

from tdtui import Compile, Run, bundled_names, parse_world
from tdtui.runs.loop_source import LoopSource
from tdtui.runs.run import FOREVER
from tdtui.runs.source import Request
from tests.benchmarks.measure import heading, on_one_core, report, seconds

FIELD = "\n".join(["S" + "." * 99, *["." * 100] * 98, "." * 99 + "G"])


def without_history(steps):
    source = LoopSource(Run("cliff").now)
    while source.now.step < steps:
        source.advance(Request(steps, FOREVER, steps, Compile.AT_ONCE))


def peak_megabytes(world, duration):
    import tdtui.exact.chain
    import tdtui.ui.app  # noqa: F401 (both are loaded in the app)

    run = Run(parse_world(FIELD) if world == "100×100" else world, compile=Compile.AT_ONCE)
    end = perf_counter() + duration
    while perf_counter() < end:
        run.learn(steps=1_000_000)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000, run.steps


def main(duration="600"):
    heading("Rewinding")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        worlds = ["cliff", "100×100"]
        for world, (peak, steps) in zip(
            worlds, pool.map(peak_megabytes, worlds, [float(duration)] * 2), strict=True
        ):
            report(f"{world}: memory after {duration} s, {steps:.1e} steps", f"{peak:.0f} MB", "goal 500 MB")
    on_one_core()
    backs, jumps = {}, {}
    for name in bundled_names():
        run = Run(name, compile=Compile.AT_ONCE).learn(steps=100_000_000)
        targets = [*np.random.default_rng(0).integers(100_000_000, size=12).tolist(), 2**26 + 2**22 - 1]
        times = [(seconds(partial(run.go_to, step=step)), seconds(run.back)) for step in targets]
        jumps[name], backs[name] = map(max, zip(*times, strict=True))
    for what, times, goal in (("a jump", jumps, 150), ("a step back", backs, 50)):
        worst = max(times, key=times.get)
        report(
            f"{what} in 100 million steps, at worst ({worst})",
            f"{times[worst] * 1e3:.0f} ms",
            f"goal {goal} ms",
        )
    run = Run("cliff", compile=Compile.AT_ONCE).learn(steps=1_000_000_123)
    report("cliff: a step back after a billion", f"{seconds(run.back) * 1e3:.1f} ms", "goal 50 ms")
    bare = seconds(lambda: without_history(100_000_000), 3)
    whole = seconds(lambda: Run("cliff", compile=Compile.AT_ONCE).learn(steps=100_000_000), 3)
    report("cliff: cost of keeping the history", f"{whole / bare - 1:.1%}", "goal 10%")


if __name__ == "__main__":
    main(*sys.argv[1:])
