"""The colour scale."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tdtui.drawing.lines import Line
from tdtui.drawing.theme import HEAT_LEVELS, Foreground, Theme
from tdtui.number_format import fitted
from tdtui.session.views import Reading
from tdtui.world.mdp import Floats, Ints


@dataclass(frozen=True)
class Heat:
    low: float = 0
    high: float = 0
    clips_low: bool = False
    clips_high: bool = False

    def levels(self, values: Floats) -> Ints:
        if self.high == self.low:
            return np.full(len(values), HEAT_LEVELS // 2)
        share = (np.clip(np.nan_to_num(values), self.low, self.high) - self.low) / (self.high - self.low)
        levels: Ints = (share * (HEAT_LEVELS - 1)).round().astype(int)
        return levels

    def legend(self, theme: Theme) -> Line:
        if self.high == self.low or theme.palette is None:
            return []
        return [
            theme("≤" * self.clips_low + fitted(self.low, 6) + " ", Foreground.DIM),
            *(theme(" ", background=level) for level in range(0, HEAT_LEVELS, 3)),
            theme(" " + "≥" * self.clips_high + fitted(self.high, 6), Foreground.DIM),
        ]


def heat_of(readings: Sequence[Reading]) -> Heat:
    """Outliers get the end colours, so that one −100 doesn't leave all the rest alike."""
    values = np.concatenate([reading.values[reading.visited] for reading in readings])
    # np.unique would import numpy.ma, which shows in the time to the first frame.
    values = np.array(sorted(set(values[np.isfinite(values)].tolist())))
    if not len(values):
        return Heat()
    quarter = len(values) // 4
    lower, upper = values[quarter], values[-1 - quarter]
    usual = values[(values >= lower - 3 * (upper - lower)) & (values <= upper + 3 * (upper - lower))]
    return Heat(float(usual[0]), float(usual[-1]), bool(usual[0] > values[0]), bool(usual[-1] < values[-1]))
