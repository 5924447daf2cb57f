"""Deciding what each cell on screen shows."""

from functools import lru_cache

import numpy as np
from rich.cells import cell_len

from tdtui.drawing.grid.content import CellContent
from tdtui.drawing.grid.heat import Heat
from tdtui.drawing.grid.marks import marks
from tdtui.drawing.theme import Background, Theme
from tdtui.session.scene import Scene
from tdtui.session.views import View
from tdtui.world.actions import EXIT, Action
from tdtui.world.cells import Cell, Kind, is_built_in
from tdtui.world.mdp import Ints

_NAMES = {Kind.GOAL: "GOAL", Kind.HOLE: "HOLE", Kind.CLIFF: "CLIFF", Kind.TERMINAL: "END"}


def _tag(cell: Cell) -> str:
    # A wide symbol, such as an emoji, would push the grid out of line.
    is_narrow = cell_len(cell.symbol) == len(cell.symbol) and "\ufe0f" not in cell.symbol
    own = cell.label or (cell.symbol if is_narrow and not is_built_in(cell.symbol) else "")
    if cell.to is not None:
        return f"{own or cell.symbol}→{cell.to}"
    if cell.kind is Kind.START:
        return f"{own} S" if own else "S"
    return own


def _fixture(cell: Cell, theme: Theme) -> CellContent:
    if cell.kind is Kind.WALL:
        return CellContent(
            Background.WALL, is_fixture=True, texture="▒" if theme.palette is None or theme.ascii else "░"
        )
    if cell.kind is Kind.FLOOR:
        return CellContent(Background.PORTAL, is_fixture=True, name=_tag(cell), reward=cell.reward)
    background = Background.LOSS
    if cell.kind is Kind.GOAL or (cell.kind is Kind.TERMINAL and (cell.reward or 0) > 0):
        background = Background.GAIN
    elif cell.kind is Kind.TERMINAL and not cell.reward:
        background = Background.BAR
    texture = "▼" if cell.kind is Kind.CLIFF else ""
    return CellContent(
        background, is_fixture=True, name=cell.label or _NAMES[cell.kind], reward=cell.reward, texture=texture
    )


@lru_cache(maxsize=2048)
def _arrows(actions: tuple[Action, ...], bits: int) -> str:
    """From left to right, so that they point away from one another."""
    chosen = (action for index, action in enumerate(actions) if bits >> index & 1)
    return "".join(action.arrow for action in sorted(chosen, key=lambda action: (action.across, action.down)))


def contents_of(
    scene: Scene, view: View, heat: Heat, states: Ints, has_numbers: bool, theme: Theme
) -> list[CellContent]:
    world, reading = scene.world, view.read(scene, states)
    backgrounds = np.where(reading.visited, heat.levels(reading.values), Background.UNVISITED)
    row, col = np.divmod(states, world.shape[1])
    # For TD(0), π is there before any visit; a Q table's arrows are not.
    arrows = reading.arrows
    if scene.now.learns_q or view.per_action:
        arrows = np.where(reading.visited, arrows, 0)
    values = reading.values.tolist() if has_numbers and view.numbers else [None] * len(states)
    wrong = np.zeros(len(states), bool) if reading.wrong is None else reading.wrong
    columns = (
        world.layout[states],
        world.acts[states],
        backgrounds,
        np.where(has_numbers, (row + col) % 2, 0),
        reading.visited,
        arrows,
        wrong,
    )
    made: dict[tuple[object, ...], CellContent] = {}

    def make(
        kind: int,
        acts: bool,
        background: int,
        odd: int,
        visited: bool,
        bits: int,
        wrong: bool,
        value: float | None,
    ) -> CellContent:
        cell = world.legend[kind]
        if not acts:
            return _fixture(cell, theme)
        actions = world.actions_on(cell)
        shown = EXIT.arrow if actions == (EXIT,) else _arrows(actions, bits)
        return CellContent(
            background, bool(odd), value, visited, shown, wrong=wrong, tag=_tag(cell), reward=cell.reward
        )

    contents = [
        made.get(key) or made.setdefault(key, make(*key))
        for key in zip(*(column.tolist() for column in columns), values, strict=True)
    ]
    index = dict(zip(states.tolist(), range(len(states)), strict=True))
    if reading.action_values is not None:
        for state, i in index.items():
            pairs = zip(world.actions(state), reading.action_values[i].tolist(), strict=False)
            contents[i] = contents[i]._replace(
                action_values=tuple((action.arrow, value) for action, value in pairs)
            )
    _label_each_cliff_once(contents, index)
    if imported := world.imported:
        cells = world.shown_shape[0] * world.shape[1]
        for state, i in index.items():
            tag = contents[i].tag if imported.slices else world.place(state)
            contents[i] = contents[i]._replace(
                tag=tag, has_wall_on_right=state % cells in imported.walls_on_right
            )
    for mark in marks(scene, view):
        if mark.state in index:
            contents[index[mark.state]] = mark.over(contents[index[mark.state]])
    return contents


def _label_each_cliff_once(contents: list[CellContent], index: dict[int, int]) -> None:
    """A stretch of cliff reads as one thing, with its name and reward in the middle."""
    stretch: list[int] = []
    for state in [*(state for state, i in index.items() if contents[i].texture == "▼"), -2]:
        if stretch and (state != stretch[-1] + 1 or contents[index[state]] != contents[index[stretch[-1]]]):
            bare = contents[index[stretch[0]]]._replace(name="", reward=None)
            del stretch[(len(stretch) - 1) // 2]
            for each in stretch:
                contents[index[each]] = bare
            stretch = []
        stretch.append(state)
