"""Screens as a picture that needs no font file or script. Several make an animation."""

import re
from collections.abc import Iterator, Sequence
from html import escape

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from tdtui.drawing.grid.picture import QUARTERS
from tdtui.drawing.lines import Line, width_of

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE = 9, 18, 15
FONTS = "'DejaVu Sans Mono',Menlo,Consolas,monospace"
_BLOCKS = QUARTERS.strip() + "▔"
# A run of one block character, or else text with no space at either end.
_PIECES = re.compile(rf"([{_BLOCKS}])\1*|[^ {_BLOCKS}](?:[^{_BLOCKS}]*[^ {_BLOCKS}])?")


def _hex(colour: Color | None, otherwise: str) -> str:
    return colour.get_truecolor().hex if colour else otherwise


def _blocks(char: str, count: int, x: int, y: int, colour: str) -> Iterator[str]:
    """Drawn as rectangles, since a font's block characters leave gaps."""
    width = count * CELL_WIDTH
    parts: list[tuple[float, float, float, float]] = [(x, y, width, 2)]
    if char != "▔":
        parts = []
        for half in (0, 1):
            bits, top = QUARTERS.index(char) >> 2 * half & 3, y + half * CELL_HEIGHT / 2
            if bits == 3:
                parts.append((x, top, width, CELL_HEIGHT / 2))
            elif bits:
                lefts = (x + (place + (bits - 1) / 2) * CELL_WIDTH for place in range(count))
                parts += [(left, top, CELL_WIDTH / 2, CELL_HEIGHT / 2) for left in lefts]
    yield from (_rect(*part, colour) for part in parts)


def _rect(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{colour}"/>'


def _marks(text: str, style: Style, column: int, y: int) -> Iterator[str]:
    colour = _hex(style.color, "#000")
    if style.underline:
        yield _rect(column * CELL_WIDTH, y + CELL_HEIGHT - 2, cell_len(text) * CELL_WIDTH, 1, colour)
    for found in _PIECES.finditer(
        "".join(char if char.isprintable() else " " * cell_len(char) for char in text)
    ):
        piece, x = found[0], (column + cell_len(found.string[: found.start()])) * CELL_WIDTH
        if found[1]:
            yield from _blocks(piece[0], len(piece), x, y, colour)
        else:
            # A set length keeps the grid in line in any monospace font.
            place = f'x="{x}" y="{y + 14}" textLength="{cell_len(piece) * CELL_WIDTH}"'
            looks = ' class="b"' if style.bold else ""
            yield f'<text {place} fill="{colour}"{looks}>{escape(piece, quote=False)}</text>'


def _shapes(lines: Sequence[Line], page: str) -> Iterator[str]:
    for row, line in enumerate(lines):
        column, y = 0, row * CELL_HEIGHT
        backgrounds: list[tuple[str, int]] = []
        marks: list[str] = []
        for text, style, _ in Segment.simplify(line):
            background = _hex((style and style.bgcolor) or None, page)
            if not backgrounds or backgrounds[-1][0] != background:
                backgrounds.append((background, column))
            marks += _marks(text, style or Style(), column, y)
            column += cell_len(text)
        for (background, start), (_, end) in zip(backgrounds, [*backgrounds[1:], ("", column)], strict=True):
            if background != page:
                yield _rect(start * CELL_WIDTH, y, (end - start) * CELL_WIDTH, CELL_HEIGHT, background)
        yield from marks


def svg(screens: Sequence[Sequence[Line]], page: str, seconds_each: float) -> str:
    width, height = width_of(screens[0][0]) * CELL_WIDTH, len(screens[0]) * CELL_HEIGHT
    css = f"text{{font:{FONT_SIZE}px {FONTS};white-space:pre}}.b{{font-weight:bold}}rect{{shape-rendering:crispEdges}}"
    count = len(screens)
    if count > 1:
        css += f"@keyframes turn{{0%{{visibility:visible}}{100 / count:.4f}%,100%{{visibility:hidden}}}}"
        css += f"g{{animation:turn {count * seconds_each:g}s step-end infinite}}"
    backdrop = f'<rect width="{width}" height="{height}" fill="{page}"/>'
    # Where there is no animation, the last screen covers the others.
    groups = (
        f'<g style="animation-delay:{(index - count) * seconds_each:g}s">{backdrop}\n'
        + "\n".join(_shapes(lines, page))
        + "</g>"
        for index, lines in enumerate(screens)
    )
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" xml:space="preserve" {size}><style>{css}</style>\n'
        + "\n".join(groups)
        + "\n</svg>\n"
    )
