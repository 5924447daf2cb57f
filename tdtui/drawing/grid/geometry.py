"""How big the cells are, and which of them are on screen."""

from dataclasses import dataclass, replace

from tdtui.drawing.grid.qcell import fits_compass
from tdtui.world.model import Position, World

TALLEST_CELL = 11


@dataclass(frozen=True)
class Geometry:
    cell_width: int
    cell_height: int
    rows: int  # on screen
    columns: int
    is_whole: bool
    left: int  # room for the row numbers
    top: int  # room for the column numbers and the wind

    @property
    def width(self) -> int:
        return self.left + self.columns * self.cell_width

    @property
    def height(self) -> int:
        return self.top + self.rows * self.cell_height

    @property
    def has_numbers(self) -> bool:
        return self.cell_width >= 5 or self.cell_height >= 4

    @property
    def merit(self) -> tuple[int, ...]:
        """More of the world first, then cells that can hold a number, then taller and wider cells."""
        return (
            self.rows * self.columns + self.is_whole,
            self.has_numbers + (self.cell_width >= 5),
            self.cell_height,
            self.cell_width,
        )


def geometry_of(world: World, per_action: bool, width: int, height: int) -> Geometry:
    rows, columns = world.shown_shape
    left = len(str(rows - 1)) + 1
    across = (width - left) // columns
    top = 2 if any(world.wind) and (across < 6 or height <= rows) and not per_action else 1
    down = (height - top) // rows

    def sized(cell_width: int, cell_height: int) -> Geometry:
        shown = (
            min(rows, max((height - top) // cell_height, 1)),
            min(columns, max((width - left) // cell_width, 1)),
        )
        return Geometry(cell_width, cell_height, *shown, shown == world.shown_shape, left, top)

    # A character is about twice as tall as it is wide.
    cell_height = max(
        min(down, (across * 2 // 3 if across > 8 else across // 2) if across >= 5 else 1, TALLEST_CELL), 1
    )
    if across in (3, 4) and down >= 4:
        cell_height = 4
    cell_width = max(min(across, max(3 * cell_height + 3, 9 if cell_height == 1 else 12) if down else 2), 1)
    arrows = [action.arrow for action in max(map(world.actions_on, world.cells_used), key=len)]
    if not per_action or fits_compass(arrows, cell_width, cell_height):
        return sized(cell_width, cell_height)
    as_list = sized(max(min(across, 12), 6), min(max(len(arrows), cell_height), max(height - top, 1)))
    choices = [as_list if as_list.cell_height >= len(arrows) else replace(as_list, is_whole=False)]
    if fits_compass(arrows, 18, 3):
        choices.insert(0, sized(18 if len(arrows) > 4 else 12, 3 if len(arrows) > 2 else 1))
    return max(choices, key=lambda choice: choice.rows * choice.columns)


@dataclass
class Viewport:
    """The top left cell on screen. It moves only when what it follows nears an edge."""

    row: int = 0
    col: int = 0
    followed: Position | None = None

    def follow(self, world: World, geometry: Geometry, cell: Position) -> None:
        def near(first: int, wanted: int, shown: int) -> int:
            margin = min(shown // 4, 4)
            if first + margin <= wanted < first + shown - margin:
                return first
            return wanted - shown // 2

        if cell != self.followed:
            self.row, self.col = (
                near(self.row, cell[0], geometry.rows),
                near(self.col, cell[1], geometry.columns),
            )
            self.followed = cell
        rows = world.shown_shape[0]
        top = world.slice_top(cell[0])
        self.row = max(min(self.row, top + rows - geometry.rows), top)
        self.col = max(min(self.col, world.shape[1] - geometry.columns), 0)
