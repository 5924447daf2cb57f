"""First tries on a new install, against later ones: uv run python -m tests.benchmarks.cold"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.measure import heading, report, seconds

FIRST_TRIES = [
    "run cliff -a sarsa --steps 1000000",
    "run windy-gusts -a td0 --steps 1000000",
    "run maximization-bias -a expected-sarsa --steps 1000000",
    "run gym:Taxi-v4 --exploration softmax --steps 1000000",
    "run frozen-lake-8x8 --steps 30000000",
    "run cliff --do 'step 300000; until fall; until explore'",
    "experiment cliff -a sarsa,q-learning,expected-sarsa,td0 --runs 100 --episodes 100",
]
WITH_MEMORY = ["--lambda 0.5", "-a double-q", "-a monte-carlo", "-a sarsa --n-step 4", "--planning 5"]


def timed(words, cache, repeats=1, before=""):
    command = [sys.executable, "-c", f"{before}\nfrom tdtui.cli import main; main()", *shlex.split(words)]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True, env=environment), repeats)


def against_the_plain_loop(flags):
    words = f"run cliff {flags}"
    never = "import tdtui.runs.loop_source as source; source.fastest_loop = lambda *_: (None, None)"
    with tempfile.TemporaryDirectory() as cache:
        plain, cold = timed(words, cache, before=never), timed(words, cache)
        time.sleep(12)  # A compile that the command began goes on after it.
        warm = timed(words, cache, 3)
    report(f"{flags}: plain, cold, warm", f"{plain:.2f}, {cold:.2f}, {warm:.2f} s", "goal cold ≤ plain")


def first_and_later(name, words, cache):
    with tempfile.TemporaryDirectory() as folder:
        copies = [shutil.copytree(cache, f"{folder}/{index}") for index in range(2)]
        first = min(timed(words, each) for each in (*copies, cache))
    later = timed(words, cache, 3)
    compiled = len(list(Path(cache).rglob("*.nbc")))
    report(name[:64], f"{first:.2f}, {later:.2f} s, {first / later:.2f}×", f"{compiled} compiled so far")


def main():
    heading("The very first command")
    for steps in (100_000, 300_000, 1_000_000, 3_000_000, 10_000_000):
        against_the_plain_loop(f"--steps {steps}")
    against_the_plain_loop("-a sarsa --n-step 100 --steps 200000")
    with tempfile.TemporaryDirectory() as cache:
        heading("After one long run: the first try and a later one, goal 1.3×")
        timed("run cliff --steps 10000000", cache)
        for words in FIRST_TRIES:
            first_and_later(words, words, cache)
        heading("The methods with a memory, goal one more compile")
        for flags in WITH_MEMORY:
            first_and_later(flags, f"run cliff {flags} --steps 3000000", cache)
        heading("Opening a saved run of 30 million steps, with λ and an edit")
        path = Path(cache, "long.tdtui")
        timed(f"run cliff --lambda 0.5 --do 'step 9; paint wall 0 0; step 30000000' --save {path}", cache)
        report("tdtui run long.tdtui", f"{timed(f'run {path}', cache, 3):.2f} s")


if __name__ == "__main__":
    main()
