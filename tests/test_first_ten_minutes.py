"""Follows docs/first-ten-minutes.md. The commands, the program and its correction are read from the page."""

import re
import shlex
from pathlib import Path

from tests.terminal import Terminal

PAGE = (Path(__file__).parents[1] / "docs/first-ten-minutes.md").read_text("utf-8")
COMMANDS = [
    shlex.split(line, comments=True)[1:]
    for line in re.findall(r"(?m)^tdtui.*", "".join(re.findall(r"(?s)```sh\n(.*?)```", PAGE)))
]
START, WATCH, REPORT, LESSON, COMPARE, EXERCISE = COMMANDS


def follow(terminal, *keys_and_answers):
    for keys, answer in keys_and_answers:
        terminal.child.send(keys)
        terminal.wait_for(answer)
    terminal.child.send("q")
    assert terminal.exit_status() == 0


def test_stepping_and_learning():
    typed = re.search(r"`(:goto .*?)`", PAGE)[1]
    with Terminal(*START) as terminal:
        follow(
            terminal,
            ("", "Press space"),
            ("   ", "Q(s′,·) at (2, 0)"),
            ("b", "Step 2 "),
            ("f", "fast"),
            ("f", "paused"),
            (typed + "\r", "route 13 steps, return -13"),
            ("t", "Error against"),
        )


def test_finding_the_mistake_and_fixing_it(cli):
    program, file = re.search(r"(?s)```python\n(.*?)```", PAGE)[1], Path(WATCH[1])
    wrong, right = re.search(r"(?m)^-( +ahead.*)\n\+(.*)", PAGE).groups()
    file.write_text(program)
    with Terminal(*WATCH) as terminal:
        terminal.wait_for("Line 23 learns from max")
        terminal.wait_for("Step 8 ")
        file.write_text(program.replace(wrong, right))
        follow(terminal, ("", "takes 15 steps. That is right"), ("\x1b[F", "route 15 steps"))
    report = cli(*REPORT)
    assert (report.exit_code, "updates are right for SARSA" in report.stdout) == (0, True)


def test_where_to_go_next(cli):
    for words, seen in ((LESSON, "TD(0)"), (COMPARE, "SARSA")):
        with Terminal(*words) as terminal:
            follow(terminal, ("", seen))
    cli(*EXERCISE)
    assert "def sarsa" in Path(EXERCISE[1], "td.py").read_text("utf-8")
