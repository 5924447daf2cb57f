"""Lessons, pictures, worksheets and more, at two sizes, warm and cold: uv run python -m tests.benchmarks.teaching"""

import os
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tdtui.bundled import FOLDER
from tests.benchmarks.measure import heading, report, seconds
from tests.watching.running import PROGRAMS


def tdtui(words):
    return f"-m tdtui {words}"


def python(code):
    return f"-c {shlex.quote('import tdtui; ' + code)}"


def jobs(times):
    """`times` is how many times its usual size each job has."""
    frames = "--then 'episode 5' " * 10 * times
    return {
        "open the sarsa lesson": tdtui(f"shot lesson{times}.md --slide 1"),
        "write it as a web page": tdtui(f"lesson lesson{times}.md -o l.html --force"),
        "a GIF of 10 frames": tdtui(f"shot cliff {frames} -o s.gif --force"),
        "30 worksheets": tdtui(f"worksheet cliff -a sarsa --students class{times}.csv --force"),
        "--batch, 200 runs": tdtui(
            f"experiment random-walk -a td0,monte-carlo --batch --runs {100 * times} --episodes 100"
        ),
        "--metric optimal, 200 runs": tdtui(
            f"experiment cliff -a sarsa,q-learning --metric optimal --runs {100 * times}"
        ),
        "3,000 short runs": tdtui(f"experiment random-walk --runs {3000 * times} --episodes 100"),
        "--transitions, 100,000 rows": tdtui(f"run cliff --transitions trace{times}.csv"),
        "watch --report, 500 episodes": tdtui(f"watch program{times}.py --report"),
        "a notebook's replay of 50 episodes": python(
            f"tdtui.Run('cliff').learn(episodes={50 * times}).replay()"
        ),
    }


def run(words, folder, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run(
        [sys.executable, *shlex.split(words)], check=True, capture_output=True, cwd=folder, env=environment
    )


def write_inputs(folder, cache, times):
    lesson, program = (
        path.read_text("utf-8") for path in (FOLDER / "lessons/sarsa.md", PROGRAMS / "max_in_sarsa.py")
    )
    Path(folder, f"lesson{times}.md").write_text(lesson * times, "utf-8")
    Path(folder, f"program{times}.py").write_text(program.replace("range(500)", f"range({500 * times})"))
    Path(folder, f"class{times}.csv").write_text("".join(f"Student {n}\n" for n in range(30 * times)))
    run(tdtui(f"run cliff --steps {100_000 * times} --trace trace{times}.csv"), folder, cache)


def timed(words, folder, cache):
    """A compile that the command began goes on after it. This waits for that, so that it slows nothing else."""
    took = seconds(lambda: run(words, folder, cache))
    time.sleep(0.3 if took < 1 else 1)
    while any(Path(cache).glob("tmp*")):
        time.sleep(0.1)
    return took


def main():
    heading("Warm and cold at the usual size, and then at ten times that")
    with TemporaryDirectory() as folder, TemporaryDirectory() as warm:
        for times in (1, 10):
            write_inputs(folder, warm, times)
        for name in jobs(1):
            if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
                continue
            figures = []
            for times in (1, 10):
                words = jobs(times)[name]
                with TemporaryDirectory() as empty:
                    cold = timed(words, folder, empty)
                if times == 1:
                    timed(jobs(10)[name], folder, warm)  # The larger job compiles all that either can use.
                figures += [timed(words, folder, warm), cold]
            report(name, ", ".join(f"{each:.1f}" for each in figures) + " s")


if __name__ == "__main__":
    main()
