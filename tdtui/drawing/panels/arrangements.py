"""Which panels are shown, and where, in the room that the grid leaves."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from tdtui.drawing.lines import Box
from tdtui.session.view_state import Panel

# The least widths of the first panel in a row, and of the others.
WIDE, NARROW = 69, 51
Rows = list[tuple[list[Panel], int]]  # each with its height


@dataclass(frozen=True)
class PanelRoom:
    area: Box
    focus: Panel
    learners: int
    step_height: int

    @property
    def focus_is_narrow(self) -> bool:
        return self.focus in (Panel.CODE, Panel.RECENT)

    @property
    def second(self) -> Panel:
        """The wide panel that goes with the step."""
        return Panel.CURVE if self.focus is Panel.STEP or self.focus_is_narrow else self.focus

    @property
    def top_height(self) -> int:
        height = self.area.height
        top = 14 if self.learners > 1 and height > 20 else 10 if height > 15 else 9
        return max(min(top, height - 12), 7) if self.focus is Panel.CELL else top


def _two_rows(room: PanelRoom) -> Rows:
    top = [Panel.STEP, Panel.CODE]
    if room.area.width >= 170 and room.focus is not Panel.ROUTE:
        top.append(Panel.ROUTE)
    return [(top, room.top_height), ([room.second, Panel.RECENT], room.area.height - room.top_height)]


def _pair(room: PanelRoom) -> Rows:
    if room.focus_is_narrow:
        return [([Panel.STEP, room.focus], room.area.height)]
    return [([room.focus, Panel.RECENT if room.focus is Panel.CURVE else Panel.CURVE], room.area.height)]


def _column_of_four(room: PanelRoom) -> Rows:
    rest = room.area.height - room.top_height - 10
    second = rest * 3 // 5
    return [
        ([Panel.STEP], room.top_height),
        ([room.second], second),
        ([Panel.CODE], 10),
        ([Panel.RECENT], rest - second),
    ]


def _has_room_under_the_step(room: PanelRoom) -> bool:
    needed = room.step_height + (3 if room.focus is Panel.STEP else 8)
    return room.area.height >= 16 or (room.learners == 1 and room.area.height >= needed)


def _step_above_another(room: PanelRoom) -> Rows:
    height, step = room.area.height, room.step_height
    if height >= 16 and room.focus is Panel.STEP:
        step += 1
    below = room.second if height - step >= 6 else Panel.RECENT
    return [([Panel.STEP], step), ([room.focus if room.focus_is_narrow else below], height - step)]


class Arrangement(NamedTuple):
    fits: Callable[[PanelRoom], bool]
    rows: Callable[[PanelRoom], Rows]


# The first that fits is used.
ARRANGEMENTS = {
    "two rows": Arrangement(
        lambda room: room.area.width >= WIDE + NARROW and room.area.height >= 15, _two_rows
    ),
    "a pair": Arrangement(lambda room: room.area.width >= WIDE + NARROW, _pair),
    "a column of four": Arrangement(lambda room: room.area.height >= 36, _column_of_four),
    "the step above another": Arrangement(_has_room_under_the_step, _step_above_another),
    "two steps above the curve": Arrangement(
        lambda room: room.learners > 1 and room.focus is Panel.STEP and room.area.height >= 8,
        lambda room: [([Panel.STEP], 3), ([Panel.CURVE], room.area.height - 3)],
    ),
    "one panel": Arrangement(lambda room: True, lambda room: [([room.focus], room.area.height)]),
}


def panel_boxes(room: PanelRoom) -> tuple[tuple[Panel, Box], ...]:
    area, boxes, y = room.area, [], room.area.y
    for (first, *others), height in next(each for each in ARRANGEMENTS.values() if each.fits(room)).rows(
        room
    ):
        side = max(NARROW, area.width * 3 // 10) if len(others) < 2 else NARROW
        width = area.width - side * len(others)
        boxes.append((first, Box(area.x, y, width, height)))
        boxes += [
            (panel, Box(area.x + width + index * side, y, side, height)) for index, panel in enumerate(others)
        ]
        y += height
    return tuple(boxes)
