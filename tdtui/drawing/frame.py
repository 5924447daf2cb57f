"""One drawn screen, and what a click on each part of it does."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tdtui.drawing.bars import Button
from tdtui.drawing.grid.canvas import DrawnCell
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.layout import Layout
from tdtui.drawing.lines import Box, Line, fit, width_of
from tdtui.drawing.theme import Theme
from tdtui.session.views import View
from tdtui.world.model import Position


@dataclass
class Frame:
    width: int
    height: int
    theme: Theme
    layout: Layout
    viewports: Sequence[Viewport]
    view: View
    cells: list[list[DrawnCell]] = field(default_factory=list)  # of each grid, in reading order
    keys: list[tuple[Box, str]] = field(default_factory=list)
    track: Box | None = None
    _pieces: dict[int, list[tuple[int, int, Line]]] = field(default_factory=dict)

    def put(self, box: Box, lines: Sequence[Line], is_fitted: bool = False) -> None:
        for y, line in enumerate(lines[: box.height], box.y):
            self._pieces.setdefault(y, []).append(
                (box.x, box.width, line if is_fitted else fit(line, box.width, self.theme))
            )

    def put_bar(self, x: int, y: int, buttons: Sequence[Button]) -> list[Box]:
        boxes = []
        for button in buttons:
            boxes.append(Box(x, y, width_of(button.line), 1))
            self.put(boxes[-1], [button.line], is_fitted=True)
            if button.key:
                self.keys.append((boxes[-1], button.key))
            x += boxes[-1].width
        return boxes

    def clear(self, y: int) -> None:
        self._pieces[y] = []

    def lines(self) -> list[Line]:
        """In a terminal too small for all the pieces, those further right give way."""
        lines = []
        for y in range(self.height):
            line: Line = []
            end = 0
            for x, width, piece in sorted(self._pieces.get(y, []), key=lambda piece: piece[0]):
                if x >= end:
                    line += [self.theme(" " * (x - end)), *piece] if x > end else piece
                    end = x + width
            if end < self.width:
                line.append(self.theme(" " * (self.width - end)))
            lines.append(fit(line, self.width, self.theme) if end > self.width else line)
        return lines

    def cell_at(self, x: int, y: int) -> Position | None:
        geometry = self.layout.geometry
        for box, viewport in zip(self.layout.grids, self.viewports, strict=False):
            across, down = x - box.x - geometry.left, y - box.y - geometry.top
            if box.holds(x, y) and across >= 0 and down >= 0:
                return (
                    viewport.row + down // geometry.tile.height,
                    viewport.col + across // geometry.tile.width,
                )
        return None

    def drawn_cell(self, cell: Position, learner: int) -> DrawnCell:
        viewport = self.viewports[learner]
        return self.cells[learner][
            (cell[0] - viewport.row) * self.layout.geometry.columns + cell[1] - viewport.col
        ]

    def box_of(self, cell: Position, learner: int = 0) -> Box | None:
        geometry, box, viewport = self.layout.geometry, self.layout.grids[learner], self.viewports[learner]
        x = box.x + geometry.left + (cell[1] - viewport.col) * geometry.tile.width
        y = box.y + geometry.top + (cell[0] - viewport.row) * geometry.tile.height
        on_screen = box.holds(x, y) and self.cell_at(x, y) == cell
        return Box(x, y, geometry.tile.width, geometry.tile.height) if on_screen else None
