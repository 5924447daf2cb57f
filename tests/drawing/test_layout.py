import pytest

from tdtui import load_world
from tdtui.drawing.layout import Wanted, arrange
from tdtui.drawing.lines import Box
from tdtui.drawing.panels.arrangements import ARRANGEMENTS, PanelRoom, panel_boxes
from tdtui.session.view_state import Panel

CASES = {
    "two rows": (
        120,
        20,
        "step",
        1,
        [("step", 69, 10), ("code", 51, 10), ("curve", 69, 10), ("recent", 51, 10)],
    ),
    "a pair": (120, 9, "truth", 1, [("truth", 69, 9), ("curve", 51, 9)]),
    "a column of four": (
        71,
        40,
        "step",
        1,
        [("step", 71, 10), ("curve", 71, 12), ("code", 71, 10), ("recent", 71, 8)],
    ),
    "the step above another": (80, 16, "code", 1, [("step", 80, 8), ("code", 80, 8)]),
    "two steps above the curve": (80, 9, "step", 2, [("step", 80, 3), ("curve", 80, 6)]),
    "one panel": (80, 8, "cell", 1, [("cell", 80, 8)]),
}


@pytest.mark.parametrize("name", ARRANGEMENTS)
def test_each_arrangement_tiles_its_room(name):
    width, height, focus, learners, expected = CASES[name]
    room = PanelRoom(Box(3, 5, width, height), Panel(focus), learners, 8)
    assert next(key for key, each in ARRANGEMENTS.items() if each.fits(room)) == name
    boxes = panel_boxes(room)
    assert [(panel, box.width, box.height) for panel, box in boxes] == expected
    cells = [(x, y) for x in range(3, 3 + width) for y in range(5, 5 + height)]
    assert {sum(box.holds(*cell) for _, box in boxes) for cell in cells} == {1}


@pytest.mark.parametrize(("world", "beside"), [("cliff", False), ("frozen-lake", True)])
def test_two_wide_worlds_are_stacked_and_two_square_ones_stand_side_by_side(world, beside):
    first, second = arrange(Wanted(load_world(world), False, 2, Panel.STEP), 8, 80, 22).grids
    assert (second.x >= first.x + first.width, second.y > first.y + first.height) == (beside, not beside)


def test_a_tall_world_on_a_wide_screen_has_its_panels_beside_it():
    layout = arrange(Wanted(load_world("four-rooms"), False, 1, Panel.STEP), 8, 200, 28)
    (grid,) = layout.grids
    assert all(box.x >= grid.x + grid.width for _, box in layout.panels)
