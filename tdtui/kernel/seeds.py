"""Many short runs in one call. Going back to Python after each would take longer than the run."""

from typing import NamedTuple

from tdtui.kernel.data import Draws, Episode, Learner, Progress
from tdtui.kernel.loop import Limits, take_steps
from tdtui.kernel.memory.learning import Memory
from tdtui.kernel.phases import draw_start
from tdtui.kernel.watch import Watch, route_is_optimal
from tdtui.world.mdp import Floats, Ints

RETURN, LENGTH, ERROR, OPTIMAL = range(4)


class Seeds(NamedTuple):
    draws: Draws  # a row for each run
    spare_draws: int  # that one step can need
    working: Ints  # the memory that all the learner's tables lie in
    fresh: Ints  # what it holds when a run begins
    curves: Floats  # [run, metric, bucket]. Returns and lengths are sums over the bucket's episodes
    is_whole: Ints  # for each run: 0 if it ran out of draws, or diverged


def take_runs(learner: Learner, memory: Memory | None, judge: Watch, first: Progress, seeds: Seeds) -> None:
    """With optimal arrows in `judge`, it also asks after each bucket whether the route is optimal."""
    log = learner.log
    for run in range(len(seeds.draws)):
        for word in range(len(seeds.fresh)):
            seeds.working[word] = seeds.fresh[word]
        draws = seeds.draws[run]
        progress = begun_at(first, draw_start(learner.world.starts, draws[0]))
        for bucket in range(len(log.bucket_ends)):
            end, began, left = log.bucket_ends[bucket], progress.step, draws[progress.draws :]
            last = Limits(2**62, end, len(left) - seeds.spare_draws)
            progress, diverged = take_steps(learner, memory, None, progress, left, last)
            if diverged or progress.episode.finished < end:
                break
            seeds.curves[run, RETURN, bucket] = log.bucket_returns[bucket]
            seeds.curves[run, LENGTH, bucket] = progress.step - began
            seeds.curves[run, ERROR, bucket] = log.bucket_errors[bucket]
            if len(judge.optimal):
                seeds.curves[run, OPTIMAL, bucket] = route_is_optimal(learner, judge)
        else:
            seeds.is_whole[run] = 1


def begun_at(first: Progress, start: int) -> Progress:
    episode = Episode(0, 0, start, first.episode.alpha, first.episode.level, 0, 0.0, 0, 0.0)
    return Progress(0, start, first.action, first.why, first.draws, 0.0, episode)
