"""Drawing one cell, at any size from one character up."""

from functools import lru_cache

from tdtui.drawing.grid.content import (
    PLACES,
    Canvas,
    Face,
    arrows_within,
    marker_ink,
    marker_within,
    reward_within,
    value_ink,
    value_within,
)
from tdtui.drawing.grid.qcell import draw_action_values
from tdtui.drawing.lines import Line
from tdtui.drawing.theme import Ink, Look, Paper
from tdtui.number_format import fitted


def _draw_fixture(canvas: Canvas) -> None:
    """A wall, terminal, cliff or teleport: it has a name and a reward, and never a value."""
    face, width, height = canvas.face, canvas.width, canvas.height
    ink = {Paper.LOSS: Ink.BAD, Paper.GAIN: Ink.GOOD, Paper.WALL: Ink.FAINT}.get(Paper(face.paper), Ink.TEXT)
    reward = reward_within(face, width)
    name = face.name if len(face.name) <= width else face.name[:1]
    if face.name == "END" and not reward and face.reward is not None:
        # With no room for both, a terminal's reward says more than its name.
        number = "+" * (face.reward > 0) + fitted(face.reward, width)
        name = number if len(number) <= width else "+" if face.reward > 0 else "-"
    if height == 1 and reward:
        texts = [f"{name[:1]} {reward}" if name and len(reward) + 2 < width else reward]
    else:
        texts = [text for text in (name, reward) if text]
    for row in range(height if face.texture in ("▒", "░") else int(len(texts) < height)):
        canvas.put(row, 0, face.texture * width, ink)
    top = (height - len(texts) + bool(face.texture)) // 2
    for row, text in enumerate(texts, top):
        canvas.centre(row, text, ink, bold=text is name)
    if face.marker and top + len(texts) < height:
        canvas.centre(height - 1, marker_within(face, width), marker_ink(face), bold=True)
    elif face.marker:
        canvas.put(0, 0, face.marker[-1], marker_ink(face), bold=True)


def _sign_ink(face: Face) -> Ink:
    """A cell's corner shows its marker, or else its tag."""
    return marker_ink(face) if face.marker else Ink.STRONG


def _draw_one_line(canvas: Canvas) -> None:
    face, width = canvas.face, canvas.width
    sign = face.marker[-1:] or face.tag[:1]
    if width < 5 or face.value is None:
        arrows = arrows_within(face, width - bool(sign)) or "·"
        canvas.arrows(0, max((width - len(arrows) + bool(sign)) // 2, 0), arrows)
        if width > 1 or face.marker not in ("•", "s"):
            canvas.put(0, 0, sign, _sign_ink(face), bold=True)
        return
    # At 5 wide, the sign shares its place with the gap between two cells.
    value = value_within(face, min(max(width - 2 - (width > 7), 4 if not sign else 3), 6), canvas.look)
    arrows = arrows_within(face, width - len(value) - 1)
    start = (
        max(width - len(value) - len(arrows) - (width > 7), 0) if arrows else (width - len(value) + 1) // 2
    )
    canvas.put(0, start, value, value_ink(face))
    canvas.arrows(0, start + len(value), arrows)
    canvas.put(0, 0, sign if start else "", _sign_ink(face), bold=True)


def _draw_two_lines(canvas: Canvas) -> None:
    face, width = canvas.face, canvas.width
    sign = marker_within(face, 4 if width > 10 else 1) or (
        face.tag if len(face.tag) * 2 + 4 <= width else face.tag[:1]
    )
    if face.arrows in ("", "×") and (reward := reward_within(face, width - len(sign))):
        canvas.put(0, (width - len(reward) + len(sign) + 1) // 2, reward, Ink.DIM)
    else:
        arrows = arrows_within(face, width - bool(sign))
        canvas.arrows(0, max((width - len(arrows) + 1) // 2, len(sign)), arrows)
    canvas.put(0, 0, sign, _sign_ink(face), bold=True)
    value = value_within(face, min(max(width - 1, 4), 8), canvas.look)
    if face.arrows != "×" and (reward := reward_within(face, width - len(value) - 1)):
        canvas.put(1, 0, value, value_ink(face))
        canvas.put(1, width - len(reward), reward, Ink.DIM)
    else:
        canvas.centre(1, value, value_ink(face))


def _draw_narrow(canvas: Canvas) -> None:
    """Neighbours put their values on different lines, so that these can use the whole width."""
    face, width = canvas.face, canvas.width
    arrows = arrows_within(face, width - 1)
    canvas.arrows(0, (width - len(arrows) + 1) // 2, arrows)
    canvas.centre(1 + face.shaded, value_within(face, width, canvas.look), value_ink(face))
    canvas.centre(3, marker_within(face, width - 1) or face.tag[:1], marker_ink(face), bold=True)


def _draw_compass(canvas: Canvas, middle: int, reach: int) -> None:
    for arrow in canvas.face.arrows:
        down, across = PLACES[arrow]
        centre = canvas.width // 2
        canvas.arrows(
            middle + down if down or across else middle - 1,
            centre + (across * reach if down or across else 1),
            arrow,
        )
    if canvas.face.wrong:
        canvas.put(0, canvas.width - 2, "✗", Ink.BAD, bold=True)


def _draw_tall(canvas: Canvas) -> None:
    face, width, height = canvas.face, canvas.width, canvas.height
    middle = (height - 1) // 2
    value = value_within(face, width - 1 if height < 5 else width - 5, canvas.look)
    if face.arrows == "×":
        canvas.centre(middle - 1, "exit", Ink.DIM)
    elif set(face.arrows) <= set(PLACES) and (
        height >= 5 or (face.value is None and len(face.arrows) > 1 and not face.marker)
    ):
        _draw_compass(canvas, middle, len(value) // 2 + 2 if value else 2 if width > 4 else 1)
    else:
        arrows = arrows_within(face, width)
        canvas.arrows(middle - (face.value is not None), (width - len(arrows) + 1) // 2, arrows)
    canvas.centre(
        middle, value or ("" if face.arrows else "·"), value_ink(face), bold=face.paper == Paper.AGENT
    )
    reward = reward_within(face, width)
    if height > 3:
        canvas.put(0 if height > 4 else height - 1, int(width > 8), face.tag, Ink.STRONG)
    note = face.marker if face.marker and (face.marker != "•" or not reward) else reward
    if height == 3:
        has_room = len(face.tag) * 2 + len(note) <= width
        canvas.put(2 if has_room else 0, 0, face.tag if has_room else face.tag[:1], Ink.STRONG)
    row = height - 1 if height != 4 else 2
    if note == reward:
        canvas.centre(row, note, Ink.DIM)
    else:
        canvas.centre(row, marker_within(face, width), marker_ink(face), bold=True)
    if face.marker.endswith("●") and height >= 7 and width >= 12 and not canvas.look.ascii:
        for row, half in enumerate(("▄██▄", "▀██▀"), height - 3):
            canvas.centre(row, half, Ink.STRONG)


@lru_cache(maxsize=8192)
def draw_cell(face: Face, width: int, height: int, look: Look) -> tuple[Line, ...]:
    canvas = Canvas(face, width, height, look)
    if face.action_values:
        draw_action_values(canvas)
    elif face.is_fixture:
        _draw_fixture(canvas)
    elif width < 5 and height >= 4:
        _draw_narrow(canvas)
    else:
        (_draw_one_line, _draw_two_lines, _draw_tall)[min(height, 3) - 1](canvas)
    for row in range(height * face.has_wall_on_right * (width > 1)):
        canvas.put(row, width - 1, "┃", Ink.STRONG)
    return canvas.lines()
