"""What an experiment finds."""

from collections.abc import Mapping
from dataclasses import dataclass

from tdtui.experiments.tally import Estimate
from tdtui.pictured import Pictured
from tdtui.quantities import counted
from tdtui.settings import Settings
from tdtui.world.mdp import Ints

METRICS = ("return", "length", "error")
# It is slower to measure, so that is done only on request.
OPTIMAL = "optimal"


@dataclass(frozen=True, eq=False, repr=False)
class Result(Pictured):
    """One learner's results. `returns`, `lengths` and `errors` have an entry for each of `episodes`.

    Return is undiscounted. Error is the RMS of V against the algorithm's own exact target.
    """

    settings: Settings
    label: str
    runs: int
    episodes: Ints  # past 10,000 episodes, each entry is the last of a stretch, and holds its mean
    returns: Estimate
    lengths: Estimate
    errors: Estimate
    overall: Mapping[str, Estimate]  # each metric over all episodes
    late: Mapping[str, Estimate]  # and over the last fifth of them
    optimal: Estimate | None = None  # the share of runs whose greedy route is optimal

    @property
    def metrics(self) -> tuple[str, ...]:
        return (*METRICS, OPTIMAL) if self.optimal else METRICS

    def curve(self, metric: str) -> Estimate:
        if metric == OPTIMAL and self.optimal:
            return self.optimal
        return (self.returns, self.lengths, self.errors)[METRICS.index(metric)]

    def __repr__(self) -> str:
        return f"<Result: {self.label}, {counted(self.runs, 'run')} of {counted(int(self.episodes[-1]), 'episode')}>"


class Results(Pictured, list[Result]):
    """A list, which a notebook shows as a plot."""
