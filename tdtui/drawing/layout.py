"""Sharing the screen between the grids and the panels. The grid comes first."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from tdtui.drawing.grid.geometry import Geometry, geometry_of
from tdtui.drawing.lines import Box
from tdtui.drawing.panels.arrangements import NARROW, WIDE, PanelRoom, panel_boxes
from tdtui.session.view_state import Panel
from tdtui.world.model import World

# Heights of panels, title included.
TWO_ROWS, USUAL_PANEL, SQUEEZED_PANEL = 16, 6, 4


@dataclass(frozen=True)
class Layout:
    geometry: Geometry
    grids: tuple[Box, ...]  # with two learners, each has a line above it for its name
    legend: Box
    panels: tuple[tuple[Panel, Box], ...]


@dataclass(frozen=True)
class Wanted:
    world: World
    per_action: bool
    learners: int
    focus: Panel


class Grids(NamedTuple):
    geometry: Geometry
    learners: int
    side_by_side: bool

    @property
    def height(self) -> int:
        if self.learners == 1:
            return self.geometry.height
        return (self.geometry.height + 1) * (1 if self.side_by_side else 2)

    def boxes(self, width: int, top: int) -> tuple[Box, ...]:
        geometry, share = self.geometry, width // 2 if self.side_by_side else width
        left = max((share - geometry.width - (geometry.left - 1)) // 2, 0)
        corners = [(left, top)]
        if self.learners > 1:
            second = (left + share, top + 1) if self.side_by_side else (left, top + geometry.height + 2)
            corners = [(left, top + 1), second]
        return tuple(Box(x, y, geometry.width, geometry.height) for x, y in corners)


def _grids(wanted: Wanted, width: int, height: int) -> Grids:
    if wanted.learners == 1:
        return Grids(geometry_of(wanted.world, wanted.per_action, width, height), 1, False)
    beside = Grids(geometry_of(wanted.world, wanted.per_action, width // 2 - 1, height - 1), 2, True)
    above = Grids(geometry_of(wanted.world, wanted.per_action, width, height // 2 - 1), 2, False)
    return max(beside, above, key=lambda grids: grids.geometry.merit)


def _least_panel_height(wanted: Wanted, height: int) -> int:
    if wanted.focus is Panel.CELL and height >= 18:
        return min(wanted.world.most_actions + 4, height // 2)
    if (wanted.learners > 1 or wanted.focus in (Panel.TRUTH, Panel.CODE, Panel.TYPICAL)) and height >= 20:
        return 8
    return USUAL_PANEL if height >= 14 else SQUEEZED_PANEL if height >= 9 else 0


def _above_the_panels(wanted: Wanted, step_height: int, width: int, height: int) -> Grids:
    def leaving(panel_height: int) -> Grids:
        return _grids(wanted, width, height - 1 - panel_height)

    least, is_wide = _least_panel_height(wanted, height), width >= WIDE + NARROW
    two_rows = max(TWO_ROWS, height * 2 // 5) if is_wide else step_height + USUAL_PANEL
    choices = [leaving(room) for room in (two_rows, step_height) if least < room < height - 4]
    choices.append(leaving(least))
    # The panel gives up a few lines where that lets the whole world show.
    if not choices[-1].geometry.is_whole:
        if wanted.learners == 1 and least > USUAL_PANEL and wanted.focus is not Panel.CELL:
            choices.append(leaving(USUAL_PANEL))
        elif wanted.per_action and least == USUAL_PANEL and leaving(SQUEEZED_PANEL).geometry.is_whole:
            choices.append(leaving(SQUEEZED_PANEL))
    # Once cells are this tall, more panels are worth more than bigger cells.
    enough = 2 if wanted.learners > 1 else 4 if not is_wide and step_height < 8 else 3
    return max(
        choices, key=lambda grids: (*grids.geometry.merit[:2], min(grids.geometry.cell_height, enough))
    )


@lru_cache(maxsize=32)
def arrange(wanted: Wanted, step_height: int, width: int, height: int) -> Layout:
    """`height` is what lies between the header and the footer. `step_height` is what a step takes to explain."""
    grids, column = _above_the_panels(wanted, step_height, width, height), max(WIDE + 2, width // 3)
    top, room, area = 1, width, Box(0, grids.height + 2, width, height - grids.height - 1)
    if width >= 2 * column:
        left_of_the_panels = _grids(wanted, width - column, height - 1)
        if left_of_the_panels.geometry.merit[:3] > grids.geometry.merit[:3]:
            grids, room = left_of_the_panels, width - column
            top, area = 1 + (height - 1 - grids.height) // 2, Box(room, 1, column, height)
    panels = (
        panel_boxes(PanelRoom(area, wanted.focus, wanted.learners, step_height)) if area.height > 1 else ()
    )
    return Layout(grids.geometry, grids.boxes(room, top), Box(0, top + grids.height, room, 1), panels)


def arrange_slide(wanted: Wanted, caption: int, width: int, height: int) -> Layout:
    """The legend is the rule between the grid and the panel. The caption takes the last lines."""
    panel = (4 if wanted.learners == 1 else 2) if wanted.focus is Panel.STEP else 5
    grids = _grids(wanted, width, height - caption - panel - 1)
    if wanted.per_action and not grids.geometry.is_whole:
        with_no_panel = _grids(wanted, width, height - caption - 1)
        grids = with_no_panel if with_no_panel.geometry.is_whole else grids
    spare = max(height - caption - 1 - grids.height, 0)
    panel = min(spare, panel + 2 if wanted.focus is Panel.STEP else 16)
    legend = Box(0, height - caption - panel, width, 1)
    panels = ((wanted.focus, Box(0, legend.y, width, panel + 1)),) if panel else ()
    return Layout(grids.geometry, grids.boxes(width, 1 + (spare - panel) // 2), legend, panels)
