"""Drawing one cell, at any size from one character up."""

from functools import lru_cache

from tdtui.drawing.grid.action_cell import draw_action_cell
from tdtui.drawing.grid.canvas import Canvas, DrawnCell
from tdtui.drawing.grid.content import CellContent
from tdtui.drawing.grid.fixture import draw_fixture
from tdtui.drawing.grid.line_cell import draw_line_cell
from tdtui.drawing.grid.tile import Tile
from tdtui.drawing.grid.value_cell import draw_value_cell
from tdtui.drawing.palette import Foreground
from tdtui.drawing.theme import Pen, Theme


# Little more than one screen of cells. A larger cache makes the garbage collector pause for longer than a frame.
@lru_cache(maxsize=1024)
def draw_cell(content: CellContent, tile: Tile, theme: Theme) -> DrawnCell:
    """Cached, so a frame draws only the cells that have changed."""
    canvas = Canvas(content, tile, theme)
    if content.is_fixture:
        draw_fixture(canvas)
    elif content.entries:
        draw_action_cell(canvas)
    elif tile.height == 1:
        draw_line_cell(canvas)
    else:
        draw_value_cell(canvas)
    if content.has_wall_on_right and tile.width > 1:
        for row in range(tile.height):
            canvas.put(row, tile.width - 1, "║", Pen(Foreground.STRONG))
    return canvas.finished()
