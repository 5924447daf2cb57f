"""Screens as a picture that needs no font file or script. Several make an animation."""

from collections.abc import Sequence
from functools import lru_cache
from html import escape

from rich.cells import cell_len

from tdtui.drawing.export.shapes import CELL_WIDTH, FONT_SIZE, Rect, Words, shapes, size_of
from tdtui.drawing.lines import Line

FONTS = "'DejaVu Sans Mono',Menlo,Consolas,monospace"


@lru_cache(maxsize=8192)
def _element(shape: Rect | Words) -> str:
    if isinstance(shape, Rect):
        x, y, width, height, colour = shape
        return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" fill="{colour}"/>'
    # A set length keeps the grid in line in any monospace font.
    place = f'x="{shape.x}" y="{shape.y}" textLength="{cell_len(shape.text) * CELL_WIDTH}"'
    weight = ' font-weight="bold"' if shape.is_bold else ""
    return f'<text {place} fill="{shape.colour}"{weight}>{escape(shape.text, quote=False)}</text>'


def _drawn(lines: Sequence[Line], page: str) -> str:
    return "\n".join(map(_element, [Rect(0, 0, *size_of(lines), page), *shapes(lines, page)]))


def svg(screens: Sequence[Sequence[Line]], page: str, seconds_each: float = 1) -> str:
    """A still picture has no style sheet, so it can stand inside a page without changing that page."""
    (width, height), count = size_of(screens[0]), len(screens)
    body = _drawn(screens[0], page)
    if count > 1:
        css = f"@keyframes turn{{0%{{visibility:visible}}{100 / count:.4f}%,100%{{visibility:hidden}}}}"
        css += f"g{{animation:turn {count * seconds_each:g}s step-end infinite}}"
        # Where there is no animation, the last screen covers the others.
        groups = (
            f'<g style="animation-delay:{(index - count) * seconds_each:g}s">{_drawn(lines, page)}</g>'
            for index, lines in enumerate(screens)
        )
        body = "\n".join([f"<style>{css}</style>", *groups])
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    looks = f'shape-rendering="crispEdges" style="font:{FONT_SIZE}px {FONTS}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {looks}>\n{body}\n</svg>\n'
