"""Styled lines as rectangles and pieces of text. Every kind of picture is drawn from these."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from tdtui.drawing.grid.picture import QUARTERS
from tdtui.drawing.lines import Line, text_of, width_of

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, BASELINE = 9, 18, 15, 14
_BLOCKS = QUARTERS.strip() + "▔\u2801-\u28ff"
# A run of one block character, or else words with single spaces. Browsers close up a wider gap.
_PIECES = re.compile(rf"([{_BLOCKS}])\1*|[^ {_BLOCKS}]+(?: [^ {_BLOCKS}]+)*")
# The column and the row of each of a braille character's dots, in the order of its bits.
_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    colour: str


class Words(NamedTuple):
    x: int
    y: int  # of the baseline
    text: str
    colour: str
    is_bold: bool


def size_of(lines: Sequence[Line]) -> tuple[int, int]:
    return max(map(width_of, lines)) * CELL_WIDTH, len(lines) * CELL_HEIGHT


@lru_cache(maxsize=1024)
def _hex(colour: Color | None, otherwise: str) -> str:
    return colour.get_truecolor().hex if colour else otherwise


def _blocks(char: str, count: int, x: int, y: int, colour: str) -> Iterator[Rect]:
    """Drawn as rectangles, since a font's block characters leave gaps, and many fonts have no braille."""
    width, lefts = count * CELL_WIDTH, range(x, x + count * CELL_WIDTH, CELL_WIDTH)
    if char == "▔":
        yield Rect(x, y, width, 2, colour)
    elif char not in QUARTERS:
        dots = [dot for bit, dot in enumerate(_DOTS) if ord(char) >> bit & 1]
        yield from (
            Rect(left + 4.5 * across, y + 4.5 * down + 0.75, 4.5, 3.75, colour)
            for left in lefts
            for across, down in dots
        )
    else:
        for half in (0, 1):
            bits, top = QUARTERS.index(char) >> 2 * half & 3, y + half * CELL_HEIGHT / 2
            if bits == 3:
                yield Rect(x, top, width, CELL_HEIGHT / 2, colour)
            elif bits:
                shift = (bits - 1) * CELL_WIDTH / 2
                yield from (
                    Rect(left + shift, top, CELL_WIDTH / 2, CELL_HEIGHT / 2, colour) for left in lefts
                )


@lru_cache(maxsize=8192)  # The frames of an animation are much alike.
def _marks(text: str, style: Style, column: int, y: int) -> tuple[Rect | Words, ...]:
    colour = _hex(style.color, "#000000")
    marks: list[Rect | Words] = []
    if style.underline:
        marks.append(Rect(column * CELL_WIDTH, y + CELL_HEIGHT - 2, cell_len(text) * CELL_WIDTH, 1, colour))
    for found in _PIECES.finditer(
        "".join(char if char.isprintable() else " " * cell_len(char) for char in text)
    ):
        piece, x = found[0], (column + cell_len(found.string[: found.start()])) * CELL_WIDTH
        if found[1]:
            marks += _blocks(piece[0], len(piece), x, y, colour)
        else:
            marks.append(Words(x, y + BASELINE, piece, colour, bool(style.bold)))
    return tuple(marks)


def shapes(lines: Sequence[Line], page: str) -> Iterator[Rect | Words]:
    """From the back to the front, on a page of that colour."""
    for row, line in enumerate(lines):
        column, y = 0, row * CELL_HEIGHT
        backgrounds: list[tuple[str, int]] = []
        marks: list[Rect | Words] = []
        for text, style, _ in Segment.simplify(line):
            background = _hex((style and style.bgcolor) or None, page)
            if not backgrounds or backgrounds[-1][0] != background:
                backgrounds.append((background, column))
            marks += _marks(text, style or Style(), column, y)
            column += cell_len(text)
        for (background, start), (_, end) in zip(backgrounds, [*backgrounds[1:], ("", column)], strict=False):
            if background != page:
                yield Rect(start * CELL_WIDTH, y, (end - start) * CELL_WIDTH, CELL_HEIGHT, background)
        yield from marks


def _inked(line: Line, page: str) -> tuple[int, int] | None:
    """The first column that shows something, and the one after the last."""
    columns, column = [], 0
    for text, style, _ in line:
        is_painted = _hex((style and style.bgcolor) or None, page) != page
        if text and (is_painted or text.strip()):
            start = 0 if is_painted else len(text) - len(text.lstrip())
            columns += [column + start, column + cell_len(text if is_painted else text.rstrip())]
        column += cell_len(text)
    return (columns[0], columns[-1]) if columns else None


def cropped(screens: Sequence[Sequence[Line]], page: str) -> list[list[Line]]:
    """Without the margins that are empty on all of them."""
    inked = [
        (row, found) for lines in screens for row, line in enumerate(lines) if (found := _inked(line, page))
    ]
    top, bottom = min(row for row, _ in inked), max(row for row, _ in inked)
    left, right = max(min(found[0] for _, found in inked) - 1, 0), max(found[1] for _, found in inked) + 1

    def cut(line: Line) -> Line:
        padded = [*line, Segment(" " * max(right - cell_len(text_of(line)), 0))]
        return list(Segment.divide(padded, [left, right]))[1]

    return [[cut(line) for line in lines[top : bottom + 1]] for lines in screens]
