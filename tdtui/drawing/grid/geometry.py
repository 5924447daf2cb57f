"""How big the cells are, and which of them are on screen."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tdtui.drawing.grid.content import PLACES
from tdtui.drawing.grid.tile import Form, Tile
from tdtui.world.mdp import Ints
from tdtui.world.model import Position, World

TALLEST_CELL = 12
# In smaller cells, wedges look like arrows that point the wrong way.
LEAST_WEDGES = Tile(14, 6, Form.WEDGES)


class Needs(NamedTuple):
    """What a grid must show, at any size."""

    world: World
    per_action: bool = False
    has_heads: bool = True  # the numbers of the columns
    least_width: int = 1  # of a cell


@dataclass(frozen=True)
class Geometry:
    tile: Tile
    rows: int  # on screen
    columns: int
    is_whole: bool
    left: int  # room for the row numbers
    top: int  # room for the column numbers and the wind

    @property
    def width(self) -> int:
        return self.left + self.columns * self.tile.width

    @property
    def height(self) -> int:
        return self.top + self.rows * self.tile.height

    @property
    def legibility(self) -> tuple[bool, bool, int]:
        """What matters before all else: the whole world, then numbers, then two lines to a cell."""
        return self.is_whole, self.tile.number_room > 0, min(self.tile.height, 2)

    @property
    def size(self) -> tuple[int, int]:
        return self.rows * self.columns, self.tile.height * self.tile.width


def _value_tile(across: int, down: int, least_width: int) -> Tile:
    """`across` and `down` are the most that a cell can have if the whole world is to show."""
    if across < least_width or not down:
        return Tile(7 if across >= 7 else 2, 1)
    # A character is about twice as tall as it is wide.
    tallest = max(across * 5 // 9, 3) if across >= 5 else 2 if across >= 3 else 1
    height = min(down, tallest, TALLEST_CELL)
    if height == 1:
        return Tile(min(across, 8) if across >= 6 else min(across, 3), 1)
    return Tile(min(across, 2 * height + 6), height)


def _action_tiles(world: World, across: int, down: int) -> list[Tile]:
    """The best first. Those that are too large leave only a part of the world on screen."""
    arrows = [move.arrow for move in world.moves]
    tiles = [Tile(min(max(across, 6), 12), len(arrows), Form.LIST)]
    if not set(arrows) <= set(PLACES):
        return tiles
    # An even height leaves an odd number of rows for text, so that there is a middle one.
    height = min(down, across * 5 // 9, TALLEST_CELL) // 2 * 2
    if len(arrows) > 4:
        height = max(height, 3 if down == 3 and across >= 15 else 4)
        return [Tile(min(max(across, 15), 2 * height + 12), height, Form.SQUARE), *tiles]
    if across >= LEAST_WEDGES.width and height >= LEAST_WEDGES.height:
        return [Tile(min(across, 2 * height + 8), height, Form.WEDGES)]
    if across >= 10 and down >= 3:
        return [Tile(min(across, 18), min(down, 4), Form.CROSS)]
    return tiles


def geometry_of(needs: Needs, width: int, height: int) -> Geometry:
    world = needs.world
    rows, columns = world.shown_shape
    digits = len(str(rows - 1)) + 1
    across = (width - digits) // columns
    top = int(needs.has_heads)
    if any(world.wind):
        top = 2 if across < 6 and not needs.per_action else 1
    down = max(height - top, 0) // rows

    def sized(tile: Tile) -> Geometry:
        # The lines of a list are named once, in the margin.
        left = digits + 2 if tile.form is Form.LIST else digits
        fitting = max((height - top) // tile.height, 1), max((width - left) // tile.width, 1)
        shown = min(rows, fitting[0]), min(columns, fitting[1])
        return Geometry(tile, *shown, shown == world.shown_shape and tile.height <= height - top, left, top)

    if not needs.per_action:
        return sized(_value_tile(across, down, needs.least_width))
    choices = map(sized, _action_tiles(world, min(across, (width - digits - 2) // columns), down))
    return max(choices, key=lambda choice: choice.rows * choice.columns)


@dataclass
class Viewport:
    """The top left cell on screen. It moves only when what it follows nears an edge."""

    row: int = 0
    col: int = 0
    followed: Position | None = None

    def follow(self, world: World, geometry: Geometry, cell: Position, stays: bool = False) -> None:
        def near(first: int, wanted: int, shown: int) -> int:
            margin = min(shown // 4, 4)
            if first + margin <= wanted < first + shown - margin:
                return first
            return wanted - shown // 2

        if cell != self.followed and not (stays and self.followed):
            self.row, self.col = (
                near(self.row, cell[0], geometry.rows),
                near(self.col, cell[1], geometry.columns),
            )
            self.followed = cell
        rows = world.shown_shape[0]
        top = world.slice_top(cell[0])
        self.row = max(min(self.row, top + rows - geometry.rows), top)
        self.col = max(min(self.col, world.shape[1] - geometry.columns), 0)

    def states(self, world: World, geometry: Geometry) -> Ints:
        """Those on screen, in reading order."""
        rows, columns = np.ogrid[: geometry.rows, : geometry.columns]
        states: Ints = ((self.row + rows) * world.shape[1] + self.col + columns).ravel()
        return states
