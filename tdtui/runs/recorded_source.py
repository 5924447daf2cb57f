"""Replays a recording, as the source of a run's steps."""

from dataclasses import replace
from typing import Any

import numpy as np

from tdtui.algorithms.record import Update
from tdtui.errors import TdtuiError
from tdtui.exact.arrows import to_bits
from tdtui.kernel.compiler import Compile
from tdtui.kernel.data import NO_ACTION, Episode, Facts, Progress, Tables
from tdtui.kernel.watch import Watch, notice
from tdtui.runs.changes import Change
from tdtui.runs.curve import BUCKET_ENDS
from tdtui.runs.loop_source import learner_of
from tdtui.runs.opening import first_state
from tdtui.runs.recording import Recording
from tdtui.runs.source import Request
from tdtui.runs.state import RunState
from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Floats, Ints

_WATCHED_BURST = 32
CANNOT_CHANGE = "this is a recording of a program, so it can only be replayed. Change the program itself."


class EndOfRecording(TdtuiError):
    pass


def _rank(tables: Tables, recording: Recording, states: Ints) -> None:
    """Bring V and the greedy actions of these states up to date with Q."""
    if not recording.settings.learns_q:
        return
    values = np.where(recording.allowed[states], tables.Q[states], -np.inf)
    best = values.max(axis=1, initial=-np.inf)
    tables.V[states] = np.where(recording.world.acts[states], best, 0.0)
    tables.greedy[states] = to_bits((values == best[:, None]) & recording.allowed[states])


def _opening(recording: Recording) -> RunState:
    world, available = recording.world, mdp_of(recording.world).available
    tables = Tables(
        Q=np.where(available, recording.table, -np.inf),
        V=np.where(world.acts, recording.table[:, 0], 0.0),
        greedy=to_bits(recording.allowed),
        visits=np.zeros(available.shape, np.int64),
        changed_at=np.zeros(len(available), np.int64),
    )
    _rank(tables, recording, np.arange(len(available)))
    first = replace(first_state(world, recording.settings, tables), recording=recording)
    # The whole curve is known, and a state shows the part of it that has happened.
    ends = BUCKET_ENDS[len(recording.returns) >= BUCKET_ENDS]
    first.log.bucket_returns[: len(ends)] = np.diff(np.cumsum(recording.returns)[ends - 1], prepend=0)
    first.log.bucket_steps[: len(ends)] = recording.episode_ends[ends - 1]
    return replace(first, progress=_progress(recording, 0))


def _progress(recording: Recording, step: int) -> Progress:
    finished = int(np.searchsorted(recording.episode_ends, step, "right"))
    began = int(recording.episode_ends[finished - 1]) if finished else 0
    bucket = int(np.searchsorted(BUCKET_ENDS, finished, "right"))
    in_bucket = float(recording.returns[BUCKET_ENDS[bucket - 1] if bucket else 0 : finished].sum())
    starts = recording.world.starts
    is_ahead = began < recording.steps and len(starts) > 1
    start = int(recording.row(began + 1)["s"] if is_ahead else starts[0])
    state = start if step == began else int(recording.row(step)["s2"])
    episode = Episode(finished, began, start, 0.0, recording.settings.epsilon, bucket, in_bucket, 0, 0.0)
    return Progress(step, state, NO_ACTION, 0, 0, 0.0, episode)


class RecordedSource:
    def __init__(self, recording: Recording, state: RunState | None = None) -> None:
        self._recording, self.now = recording, state or _opening(recording)

    def starting_from(self, state: RunState) -> "RecordedSource":
        return RecordedSource(self._recording, state)

    def prepare(self, mode: Compile, steps: int, are_forced: bool) -> None:
        """A replay needs no compiler."""

    def _replay(self, first: int, last: int) -> None:
        """The steps after `first`, up to `last`. They are all in one stretch."""
        recording, tables = self._recording, self.now.tables
        piece, (steps, writes) = recording.stretch_with(last)
        if piece.is_kept:
            taken = steps[first - piece.first : last - piece.first]
            np.add.at(tables.visits, (taken["s"], taken["a"]), 1)
        made = writes[slice(*np.searchsorted(writes["step"], [first, last], "right"))]
        made = made[recording.world.acts[made["state"]]]
        if recording.settings.learns_q:
            tables.Q[made["state"], made["action"]] = made["value"]
        else:
            tables.V[made["state"]] = made["value"]
        tables.changed_at[made["state"]] = made["step"]
        _rank(tables, recording, np.unique(made["state"]))

    def _watching(self, first: int, last: int, watch: Watch) -> tuple[int, int]:
        """Returns the step reached, and what was noticed there."""
        learner, noticed, step = learner_of(self.now), 0, first
        while step < min(last, first + _WATCHED_BURST) and not noticed:
            step += 1
            self._replay(step - 1, step)
            row: Any = self._recording.step(step)
            facts = Facts(row.episode, row.s, row.a, row.why, 0, row.s2, row.a2, row.why2, row.events)
            update = Update(row.old, row.ahead, row.target, row.td_error, row.new, row.alpha)
            noticed = int(notice(learner, None, watch, facts, row.reward, update))
        return step, noticed

    def advance(self, request: Request) -> int:
        recording, first, noticed = self._recording, self.now.step, 0
        if first >= recording.steps:
            raise EndOfRecording(f"The recording ends here, at step {first:,}.")
        piece, _ = recording.stretch_with(first + 1)
        last = min(request.last_step, piece.first + piece.length)
        if request.last_episode <= len(recording.episode_ends):
            last = min(last, int(recording.episode_ends[request.last_episode - 1]))
        if request.watch and piece.is_kept:
            last, noticed = self._watching(first, last, request.watch)
        else:
            self._replay(first, last)
        self.now = replace(self.now, progress=_progress(recording, last))
        return noticed

    def force(self, table: Floats, request: Request) -> int:
        raise TdtuiError(CANNOT_CHANGE)

    def apply(self, change: Change) -> None:
        raise TdtuiError(CANNOT_CHANGE)
