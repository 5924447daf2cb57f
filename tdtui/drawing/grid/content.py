"""What one cell shows, and a canvas of its size to put that on."""

from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment

from tdtui.drawing.lines import Line
from tdtui.drawing.theme import Ink, Look, ascii_of, style
from tdtui.number_format import fitted, roomy
from tdtui.world.actions import EXIT, KING, STAY

_ON_ROUTE = str.maketrans("↑→↓←↗↘↙↖", "⇑⇒⇓⇐⇗⇘⇙⇖")
# A tie in one character: a spoke for each tied direction.
_SPOKES = dict(
    zip(["↑↓", "←→", "↑→", "↓→", "←↓", "←↑", "↑↓→", "←↓→", "←↑↓", "←↑→", "←↑↓→"], "↕↔└┌┐┘├┬┤┴┼", strict=True)
)
PLACES = {action.arrow: (action.down, action.across) for action in (*KING, STAY, EXIT)}
PLACES |= {"P": (-1, -1), "D": (-1, 1)}  # Taxi's pickup and dropoff


class Face(NamedTuple):
    """All that one cell shows."""

    paper: int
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
    def __init__(self, face: Face, width: int, height: int, look: Look) -> None:
        self.face, self.width, self.height, self.look = face, width, height, look
        self.rows = [[(" ", Ink.TEXT, False, False)] * width for _ in range(height)]

    def put(
        self, row: int, col: int, text: str, ink: Ink, bold: bool = False, underline: bool = False
    ) -> None:
        for offset, char in enumerate(text):
            if 0 <= col + offset < self.width and 0 <= row < self.height:
                self.rows[row][col + offset] = (char if cell_len(char) == 1 else "?", ink, bold, underline)

    def centre(self, row: int, text: str, ink: Ink, bold: bool = False, underline: bool = False) -> None:
        self.put(row, max((self.width - len(text) + 1) // 2, 0), text, ink, bold, underline)

    def arrows(self, row: int, col: int, text: str) -> None:
        face = self.face
        padded = len(text) == 1 and self.height > 1 and self.width > 4 and not face.action_values
        for offset, arrow in enumerate(text):
            if face.wrong:
                self.put(row, col + offset, arrow, Ink.BAD, bold=True)
            elif face.route and (arrow == face.route or len(text) < len(face.arrows)):
                self.put(
                    row,
                    col - padded + offset,
                    f"{' ' * padded}{arrow.translate(_ON_ROUTE)}{' ' * padded}",
                    Ink.ROUTE,
                    bold=True,
                )
            else:
                self.put(row, col + offset, arrow, Ink.STRONG if face.visited else Ink.FAINT)

    def lines(self) -> tuple[Line, ...]:
        look, face = self.look, self.face
        lines = []
        for row in self.rows:
            runs: list[tuple[str, tuple[Ink, bool, bool]]] = []
            for char, ink, bold, underline in row:
                if runs and (
                    runs[-1][1] == (ink, bold, underline)
                    or (char == " " and not runs[-1][1][2] and Ink.ROUTE not in (ink, runs[-1][1][0]))
                ):
                    runs[-1] = (runs[-1][0] + char, runs[-1][1])
                else:
                    runs.append((char, (ink, bold, underline)))
            lines.append(
                [
                    Segment(
                        ascii_of(text) if look.ascii else text,
                        style(look.palette, look.own_page, ink, face.paper, bold, underline, face.shaded),
                    )
                    for text, (ink, bold, underline) in runs
                ]
            )
        return tuple(lines)


def arrows_within(face: Face, room: int) -> str:
    text = face.arrows if len(face.arrows) <= max(room - face.wrong, 1) else _SPOKES.get(face.arrows, "✳")
    return ("✗" + text)[: max(room, 1)] if face.wrong else text


def value_within(face: Face, room: int, look: Look) -> str:
    if face.value is None:
        return ""
    if face.visited:
        return look.spelt(
            roomy(face.value, room) if room < 6 else fitted(face.value, room, 3 if room < 9 else 4)
        )
    initial = f"({fitted(face.value, room - 2)})"
    return initial if (face.value or room > 10) and len(initial) <= room else "·"


def reward_within(face: Face, room: int) -> str:
    if face.reward is None:
        return ""
    number = "+" * (face.reward > 0) + fitted(face.reward, max(room - 2 - (face.reward > 0), 4))
    return next(
        (text for text in (f"r = {number}", f"r={number}") if len(text) <= room - (" " in text) * 2), ""
    )


def marker_within(face: Face, room: int) -> str:
    return face.marker if len(face.marker) <= room else face.marker[-1:]


def value_ink(face: Face) -> Ink:
    return Ink.TEXT if face.visited else Ink.DIM


def marker_ink(face: Face) -> Ink:
    return Ink.BAD if face.marker == "✗" else Ink.S
