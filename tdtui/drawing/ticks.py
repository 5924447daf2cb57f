"""Round numbers for the axes of plots."""

import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tdtui.number_format import fitted, formatted


def _round_steps(at_least: float) -> Iterator[float]:
    power = math.floor(math.log10(at_least))
    while True:
        yield from (
            step for step in (size * 10.0**power for size in (1, 2, 5)) if step >= at_least * (1 - 1e-9)
        )
        power += 1


def _multiples(step: float, first: int, last: int) -> list[float]:
    return [float(f"{count * step:.12g}") for count in range(first, last + 1)]


class RowTicks(NamedTuple):
    """A vertical axis. Each tick is exactly level with a row."""

    top: float
    bottom: float
    by_row: dict[int, float]


def row_ticks(low: float, high: float, rows: int) -> RowTicks:
    """Of the axes with two to seven round ticks, the one that wastes least room."""
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-290):
        return RowTicks(low, low, {round((rows - 1) / 2): low})
    choices = []
    for step in islice(_round_steps((high - low) / 6), 6):
        last = math.ceil(high / step - 1e-9)
        gap = min(math.floor(step * (rows - 1) / (last * step - low) + 1e-9), rows - 1)
        if gap >= (2 if rows > 4 else 1):
            values = _multiples(step, last - (rows - 1) // gap, last)[::-1]
            by_row = {index * gap: value for index, value in enumerate(values)}
            choices.append(RowTicks(values[0], values[0] - step * (rows - 1) / gap, by_row))
    plain = RowTicks(high, low, {rows - 1: low, 0: high})
    return min(choices, key=lambda axis: round((axis.top - axis.bottom) / (high - low), 1), default=plain)


def ticks_within(low: float, high: float, most: int, is_log: bool) -> list[float]:
    if is_log:
        powers = range(math.ceil(math.log10(max(low, 1))), math.floor(math.log10(high)) + 1)
        return [10.0**power for power in powers[:: -(-len(powers) // most) or 1]]
    if high == low:
        return [low]
    step = next(_round_steps((high - low) / most))
    if low.is_integer() and high.is_integer() and high - low > 1:
        step = max(step, 1)
    return _multiples(step, math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9))


def tick_text(value: float) -> str:
    if abs(value) >= 10_000 and float(f"{value:.2e}") == value:
        return fitted(value, 5 if value < 0 else 4)
    return f"{value:,.0f}" if value.is_integer() else formatted(value, 5)
