"""A world as the text of a file. What was edited changes, and the rest of the text stays as it was."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import tomlkit

from tdtui.errors import TdtuiError, printable
from tdtui.textfile import as_pasted
from tdtui.world.cells import built_in_cell, cell_keys
from tdtui.world.edits import is_same, rules_of
from tdtui.world.files.keys import is_toml, read_toml
from tdtui.world.files.parse import declared_cells, drawing_in, parse_world
from tdtui.world.files.redraw import Rows, arrow_rows, drawing, notes_around, patched, symbol_rows
from tdtui.world.model import Overrides, World


def world_text(world: World, flags: Overrides | None = None, as_toml: bool = False) -> str:
    """Text that gives this world when it is opened with `flags`. `world.text` is what to start from."""
    flags = flags or Overrides()
    for text in _forms(world, flags):
        with suppress(TdtuiError):
            if (is_toml(text) or not as_toml) and is_same(parse_world(text, **vars(flags)), world):
                return text
    raise TdtuiError("this world can't be written as a file that loads back the same.")


def _forms(world: World, flags: Overrides) -> Iterator[str]:
    """From the smallest change of the text to the largest."""
    yield world.text
    source, before = "", parse_world("S")
    with suppress(TdtuiError):
        before = parse_world(world.text, **vars(replace(flags, cells=world.overrides.cells)))
        source = world.text
    if source and before.shape == world.shape:
        text = patched(source, "map", world.overrides.cells, symbol_rows(before), symbol_rows(world))
        with suppress(TdtuiError, ValueError):
            if before.policy is not None and world.policy is not None:
                text = patched(text, "policy", world.overrides.cells, arrow_rows(before), arrow_rows(world))
            yield _with_keys(world, before, flags, text) if is_toml(text) else text
    if source and not is_toml(source):
        found = drawing_in(source, "map", world.overrides.cells)
        above, below = notes_around(source, found.rows)
        redrawn = drawing(symbol_rows(world), found.rows[0].separator)
        yield "\n\n".join(filter(None, [above, redrawn, below])) + "\n"
        notes = [*above.splitlines(), *below.splitlines()]
        source = "".join(f"# {printable(note)}\n" for note in notes if note.strip())
        if found.title:
            source += tomlkit.dumps({"name": world.name})
    yield _with_keys(world, before, flags, _with_maps(world, source, as_lists=False))
    yield _with_keys(world, before, flags, _with_maps(world, source, as_lists=True))


def _spelling(table: Any, key: str) -> str:
    return next((str(each) for each in table if each.lower().replace("-", "_") == key), key)


def _put(table: Any, key: str, value: object) -> None:
    """None deletes. A list changes item by item, which keeps the comments in it."""
    key = _spelling(table, key)
    if value is None:
        table.pop(key, None)
    elif isinstance(value, list) and isinstance(items := table.get(key), list):
        for index, item in enumerate(value):
            if index == len(items):
                items.append(item)
            elif items[index] != item:
                items[index] = item
        while len(items) > len(value):
            del items[-1]
    elif table.get(key) != value:
        table[key] = int(value) if isinstance(value, float) and value.is_integer() else value


def _with_maps(world: World, source: str, as_lists: bool) -> str:
    """The map and the policy, drawn afresh. Rows that are lists can't be misread, whatever their symbols."""
    document = tomlkit.parse(as_pasted(source))
    drawings: dict[str, Rows] = {"map": symbol_rows(world)}
    if world.policy is None:
        _put(document, "policy", None)
    else:
        drawings["policy"] = arrow_rows(world)
    for key, rows in drawings.items():
        before = document.get(_spelling(document, key))
        if isinstance(before, list):
            _put(
                document, key, rows if as_lists or isinstance(before[0], list) else drawing(rows).split("\n")
            )
        elif as_lists:
            _put(document, key, tomlkit.item(rows).multiline(True))
        else:
            is_spaced = re.search(r"(?m)^ *\S+( +\S+)+ *$", before or "") is not None
            escaped = re.sub(r'(["\\])', r"\\\1", drawing(rows, " " if is_spaced else ""))
            _put(document, key, tomlkit.value(f'"""\n{escaped}\n"""'))
    return tomlkit.dumps(document)


def _with_keys(world: World, before: World, flags: Overrides, source: str) -> str:
    """Sets the rules that differ from those of `before`, and declares the symbols that need it."""
    document, file = tomlkit.parse(as_pasted(source)), read_toml(source)
    unchanged = rules_of(before)
    if "bump_reward" not in file.values:
        unchanged["bump-reward"] = world.step_reward
    if "wind" not in file.values:
        unchanged["wind"] = [0] * world.shape[1]
    for rule, value in rules_of(world).items():
        if value != unchanged[rule]:
            _put(document, rule.replace("-", "_"), value)
    declared = declared_cells(file, {})
    # Bare digits beside a 0 would be taken for codes.
    has_digits = any(cell.symbol[:1].isdigit() and cell.reward for cell in world.cells_used)
    for cell in world.cells_used:
        read_as = declared.get(cell.symbol) or built_in_cell(cell.symbol, world.number_kind)
        is_zero = cell.symbol[:1] == "0" and cell.reward is None and cell.symbol not in declared
        if cell.symbol not in flags.cells and (read_as != cell or (is_zero and has_digits)):
            cells = document.setdefault(_spelling(document, "cells"), tomlkit.table(is_super_table=True))
            table = cells.setdefault(cell.symbol or ".", tomlkit.table())
            for key, value in cell_keys(cell).items():
                _put(table, key, value)
    return tomlkit.dumps(document)
