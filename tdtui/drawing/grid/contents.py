"""Deciding what each cell on screen shows of the world and of the view's values."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from tdtui.drawing.grid.content import PLACES, CellContent, Entry
from tdtui.drawing.grid.scale import TOO_SMALL, Scale
from tdtui.drawing.grid.tile import Form, Tile
from tdtui.drawing.palette import Background, Blend, Paint
from tdtui.drawing.theme import Theme
from tdtui.number_format import fitted
from tdtui.session.scene import Scene
from tdtui.session.views import Reading, View
from tdtui.world.actions import EXIT, Action
from tdtui.world.cells import Cell, Kind, is_built_in
from tdtui.world.mdp import Ints

_NAMES = {Kind.GOAL: "GOAL", Kind.HOLE: "HOLE", Kind.CLIFF: "CLIFF", Kind.TERMINAL: "END"}
GAUGE = "▁▂▃▄▅▆▇"


class Grid(NamedTuple):
    """One learner's grid, ready to be drawn."""

    scene: Scene
    view: View
    states: Ints  # on screen, in reading order
    reading: Reading
    scale: Scale
    tile: Tile
    theme: Theme


class Contents:
    """What each cell on screen shows. A large world has thousands of cells, but only a few dozen that differ."""

    def __init__(self, distinct: list[CellContent], which: Ints) -> None:
        self.distinct, self.which = distinct, which

    def __getitem__(self, index: int) -> CellContent:
        content: CellContent = self.distinct[self.which[index]]
        return content

    def __setitem__(self, index: int, content: CellContent) -> None:
        self.which[index] = len(self.distinct)
        self.distinct.append(content)


def _groups(table: Ints) -> tuple[Ints, Ints]:
    """One column of each kind, and the kind of every column."""
    order = np.lexsort(table)
    is_first = np.concatenate([[True], np.diff(table[:, order]).any(axis=0)])
    which = np.empty_like(order)
    which[order] = is_first.cumsum() - 1
    return order[is_first], which


def _tag(cell: Cell) -> str:
    # A wide symbol, such as an emoji, would push the grid out of line.
    is_narrow = cell_len(cell.symbol) == len(cell.symbol) and "\ufe0f" not in cell.symbol
    own = cell.label or (cell.symbol if is_narrow and not is_built_in(cell.symbol) else "")
    if cell.to is not None:
        return f"{own or cell.symbol}→{cell.to}"
    if cell.kind is Kind.START:
        return f"{own} S" if own else "S"
    return own


def _fixture(cell: Cell) -> CellContent:
    if cell.kind is Kind.WALL:
        return CellContent(Background.WALL, is_fixture=True, texture="▒")
    if cell.kind is Kind.FLOOR:
        return CellContent(Background.PORTAL, is_fixture=True, tag=_tag(cell), reward=cell.reward)
    paint = Background.LOSS
    if cell.kind is Kind.GOAL or (cell.kind is Kind.TERMINAL and (cell.reward or 0) > 0):
        paint = Background.GAIN
    elif cell.kind is Kind.TERMINAL and not cell.reward:
        paint = Background.PORTAL
    name, texture = cell.label or _NAMES[cell.kind], "▽" if cell.kind is Kind.CLIFF else ""
    return CellContent(paint, is_fixture=True, tag=name, reward=cell.reward, texture=texture)


@lru_cache(maxsize=2048)
def _arrows(actions: tuple[Action, ...], bits: int) -> str:
    """From left to right, so that they point away from one another."""
    chosen = (action for index, action in enumerate(actions) if bits >> index & 1)
    return "".join(action.arrow for action in sorted(chosen, key=lambda action: (action.across, action.down)))


def initial_text(value: float, room: int) -> str:
    text = f"({fitted(value, room - 2)})"
    return text if len(text) <= room and text[1] not in "<>" else "·"


def _numbers(grid: Grid) -> list[str]:
    number_format, reading = grid.scale.format, grid.reading
    if number_format is None or not grid.view.numbers:
        return []
    # An initial 0 in every cell of a large grid would be clutter.
    shows_zero = grid.tile.icon_rows > 1 and grid.view.shows_table and not grid.scene.now.learns_q
    texts = []
    for value, is_visited in zip(reading.values.tolist(), reading.visited.tolist(), strict=True):
        if is_visited:
            texts.append(number_format.text(value))
        else:
            texts.append(initial_text(value, grid.tile.number_room) if value or shows_zero else "")
    return texts


def _gauge(scale: Scale, heat: int) -> str:
    lowest, highest = scale.heats(np.array([scale.low, scale.high])).tolist()
    return GAUGE[round((heat - lowest) * (len(GAUGE) - 1) / (highest - lowest))] if highest > lowest else ""


def entries_of(grid: Grid, index: int) -> tuple[Entry, ...]:
    """For the cell at this place on screen. An exit's one action is shown as a plain value."""
    reading, number_format = grid.reading, grid.scale.format
    actions = grid.scene.world.actions(int(grid.states[index]))
    if reading.action_values is None or actions in ((), (EXIT,)):
        return ()
    values, best = reading.action_values[index, : len(actions)], int(reading.arrows[index])
    untried = 0 if reading.untried is None else int(reading.untried[index])
    entries = []
    for a, (value, heat) in enumerate(zip(values.tolist(), grid.scale.heats(values).tolist(), strict=True)):
        arrow, is_best, is_tried = actions[a].arrow, bool(best >> a & 1), not untried >> a & 1
        paint: Paint = heat if is_tried else Background.UNVISITED
        number = number_format.text(value) if number_format else ""
        if not is_tried:
            number = initial_text(value, grid.tile.number_room)
        elif not is_best:
            # Neighbours are dimmed by different amounts, so that equal values still make separate wedges.
            paint = Blend(heat, Background.PAGE, 0.2 if PLACES.get(arrow, (0, 0))[0] else 0.35)
        entries.append(Entry(arrow, number, paint, is_best, is_tried))
    return tuple(entries)


def _plain_cells(grid: Grid) -> Contents:
    scene, view, states, reading, scale, tile, theme = grid
    world, nothing = scene.world, np.zeros(len(states), int)
    # For TD(0), π is there before any visit; a Q table's arrows are not.
    arrows = reading.arrows
    if scene.now.learns_q or view.per_action:
        arrows = np.where(reading.visited, arrows, 0)
    # Cells of one line have no gap above and below, so they are shaded like a chessboard.
    is_shaded = (
        np.add(*np.divmod(states, world.shape[1])) % 2 if tile.height == 1 and tile.width > 2 else nothing
    )
    columns = (
        world.layout[states],
        world.acts[states],
        np.where(reading.visited, scale.heats(reading.values), Background.UNVISITED),
        is_shaded,
        arrows,
        nothing if reading.untried is None else reading.untried & arrows,
        nothing if reading.wrong is None else reading.wrong,
    )

    def make(
        kind: int, acts: bool, heat: int, is_shaded: int, bits: int, untried: int, is_wrong: bool, number: str
    ) -> CellContent:
        cell = world.legend[kind]
        if not acts:
            return _fixture(cell)
        actions, is_visited = world.actions_on(cell), heat != Background.UNVISITED
        needs_gauge = is_visited and not number and not theme.has_smooth_colours
        return CellContent(
            Blend(heat, Background.PAGE, 0.15) if is_shaded else heat,
            number,
            is_quiet=not is_visited or not number.strip("0." + TOO_SMALL),
            gauge=_gauge(scale, heat) if needs_gauge else "",
            arrows=EXIT.arrow if actions == (EXIT,) else _arrows(actions, bits),
            untried=_arrows(actions, untried),
            is_wrong=bool(is_wrong),
            tag=_tag(cell),
            reward=cell.reward,
        )

    numbers = _numbers(grid) or [""]
    places: dict[str, int] = {}
    place_of_number = np.array([places.setdefault(number, len(places)) for number in numbers])
    table, distinct = np.array([*columns, nothing + place_of_number], np.int64), list(places)
    firsts, which = _groups(table)
    rows = table[:, firsts].T.tolist()
    return Contents([make(*row, number=distinct[place]) for *row, place in rows], which)  # type: ignore[misc]


def _join_cliffs(grid: Grid, contents: Contents, columns: int) -> None:
    """A stretch of cliff reads as one thing, with its name and reward in the middle."""
    is_cliff = [cell.kind is Kind.CLIFF for cell in grid.scene.world.legend]
    cliffs = np.flatnonzero(np.array(is_cliff)[grid.scene.world.layout[grid.states]]).tolist()
    stretch: list[int] = []
    for index in [*cliffs, -1]:
        if stretch and (
            index != stretch[-1] + 1 or index % columns == 0 or contents[index] != contents[stretch[0]]
        ):
            for place, each in enumerate(stretch):
                contents[each] = contents[each]._replace(span=(place, len(stretch)))
            stretch = []
        stretch.append(index)


def contents_of(grid: Grid, columns: int) -> Contents:
    world, contents = grid.scene.world, _plain_cells(grid)
    if grid.tile.form is not Form.VALUE:
        for index in np.flatnonzero(grid.reading.visited).tolist():
            if entries := entries_of(grid, index):
                contents[index] = contents[index]._replace(
                    entries=entries, paint=Background.UNVISITED, number=""
                )
    _join_cliffs(grid, contents, columns)
    if (imported := world.imported) and not imported.is_map:
        cells = world.shown_shape[0] * world.shape[1]
        for index, state in enumerate(grid.states.tolist()):
            tag = contents[index].tag if imported.slices else world.place(state)
            has_wall = state % cells in imported.walls_on_right
            contents[index] = contents[index]._replace(tag=tag, has_wall_on_right=has_wall)
    return contents
