"""One cell while it is drawn: a picture, and text over it."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from tdtui.drawing.grid.content import CellContent, Hop
from tdtui.drawing.grid.picture import (
    AGENT,
    ARROW,
    FACE,
    GAP,
    ROUTE,
    Block,
    BlockRow,
    Picture,
    blocks_of,
    hop_pixels,
)
from tdtui.drawing.grid.shapes import braille
from tdtui.drawing.grid.tile import Tile
from tdtui.drawing.lines import Line
from tdtui.drawing.palette import Background, Foreground, Paint
from tdtui.drawing.theme import Pen, Theme, ascii_of

ROUTE_PEN = Pen(Foreground.ROUTE, bold=True)


class DrawnCell(NamedTuple):
    """Besides the lines, what there was room for in them."""

    lines: tuple[Line, ...]
    content: CellContent
    number: str
    arrows: str
    entries: Mapping[str, str]  # the number of each action's arrow


class Text(NamedTuple):
    col: int
    text: str
    pen: Pen
    paint: Paint | None


def is_straight(hop: Hop) -> bool:
    return hop[0][0] == hop[1][0] or hop[0][1] == hop[1][1]


class Canvas:
    def __init__(self, content: CellContent, tile: Tile, theme: Theme) -> None:
        self.content, self.tile, self.theme = content, tile, theme
        self.picture = Picture(joins_right=content.span[0] + 1 < content.span[1])
        self.paints: dict[int, Paint] = {
            FACE: content.paint,
            GAP: Background.PAGE,
            ROUTE: Foreground.ROUTE,
            AGENT: Foreground.ON_LIT,
            ARROW: Foreground.DIM,
        }
        self.number, self.arrows = "", ""
        self.entries: dict[str, str] = {}
        self._texts: dict[int, tuple[Text, ...]] = {}

    def put(self, row: int, col: int, text: str, pen: Pen, paint: Paint | None = None) -> None:
        """With no `paint`, the text lies on whatever region is there."""
        if text:
            self._texts[row] = (*self._texts.get(row, ()), Text(col, text, pen, paint))

    def centre(self, row: int, text: str, pen: Pen, paint: Paint | None = None) -> None:
        self.put(row, max((self.tile.columns - len(text) + 1) // 2, 0), text, pen, paint)

    def draw_route(self) -> None:
        """Call it first: other text covers the line."""
        tile, hops = self.tile, self.content.hops
        if self.theme.has_shapes and tile.has_large_arrows:
            self.picture = self.picture._replace(hops=hops)
            return
        has_disc = self.content.has_agent and self.theme.has_shapes and tile.icon_rows >= 2
        for hop in hops:
            for row, col, char in _thin_line(hop, tile):
                if not (
                    has_disc and -1 <= row - tile.hub[0] <= tile.icon_rows - 2 and abs(col - tile.hub[1]) <= 2
                ):
                    self.put(row, col, char if is_straight(hop) else self.theme.either(char, "*"), ROUTE_PEN)

    def _edge(self, row: int) -> str:
        """What an empty character shows to part one tile from the next."""
        tile = self.tile
        if self.theme.has_shapes:
            return "▔" if row == 0 and tile.rows == tile.height > 1 else " "
        if self.theme.palette:
            return " "
        return "┈" if row >= tile.rows or (row == 0 and tile.rows == tile.height > 2) else "┊"

    def finished(self) -> DrawnCell:
        lines = []
        for index, row in enumerate(blocks_of(self.picture, self.tile)):
            paints = tuple((region, self.paints[region]) for region in row.regions)
            lines.append(_line(row, paints, self._texts.get(index, ()), self._edge(index), self.theme))
        return DrawnCell(tuple(lines), self.content, self.number, self.arrows, self.entries)


@lru_cache(maxsize=512)
def _thin_line(hop: Hop, tile: Tile) -> list[tuple[int, int, str]]:
    if is_straight(hop):
        places = {(y // 2, x // 2) for y, x in np.argwhere(hop_pixels(hop, tile)).tolist()}
        return [(row, col, "━" if hop[0][0] == hop[1][0] else "┃") for row, col in sorted(places)]
    dots = braille(hop_pixels(hop, tile, dots=4))
    return [(row, col, chr(0x2800 + dots[row, col])) for row, col in np.argwhere(dots).tolist()]


def _blank(block: Block, paints: Mapping[int, Paint], edge: str, theme: Theme) -> tuple[str, Style]:
    """A character that has no text."""
    if theme.has_shapes and block.char != " ":
        return block.char, theme.block_style(paints[block.front], paints[block.back])
    if edge == "▔":
        return edge, theme.block_style(Background.PAGE, paints[block.back])
    if block.back == GAP or edge == "┈":
        return edge, theme.style(Pen(Foreground.FAINT), Background.PAGE)
    return " ", theme.style(Pen(), paints[block.back if theme.has_shapes else block.ground])


@lru_cache(maxsize=2048)
def _line(
    row: BlockRow,
    region_paints: tuple[tuple[int, Paint], ...],
    texts: tuple[Text, ...],
    edge: str,
    theme: Theme,
) -> Line:
    """Cached too: when a value changes, most lines of its cell stay as they were."""
    paints = dict(region_paints)
    blanks = {block: _blank(block, paints, edge, theme) for block in set(row.blocks)}
    chars = [blanks[block] for block in row.blocks]
    for start, text, pen, paint in texts:
        for col, char in enumerate(text, start):
            if 0 <= col < len(chars):
                style = theme.style(pen, paints[row.blocks[col].ground] if paint is None else paint)
                chars[col] = char if cell_len(char) == 1 else "?", style
    line = []
    for _, run in groupby(chars, key=lambda char: id(char[1])):
        letters, styles = zip(*run, strict=True)
        line.append(Segment(ascii_of("".join(letters)) if theme.ascii else "".join(letters), styles[0]))
    return line
