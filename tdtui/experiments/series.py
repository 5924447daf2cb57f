"""The runs of one learner, seed after seed."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from time import perf_counter
from typing import NamedTuple

import numpy as np

from tdtui.exact.solver import fixed_policy
from tdtui.exact.truth import target_of
from tdtui.experiments.routes import RouteJudge
from tdtui.experiments.short_runs import ShortRuns, are_short
from tdtui.kernel.seeds import LENGTH, RETURN
from tdtui.kernel.watch import DIVERGED
from tdtui.runs.loop_source import LoopSource
from tdtui.runs.opening import first_state, first_tables
from tdtui.runs.run import FOREVER, Compile
from tdtui.runs.source import Request
from tdtui.runs.state import RunState
from tdtui.settings import Settings
from tdtui.world.mdp import Floats, Ints
from tdtui.world.model import World


class Goal(NamedTuple):
    """What the error is measured against. The first two are empty if there is no exact target."""

    judged: Ints  # states
    exact: Floats  # their values
    policy: Ints | None  # π, for a learner that is given one


def goal_of(world: World, settings: Settings, others: Iterable[Goal]) -> Goal:
    """It shares the arrays that are equal to those of the `others`, since a large world's take much room."""
    policy = None if settings.learns_q else fixed_policy(world, settings.policy, settings.gamma)
    target = target_of(world, settings, np.zeros(0, np.int64) if policy is None else policy)
    if target is None:
        return Goal(np.zeros(0, np.int64), np.zeros(0), policy)
    answer = target.solve()
    judged = next(
        (each.judged for each in others if np.array_equal(each.judged, answer.judged)), answer.judged
    )
    if policy is not None:
        policy = next((each.policy for each in others if np.array_equal(each.policy, policy)), policy)  # type: ignore[arg-type]
    return Goal(judged, answer.exact.values[judged], policy)


class Series:
    def __init__(self, world: World, settings: Settings, ends: Ints, goal: Goal, with_optimal: bool) -> None:
        """`ends` are the episodes at which the curves have a point."""
        self._world, self._settings, self._ends, self._goal = world, settings, ends, goal
        self._with_optimal = with_optimal
        self._sizes = np.diff(ends, prepend=0)
        self._steps = int(ends[-1])  # that the last run took
        self._most_draws = 0  # that any has used
        self.diverged: list[int] = []  # seeds

    def _first(self, seed: int) -> RunState:
        settings, goal = replace(self._settings, seed=seed), self._goal
        tables = first_tables(self._world, settings, goal.policy, slice(None))
        first = first_state(self._world, settings, tables, self._ends)
        log = first.log._replace(
            bucket_errors=np.full(len(self._ends), np.nan), judged=goal.judged, exact=goal.exact
        )
        if not settings.batch:  # Only a batch is read from the log of steps.
            log = log._replace(facts=log.facts[:0], numbers=log.numbers[:0])
        return replace(first, log=log)

    def curves(self, seeds: range, to_come: int, gives_up: Callable[[int], bool]) -> list[Floats | None]:
        """[metric, point] for each seed, or None if it diverges, or if `gives_up` at its number of steps.

        `to_come` counts these runs and all later ones.
        """
        found: dict[int, Floats | None] = {}
        short: ShortRuns | None = None
        for done, seed in enumerate(seeds):
            if seed in found:
                continue
            if gives_up(0):
                found[seed] = None
                continue
            if are_short(self._world, self._settings, self._most_draws) and not gives_up(
                2 * self._most_draws
            ):
                short = short or ShortRuns(self._first(seed), self._with_optimal)
                later = [each for each in seeds[done:] if each not in found]
                found |= short.sums(later, self._most_draws, to_come - done)
            if seed not in found:
                began = perf_counter()
                found[seed] = self._sums(seed, to_come - done, gives_up)
                if short:
                    short.missed(perf_counter() - began)
        sizes = np.ones((4 if self._with_optimal else 3, len(self._ends)))
        sizes[[RETURN, LENGTH]] = self._sizes
        return [None if (sums := found[seed]) is None else sums / sizes for seed in seeds]

    def _sums(self, seed: int, to_come: int, gives_up: Callable[[int], bool]) -> Floats | None:
        """One run, of any length."""
        first = self._first(seed)
        source, log, optimal = LoopSource(first), first.log, []
        judge = RouteJudge(first) if self._with_optimal else None
        for end in self._ends.tolist() if judge else self._ends[-1:].tolist():
            while source.now.episodes < end:
                if gives_up(source.now.step):
                    return None
                if (
                    source.advance(Request(FOREVER, end, self._steps * to_come, Compile.WHEN_WORTH_IT))
                    == DIVERGED
                ):
                    self.diverged.append(seed)
                    return None
            if judge:
                optimal.append(judge.is_optimal(source.now))
        self._steps = source.now.step
        self._most_draws = max(self._most_draws, source.now.progress.draws)
        curves = [log.bucket_returns, np.diff(log.bucket_steps, prepend=0), log.bucket_errors]
        return np.array([*curves, optimal] if judge else curves)
