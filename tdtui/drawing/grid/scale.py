"""How the values of one grid are shown: one number format and one colour scale for them all."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tdtui.drawing.palette import HEAT_STEPS
from tdtui.number_format import SUFFIXES, fitted, formatted
from tdtui.world.mdp import Floats, Ints

TOO_SMALL = "~"
# In play, a new scale must be wanted for this many frames in a row before it is used.
STEADY_FRAMES = 45


@dataclass(frozen=True)
class NumberFormat:
    decimals: int
    power: int = 0  # of ten, which the suffix stands for
    is_bare: bool = False  # with no 0 before the point

    def text(self, value: float) -> str:
        if not math.isfinite(value):
            return formatted(value)
        digits = f"{value / 10.0**self.power + 0.0:.{self.decimals}f}"
        if value and not digits.strip("-0."):
            return TOO_SMALL
        if self.is_bare and digits.lstrip("-").startswith("0."):
            digits = digits.replace("0.", ".", 1)
        return digits + SUFFIXES.get(self.power, f"e{self.power}") if self.power and value else digits


def spotlight_text(value: float, number_format: NumberFormat | None, room: int) -> str:
    """For a value of the formula. It has the grid's format, unless that would hide what the formula shows."""
    if number_format:
        scaled = value / 10.0**number_format.power
        error = abs(round(scaled, number_format.decimals) - scaled)
        if number_format.power and number_format.text(value) != TOO_SMALL:
            return number_format.text(value)  # Beside 0.4e-6, a 4.3e-7 would look ten times as large.
        # A short value such as 1.75 may have been worked out by hand.
        if error and value == float(f"{value:.3g}") and len(formatted(value)) <= room:
            return formatted(value)
        if error <= 0.02 * abs(scaled):
            return number_format.text(value)
    two_digits = fitted(value, 7, 2)
    if len(two_digits) == room + 1 and two_digits.lstrip("-").startswith("0."):
        return two_digits.replace("0.", ".", 1)
    return two_digits


@dataclass(frozen=True)
class Scale:
    format: NumberFormat | None  # None where no number fits in a cell
    reach: float = 0  # values this far from 0 get the strongest colours
    low: float = 0
    high: float = 0

    def heats(self, values: Floats) -> Ints:
        """Only 0 itself gets the neutral colour."""
        share = np.nan_to_num(values).clip(-self.reach, self.reach) / (self.reach or 1)
        heats: Ints = (np.sign(share) * np.ceil(np.abs(share) * HEAT_STEPS)).astype(int)
        return heats


def _usual_largest(values: Floats) -> float:
    """A few values far beyond the rest are left out, so that one −100 doesn't make all the rest alike."""
    sizes = np.sort(np.abs(values[values != 0]))
    if not len(sizes):
        return 0
    largest = sizes[(len(sizes) - 1) * 2 // 3 :]
    leaps = np.flatnonzero(largest[1:] > 3 * largest[:-1])
    # Values that fade away with distance also go in leaps, but then there is no usual size.
    has_outliers = len(leaps) and largest[leaps[0]] <= 10 * sizes[len(sizes) // 4]
    return float(largest[leaps[0]] if has_outliers else largest[-1])


def _rounded_up(size: float) -> float:
    unit = 10.0 ** math.floor(math.log10(max(size, 1e-300)))
    return next(step * unit for step in (0, 1, 1.5, 2, 3, 5, 7, 10, 15) if step * unit >= size)


def _decimals(size: float, digits: int) -> int:
    # A largest value of just 1 or 10 should not cost all the others a digit.
    return digits - 1 - math.floor(math.log10(0.95 * size))


def _wanted_decimals(values: Floats, usual: float, least_digits: int) -> int:
    """Enough for the usual values, and one more if that tells most neighbours apart. No zeros that say nothing."""
    decimals = _decimals(usual, least_digits)
    gaps = np.abs(np.diff(values))
    gaps = np.sort(gaps[gaps > 0])
    if len(gaps) and 1.6 * gaps[len(gaps) // 2] < 10.0**-decimals:
        decimals += 1
    exact = (n for n in range(decimals) if np.allclose(values, values.round(n), rtol=1e-12, atol=0))
    return next(exact, max(decimals, 0))


def _formats(values: Floats, usual: float, least_digits: int) -> Iterator[NumberFormat]:
    """From the best to the shortest."""
    largest = float(np.abs(values).max(initial=0))
    if largest < 1e-300:
        yield NumberFormat(0)
        return
    essential = _decimals(largest, least_digits)
    if 1e-4 <= largest < 1e6:
        wanted = _wanted_decimals(values, max(usual, largest / 1000), least_digits)
        for decimals in range(wanted, min(max(_decimals(largest, 1), 0), wanted) - 1, -1):
            yield NumberFormat(decimals)
            if 0 < decimals <= essential:
                yield NumberFormat(decimals, is_bare=True)
    if not 0.01 <= largest < 1000:
        power = math.floor(math.log10(largest))
        if 3 <= power < 15:
            power -= power % 3
        yield from (NumberFormat(decimals, power) for decimals in range(max(essential + power, 0), -1, -1))


def _width(number_format: NumberFormat, low: float, high: float) -> int:
    return max(len(number_format.text(low)), len(number_format.text(high)))


def scale_of(grids: Sequence[Floats], room: int, least_digits: int = 2) -> Scale:
    """`grids` are the values on screen, in reading order. `room` is the width that a number can have."""
    values = np.concatenate(grids)
    values = values[np.isfinite(values)]
    low, high = float(values.min(initial=0)), float(values.max(initial=0))
    usual = _usual_largest(values)
    formats = _formats(values, usual, least_digits) if room else ()
    chosen = next((each for each in formats if _width(each, low, high) <= room), None)
    return Scale(chosen, _rounded_up(usual), low, high)


class SteadyScale:
    """Keeps the format and the colours from flickering while a run plays."""

    def __init__(self) -> None:
        self._held = Scale(None)
        self._subject: object = None
        self._frames_unwanted = 0

    def settle(self, wanted: Scale, room: int, subject: object, is_playing: bool) -> Scale:
        """`subject` is what the grid shows. A scale is never carried over to another one."""
        held = self._held
        if (held.format, held.reach) == (wanted.format, wanted.reach):
            self._frames_unwanted = 0
        else:
            self._frames_unwanted += 1
        width = _width(held.format, wanted.low, wanted.high) if held.format else 0
        # A scale is not held once its numbers no longer fit, or the values have left it far behind.
        is_usable = width <= room and held.reach / 4 < wanted.reach < 2 * held.reach
        if is_playing and subject == self._subject and is_usable and self._frames_unwanted < STEADY_FRAMES:
            self._held = replace(wanted, format=held.format, reach=held.reach)
        else:
            self._held, self._subject, self._frames_unwanted = wanted, subject, 0
        return self._held
