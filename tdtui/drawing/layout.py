"""Sharing the screen between the grids and the panels. The grid comes first."""

from dataclasses import dataclass
from functools import lru_cache

from tdtui.drawing.grid.geometry import Geometry, geometry_of
from tdtui.drawing.lines import Box
from tdtui.session.session import Panel
from tdtui.world.model import World

# Heights and widths of panels, title included.
TWO_ROWS = 16
WIDE, NARROW = 69, 51


@dataclass(frozen=True)
class Layout:
    geometry: Geometry
    grids: tuple[Box, ...]  # with two learners, each has a line above it for its name
    legend: Box
    panels: tuple[tuple[Panel, Box], ...]


def _grids(world: World, per_action: bool, count: int, width: int, height: int) -> tuple[Geometry, bool]:
    """The geometry of each grid, and whether they stand side by side."""
    if count == 1:
        return geometry_of(world, per_action, width, height), False
    beside = geometry_of(world, per_action, width // 2 - 1, height - 1)
    above = geometry_of(world, per_action, width, height // 2 - 1)
    return max((beside, True), (above, False), key=lambda choice: choice[0].merit)


@lru_cache(maxsize=32)
def arrange(
    world: World, per_action: bool, count: int, focus: Panel, step_height: int, width: int, height: int
) -> Layout:
    """`height` is what lies between the header and the footer. `step_height` is what a step takes to explain."""
    least = 6 if height >= 14 else 4 if height >= 9 else 0
    if focus is Panel.CELL and height >= 18:
        least = min(world.most_actions + 4, height // 2)
    elif (count > 1 or focus in (Panel.TRUTH, Panel.CODE, Panel.TYPICAL)) and height >= 20:
        least = 8
    two_rows = max(TWO_ROWS, height * 2 // 5) if width >= WIDE + NARROW else step_height + 6
    rooms = [room for room in (two_rows, step_height) if least < room < height - 4] + [least]
    choices = [_grids(world, per_action, count, width, height - 1 - room) for room in rooms]
    if count == 1 and least > 6 and focus is not Panel.CELL and not choices[-1][0].is_whole:
        choices.append(_grids(world, per_action, count, width, height - 1 - 6))
    if per_action and not choices[-1][0].is_whole and least == 6:
        squeezed = _grids(world, per_action, count, width, height - 1 - 4)
        choices += [squeezed] * squeezed[0].is_whole
    # Once cells are this tall, more panels are worth more than bigger cells.
    enough = 2 if count > 1 else 4 if width < WIDE + NARROW and step_height < 8 else 3
    geometry, beside = max(choices, key=lambda c: (*c[0].merit[:2], min(c[0].cell_height, enough)))

    column = max(WIDE + 2, width // 3)
    if width >= 2 * column:
        tall, tall_beside = _grids(world, per_action, count, width - column, height - 1)
        if tall.merit[:3] > geometry.merit[:3]:
            used = tall.height if count == 1 else (tall.height + 1) * (1 if tall_beside else 2)
            top = 1 + (height - 1 - used) // 2
            grids = _placed(tall, count, tall_beside, width - column, top)
            panels = _panels(Box(width - column, 1, column, height), focus, count, step_height)
            return Layout(tall, grids, Box(0, top + used, width - column, 1), panels)
    grids = _placed(geometry, count, beside, width, 1)
    bottom = grids[-1].y + grids[-1].height
    rest = Box(0, bottom + 1, width, height - bottom)
    return Layout(
        geometry,
        grids,
        Box(0, bottom, width, 1),
        _panels(rest, focus, count, step_height) if rest.height > 1 else (),
    )


def arrange_slide(
    world: World, per_action: bool, count: int, focus: Panel, caption: int, width: int, height: int
) -> Layout:
    """The legend is the rule between the grid and the panel. The caption takes the last lines."""
    panel = (4 if count == 1 else 2) if focus is Panel.STEP else 5
    geometry, beside = _grids(world, per_action, count, width, height - caption - panel - 1)
    if (
        per_action
        and not geometry.is_whole
        and (squeezed := _grids(world, per_action, count, width, height - caption - 1))[0].is_whole
    ):
        geometry, beside = squeezed
    used = _placed(geometry, count, beside, width, 0)[-1]
    spare = max(height - caption - 1 - used.y - used.height, 0)
    panel = min(spare, panel + 2 if focus is Panel.STEP else 16)
    grids = _placed(geometry, count, beside, width, 1 + (spare - panel) // 2)
    legend = Box(0, height - caption - panel, width, 1)
    return Layout(geometry, grids, legend, ((focus, Box(0, legend.y, width, panel + 1)),) * (panel > 0))


def _placed(geometry: Geometry, count: int, beside: bool, width: int, top: int) -> tuple[Box, ...]:
    share, title = width // count if beside else width, int(count > 1)
    margin = max((share - geometry.width - (geometry.left - 1)) // 2, 0)
    return tuple(
        Box(
            margin + index * share * beside,
            top + title + index * (geometry.height + 1) * (not beside),
            geometry.width,
            geometry.height,
        )
        for index in range(count)
    )


def _panels(area: Box, focus: Panel, learners: int, step_height: int) -> tuple[tuple[Panel, Box], ...]:
    is_narrow = focus in (Panel.CODE, Panel.RECENT)
    second = Panel.CURVE if focus is Panel.STEP or is_narrow else focus
    first_height = 9 + (area.height > 15) + 4 * (learners > 1 and area.height > 20)
    if focus is Panel.CELL:
        first_height = max(min(first_height, area.height - 12), 7)
    rows: list[tuple[list[Panel], int]]
    if area.width >= WIDE + NARROW:
        top = [Panel.STEP, Panel.CODE] + [Panel.ROUTE] * (area.width >= 170 and focus is not Panel.ROUTE)
        rows = [(top, first_height), ([second, Panel.RECENT], area.height - first_height)]
        if area.height < 15:
            pair = (
                [Panel.STEP, focus]
                if is_narrow
                else [focus, Panel.RECENT if focus is Panel.CURVE else Panel.CURVE]
            )
            rows = [(pair, area.height)]
    elif area.height >= 36:
        curve = (area.height - first_height - 10) * 3 // 5
        rows = [([Panel.STEP], first_height), ([second], curve), ([Panel.CODE], 10)]
        rows.append(([Panel.RECENT], area.height - first_height - curve - 10))
    elif (
        area.height >= step_height + (8 if focus is not Panel.STEP else 3) and learners == 1
    ) or area.height >= 16:
        step = step_height + (area.height >= 16) if focus is Panel.STEP else step_height
        below = focus if is_narrow else second if area.height - step >= 6 else Panel.RECENT
        rows = [([Panel.STEP], step), ([below], area.height - step)]
    elif learners > 1 and focus is Panel.STEP and area.height >= 8:
        rows = [([Panel.STEP], 3), ([Panel.CURVE], area.height - 3)]
    else:
        rows = [([focus], area.height)]

    boxes, y = [], area.y
    for panels, height in rows:
        side = max(NARROW, area.width * 3 // 10) if len(panels) < 3 else NARROW
        widths = [area.width - side * (len(panels) - 1)] + [side] * (len(panels) - 1)
        x = area.x
        for panel, width in zip(panels, widths, strict=True):
            boxes.append((panel, Box(x, y, width, height)))
            x += width
        y += height
    return tuple(boxes)
