"""What the benchmarks share."""

import os
import platform
from time import perf_counter


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def seconds(work, repeats=1):
    """The best of some tries."""
    times = []
    for _ in range(repeats):
        began = perf_counter()
        work()
        times.append(perf_counter() - began)
    return min(times)


def report(name, formatted, goal=""):
    print(f"{name:<66}{formatted:>22}  {goal}", flush=True)


def heading(text):
    print(f"\n{text} (Python {platform.python_version()}, {platform.machine()})")
