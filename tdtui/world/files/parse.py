"""From the text of a world file to a World."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from tdtui.errors import TdtuiError, at, printable, quoted
from tdtui.quantities import USUAL_TIME_LIMIT, fraction, number, whole
from tdtui.settings import Policy, Settings, find_setting
from tdtui.world.actions import ARROWS, MOVE_SETS
from tdtui.world.cells import Cell, Kind
from tdtui.world.dynamics import check_size
from tdtui.world.files.doubts import refuse_other_formats, refuse_other_meanings
from tdtui.world.files.keys import WORLD_KEYS, Table, is_toml, read_toml
from tdtui.world.files.legend import declared_cell, legend_of, overridden_cell
from tdtui.world.files.maptext import MapText, exact_map, find_map
from tdtui.world.files.rows import Row, as_line, numbered_lines
from tdtui.world.mdp import Ints
from tdtui.world.model import Overrides, World

STRONGEST_WIND = 99


def parse_world(
    text: str,
    name: str = "World",
    *,
    cells: Mapping[str, str | float] | None = None,
    slip: float | str | None = None,
    step_reward: float | str | None = None,
) -> World:
    """Read a TOML world or a bare map. The keyword arguments override the text."""
    if not is_toml(text):
        refuse_other_formats(text)
    world = world_from(_file_of(text), name, Overrides(dict(cells or {}), slip, step_reward))
    return replace(world, text=text)


def _file_of(text: str) -> Table:
    return read_toml(text) if is_toml(text) else Table({"map": text}, WORLD_KEYS, "")


def _number_kind(file: Table) -> Kind:
    return file.choice("number_cells", {"terminal": Kind.TERMINAL, "exit": Kind.EXIT}, Kind.TERMINAL)


def declared_cells(file: Table, cells: Mapping[str, str | float]) -> dict[str, Cell]:
    kind = _number_kind(file)
    declared = {symbol: declared_cell(symbol, table, kind) for symbol, table in file.cells().items()}
    return declared | {symbol: overridden_cell(symbol, meaning, kind) for symbol, meaning in cells.items()}


def drawing_in(text: str, key: str, cells: Mapping[str, str | float]) -> MapText:
    """Where the `map` or the `policy` is, in the text of a world."""
    file = _file_of(text)
    return _drawing(file, key, declared_cells(file, cells))


def world_from(file: Table, name: str, overrides: Overrides) -> World:
    number_kind, declared = _number_kind(file), declared_cells(file, overrides.cells)
    slip, step_reward = overrides.slip, overrides.step_reward
    drawing = _drawing(file, "map", declared)
    legend = legend_of(drawing, declared, number_kind)
    index = {cell.symbol: place for place, cell in enumerate(legend)}
    _refuse_near_misses(declared, legend)
    step = file.get("step_reward", number, 0.0) if step_reward is None else number(step_reward, "step reward")
    columns = drawing.shape[1]
    world = World(
        name=file.words("name") or printable(drawing.title or name),
        description=file.words("description"),
        shape=drawing.shape,
        legend=legend,
        layout=np.array([index[symbol] for row in drawing.rows for symbol in row.cells], np.int32),
        moves=file.choice("moves", MOVE_SETS, MOVE_SETS["compass"]),
        step_reward=step,
        bump_reward=file.get("bump_reward", number, step),
        slip=file.get("slip", fraction, 0.0) if slip is None else fraction(slip, "slip"),
        slip_to_any=file.choice("slip_to", {"sides": False, "any": True}, False),
        wind=file.get("wind", lambda value, _: read_wind(value, columns), (0,) * columns),
        gusts=file.choice("gusts", {"true": True, "false": False}, False),
        max_steps=file.get("max_steps", lambda value, key: whole(value, key, 1), USUAL_TIME_LIMIT),
        policy=None,
        settings=_settings(file),
        number_kind=number_kind,
        overrides=overrides,
    )
    if _is_bare(file):
        refuse_other_meanings(world, drawing, declared)
        rows, lines = {row.line for row in drawing.rows}, enumerate(file.values["map"].split("\n"), 1)
        skipped = tuple(
            number for number, line in lines if number not in rows and any(map(str.isalnum, line))
        )
        world = replace(world, skipped_lines=skipped)
    check_world(world, file.cells())
    if "policy" in file.values:
        world = replace(world, policy=_read_policy(_drawing(file, "policy", declared), world))
    return world


def _is_bare(file: Table) -> bool:
    return not file.text and isinstance(file.values.get("map"), str)


def _drawing(file: Table, key: str, symbols: Collection[str]) -> MapText:
    declared = {*symbols, *ARROWS} if key == "policy" else symbols
    if key not in file.values:
        raise TdtuiError(f"there is no `{key}` key at the top of the file. Add one.")
    value, first_line = file.values[key], file.first_line_of(key)
    if value and isinstance(value, list) and all(isinstance(item, list) and item for item in value):
        return exact_map(
            [Row(line, as_line(item), tuple(map(str, item))) for line, item in enumerate(value, first_line)]
        )
    if isinstance(value, list):
        lines = [Row(line, as_line(item)) for line, item in enumerate(value, first_line)]
    elif isinstance(value, str):
        lines = numbered_lines(value, first_line, declared)
    else:
        raise TdtuiError(f'{file.place(key)}: `{key}` must be text. Put its rows between two """.')
    return find_map(lines, declared, _is_bare(file))


def _refuse_near_misses(declared: Mapping[str, Cell], legend: Sequence[Cell]) -> None:
    """`[cells.g]` or `[cells.goal]`, beside a map that has only `G`, would silently do nothing."""
    used = {cell.symbol for cell in legend}
    for symbol, cell in product(declared.keys() - used, legend):
        is_near = symbol.lower() in (cell.symbol.lower(), cell.kind) or symbol.lstrip(
            "+"
        ) == cell.symbol.lstrip("+")
        if is_near and cell.symbol not in declared:
            raise TdtuiError(
                f"{quoted(symbol)} is declared, but the map has {quoted(cell.symbol)}. "
                "Declared symbols match exactly: write both the same way."
            )


def read_wind(value: object, columns: int) -> tuple[int, ...]:
    pushes = value if isinstance(value, list) else str(value).replace(",", " ").split()
    if len(pushes) != columns:
        raise TdtuiError(f"the map has {columns} columns and `wind` lists {len(pushes)}. Give one for each.")
    return tuple(whole(push, "wind", -STRONGEST_WIND, STRONGEST_WIND) for push in pushes)


def _read_policy(text: MapText, world: World) -> Ints:
    """The `policy` key is a second map, of arrows. Each is one bit, and several in a cell are equally likely."""
    if text.shape != world.shape:
        raise TdtuiError(
            "line {}: the policy is {}×{} and the map {}×{}. Give it a symbol for each cell.".format(
                text.rows[0].line, *text.shape, *world.shape
            )
        )
    policy = np.zeros(len(world.layout), np.int64)
    for state in np.flatnonzero(world.acts).tolist():
        row, col = world.position(state)
        actions, arrows = world.actions(state), text.rows[row].cells[col]
        drawn = set(actions) if actions[0].is_exit else {ARROWS.get(arrow) for arrow in arrows}
        if not drawn or not drawn <= set(actions):
            raise TdtuiError(
                f"{text.rows[row].place(col)}: the policy needs an arrow for cell ({row}, {col}), "
                f"not {quoted(arrows)}. Use {' '.join(action.arrow for action in actions)}, or ^ > v <."
            )
        policy[state] = sum(1 << index for index, action in enumerate(actions) if action in drawn)
    return policy


def _settings(file: Table) -> Settings:
    settings = Settings(policy=Policy.WORLD if "policy" in file.values else Policy.RANDOM)
    learning = file.learning()
    for key, value in learning.values.items():
        with learning.at(key):
            find_setting(key).parse(value)
    with file.at("learning"):
        settings = settings.changed(learning.values)
    # A file's ε is for the algorithms that learn Q.
    return settings if settings.learns_q else replace(settings, epsilon=0.0)


def check_world(world: World, tables: Mapping[str, Table] | None = None) -> None:
    """Refuse a world that can't be run. With the file's tables, an error has its line."""
    for cell in world.cells_used:
        if cell.to is None:
            continue
        found = world.find(cell.to)
        with tables[cell.symbol].at("to") if tables else at(f"teleport {quoted(cell.symbol)}"):
            if len(found) != 1:
                raise TdtuiError(
                    f"the map has {len(found)} cells {quoted(cell.to)}. A teleport needs just one."
                )
            if (kind := world.cell(found[0]).kind) in (Kind.WALL, Kind.CLIFF):
                raise TdtuiError(f"a teleport cannot lead to a {kind}. Choose another cell for `to`.")
    check_size(world)
    if not len(world.starts):
        raise TdtuiError("the agent has nowhere to start. Add a start `S` or a floor cell `.` to the map.")
