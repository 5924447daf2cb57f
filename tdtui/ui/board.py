"""The widget that shows a frame, and turns the mouse into keys and commands."""

from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from tdtui.drawing.frame import Frame
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.grid.scale import SteadyScale
from tdtui.drawing.lines import Line, merged
from tdtui.drawing.screen import draw_frame
from tdtui.drawing.theme import Theme
from tdtui.session.session import Session
from tdtui.ui import keys
from tdtui.world.model import Position

SCROLL_CELLS = 3


class Board(Widget):
    ALLOW_SELECT = False

    class Pressed(Message):
        def __init__(self, key: str) -> None:
            super().__init__()
            self.key = key

    class Commanded(Message):
        def __init__(self, text: str) -> None:
            super().__init__()
            self.text = text

    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self.session = session
        self.theme = theme
        self.frame: Frame | None = None
        self._viewports = (Viewport(), Viewport())
        self._steady = SteadyScale()
        self._stroke: Position | None = None
        self._lines: list[Line] = []
        self._strips: list[Strip] = []

    def redraw(self) -> None:
        """Repaint the lines that have changed."""
        width, height = self.app.size
        if not width or not height:
            return
        self.frame = draw_frame(
            self.session, width, height, self.theme, self._viewports, keys.hints(self.session), self._steady
        )
        self.session.drawn_view = self.frame.view.name
        lines = self.frame.lines()
        if len(lines) != len(self._lines):
            self._lines, self._strips = [[]] * height, [Strip([])] * height
        changed = [y for y in range(height) if lines[y] != self._lines[y]]
        for y in changed:
            self._strips[y] = Strip(merged(lines[y]), width)
        self._lines = lines
        if changed:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        # The board has no border, padding or tint, so Textual's cache of styled lines would be pure cost.
        strips = [self.render_line(y) for y in crop.line_range]
        return [
            strip.crop_extend(crop.x, crop.right, self.rich_style)
            if strip.cell_length != crop.width
            else strip
            for strip in strips
        ]

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip([])

    def on_resize(self) -> None:
        for viewport in self._viewports:
            viewport.followed = None
        self.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if self.frame is None or event.button != 1:
            return
        self._stroke = None
        if (cell := self.frame.cell_at(event.x, event.y)) is None:
            self._scrub(event)
        elif self.session.shown.editing:
            self._paint_to(cell)
        else:
            self.post_message(
                self.Commanded("{} {} {}".format("place" if self.session.shown.manual else "inspect", *cell))
            )

    def _paint_to(self, cell: Position) -> None:
        """A quick drag skips cells, so the line from the last one is painted."""
        start, self._stroke = self._stroke or cell, cell
        self.post_message(
            self.Commanded(f"paint {self.session.document.brush} line {start} {cell}; inspect {cell}")
        )

    def on_click(self, event: events.Click) -> None:
        for box, key in self.frame.keys if self.frame else ():
            if box.holds(event.x, event.y):
                self.post_message(self.Pressed(key))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button != 1 or self.frame is None:
            return
        cell = self.frame.cell_at(event.x, event.y)
        if self.session.shown.editing and self._stroke and cell and cell != self._stroke:
            self._paint_to(cell)
        self._scrub(event)

    def _scrub(self, event: events.MouseEvent) -> None:
        if self.frame and (track := self.frame.track) and track.holds(event.x, event.y):
            step = self.session.run.history.horizon * (event.x - track.x) // (track.width - 1)
            self.post_message(self.Commanded(f"goto {step}"))

    def _scroll(self, event: events.MouseEvent, down: int, across: int) -> None:
        if event.shift or event.ctrl:
            down, across = across, down
        for viewport in self._viewports:
            viewport.row += down * SCROLL_CELLS
            viewport.col += across * SCROLL_CELLS
        self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll(event, 1, 0)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll(event, -1, 0)

    def on_mouse_scroll_right(self, event: events.MouseScrollRight) -> None:
        self._scroll(event, 0, 1)

    def on_mouse_scroll_left(self, event: events.MouseScrollLeft) -> None:
        self._scroll(event, 0, -1)
