"""Was this run typical? Its curve among those of other seeds."""

from dataclasses import dataclass

import numpy as np

from tdtui.experiments.experiment import Experiment
from tdtui.experiments.result import METRICS
from tdtui.settings import Settings
from tdtui.world.mdp import Floats, Ints
from tdtui.world.model import World

SEEDS = 100
POINTS = 40


@dataclass(frozen=True, eq=False)
class Typical:
    metric: str
    episodes: Ints
    own: Floats
    low: Floats  # the 5th percentile
    high: Floats  # and the 95th
    seeds: int
    beaten: int  # seeds with a worse mean than this run's
    tied: int


def typical(world: World, settings: Settings, episodes: int, most_steps: int) -> Typical | str:
    """Or why there is none. Seeds that diverge or take too long are left out."""
    trial = Experiment(world, [settings], SEEDS, episodes, POINTS)
    trial.most_steps = most_steps
    trial.prepare()
    own, *others = trial.curves(settings, range(settings.seed, settings.seed + SEEDS + 1))
    curves = np.array([each for each in others if each is not None])
    if own is None or not len(curves):
        return "These runs diverge, or their episodes take too long to repeat a hundred times."
    metric = "return"
    if not settings.learns_q:
        metric = "error"
    elif np.ptp(curves[:, 0]) == 0 and curves[0, 0, 0] > 0:
        metric = "length"  # Every episode wins the same prize, so only its length tells them apart.
    ours, theirs = own[METRICS.index(metric)], curves[:, METRICS.index(metric)]
    weights = np.diff(trial.ends, prepend=0) * (1 if metric == "return" else -1)
    low, high = np.percentile(theirs, [5, 95], axis=0)
    tied = np.isclose(theirs @ weights, ours @ weights, rtol=1e-9, atol=0)
    beaten = (theirs @ weights < ours @ weights) & ~tied
    return Typical(metric, trial.ends, ours, low, high, len(curves), int(beaten.sum()), int(tied.sum()))


def verdict(found: Typical) -> str:
    said = f"Up to episode {found.episodes[-1]:,}, this run's {found.metric} "
    said += f"beats that of {found.beaten} of {found.seeds} other seeds"
    if found.tied:
        said += f", ties with {found.tied} and loses to {found.seeds - found.beaten - found.tied}"
    if found.seeds < SEEDS:
        said += f". {SEEDS - found.seeds} more diverged or took too long, and are left out"
    return f"{said}."
