"""Means and confidence intervals over runs, without keeping the runs."""

from dataclasses import dataclass

import numpy as np

from tdtui.jobs import SCIPY_LOADING
from tdtui.world.mdp import Floats


@dataclass(frozen=True, eq=False)
class Estimate:
    """The mean over runs, its standard error, and the half-width of its 95% confidence interval."""

    mean: Floats
    standard_error: Floats
    ci95: Floats


@dataclass(frozen=True, eq=False)
class Tally:
    count: int
    mean: Floats
    squares: Floats  # summed squared distances from the mean

    @classmethod
    def of(cls, rows: Floats) -> "Tally":
        mean = rows.mean(axis=0)
        return cls(len(rows), mean, ((rows - mean) ** 2).sum(axis=0))

    def __add__(self, other: "Tally") -> "Tally":
        """Chan, Golub and LeVeque's way to pool two variances."""
        count, gap = self.count + other.count, other.mean - self.mean
        squares = self.squares + other.squares + gap**2 * (self.count * other.count / count)
        return Tally(count, self.mean + gap * (other.count / count), squares)

    def estimate(self, part: tuple[int, int | slice]) -> Estimate:
        with SCIPY_LOADING:
            from scipy.special import stdtrit

        freedom = self.count - 1 or np.nan
        error = np.sqrt(self.squares[part] / freedom / self.count)
        return Estimate(self.mean[part], error, error * stdtrit(freedom, 0.975))
