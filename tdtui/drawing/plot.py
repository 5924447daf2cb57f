"""Small line plots in text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from tdtui.drawing.lines import Line, width_of
from tdtui.drawing.theme import Background, Foreground, Theme
from tdtui.number_format import fitted
from tdtui.world.mdp import Floats, Ints

_BRAILLE_DOTS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])
_AXIS = 7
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


def _trace(
    each: Series, x_range: tuple[float, float], low: float, high: float, shape: tuple[int, int], joined: bool
) -> Ints:
    """[row, column]: 1 where the line passes."""
    rows, columns = shape
    grid = np.linspace(*x_range, columns)
    inside = (grid >= each.x[0] - (grid[-1] - grid[0]) / columns) & (grid <= each.x[-1])
    share = (np.interp(grid, each.x, each.y) - low) / (high - low) if high > low else np.full(columns, 0.5)
    row = ((1 - share.clip(0, 1)) * (rows - 1)).round()
    before = np.concatenate([row[:1], row[:-1]]) if joined else row
    before = before + np.sign(row - before)
    levels = np.arange(rows)[:, None]
    passes: Ints = (
        inside & (levels >= np.minimum(row, before)) & (levels <= np.maximum(row, before))
    ).astype(int)
    return passes


def draw_plot(
    series: Sequence[Series],
    x_name: str,
    width: int,
    height: int,
    theme: Theme,
    band: tuple[Series, Series] | None = None,
    has_key: bool = True,
) -> list[Line]:
    shown = [(index, each) for index, each in enumerate(series) if len(each.x) and np.isfinite(each.y).all()]
    rows, columns = height - 1, width - _AXIS - 1
    if not shown or rows < 1 or columns < 8:
        return []
    x_range = min(float(each.x[0]) for _, each in shown), max(float(each.x[-1]) for _, each in shown)
    ends = _x_label(x_range[0]), f"{x_name} {_x_label(x_range[1])}"
    if x_range[1] > LOG_FROM.get(x_name, np.inf):
        shown = [(index, replace(each, x=np.log(np.maximum(each.x, 1)))) for index, each in shown]
        x_range, ends = (np.log(max(x_range[0], 1)), np.log(x_range[1])), (ends[0], f"log scale, {ends[1]}")
        band = band and tuple(replace(edge, x=np.log(edge.x)) for edge in band)  # type: ignore[assignment]
    low, high, clipped = value_range([*(each for _, each in shown), *(band or ())])
    glyphs = np.full((rows, columns), ord(" "))
    owners = np.zeros((rows, columns), int)
    for index, each in reversed(shown):
        mark = ord(theme.spelt(GLYPHS[index % len(GLYPHS)]))
        marked = _trace(each, x_range, low, high, (rows, columns), False) > 0
        if theme.ascii:
            drawn, glyph = marked, np.full((rows, columns), mark)
        else:
            dots = _trace(each, x_range, low, high, (rows * 4, columns * 2), True).reshape(
                rows, 4, columns, 2
            )
            pattern = np.einsum("ricj,ij->rc", dots, _BRAILLE_DOTS)
            marked &= (np.arange(columns) % 8 == (2 * index) % 8) & (index > 0)
            drawn, glyph = (pattern > 0) | marked, np.where(marked, mark, 0x2800 + pattern)
        # Where two lines meet they take turns, so that neither hides the other.
        drawn &= (glyphs == ord(" ")) | (np.arange(columns) % 2 == 0)
        glyphs, owners = np.where(drawn, glyph, glyphs), np.where(drawn, index, owners)
    inside = np.zeros((rows, columns), bool)
    if band:
        low_edge, high_edge = (
            _trace(edge, x_range, low, high, (rows, columns), False).argmax(axis=0) for edge in band
        )
        inside = (np.arange(rows)[:, None] >= high_edge) & (np.arange(rows)[:, None] <= low_edge)
        glyphs = np.where(inside & (glyphs == ord(" ")), ord(theme.either("░", ":")), glyphs)
        owners = np.where(glyphs == ord(theme.either("░", ":")), -1, owners)
    labels = {rows - 1: theme.either("≤", "<") * clipped + fitted(low, 5), 0: fitted(high, 5)}
    if high == low:
        labels = {round((rows - 1) / 2): fitted(high, 5)}
    lines = []
    for row in range(rows):
        text = "".join(map(chr, glyphs[row].tolist()))
        edges = [0, *(np.flatnonzero(np.diff(2 * owners[row] + inside[row])) + 1).tolist(), columns]
        runs = (
            theme(
                text[a:b],
                Foreground.FAINT if owners[row, a] < 0 else LINE_COLOURS[owners[row, a] % len(LINE_COLOURS)],
                Background.NOTICE if inside[row, a] and theme.palette else Background.PAGE,
            )
            for a, b in pairwise(edges)
        )
        lines.append(
            [
                theme(labels.get(row, "").rjust(_AXIS - 1), Foreground.DIM),
                theme(" │", Foreground.FAINT),
                *runs,
            ]
        )
    first, last = theme(f"{' ' * (_AXIS + 1)}{ends[0]}  ", Foreground.DIM), ends[1]
    key = key_of(series, theme) * has_key
    if len(first.text) + width_of(key) + len(last) > width:
        # Keep only the words that tell the lines apart.
        shared = set.intersection(*(set(each.label.split()) for each in series)) - {"seed", "α", "γ", "ε"}
        brief = (
            " ".join(word for word in each.label.split() if word not in shared) or each.label
            for each in series
        )
        key = (
            key_of([replace(each, label=label) for each, label in zip(series, brief, strict=True)], theme)
            * has_key
        )
    spare = width - len(first.text) - len(last) - width_of(key)
    return [*lines, [first, *key, theme(" " * max(spare, 0) + last, Foreground.DIM)]]


def sparkline(x: Sequence[float], y: Sequence[float], width: int) -> str:
    values = np.interp(np.linspace(x[0], x[-1], width), x, y)
    spread = np.ptp(values)
    return "".join("▁▂▃▄▅▆▇"[round((value - values.min()) / spread * 6) if spread else 3] for value in values)
