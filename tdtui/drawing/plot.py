"""Small line plots in text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tdtui.drawing.lines import Line, width_of
from tdtui.drawing.theme import Background, Foreground, Theme
from tdtui.number_format import fitted
from tdtui.world.mdp import Flags, Floats, Ints

_BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_AXIS = 7
_BAND = -1  # in place of the number of a line
# Past these, the axis is logarithmic, or the learning would be squeezed into the first column.
LOG_FROM = {"episode": 5_000, "step": 500_000}
# Lines differ in their glyph as well as their colour. It marks all but the first, here and there.
GLYPHS = "·x+o#%=~"
LINE_COLOURS = (Foreground.GOOD, Foreground.S, Foreground.S2, Foreground.BAD, Foreground.TEXT)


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


def _x_label(x: float) -> str:
    return f"{x:,.0f}" if x.is_integer() else f"{x:g}"


def key_of(series: Sequence[Series], theme: Theme) -> Line:
    return [
        part
        for index, each in enumerate(series)
        if each.label
        for part in (
            theme(GLYPHS[index % len(GLYPHS)] * 2, LINE_COLOURS[index % len(LINE_COLOURS)], bold=True),
            theme(f" {each.label}  ", Foreground.DIM),
        )
    ]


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
        row = ((1 - share.clip(0, 1)) * (rows - 1)).round()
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
            dots = axes.passes(each, (rows * 4, columns * 2), joined=True).reshape(rows, 4, columns, 2)
            pattern = np.einsum("ricj,ij->rc", dots, _BRAILLE_DOTS)
            marked &= (np.arange(columns) % 8 == (2 * index) % 8) & (index > 0)
            drawn, glyph = (pattern > 0) | marked, np.where(marked, mark, 0x2800 + pattern)
        # Where two lines meet they take turns, so that neither hides the other.
        drawn &= (glyphs == ord(" ")) | (np.arange(columns) % 2 == 0)
        glyphs, owners = np.where(drawn, glyph, glyphs), np.where(drawn, index, owners)
    return glyphs, owners


def _row(glyphs: Ints, owners: Ints, in_band: Flags, theme: Theme) -> Line:
    text = "".join(map(chr, glyphs.tolist()))
    edges = [0, *(np.flatnonzero(np.diff(owners) | np.diff(in_band)) + 1).tolist(), len(text)]
    return [
        theme(
            text[start:end],
            Foreground.FAINT if owners[start] == _BAND else LINE_COLOURS[owners[start] % len(LINE_COLOURS)],
            Background.NOTICE if in_band[start] and theme.palette else Background.PAGE,
        )
        for start, end in pairwise(edges)
    ]


def _x_axis(first: str, keyed: Sequence[Series], last: str, width: int, theme: Theme) -> Line:
    first, key = f"{' ' * (_AXIS + 1)}{first}  ", key_of(keyed, theme)
    if key and len(first) + width_of(key) + len(last) > width:
        # Keep only the words that tell the lines apart.
        shared = set.intersection(*(set(each.label.split()) for each in keyed)) - {"seed", "α", "γ", "ε", "τ"}
        brief = [
            (each, " ".join(word for word in each.label.split() if word not in shared)) for each in keyed
        ]
        key = key_of([replace(each, label=label or each.label) for each, label in brief], theme)
    return [
        theme(first, Foreground.DIM),
        *key,
        theme(last.rjust(width - len(first) - width_of(key)), Foreground.DIM),
    ]


def draw_plot(
    series: Sequence[Series],
    x_name: str,
    width: int,
    height: int,
    theme: Theme,
    band: Sequence[Series] = (),
    has_key: bool = True,
) -> list[Line]:
    """`band` is a lower and an upper edge, with shading between them."""
    shown = [(index, each) for index, each in enumerate(series) if len(each.x) and np.isfinite(each.y).all()]
    rows, columns = shape = height - 1, width - _AXIS - 1
    if not shown or rows < 1 or columns < 8:
        return []
    left, right = min(float(each.x[0]) for _, each in shown), max(float(each.x[-1]) for _, each in shown)
    low, high, is_clipped = value_range([*(each for _, each in shown), *band])
    axes = Axes(left, right, low, high, is_log=right > LOG_FROM.get(x_name, np.inf))
    glyphs, owners = _glyphs(shown, axes, shape, theme)
    in_band = np.zeros(shape, bool)
    if band:
        bottom, top = (axes.passes(edge, shape, joined=False).argmax(axis=0) for edge in band)
        in_band = (np.arange(rows)[:, None] >= top) & (np.arange(rows)[:, None] <= bottom)
        is_free = in_band & (glyphs == ord(" "))
        glyphs[is_free], owners[is_free] = ord(theme.either("░", ":")), _BAND
    labels = {rows - 1: (theme.either("≤", "<") if is_clipped else "") + fitted(low, 5), 0: fitted(high, 5)}
    if high == low:
        labels = {round((rows - 1) / 2): fitted(high, 5)}
    lines = [
        [
            theme(labels.get(row, "").rjust(_AXIS - 1), Foreground.DIM),
            theme(" │", Foreground.FAINT),
            *_row(glyphs[row], owners[row], in_band[row], theme),
        ]
        for row in range(rows)
    ]
    last = f"{'log scale, ' if axes.is_log else ''}{x_name} {_x_label(right)}"
    return [*lines, _x_axis(_x_label(left), series if has_key else [], last, width, theme)]


def sparkline(x: Sequence[float], y: Sequence[float], width: int) -> str:
    values = np.interp(np.linspace(x[0], x[-1], width), x, y)
    spread = np.ptp(values)
    return "".join("▁▂▃▄▅▆▇"[round((value - values.min()) / spread * 6) if spread else 3] for value in values)
