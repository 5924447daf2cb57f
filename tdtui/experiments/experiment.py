"""Many seeds of several learners, on all cores."""

import os
import warnings
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import product
from math import prod

import numpy as np

from tdtui.algorithms.record import Aim
from tdtui.errors import TdtuiError
from tdtui.exact.truth import has_target
from tdtui.experiments.result import METRICS, OPTIMAL, Result, Results
from tdtui.experiments.series import Goal, Series, goal_of
from tdtui.experiments.tally import Tally
from tdtui.jobs import Job, awaited, finish, in_background
from tdtui.quantities import whole
from tdtui.runs.run import FOREVER
from tdtui.settings import Settings, differences, label_among, unused
from tdtui.world.load import WorldSource, as_world
from tdtui.world.mdp import Floats, Ints
from tdtui.world.model import World

MOST_POINTS = 10_000
MOST_LEARNERS = 1000
# Learners with another γ, ε or policy aim at other exact values, and all of those are kept.
MOST_EXACT_VALUES = 100_000_000
# A batch of seeds holds about this many episodes. Batches don't depend on the threads, so neither do results.
BATCH_EPISODES = 20_000


def combinations(world: World, values: Mapping[str, Sequence[object]]) -> list[Settings]:
    """Every combination of the values. Those that come to the same learner appear once."""
    listed = {name: each for name, each in values.items() if len(each)}
    if prod(map(len, listed.values())) > MOST_LEARNERS:
        raise TdtuiError(f"the lists make more than {MOST_LEARNERS:,} combinations. Shorten them.")
    every = (
        world.settings.changed(dict(zip(listed, chosen, strict=True))) for chosen in product(*listed.values())
    )
    return list(dict.fromkeys(every))


def _aim(settings: Settings) -> Hashable:
    """Learners for which this is equal have the same exact values."""
    if not has_target(settings):
        return None
    if settings.method.aim is Aim.OPTIMAL:
        return settings.gamma
    return settings.gamma, settings.final_epsilon, None if settings.learns_q else settings.policy


class Experiment:
    """Run k of each learner has the seed `settings.seed + k`, and is the very run that the app gives for it."""

    def __init__(
        self,
        world: World,
        learners: Sequence[Settings],
        runs: int,
        episodes: int,
        points: int = MOST_POINTS,
        with_optimal: bool = False,
    ) -> None:
        for each in learners:
            if with_optimal and not each.learns_q:
                raise TdtuiError(
                    f"{each.label} follows a fixed policy, so it has no route to learn. Use `error`."
                )
        self._metrics = (*METRICS, OPTIMAL) if with_optimal else METRICS
        self.world, self.learners, self.runs = world, learners, runs
        stretch = -(-episodes // points)
        self.ends: Ints = np.append(np.arange(stretch, episodes, stretch), episodes)
        self.diverged: dict[Settings, int] = {}
        self.is_stopped = False
        self.most_steps = FOREVER  # A longer run is left out
        self._sizes = np.diff(self.ends, prepend=0)
        self._tallies: dict[Settings, Tally] = {}
        self._series: dict[Settings, Series] = {}
        targets = len(set(map(_aim, learners)))
        if targets * len(world.layout) > MOST_EXACT_VALUES:
            raise TdtuiError(
                f"these learners aim at {targets:,} different tables of {len(world.layout):,} exact values, and the "
                f"limit is {MOST_EXACT_VALUES:,} values. List fewer values of γ and ε."
            )

    @property
    def progress(self) -> float:
        return sum(tally.count for tally in self._tallies.values()) / (self.runs * len(self.learners))

    def prepare(self) -> None:
        """Solve for each target."""
        goals: dict[Hashable, Goal] = {}
        for settings in self.learners:
            if self.is_stopped:
                return
            if _aim(settings) not in goals:
                goals[_aim(settings)] = goal_of(self.world, settings, goals.values())
            self._series[settings] = Series(
                self.world, settings, self.ends, goals[_aim(settings)], OPTIMAL in self._metrics
            )

    def curves(self, settings: Settings, seeds: range) -> list[Floats | None]:
        """[metric, point] for each of these runs, or None for one that was cut short."""
        series, to_come = self._series[settings], self.runs - (seeds.start - settings.seed)
        found = series.curves(seeds, to_come, lambda steps: self.is_stopped or steps > self.most_steps)
        if series.diverged:
            self.diverged[settings] = min(series.diverged)
        return found

    def _batch(self, settings: Settings, seeds: range) -> Tally | None:
        found = [curves for curves in self.curves(settings, seeds) if curves is not None]
        if not found:
            return None
        rows, late = np.array(found), np.where(self.ends > 0.8 * self.ends[-1], self._sizes, 0)
        means = [
            (rows * weights).sum(axis=2, keepdims=True) / weights.sum() for weights in (self._sizes, late)
        ]
        return Tally.of(np.concatenate([rows, *means], axis=2))

    def _batches(self) -> Iterator[tuple[Settings, range]]:
        """Learners take turns, so that an interrupted experiment has some runs of each."""
        size = max(min(BATCH_EPISODES // int(self.ends[-1]), self.runs // 16, 200), 1)
        for first in range(0, self.runs, size):
            for settings in self.learners:
                yield settings, range(settings.seed + first, settings.seed + min(first + size, self.runs))

    def running(self, threads: int | None = None) -> Job[None]:
        if any(each.batch for each in self.learners):
            threads = 1  # These spend their time in Python, where threads only get in one another's way.
        threads = threads or (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        )
        waiting: deque[tuple[Settings, Future[Tally | None]]] = deque()
        with ThreadPoolExecutor(threads) as pool:
            try:
                yield from awaited(in_background(self.prepare))
                for settings, seeds in self._batches():
                    waiting.append((settings, pool.submit(self._batch, settings, seeds)))
                    if len(waiting) > 8 * threads:
                        yield from awaited(waiting[0][1], 0.05)
                        self._collect(*waiting.popleft())
                        yield
                while waiting:
                    yield from awaited(waiting[0][1], 0.05)
                    self._collect(*waiting.popleft())
            finally:
                self.is_stopped = True
                for batch in waiting:
                    self._collect(*batch)

    def _collect(self, settings: Settings, batch: Future[Tally | None]) -> None:
        if tally := batch.result():
            self._tallies[settings] = self._tallies[settings] + tally if settings in self._tallies else tally

    def results(self) -> list[Result]:
        """For each learner that has finished a run, and has never diverged."""
        names = differences(self.learners)
        return [
            self._result(each, label_among(each, names))
            for each in self.learners
            if each in self._tallies and each not in self.diverged
        ]

    def _result(self, settings: Settings, label: str) -> Result:
        tally = self._tallies[settings]
        returns, lengths, errors, *optimal = (
            tally.estimate((index, slice(-2))) for index in range(len(self._metrics))
        )
        overall, late = (
            {name: tally.estimate((i, place)) for i, name in enumerate(self._metrics)} for place in (-2, -1)
        )
        return Result(
            settings, label, tally.count, self.ends, returns, lengths, errors, overall, late, *optimal
        )


def experiment(
    world: WorldSource,
    algorithm: str | Sequence[str] | None = None,
    *,
    runs: int = 100,
    episodes: int = 500,
    threads: int | None = None,
    optimal: bool = False,
    **settings: float | str | Iterable[float | str],
) -> Results:
    """A Result for each combination. Any setting of Run can be a list: `alpha=[0.1, 0.5]`.

    With `optimal`, each also has the share of runs whose greedy route is optimal.
    """
    world = as_world(world)
    given = {"algorithm": algorithm, **settings}
    lists = {
        name: list(v) if isinstance(v, Iterable) and not isinstance(v, str) else [v]
        for name, v in given.items()
    }
    trial = Experiment(
        world,
        combinations(world, lists),
        whole(runs, "runs", 1),
        whole(episodes, "episodes", 1),
        with_optimal=optimal,
    )
    for sentence in unused((name for name in settings if settings[name] is not None), trial.learners):
        warnings.warn(sentence, stacklevel=2)
    job = trial.running(threads and whole(threads, "threads", 1, 1024))
    try:
        finish(job)
    finally:
        job.close()
    for learner, seed in trial.diverged.items():
        raise TdtuiError(f"{learner.label} with α = {learner.alpha} diverged at seed {seed}. Lower α or λ.")
    return Results(trial.results())
