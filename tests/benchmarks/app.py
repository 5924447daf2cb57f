"""The app in a real pseudo-terminal, on one core: uv run python -m tests.benchmarks.app [WORLD] [COLUMNSxROWS]"""

import os
import re
import statistics
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from tdtui import Compile, Run
from tests.benchmarks.measure import heading, report, seconds
from tests.terminal import Terminal

EMPTY_APP = """
import numpy
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("paused")
Empty().run()
"""
CORES = sorted(os.sched_getaffinity(0))
STEP = re.compile(rb"Step ([\d,]+)")


def start(*words, **options):
    """The app gets one core. This script plays the terminal, on another."""
    os.sched_setaffinity(0, CORES[:1])
    terminal = Terminal(*words, **options)
    os.sched_setaffinity(0, CORES[-1:])
    return terminal


def wait(terminal, words):
    began, seen = perf_counter(), b""
    while words not in seen:
        seen += terminal.read(0.001)
        assert perf_counter() - began < 60, seen[-2000:]
    return perf_counter() - began


def listen(terminal, duration):
    """The time and the step number of each frame."""
    frames, end = [], perf_counter() + duration
    while perf_counter() < end:
        frames += [
            (perf_counter(), int(found.replace(b",", b""))) for found in STEP.findall(terminal.read(0.002))
        ]
        terminal.output = b""
    return frames


def first_frame(*words, **options):
    with start(*words, **options) as terminal:
        return wait(terminal, b"paused")


def key_times(terminal, duration):
    """Each of these keys changes every cell, and the first starts an exact solve."""
    times, end = [], perf_counter() + duration
    while perf_counter() < end:
        for answer in (b"Error against", b"Exact route", b"Step "):
            listen(terminal, 0.1)
            terminal.child.send("t")
            times.append(wait(terminal, answer) * 1e3)
    late = sum(time > 50 for time in times)
    return f"{statistics.median(times):.0f} ms, worst {max(times):.0f}; {late} of {len(times)} late"


def cpu_seconds(terminal):
    return (
        sum(
            int(Path(task, "schedstat").read_text().split()[0])
            for task in Path(f"/proc/{terminal.child.pid}/task").iterdir()
        )
        / 1e9
    )


def main(world="cliff", size="80x24"):
    size = tuple(map(int, size.split("x")))
    heading(f"The app on {world} at {size[0]}×{size[1]}")
    with tempfile.TemporaryDirectory() as cold:
        pairs = [
            (first_frame(program=("-c", EMPTY_APP)), first_frame(world, size=size, NUMBA_CACHE_DIR=cold))
            for _ in range(7)
        ]
        empty, ours = map(statistics.median, zip(*pairs, strict=True))
        report("first frame: an empty Textual app with NumPy", f"{empty * 1e3:.0f} ms")
        report(
            "first frame: tdtui, cold compile cache", f"{ours * 1e3:.0f} ms, {ours / empty:.2f}×", "goal 1.3×"
        )
        with start(world, "--speed", "max", size=size, NUMBA_CACHE_DIR=cold) as terminal:
            wait(terminal, b"paused")
            terminal.child.send("p")
            report("a key, at full speed while the compiler works", key_times(terminal, 20), "goal 50 ms")
            listen(terminal, 30)  # Until the specialised loop is there too.
            frames = listen(terminal, 5)
            duration, steps = frames[-1][0] - frames[0][0], frames[-1][1] - frames[0][1]
            report("frames a second at full speed", f"{(len(frames) - 1) / duration:.1f}", "goal 30")
            report("a key, at full speed", key_times(terminal, 5), "goal 50 ms")
            terminal.child.send("p")
            listen(terminal, 2)
            before = cpu_seconds(terminal)
            listen(terminal, 5)
            report("paused, share of a core", f"{(cpu_seconds(terminal) - before) / 5:.2%}", "goal 1%")
    os.sched_setaffinity(0, CORES[:1])
    run = Run(world, compile=Compile.AT_ONCE).learn(steps=200_000_000)
    headless = 2e8 / seconds(lambda: run.learn(steps=200_000_000), 2)
    report(
        "transitions a second at full speed",
        f"{steps / duration / 1e6:.0f} M, {steps / duration / headless:.0%}",
        "goal 70% of headless",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
