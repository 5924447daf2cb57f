"""Whole commands, with a warm compile cache: uv run python -m tests.benchmarks.commands"""

import subprocess
import sys

from tests.benchmarks.measure import heading, report, seconds

CLIFF = "experiment cliff -a sarsa -a q-learning --runs 1000 --episodes 500"
STUDY = "experiment cliff -a sarsa,q-learning,expected-sarsa --alpha 0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1"
STUDY += " --runs 10 --episodes 100000"


def timed(words, repeats=3):
    command = [sys.executable, "-m", "tdtui", *words.split()]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True), repeats)


def main():
    heading("Commands")
    for words in (
        "--help",
        "run cliff --episodes 500",
        "run cliff --steps 100000000",
        "solve cliff",
        "lesson --check",
    ):
        report(f"tdtui {words}", f"{timed(words):.2f} s")
    report("the cliff, 2 × 1,000 runs of 500 episodes", f"{timed(CLIFF):.2f} s", "goal 3 s")
    two, one = timed(f"{STUDY} --threads 2", 2), timed(f"{STUDY} --threads 1", 2)
    report("the step-size study, 300 runs of 100,000 episodes", f"{two:.1f} s", "goal 20 s")
    report("the same, two cores against one", f"{one / two:.2f}×", "goal 1.8×")


if __name__ == "__main__":
    main()
