"""A run's steps as rows for CSV."""

from collections.abc import Iterator
from typing import Any

from tdtui.kernel.data import LOG_LENGTH
from tdtui.runs.run import Run
from tdtui.runs.step import Step

COLUMNS = (
    *("step", "episode", "row", "col", "action", "reward", "next_row", "next_col", "next_action"),
    *("terminated", "truncated", "old", "target", "td_error", "new"),
)


def trace_rows(run: Run) -> Iterator[list[tuple[Any, ...]]]:
    """Replay a copy of the run from its start, and yield its rows in batches."""
    replay = run.fork(checkpoints=2).go_to(step=0)
    written = 0
    while written < run.steps:
        replay.burst(min(written + LOG_LENGTH, run.steps))
        steps = replay.now.recent(replay.steps - written)
        # An update that SARSA has put off is written once it is made.
        if steps[-1].is_waiting and replay.steps < run.steps:
            steps.pop()
        if steps:
            written = steps[-1].number
            yield [_row(step) for step in steps]


def _row(step: Step) -> tuple[Any, ...]:
    update = (step.old, step.target, step.td_error, step.new) if step.has_update else ("",) * 4
    return (
        *(step.number, step.episode, *step.cell, step.action, step.reward, *step.next_cell),
        *(step.next_action or "", step.terminated, step.truncated, *update),
    )
