"""Screens as a picture that needs no font file or script. Several make an animation."""

from collections.abc import Iterator, Sequence
from html import escape

from rich.cells import cell_len
from rich.color import Color
from rich.segment import Segment
from rich.style import Style

from tdtui.drawing.lines import Line, width_of

CELL_WIDTH, CELL_HEIGHT, FONT_SIZE = 9, 18, 15
FONTS = "'DejaVu Sans Mono',Menlo,Consolas,monospace"


def _hex(colour: Color | None, otherwise: str) -> str:
    return colour.get_truecolor().hex if colour else otherwise


def _shapes(lines: Sequence[Line], page: str) -> Iterator[str]:
    for row, line in enumerate(lines):
        column, y = 0, row * CELL_HEIGHT
        backgrounds: list[tuple[str, int]] = []
        texts = []
        for text, style, _ in Segment.simplify(line):
            style, background = style or Style(), _hex((style and style.bgcolor) or None, page)
            if not backgrounds or backgrounds[-1][0] != background:
                backgrounds.append((background, column))
            if shown := "".join(
                char if char.isprintable() else " " * cell_len(char) for char in text
            ).strip():
                # A set length keeps the grid in line in any monospace font.
                x = (column + len(text) - len(text.lstrip())) * CELL_WIDTH
                place = f'x="{x}" y="{y + 14}" textLength="{cell_len(shown) * CELL_WIDTH}"'
                looks = ' class="b"' if style.bold else ""
                if style.underline:
                    looks += ' text-decoration="underline"'
                texts.append(
                    f'<text {place} fill="{_hex(style.color, "#000")}"{looks}>{escape(shown, quote=False)}</text>'
                )
            column += cell_len(text)
        for (background, start), (_, end) in zip(backgrounds, [*backgrounds[1:], ("", column)], strict=True):
            if background != page:
                size = f'width="{(end - start) * CELL_WIDTH}" height="{CELL_HEIGHT}"'
                yield f'<rect x="{start * CELL_WIDTH}" y="{y}" {size} fill="{background}"/>'
        yield from texts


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
