import pytest

from tdtui import load_world
from tdtui.drawing.grid.geometry import Needs
from tdtui.drawing.layout import Wanted, arrange
from tdtui.drawing.lines import Box
from tdtui.drawing.panels.arrangements import ARRANGEMENTS, PanelRoom, panel_boxes
from tdtui.session.view_state import Panel

CASES = {
    "two rows": (
        120,
        20,
        "step",
        [("step", 69, 10), ("code", 51, 10), ("curve", 69, 10), ("recent", 51, 10)],
    ),
    "a pair": (120, 9, "truth", [("truth", 69, 9), ("recent", 51, 9)]),
    "a column of three": (71, 40, "step", [("step", 71, 10), ("curve", 71, 19), ("code", 71, 11)]),
    "the step above another": (80, 18, "code", [("step", 80, 8), ("code", 80, 10)]),
    "one panel": (80, 14, "step", [("step", 80, 14)]),
}


def arranged(world, width, height, **wanted):
    return arrange(Wanted(Needs(load_world(world)), **wanted), width, height - 2)


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_each_arrangement_tiles_its_room(name):
    width, height, focus, expected = CASES[name]
    room = PanelRoom(Box(3, 5, width, height), Panel(focus), 8)
    assert next(key for key, each in ARRANGEMENTS.items() if each.fits(room)) == name
    boxes = panel_boxes(room)
    assert [(panel, box.width, box.height) for panel, box in boxes] == expected
    cells = [(x, y) for x in range(3, 3 + width) for y in range(5, 5 + height)]
    assert {sum(box.holds(*cell) for _, box in boxes) for cell in cells} == {1}


@pytest.mark.parametrize(("world", "beside"), [("cliff", False), ("frozen-lake", True)])
def test_two_wide_worlds_are_stacked_and_two_square_ones_stand_side_by_side(world, beside):
    first, second = arranged(world, 80, 24, learners=2, step_height=3, has_compasses=False).grids
    assert (second.x >= first.x + first.width, second.y > first.y + first.height) == (beside, not beside)


def test_a_tall_world_on_a_wide_screen_has_its_panels_beside_it():
    layout = arranged("four-rooms", 200, 30)
    (grid,) = layout.grids
    assert all(box.x >= grid.x + grid.width for _, box in layout.panels)


def test_the_big_lake_gets_two_lines_a_cell_and_its_compasses_go_beside_it():
    layout = arranged("frozen-lake-8x8", 80, 24)
    assert layout.geometry.tile.height == 2
    assert [panel for panel, _ in layout.panels] == ["step"]
    assert layout.side.x >= layout.grids[0].x + layout.grids[0].width
