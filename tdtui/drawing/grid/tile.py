"""The parts of a cell at each size. All cells of a grid share one Tile."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property


class Form(Enum):
    """How a cell shows its values."""

    VALUE = auto()  # one number, under its arrow
    WEDGES = auto()  # a triangle for each move
    CROSS = auto()  # a patch for each of four moves or fewer
    SQUARE = auto()  # three patches by three
    LIST = auto()  # a line for each action


@dataclass(frozen=True)
class Tile:
    width: int
    height: int
    form: Form = Form.VALUE

    @cached_property
    def columns(self) -> int:
        """For text. The last column of a cell holds the gap between two tiles."""
        has_gap = self.width >= (3 if self.height > 1 else 6)
        return self.width - 1 if has_gap else self.width

    @cached_property
    def rows(self) -> int:
        """For text. The last row holds the gap, if it can be spared."""
        least = 3 if self.form is Form.VALUE else 4
        return self.height - 1 if self.height >= least and self.form is not Form.LIST else self.height

    @cached_property
    def number_row(self) -> int:
        return self.rows - 1 if self.rows <= 6 else self.rows - 2

    @cached_property
    def number_room(self) -> int:
        """The width that a number can have without touching anything. 0 if that is too little."""
        if self.form is Form.SQUARE:
            room = (self.columns - 2) // 3
        elif self.form in (Form.WEDGES, Form.CROSS):
            room = (self.columns - (3 if self.has_middle else 1)) // 2
        elif self.form is Form.LIST or self.height > 2:
            room = self.columns
        else:  # Beside the number is the arrow, or the route on its way down.
            room = self.columns - (2 if self.height == 1 else 1)
        return min(room, 9) if room >= 3 and self.columns < self.width else 0

    @property
    def has_middle(self) -> bool:
        """Whether there is room for a sign between the values of left and right."""
        return self.columns >= 13

    @cached_property
    def hub(self) -> tuple[int, int]:
        """The row and the column where the arrow is, and where the route passes."""
        if self.form is not Form.VALUE:
            return (self.rows - 1) // 2, self.columns // 2
        if self.height == 1:
            return 0, 0 if self.number_room else (self.columns - 1) // 2
        if self.height == 2 and self.number_room:
            return 0, self.columns - 1
        return self.number_row // 2, self.columns // 2

    @cached_property
    def icon_rows(self) -> int:
        """How tall an arrow or the agent can be."""
        if self.form is Form.WEDGES:
            return 4 if self.rows >= 9 and self.columns >= 21 else 3
        return min(self.number_row, self.columns // 2, 5) if self.form is Form.VALUE else 1

    @property
    def has_large_arrows(self) -> bool:
        """Whether arrows and the route are drawn in blocks, and not typed."""
        return self.icon_rows >= 3 and (self.form is Form.VALUE or self.rows >= 7)
