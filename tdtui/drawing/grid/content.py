"""What one cell shows, and a canvas of its size to put that on."""

from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from tdtui.drawing.lines import Line
from tdtui.drawing.theme import Foreground, Pen, Theme, ascii_of
from tdtui.number_format import fitted, roomy
from tdtui.world.actions import EXIT, KING, STAY

_ON_ROUTE = str.maketrans("↑→↓←↗↘↙↖", "⇑⇒⇓⇐⇗⇘⇙⇖")
# A tie in one character: a spoke for each tied direction.
_SPOKES = dict(
    zip(["↑↓", "←→", "↑→", "↓→", "←↓", "←↑", "↑↓→", "←↓→", "←↑↓", "←↑→", "←↑↓→"], "↕↔└┌┐┘├┬┤┴┼", strict=True)
)
PLACES = {action.arrow: (action.down, action.across) for action in (*KING, STAY, EXIT)}
PLACES |= {"P": (-1, -1), "D": (-1, 1)}  # Taxi's pickup and dropoff


class CellContent(NamedTuple):
    """All that one cell shows."""

    background: int
    shaded: bool = False
    value: float | None = None
    visited: bool = True
    arrows: str = ""
    route: str = ""  # the one of `arrows` that the greedy route takes
    wrong: bool = False
    action_values: tuple[tuple[str, float], ...] = ()
    is_fixture: bool = False  # the agent never acts there
    texture: str = ""
    name: str = ""
    tag: str = ""
    reward: float | None = None
    marker: str = ""
    has_wall_on_right: bool = False


class Canvas:
    def __init__(self, content: CellContent, width: int, height: int, theme: Theme) -> None:
        self.content, self.width, self.height, self.theme = content, width, height, theme
        self.rows = [[(" ", Pen())] * width for _ in range(height)]

    def put(
        self, row: int, col: int, text: str, colour: Foreground, bold: bool = False, underline: bool = False
    ) -> None:
        pen = Pen(colour, bold, underline)
        for offset, char in enumerate(text):
            if 0 <= col + offset < self.width and 0 <= row < self.height:
                self.rows[row][col + offset] = (char if cell_len(char) == 1 else "?", pen)

    def centre(self, row: int, text: str, colour: Foreground, bold: bool = False) -> None:
        self.put(row, max((self.width - len(text) + 1) // 2, 0), text, colour, bold)

    def arrows(self, row: int, col: int, text: str) -> None:
        content = self.content
        has_room = len(text) == 1 and self.height > 1 and self.width > 4 and not content.action_values
        margin = " " if has_room else ""
        for place, arrow in enumerate(text, col):
            if content.wrong:
                self.put(row, place, arrow, Foreground.BAD, bold=True)
            elif content.route and (arrow == content.route or len(text) < len(content.arrows)):
                marked = margin + arrow.translate(_ON_ROUTE) + margin
                self.put(row, place - len(margin), marked, Foreground.ROUTE, bold=True)
            else:
                self.put(row, place, arrow, Foreground.STRONG if content.visited else Foreground.FAINT)

    def lines(self) -> tuple[Line, ...]:
        return tuple([self._segment(*run) for run in _runs(row)] for row in self.rows)

    def _segment(self, text: str, pen: Pen) -> Segment:
        style = self.theme.style(pen, self.content.background, self.content.shaded)
        return Segment(ascii_of(text) if self.theme.ascii else text, style)


def _runs(row: list[tuple[str, Pen]]) -> list[tuple[str, Pen]]:
    """Characters joined into as few pieces as can be. A space looks the same in most pens."""
    runs = row[:1]
    for char, pen in row[1:]:
        text, last = runs[-1]
        shows_in_space = last.underline or Foreground.ROUTE in (pen.colour, last.colour)
        if pen == last or (char == " " and not shows_in_space):
            runs[-1] = (text + char, last)
        else:
            runs.append((char, pen))
    return runs


def arrows_within(content: CellContent, room: int) -> str:
    fits = len(content.arrows) <= max(room - 1 if content.wrong else room, 1)
    text = content.arrows if fits else _SPOKES.get(content.arrows, "✳")
    return ("✗" + text)[: max(room, 1)] if content.wrong else text


def value_within(content: CellContent, room: int, theme: Theme) -> str:
    if content.value is None:
        return ""
    if content.visited:
        return theme.spelt(
            roomy(content.value, room) if room < 6 else fitted(content.value, room, 3 if room < 9 else 4)
        )
    initial = f"({fitted(content.value, room - 2)})"
    return initial if (content.value or room > 10) and len(initial) <= room else "·"


def reward_within(content: CellContent, room: int) -> str:
    if content.reward is None:
        return ""
    plus = "+" if content.reward > 0 else ""
    number = plus + fitted(content.reward, max(room - 2 - len(plus), 4))
    if len(number) + 6 <= room:
        return f"r = {number}"
    return f"r={number}" if len(number) + 2 <= room else ""


def marker_within(content: CellContent, room: int) -> str:
    return content.marker if len(content.marker) <= room else content.marker[-1:]


def value_colour(content: CellContent) -> Foreground:
    return Foreground.TEXT if content.visited else Foreground.DIM


def marker_colour(content: CellContent) -> Foreground:
    return Foreground.BAD if content.marker == "✗" else Foreground.S
