"""Small line plots in text."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdtui.drawing.grid.shapes import braille
from tdtui.drawing.lines import Line, fit
from tdtui.drawing.palette import Background, Foreground
from tdtui.drawing.theme import Theme
from tdtui.drawing.ticks import row_ticks, tick_text, ticks_within
from tdtui.world.mdp import Flags, Floats, Ints

_BAND = -1  # in place of the number of a line
# Past these, the axis is logarithmic, or the learning would be squeezed into the first column.
LOG_FROM = {"episode": 5_000, "step": 500_000}
# Where there is no colour to tell lines apart, these mark all but the first, here and there.
GLYPHS = "·x+o#%=~"
LINE_COLOURS = (Foreground.S2, Foreground.S, Foreground.GOOD, Foreground.BAD, Foreground.TEXT)


@dataclass(frozen=True)
class Series:
    x: Floats | Ints
    y: Floats
    label: str = ""


def smoothed(episodes: Ints, values: Floats, points: int, label: str) -> Series:
    """Means over about `points` stretches, equally wide on the plot. `values` may be means themselves."""
    if len(values) <= points:
        return Series(episodes, values, label)
    is_log = episodes[-1] > LOG_FROM["episode"]
    marks = np.geomspace(1, episodes[-1], points) if is_log else np.linspace(0, episodes[-1], points + 1)[1:]
    ends = np.unique(np.searchsorted(episodes, marks.round()))
    totals = np.cumsum(values * np.diff(episodes, prepend=0))[ends]
    return Series(episodes[ends], np.diff(totals, prepend=0) / np.diff(episodes[ends], prepend=0), label)


def value_range(series: Sequence[Series]) -> tuple[float, float, bool]:
    """The first few points of a learning curve can be so bad that they would flatten all the rest."""
    values = np.sort(np.concatenate([each.y for each in series]))
    low, high, usual = values[0], values[-1], values[len(values) // 12]
    floor = usual - (high - usual) / 2
    clipped = bool(low < floor < high and high <= 0)
    return float(floor if clipped else low), float(high), clipped


class Axes(NamedTuple):
    left: float
    right: float
    low: float
    high: float
    is_log: bool

    def column_of(self, x: float, columns: int) -> int:
        left, right, x = (
            math.log(max(each, 1)) if self.is_log else each for each in (self.left, self.right, x)
        )
        return round((x - left) / ((right - left) or 1) * (columns - 1))

    def row_of(self, y: float, rows: int) -> int:
        share = (y - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round((1 - min(max(share, 0), 1)) * (rows - 1))

    def passes(self, line: Series, shape: tuple[int, int], joined: bool) -> Flags:
        """[row, column]: where the line passes. `joined` fills the gaps of a steep one."""
        rows, columns = shape
        x, ends = (
            np.log(np.maximum(each, 1)) if self.is_log else each for each in (line.x, np.array(self[:2]))
        )
        grid, share = np.linspace(ends[0], ends[1], columns), np.full(columns, 0.5)
        inside = (grid >= x[0] - (grid[-1] - grid[0]) / columns) & (grid <= x[-1])
        if self.high > self.low:
            share = (np.interp(grid, x, line.y) - self.low) / (self.high - self.low)
        # Of a character's four rows of dots, the second is level with the text of a tick.
        top, bottom = (1, rows - 3) if joined and rows > 4 else (0, rows - 1)
        row = (top + (1 - share.clip(-1, 1)) * (bottom - top)).round()
        before = np.concatenate([row[:1], row[:-1]]) if joined else row
        before = before + np.sign(row - before)
        levels = np.arange(rows)[:, None]
        passes: Flags = inside & (levels >= np.minimum(row, before)) & (levels <= np.maximum(row, before))
        return passes


def _glyphs(
    shown: Sequence[tuple[int, Series]], axes: Axes, shape: tuple[int, int], theme: Theme
) -> tuple[Ints, Ints]:
    """[row, column]: the character, and the number of the line that it belongs to."""
    rows, columns = shape
    glyphs, owners = np.full(shape, ord(" ")), np.zeros(shape, int)
    for index, each in reversed(shown):
        mark = ord(theme.spelt(GLYPHS[index % len(GLYPHS)]))
        marked = axes.passes(each, shape, joined=False)
        drawn, glyph = marked, np.full(shape, mark)
        if not theme.ascii:
            pattern = braille(axes.passes(each, (rows * 4, columns * 2), joined=True))
            needs_marks = index > 0 and (theme.palette is None or index >= len(LINE_COLOURS))
            marked &= (np.arange(columns) % 8 == (2 * index) % 8) & needs_marks
            drawn, glyph = (pattern > 0) | marked, np.where(marked, mark, 0x2800 + pattern)
        # Where two lines meet they take turns, so that neither hides the other.
        drawn &= (glyphs == ord(" ")) | (np.arange(columns) % 2 == 0)
        glyphs, owners = np.where(drawn, glyph, glyphs), np.where(drawn, index, owners)
    return glyphs, owners


def _row(glyphs: Ints, owners: Ints, in_band: Flags, colours: Sequence[Foreground], theme: Theme) -> Line:
    text = "".join(map(chr, glyphs.tolist()))
    edges = [0, *(np.flatnonzero(np.diff(owners) | np.diff(in_band)) + 1).tolist(), len(text)]
    return [
        theme(
            text[start:end],
            Foreground.FAINT if owners[start] == _BAND else colours[owners[start]],
            Background.NOTICE if in_band[start] and theme.palette else Background.PAGE,
            bold=True,
        )
        for start, end in pairwise(edges)
    ]


def _x_axis(
    axes: Axes, name: str, names: Mapping[int, str] | None, margin: int, columns: int, width: int
) -> str:
    """Ticks that would touch are left out, and the name comes last."""
    texts: Sequence[tuple[float, str]]
    if names is None:
        ticks = ticks_within(axes.left, axes.right, max(columns // 10, 2), axes.is_log)
        texts = [(tick, tick_text(tick)) for tick in ticks]
    else:
        texts = list(names.items())[:: -(-len(names) * (max(map(len, names.values())) + 2) // columns)]
    line = ""
    for tick, text in texts:
        start = margin + axes.column_of(tick, columns) - len(text) // 2
        if start > len(line) and start + len(text) < width - len(name):
            line = line.ljust(start) + text
    return (
        line.ljust(min(margin + columns + 1, width - len(name)))
        + ("" if len(line) <= margin + columns else " ")
        + name
    )


def _labels(series: Sequence[Series], room: int, theme: Theme) -> list[str]:
    labels = [theme.spelt(each.label) for each in series]
    if len(series) > 1 and max(map(len, labels)) > room:
        # Keep only the words that tell the lines apart.
        shared = set.intersection(*(set(each.label.split()) for each in series)) - {
            "seed",
            "α",
            "γ",
            "ε",
            "τ",
        }
        labels = [
            " ".join(word for word in each.label.split() if word not in shared) or each.label
            for each in series
        ]
    if theme.palette is None or theme.ascii or len(series) > len(LINE_COLOURS):
        return [label and f"{GLYPHS[index % len(GLYPHS)]} {label}" for index, label in enumerate(labels)]
    return labels


def _label_rows(ends: Mapping[int, int], rows: int) -> dict[int, int]:
    """Which line is named in each row. Labels move apart as little as they must, and keep their order."""
    order = list(ends)[:rows]
    places: list[int] = []
    for rank, index in enumerate(order):
        places.append(min(max(ends[index], places[-1] + 1 if places else 0), rows - len(order) + rank))
    return dict(zip(places, order, strict=True))


def draw_plot(
    series: Sequence[Series],
    x_name: str,
    width: int,
    height: int,
    theme: Theme,
    band: Sequence[Series] = (),
    names: Mapping[int, str] | None = None,
) -> list[Line]:
    """`band` is a lower and an upper edge, with shading between them. `names` take the place of the ticks of x."""
    shown = [(index, each) for index, each in enumerate(series) if len(each.x) and np.isfinite(each.y).all()]
    rows = height - 1
    if not shown or rows < 1:
        return []
    left, right = min(float(each.x[0]) for _, each in shown), max(float(each.x[-1]) for _, each in shown)
    is_log = right > LOG_FROM.get(x_name, np.inf)
    if x_name in LOG_FROM and not is_log:
        left = 0.0
    high, low, ticks = row_ticks(*value_range([*(each for _, each in shown), *band])[:2], rows)
    texts = {row: tick_text(tick) for row, tick in ticks.items()}
    axes, labels = Axes(left, right, low, high, is_log), _labels(series, width // 4, theme)
    name = theme.spelt(f"{x_name} (log)" if is_log else x_name)
    margin = max(map(len, texts.values())) + 2
    label_room = min(max(*map(len, labels), len(name) + 2), width // 3)
    shape = rows, columns = rows, width - margin - label_room - 1
    if columns < 8:
        return []
    glyphs, owners = _glyphs(shown, axes, shape, theme)
    in_band = np.zeros(shape, bool)
    if band:
        lower, upper = (axes.passes(replace(edge, y=edge.y.clip(low)), shape, joined=False) for edge in band)
        in_band = (upper.cumsum(axis=0) > 0) & (lower[::-1].cumsum(axis=0)[::-1] > 0)
        is_free = in_band & (glyphs == ord(" "))
        glyphs[is_free], owners[is_free] = ord(theme.either("░", ":")), _BAND
    colours = [LINE_COLOURS[index % len(LINE_COLOURS)] for index in range(len(series))]
    by_height = sorted(shown, key=lambda pair: -pair[1].y[-1])
    named = _label_rows({index: axes.row_of(each.y[-1], rows) for index, each in by_height}, rows)
    lines = []
    for row in range(rows):
        line = [
            theme(texts.get(row, "").rjust(margin - 2), Foreground.DIM),
            theme(" ┤" if row in texts else " │", Foreground.FAINT),
            *_row(glyphs[row], owners[row], in_band[row], colours, theme),
        ]
        if row in named:
            line += fit(
                [theme(f" {labels[named[row]]}", colours[named[row]], bold=True)], label_room + 1, theme
            )
        lines.append(line)
    return [*lines, [theme(_x_axis(axes, name, names, margin, columns, width), Foreground.DIM)]]


def sparkline(x: Sequence[float], y: Sequence[float], width: int, levels: str = "▁▂▃▄▅▆▇") -> str:
    values = np.interp(np.linspace(x[0], x[-1], width), x, y)
    spread = np.ptp(values)
    return "".join(levels[round((value - values.min()) / spread * 6) if spread else 3] for value in values)
