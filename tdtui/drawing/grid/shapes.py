"""Discs, arrows, lines and wedges, at four pixels to a character.

Positions are (y, x) in rows. A character is one row tall, and half a row wide.
"""

from collections.abc import Sequence

import numpy as np

from tdtui.drawing.grid.tile import Form, Tile
from tdtui.world.mdp import Flags, Floats, Ints

Point = tuple[float, float]
_BRAILLE_BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]])


# Pointing right, and pointing up and right. Each mark is a square: half a row, and one column.
THIN = (
    ("..#..", "...#.", "#####", "...#.", "..#.."),
    (".####", "...##", "..#.#", ".#..#", "#...."),
)
THICK = (
    ("...#...", "...##..", "######.", "#######", "######.", "...##..", "...#..."),
    ("..#####", "...####", "..#####", ".######", "#####.#", ".###...", "..#...."),
)
# How many quarter turns to the left.
_TURNS = {(0, 1): 0, (-1, 0): 1, (0, -1): 2, (1, 0): 3, (-1, 1): 0, (-1, -1): 1, (1, -1): 2, (1, 1): 3}


def hub_of(tile: Tile, down: int = 0, across: int = 0) -> Point:
    """Of this cell, or of another that far away. It is the centre of a pixel, so that a thin line can pass there."""
    is_low = tile.form is not Form.VALUE or tile.number_row % 2 == 1
    row, col = tile.hub[0] + down * tile.height, tile.hub[1] + across * tile.width
    return row + (0.75 if is_low else 0.25), (col + 0.5) / 2


def offsets(tile: Tile, point: Point, dots: int = 2) -> tuple[Floats, Floats]:
    """[y, x]: how far each pixel is below the point, and to its right. A row is `dots` pixels tall."""
    y, x = np.indices((dots * tile.height, 2 * tile.width)) + 0.5
    return y / dots - point[0], x / 4 - point[1]


def disc(tile: Tile, centre: Point, rows: float) -> Flags:
    inside: Flags = np.hypot(*offsets(tile, centre)) <= rows / 2
    return inside


def arrow(tile: Tile, drawings: Sequence[Sequence[str]], down: int, across: int) -> Flags:
    drawing = drawings[1 if down and across else 0]
    size = len(drawing)
    marks = np.rot90([[mark == "#" for mark in row] for row in drawing], _TURNS[down, across])
    row, col = (np.floor(2 * offset + size / 2).astype(int) for offset in offsets(tile, hub_of(tile)))
    is_inside = (row >= 0) & (row < size) & (col >= 0) & (col < size)
    inked: Flags = is_inside & marks[row % size, col % size]
    return inked


def stroke(tile: Tile, start: Point, end: Point, thickness: float, dots: int = 2) -> Flags:
    y, x = offsets(tile, start, dots)
    down, across = end[0] - start[0], end[1] - start[1]
    share = ((y * down + x * across) / (down**2 + across**2)).clip(0, 1)
    inside: Flags = np.hypot(y - share * down, x - share * across) <= thickness / 2
    return inside


def braille(dots: Flags) -> Ints:
    """[row, column]: the offset from U+2800 of the character with these dots, four down and two across."""
    rows, columns = dots.shape[0] // 4, dots.shape[1] // 2
    pattern: Ints = np.einsum("ricj,ij->rc", dots.reshape(rows, 4, columns, 2), _BRAILLE_BITS)
    return pattern


def side(tile: Tile, down: int, across: int, has_vertical_moves: bool) -> Flags:
    """The wedge on one side of the tile. With only left and right, each has a half."""
    height, width = tile.rows + 0.5, (tile.columns + 0.5) / 2
    y, x = offsets(tile, (height / 2, width / 2))
    y, x = y / height, x / width
    if not has_vertical_moves:
        return x * across >= 0
    inside: Flags = y * down >= np.abs(x) if down else x * across > np.abs(y)
    return inside
