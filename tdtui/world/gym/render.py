"""What an env's `render()` gives: the map and the agent, as text or as pixels."""

import numpy as np
from numpy.typing import NDArray

from tdtui.world.cells import Cell, Kind
from tdtui.world.model import World

LARGEST_PICTURE = 512
_COLOURS = {
    "floor": (236, 236, 230),
    "start": (200, 220, 245),
    "wall": (70, 75, 88),
    "good": (70, 170, 105),
    "bad": (205, 85, 60),
    "other": (190, 165, 225),
    "agent": (20, 85, 200),
    "line": (200, 200, 196),
}


def as_text(world: World, agent: int | None) -> str:
    """`@` is the agent."""
    symbols = world.each(lambda cell: cell.symbol or ".", object)
    if agent is not None:
        symbols[agent] = "@"
    width = max(map(len, symbols))
    return "".join(
        " ".join(symbol.rjust(width) for symbol in row) + "\n" for row in symbols.reshape(world.shape)
    )


def _role(cell: Cell) -> str:
    if cell.kind is Kind.GOAL or (cell.reward or 0) > 0:
        return "good"
    if cell.kind in (Kind.HOLE, Kind.CLIFF) or (cell.reward or 0) < 0:
        return "bad"
    if cell.kind in (Kind.TERMINAL, Kind.EXIT) or cell.to is not None or cell.label:
        return "other"
    return str(cell.kind)


def as_pixels(world: World, agent: int | None) -> NDArray[np.uint8]:
    """[y, x, channel]. Its sides are even, as video encoders need."""
    rows, columns = world.shown_shape
    side = max(min(LARGEST_PICTURE // max(rows, columns), 64) // 2 * 2, 2)
    row, col = world.position(agent or 0)
    top = world.slice_top(row)
    colours = world.each(lambda cell: _COLOURS[_role(cell)], np.uint8).reshape(*world.shape, 3)
    picture = colours[top : top + rows].repeat(side, axis=0).repeat(side, axis=1)
    if side >= 8:
        picture[::side] = picture[:, ::side] = _COLOURS["line"]
    for cell in world.imported.walls_on_right if world.imported else ():
        y, x = cell // columns * side, (cell % columns + 1) * side
        picture[y : y + side, x - 2 : x + 2] = _COLOURS["wall"]
    if agent is not None:
        down, across = np.indices((side, side)) - (side - 1) / 2
        y, x = (row - top) * side, col * side
        picture[y : y + side, x : x + side][np.hypot(down, across) <= 0.36 * side] = _COLOURS["agent"]
    return picture
