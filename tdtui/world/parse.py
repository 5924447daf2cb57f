"""From the text of a world file to a World."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from tdtui.errors import TdtuiError, at, printable, quoted
from tdtui.quantities import fraction, number, whole
from tdtui.settings import Policy, Settings, find_setting
from tdtui.world.actions import ARROWS, MOVE_SETS
from tdtui.world.cells import Cell, Kind, built_in_cell, is_built_in
from tdtui.world.dynamics import check_size
from tdtui.world.keys import LEARNING_KEYS, WORLD_KEYS, Table, is_toml, read_toml
from tdtui.world.legend import declared_cell, legend_of, overridden_cell
from tdtui.world.maptext import MapText, exact_map, find_map
from tdtui.world.model import Overrides, World
from tdtui.world.policymap import read_policy
from tdtui.world.rows import Row, Splitter, as_line, numbered_lines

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
    file = read_toml(text) if is_toml(text) else _bare(text)
    number_kind = file.choice("number_cells", {"terminal": Kind.TERMINAL, "exit": Kind.EXIT}, Kind.TERMINAL)
    tables = file.cells()
    declared = {symbol: declared_cell(symbol, table, number_kind) for symbol, table in tables.items()}
    declared |= {symbol: overridden_cell(symbol, kind, number_kind) for symbol, kind in (cells or {}).items()}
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
        max_steps=file.get("max_steps", lambda value, key: whole(value, key, 1), 1_000_000),
        policy=None,
        settings=_settings(file),
        number_kind=number_kind,
        text=text,
        overrides=Overrides(dict(cells or {}), slip, step_reward),
    )
    check_world(world, tables)
    if "policy" in file.values:
        arrows = {arrow: Cell(arrow, Kind.FLOOR) for arrow in ARROWS}
        world = replace(world, policy=read_policy(_drawing(file, "policy", declared | arrows), world))
    return world


def _drawing(file: Table, key: str, declared: Mapping[str, Cell]) -> MapText:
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

    def is_wall(symbol: str) -> bool:
        cell = declared.get(symbol) or built_in_cell(symbol, Kind.TERMINAL)
        return cell is not None and cell.kind is Kind.WALL

    return find_map(
        lines,
        Splitter(declared, is_wall),
        lambda symbol: symbol in declared or is_built_in(symbol),
        has_prose=not file.text,
    )


def _bare(text: str) -> Table:
    """A text that is only a map. Settings in it would pass for prose, so they are refused."""
    keys = "|".join(
        key for key in (*WORLD_KEYS[3:], *LEARNING_KEYS) if key not in ("policy", "cells", "learning")
    )
    found = re.search(rf"(?im)(?:^|[{{,])[ \t]*[\"']?({keys})[\"']?[ \t]*[=:]", text)
    if found:
        line = text.count("\n", 0, found.start(1)) + 1
        raise TdtuiError(
            f'line {line} sets `{found[1]}`, but there is no `map =` line. Write TOML, with map = """ and the rows.'
        )
    return Table({"map": text}, WORLD_KEYS, "")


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


def _settings(file: Table) -> Settings:
    settings = Settings(policy=Policy.WORLD if "policy" in file.values else Policy.RANDOM)
    learning = file.learning()
    for key, value in learning.values.items():
        with learning.at(key):
            find_setting(key).parse(value)
    with file.at("learning"):
        return settings.changed(learning.values)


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


def bare_map(world: World) -> MapText:
    """Where the map is, in the text of a world that has no TOML."""
    declared = {
        symbol: overridden_cell(symbol, kind, Kind.TERMINAL) for symbol, kind in world.overrides.cells.items()
    }
    return _drawing(_bare(world.text), "map", declared)
