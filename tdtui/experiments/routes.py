"""Whether a run's greedy route is optimal, asked after every episode."""

import numpy as np

from tdtui.exact.solver import best_policy
from tdtui.runs import stops
from tdtui.runs.state import RunState

_OPTIMAL = next(stop for stop in stops.STOPS if stop.name == "optimal")


def may_loop_for_nothing(first: RunState) -> bool:
    """With a discount, or where every step costs something, optimal arrows can't form a loop that earns less."""
    return first.settings.gamma == 1 and first.world.step_reward >= 0


class RouteJudge:
    """It has the meaning of `until optimal`. The answer is kept until an arrow that decided it changes."""

    def __init__(self, first: RunState) -> None:
        self._best = best_policy(first.world, first.settings.gamma, 0.0)
        self.watch = stops.watch_for(_OPTIMAL, first, best=self._best)
        self._deciding = np.zeros(0, np.int64)  # states
        self._arrows: bytes | None = None  # that they had
        self._answer = False

    def is_optimal(self, now: RunState) -> bool:
        arrows, watch = now.greedy(), self.watch
        if arrows[self._deciding].tobytes() != self._arrows:
            watch.arrows[:] = arrows
            self._answer = stops.arrows_are_optimal(now, watch) and (
                not may_loop_for_nothing(now) or stops.earns_the_optimum(now, self._best)
            )
            self._deciding = np.flatnonzero(watch.searched[:-1] == watch.searched[-1])
            self._arrows = arrows[self._deciding].tobytes()
        return self._answer
