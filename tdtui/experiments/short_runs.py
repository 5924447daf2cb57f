"""Hands many short runs to the compiled loop in one call. They are the very runs that it gives one by one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tdtui.algorithms.record import MemoryKind
from tdtui.experiments.routes import RouteJudge, may_loop_for_nothing
from tdtui.kernel.compiler import Build, loop_for_many_runs
from tdtui.kernel.data import with_arrays
from tdtui.kernel.draws import first_draws
from tdtui.kernel.memory.returns import resized
from tdtui.kernel.seeds import Seeds, take_runs
from tdtui.kernel.watch import NO_WATCH
from tdtui.runs.loop_source import learner_of, most_draws_a_step
from tdtui.runs.state import RunState
from tdtui.settings import Settings
from tdtui.world.mdp import Floats, Ints
from tdtui.world.model import World

# In a longer run, or with larger tables, the way through Python costs little.
MOST_DRAWS_A_RUN = 2**17
MOST_STATES = 10_000
# A call takes about a hundredth of a second, which is how soon it can be interrupted.
DRAWS_A_CALL = 2**20


def are_short(world: World, settings: Settings, most_draws: int) -> bool:
    """`most_draws` is what the longest run so far has used, or 0 before the first."""
    return 0 < most_draws <= MOST_DRAWS_A_RUN and len(world.layout) <= MOST_STATES and not settings.batch


def _in_one_block(first: RunState) -> tuple[RunState, Ints]:
    """The same state with all its tables in one array, so that one copy puts them back."""
    arrays: list[Any] = []

    def listed(array: Any) -> Any:
        arrays.append(array)
        return array

    def viewed(array: Any) -> Any:
        return next(pieces).view(array.dtype).reshape(array.shape)

    for part in (first.tables, first.memory):
        with_arrays(part, listed)
    block = np.concatenate([array.ravel().view(np.int64) for array in arrays])
    pieces = iter(np.split(block, np.cumsum([array.size for array in arrays])))
    tables = with_arrays(first.tables, viewed)
    return replace(first, tables=tables, memory=with_arrays(first.memory, viewed)), block


class ShortRuns:
    def __init__(self, first: RunState, with_optimal: bool) -> None:
        self._first, self._with_optimal = first, with_optimal
        self._build: Build | None = None

    def missed(self, seconds: float) -> None:
        """A run has been taken the slow way."""
        if self._build:
            self._build.missed(1, seconds)

    def sums(self, seeds: Sequence[int], most_draws: int, to_come: int) -> dict[int, Floats]:
        """[metric, point] for the first seeds, without those that run too long. Empty until the loop is compiled."""
        first = self._first
        if self._with_optimal and may_loop_for_nothing(first):
            return {}
        nothing = np.zeros(0, np.int64)
        no_seeds = Seeds(np.zeros((0, 0), np.uint32), 0, nothing, nothing, np.zeros((0, 0, 0)), nothing)
        arguments = learner_of(first), first.memory, NO_WATCH, first.progress, no_seeds
        self._build = loop_for_many_runs(take_runs, arguments, to_come)
        if self._build.loop is None:
            return {}

        spare = most_draws_a_step(arguments[0])
        draws = most_draws + most_draws // 8 + spare
        seeds = seeds[: max(DRAWS_A_CALL // draws, 1)]
        if first.memory and first.settings.method.memory is MemoryKind.RETURNS:
            returns = resized(first.memory.returns, 1 << draws.bit_length())  # Room for any episode.
            first = replace(first, memory=first.memory._replace(returns=returns))
        first, block = _in_one_block(first)
        judge = RouteJudge(first).watch._replace(arrows=first.arrows) if self._with_optimal else NO_WATCH
        curves = np.zeros((len(seeds), 4 if self._with_optimal else 3, len(first.log.bucket_ends)))
        rows = first_draws(seeds, draws)
        waiting = Seeds(rows, spare, block, block.copy(), curves, np.zeros(len(seeds), int))
        self._build.loop(learner_of(first), first.memory, judge, first.progress, waiting)
        return {seeds[run]: curves[run] for run in np.flatnonzero(waiting.is_whole).tolist()}
