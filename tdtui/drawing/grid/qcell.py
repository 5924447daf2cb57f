"""A cell with a value for each action: in compass positions, or else as a list."""

from collections.abc import Sequence

from tdtui.drawing.grid.content import PLACES, Canvas, arrows_within
from tdtui.drawing.theme import Foreground
from tdtui.number_format import fitted


def draw_action_values(canvas: Canvas) -> None:
    content, width, height = canvas.content, canvas.width, canvas.height
    count = len(content.action_values)
    as_compass = count > 1 and fits_compass([arrow for arrow, _ in content.action_values], width, height)
    for index, (arrow, value) in enumerate(content.action_values):
        is_best = arrow in content.arrows and content.visited
        foreground = Foreground.STRONG if is_best else Foreground.DIM
        if not content.visited:
            foreground = Foreground.FAINT
        elif arrow == content.route:
            foreground = Foreground.GOOD
        if as_compass:
            down, across = PLACES[arrow]
            label = arrow if arrow.isalpha() else ""
            room = min(width // 3 - 1 if count > 4 else (width - 2) // 2, 7)
            text = label + canvas.theme.spelt(fitted(value, room - len(label), 3 if room < 7 else 4))
            row = (height - 1) // 2 + down * (2 if height >= 7 else 1)
            reach = min(width // 3, 9) if count > 4 else min(width // 4 + 1, 6)
            # The first column stays empty, to part this cell's values from its neighbour's.
            col = min(max(width // 2 + across * reach - len(text) // 2, 1), width - len(text))
        else:
            number = canvas.theme.spelt(fitted(value, min(width - 2, 6)))
            text = arrow + number.rjust(min(width - 2, 6))
            row, col = (height - count) // 2 + index, (width - len(text) + 1) // 2
        canvas.put(row, col, text, foreground, bold=is_best, underline=is_best)
    if as_compass and count <= 8 and content.visited:
        canvas.arrows((height - 1) // 2, width // 2, arrows_within(content, 1))
    sign = content.marker or content.tag
    if not (as_compass and count > 4 and height < 5):
        canvas.put(
            0,
            0,
            sign if as_compass and len(sign) <= (width - 5) // 2 else sign[-1:],
            Foreground.S if content.marker else Foreground.STRONG,
            bold=True,
        )
    elif content.marker.endswith("●"):
        canvas.put(0, 0, "●", Foreground.S, bold=True)


def fits_compass(arrows: Sequence[str], width: int, height: int) -> bool:
    has_room = width >= (18 if len(arrows) > 4 else 12) and height >= (3 if len(arrows) > 2 else 1)
    return has_room and set(arrows) <= set(PLACES)
