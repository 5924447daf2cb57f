"""Was this run typical? Its curve among those of other seeds."""

from dataclasses import dataclass

import numpy as np

from tdtui.learning.experiment import METRICS, Experiment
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


def typical(world: World, settings: Settings, episodes: int, most_steps: int) -> Typical | str:
    """Or why there is none. Seeds that diverge or take too long are left out."""
    trial = Experiment(world, [settings], SEEDS, episodes, POINTS)
    trial.prepare()
    own, *others = (trial.curves(settings, settings.seed + offset, most_steps) for offset in range(SEEDS + 1))
    curves = np.array([each for each in others if each is not None])
    if own is None or not len(curves):
        return "These runs diverge, or their episodes take too long to repeat a hundred times."
    metric = 2 if not settings.algorithm.learns_q else 1 if np.ptp(curves[:, 0]) == 0 else 0
    weights = np.diff(trial.ends, prepend=0) * (1 if metric == 0 else -1)
    low, high = np.percentile(curves[:, metric], [5, 95], axis=0)
    beaten = int((curves[:, metric] @ weights < own[metric] @ weights).sum())
    return Typical(METRICS[metric], trial.ends, own[metric], low, high, len(curves), beaten)
