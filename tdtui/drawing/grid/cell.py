"""Drawing one cell, at any size from one character up."""

from functools import lru_cache

from tdtui.drawing.grid.content import (
    PLACES,
    Canvas,
    CellContent,
    arrows_within,
    marker_colour,
    marker_within,
    reward_within,
    value_colour,
    value_within,
)
from tdtui.drawing.grid.qcell import draw_action_values
from tdtui.drawing.lines import Line
from tdtui.drawing.theme import Background, Foreground, Theme
from tdtui.number_format import fitted


def _draw_fixture(canvas: Canvas) -> None:
    """A wall, terminal, cliff or teleport: it has a name and a reward, and never a value."""
    content, width, height = canvas.content, canvas.width, canvas.height
    foreground = {
        Background.LOSS: Foreground.BAD,
        Background.GAIN: Foreground.GOOD,
        Background.WALL: Foreground.FAINT,
    }.get(Background(content.background), Foreground.TEXT)
    reward = reward_within(content, width)
    name = content.name if len(content.name) <= width else content.name[:1]
    if content.name == "END" and not reward and content.reward is not None:
        # With no room for both, a terminal's reward says more than its name.
        number = ("+" if content.reward > 0 else "") + fitted(content.reward, width)
        name = number if len(number) <= width else "+" if content.reward > 0 else "-"
    if height == 1 and reward:
        texts = [f"{name[:1]} {reward}" if name and len(reward) + 2 < width else reward]
    else:
        texts = [text for text in (name, reward) if text]
    for row in range(height if content.texture in ("▒", "░") else int(len(texts) < height)):
        canvas.put(row, 0, content.texture * width, foreground)
    top = (height - len(texts) + len(content.texture)) // 2
    for row, text in enumerate(texts, top):
        canvas.centre(row, text, foreground, bold=text is name)
    if content.marker and top + len(texts) < height:
        canvas.centre(height - 1, marker_within(content, width), marker_colour(content), bold=True)
    elif content.marker:
        canvas.put(0, 0, content.marker[-1], marker_colour(content), bold=True)


def _sign_colour(content: CellContent) -> Foreground:
    """A cell's corner shows its marker, or else its tag."""
    return marker_colour(content) if content.marker else Foreground.STRONG


def _draw_one_line(canvas: Canvas) -> None:
    content, width = canvas.content, canvas.width
    sign = content.marker[-1:] or content.tag[:1]
    if width < 5 or content.value is None:
        arrows = arrows_within(content, width - len(sign)) or "·"
        canvas.arrows(0, max((width - len(arrows) + len(sign)) // 2, 0), arrows)
        if width > 1 or content.marker not in ("•", "s"):
            canvas.put(0, 0, sign, _sign_colour(content), bold=True)
        return
    # At 5 wide, the sign shares its place with the gap between two cells.
    margin = 1 if width > 7 else 0
    value = value_within(content, min(max(width - 2 - margin, 4 if not sign else 3), 6), canvas.theme)
    arrows = arrows_within(content, width - len(value) - 1)
    start = max(width - len(value) - len(arrows) - margin, 0) if arrows else (width - len(value) + 1) // 2
    canvas.put(0, start, value, value_colour(content))
    canvas.arrows(0, start + len(value), arrows)
    canvas.put(0, 0, sign if start else "", _sign_colour(content), bold=True)


def _draw_two_lines(canvas: Canvas) -> None:
    content, width = canvas.content, canvas.width
    sign = marker_within(content, 4 if width > 10 else 1) or (
        content.tag if len(content.tag) * 2 + 4 <= width else content.tag[:1]
    )
    if content.arrows in ("", "×") and (reward := reward_within(content, width - len(sign))):
        canvas.put(0, (width - len(reward) + len(sign) + 1) // 2, reward, Foreground.DIM)
    else:
        arrows = arrows_within(content, width - len(sign[:1]))
        canvas.arrows(0, max((width - len(arrows) + 1) // 2, len(sign)), arrows)
    canvas.put(0, 0, sign, _sign_colour(content), bold=True)
    value = value_within(content, min(max(width - 1, 4), 8), canvas.theme)
    if content.arrows != "×" and (reward := reward_within(content, width - len(value) - 1)):
        canvas.put(1, 0, value, value_colour(content))
        canvas.put(1, width - len(reward), reward, Foreground.DIM)
    else:
        canvas.centre(1, value, value_colour(content))


def _draw_narrow(canvas: Canvas) -> None:
    """Neighbours put their values on different lines, so that these can use the whole width."""
    content, width = canvas.content, canvas.width
    arrows = arrows_within(content, width - 1)
    canvas.arrows(0, (width - len(arrows) + 1) // 2, arrows)
    canvas.centre(
        2 if content.shaded else 1, value_within(content, width, canvas.theme), value_colour(content)
    )
    canvas.centre(3, marker_within(content, width - 1) or content.tag[:1], marker_colour(content), bold=True)


def _draw_compass(canvas: Canvas, middle: int, reach: int) -> None:
    for arrow in canvas.content.arrows:
        down, across = PLACES[arrow]
        centre = canvas.width // 2
        canvas.arrows(
            middle + down if down or across else middle - 1,
            centre + (across * reach if down or across else 1),
            arrow,
        )
    if canvas.content.wrong:
        canvas.put(0, canvas.width - 2, "✗", Foreground.BAD, bold=True)


def _draw_tall(canvas: Canvas) -> None:
    content, width, height = canvas.content, canvas.width, canvas.height
    middle = (height - 1) // 2
    value = value_within(content, width - 1 if height < 5 else width - 5, canvas.theme)
    if content.arrows == "×":
        canvas.centre(middle - 1, "exit", Foreground.DIM)
    elif set(content.arrows) <= set(PLACES) and (
        height >= 5 or (content.value is None and len(content.arrows) > 1 and not content.marker)
    ):
        _draw_compass(canvas, middle, len(value) // 2 + 2 if value else 2 if width > 4 else 1)
    else:
        arrows = arrows_within(content, width)
        canvas.arrows(middle if content.value is None else middle - 1, (width - len(arrows) + 1) // 2, arrows)
    canvas.centre(
        middle,
        value or ("" if content.arrows else "·"),
        value_colour(content),
        bold=content.background == Background.AGENT,
    )
    reward = reward_within(content, width)
    if height > 3:
        canvas.put(0 if height > 4 else height - 1, int(width > 8), content.tag, Foreground.STRONG)
    note = content.marker if content.marker and (content.marker != "•" or not reward) else reward
    if height == 3:
        has_room = len(content.tag) * 2 + len(note) <= width
        canvas.put(2 if has_room else 0, 0, content.tag if has_room else content.tag[:1], Foreground.STRONG)
    row = height - 1 if height != 4 else 2
    if note == reward:
        canvas.centre(row, note, Foreground.DIM)
    else:
        canvas.centre(row, marker_within(content, width), marker_colour(content), bold=True)
    if content.marker.endswith("●") and height >= 7 and width >= 12 and not canvas.theme.ascii:
        for row, half in enumerate(("▄██▄", "▀██▀"), height - 3):
            canvas.centre(row, half, Foreground.STRONG)


@lru_cache(maxsize=8192)
def draw_cell(content: CellContent, width: int, height: int, theme: Theme) -> tuple[Line, ...]:
    canvas = Canvas(content, width, height, theme)
    if content.action_values:
        draw_action_values(canvas)
    elif content.is_fixture:
        _draw_fixture(canvas)
    elif width < 5 and height >= 4:
        _draw_narrow(canvas)
    else:
        (_draw_one_line, _draw_two_lines, _draw_tall)[min(height, 3) - 1](canvas)
    if content.has_wall_on_right and width > 1:
        for row in range(height):
            canvas.put(row, width - 1, "┃", Foreground.STRONG)
    return canvas.lines()
