"""Checkpoints in a saved run, so that a long one resumes without a replay from step 0.

They are no part of the format: those of another version of the loop are ignored, and the run is replayed.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from tdtui.kernel import FINGERPRINT
from tdtui.kernel.data import LOG_LENGTH, UNDECIDED, Position, Tables
from tdtui.runs.run import FOREVER, Run
from tdtui.runs.state import RunState
from tdtui.session.saved.values import packed, require, settings_from, settings_record, unpacked
from tdtui.world.edits import all_actions

# Up to here, a replay is as quick as reading checkpoints.
WORTH_KEEPING = 100_000
MOST_BYTES = 1_000_000


def _can_have_shortcuts(run: Run) -> bool:
    return run.now.memory is None and not run.history.edits()


def shortcuts_of(run: Run) -> dict[str, Any] | None:
    history, log = run.history, run.now.log
    if history.horizon < WORTH_KEEPING or not _can_have_shortcuts(run):
        return None
    spread = run.fork(max(MOST_BYTES // run.now.size, 2)).history.checkpoints
    near = [history.latest(step, FOREVER) for step in (run.steps, history.horizon)]
    by_step = {run_state.step: run_state for run_state in (*spread, *near) if run_state.step}
    checkpoints = [
        {
            "settings": settings_record(run_state.settings),
            "position": list(run_state.position),
            "arrays": [
                packed(array) for array in (*run_state.tables, run_state.log.facts, run_state.log.numbers)
            ],
        }
        for _, run_state in sorted(by_step.items())
    ]
    return {
        "loop": FINGERPRINT,
        "buckets": [packed(log.bucket_returns), packed(log.bucket_steps)],
        "checkpoints": checkpoints,
    }


def add_shortcuts(run: Run, record: Any) -> None:
    if not record or record["loop"] != FINGERPRINT or not _can_have_shortcuts(run):
        return
    first, kept = run.history.checkpoints[0], run.history.checkpoints
    for text, buckets in zip(
        record["buckets"], (first.log.bucket_returns, first.log.bucket_steps), strict=True
    ):
        buckets[:] = unpacked(text, buckets)
    for each in record["checkpoints"]:
        likes = (*first.tables, first.log.facts, first.log.numbers)
        *tables, facts, numbers = (
            unpacked(text, like) for text, like in zip(each["arrays"], likes, strict=True)
        )
        position = Position._make(
            type(like)(x) for x, like in zip(each["position"], first.position, strict=True)
        )
        log = first.log._replace(facts=facts, numbers=numbers)
        run_state = replace(
            first,
            settings=settings_from(each["settings"]),
            tables=Tables._make(tables),
            position=position,
            log=log,
        )
        require(
            kept[-1].step < run_state.step <= run.history.horizon
            and run_state.settings.label == first.settings.label
        )
        _check(run_state)
        kept.append(run_state)


def _check(run_state: RunState) -> None:
    world, mdp, position, tables = run_state.world, run_state.mdp, run_state.position, run_state.tables
    counts = [
        value for name, value in position._asdict().items() if isinstance(value, int) and name != "action"
    ]
    require(
        all(0 <= count < FOREVER for count in counts)
        and 0 <= position.alpha <= 1
        and 0 <= position.epsilon <= 1
    )
    require(
        world.acts[position.state]
        and world.acts[position.start]
        and UNDECIDED <= position.action < mdp.action_count[position.state]
    )
    require(
        position.bucket
        == np.searchsorted(run_state.log.bucket_ends, position.episodes, "right")
        < len(run_state.log.bucket_ends) - 1024
    )
    require(
        np.isfinite(tables.V).all()
        and (np.isfinite(tables.Q) == mdp.available).all()
        and (np.inf > tables.Q).all()
    )
    require(
        (tables.visits >= 0).all()
        and ((tables.greedy > 0) & (tables.greedy & ~all_actions(world) == 0))[world.acts].all()
    )
    for step in run_state.recent(LOG_LENGTH):
        require(
            0 <= step.s2 < len(world.layout)
            and step.s >= 0
            and step.a >= 0
            and 0 <= step.outcome < mdp.reward.shape[2]
        )
        require(step.action and step.a2 < max(len(world.actions(step.s2)), 1))
