"""A world as the text of a file, changing as little as possible of the text that it was read from."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import tomlkit

from tdtui.errors import TdtuiError
from tdtui.textfile import as_pasted
from tdtui.world.cells import Cell, built_in_cell
from tdtui.world.edits import is_same, rules_of
from tdtui.world.keys import is_toml, read_toml
from tdtui.world.legend import declared_cell
from tdtui.world.model import World
from tdtui.world.parse import bare_map, parse_world

_DEFAULT_RULES = rules_of(parse_world("S"))


def world_text(world: World) -> str:
    """Text that loads back as the same world. The plainest form that does so is used."""
    for text in _forms(world):
        with suppress(TdtuiError):
            if is_same(parse_world(text), world):
                return text
    raise TdtuiError("this world can't be written as a file that loads back the same.")


def _forms(world: World) -> Iterator[str]:
    yield world.text
    if is_toml(world.text):
        source = as_pasted(world.text)
    else:
        above, below = _prose(world)
        separator = next((each for each in "\t;," if each in bare_map(world).rows[0].text.strip()), "")
        yield "\n\n".join(filter(None, [above, _drawing(_symbols(world), separator), below])) + "\n"
        source = "".join(
            f"# {line}\n" for line in (above + "\n" + below).splitlines() if line and line.isprintable()
        )
        source += tomlkit.dumps({"name": world.name}) if above else ""
    yield _document(world, source, explicit=False)
    yield _document(world, source, explicit=True)


def _prose(world: World) -> tuple[str, str]:
    """The words above and below a bare map."""
    rows, lines = bare_map(world).rows, world.text.split("\n")
    parts = lines[: rows[0].line - 1], lines[rows[-1].line :]
    above, below = (
        "\n".join(line for line in part if re.search(r"[^\W\d]{2}", line) and "[" not in line)
        for part in parts
    )
    return above, below


def _symbols(world: World) -> list[list[str]]:
    rows: list[list[str]] = world.each(lambda cell: cell.symbol or ".", object).reshape(world.shape).tolist()
    return rows


def _arrows(world: World) -> list[list[str]]:
    assert world.policy is not None
    drawn = [
        "".join(action.arrow for action in world.chosen(state, bits) if not action.is_exit) or "."
        for state, bits in enumerate(world.policy.tolist())
    ]
    return [drawn[start : start + world.shape[1]] for start in range(0, len(drawn), world.shape[1])]


def _drawing(rows: list[list[str]], separator: str = "") -> str:
    width = max(len(symbol) for row in rows for symbol in row)
    if separator or width == 1:
        return "\n".join(separator.join(row) for row in rows)
    return "\n".join(" ".join(symbol.rjust(width) for symbol in row) for row in rows)


def _put(table: Any, key: str, value: object) -> None:
    """Keys keep the spelling that they have. None deletes."""
    written = next((each for each in table if each.lower().replace("-", "_") == key), key)
    if value is None:
        table.pop(written, None)
    else:
        table[written] = int(value) if isinstance(value, float) and value.is_integer() else value


def _cell_keys(cell: Cell) -> dict[str, object]:
    return {
        "kind": str(cell.kind),
        "reward": cell.reward,
        "label": cell.label or None,
        "value": cell.value,
        "to": cell.to,
        "on": "leave" if cell.on_leave else None,
        "reward_sd": cell.reward_sd or None,
        "actions": cell.actions if cell.actions > 1 else None,
    }


def _document(world: World, source: str, explicit: bool) -> str:
    """Explicit means rows as lists and every symbol declared, which nothing can misread."""
    document, file = tomlkit.parse(source), read_toml(source)
    before = _DEFAULT_RULES | {"wind": [0] * world.shape[1], "bump-reward": world.step_reward}
    with suppress(TdtuiError):
        before |= {
            key: value
            for key, value in rules_of(parse_world(source, cells=world.overrides.cells)).items()
            if key.replace("-", "_") in file.values
        }
    for rule, value in rules_of(world).items():
        if value != before[rule]:
            _put(document, rule.replace("-", "_"), value)
    for key, rows in (("map", _symbols(world)), ("policy", None if world.policy is None else _arrows(world))):
        text = rows and tomlkit.value('"""\n' + re.sub(r'(["\\])', r"\\\1", _drawing(rows)) + '\n"""')
        _put(document, key, tomlkit.item(rows).multiline(True) if explicit and rows else text)
    declared = {
        symbol: declared_cell(symbol, table, world.number_kind) for symbol, table in file.cells().items()
    }
    cells_key = next((key for key in document if key.lower() == "cells"), "cells")
    for cell in world.cells_used:
        symbol = cell.symbol or "."
        read_as = declared.get(cell.symbol) or built_in_cell(cell.symbol, world.number_kind)
        if explicit or read_as != cell:
            table = document.setdefault(cells_key, tomlkit.table(is_super_table=True)).setdefault(
                symbol, tomlkit.table()
            )
            for key, value in _cell_keys(cell).items():
                _put(table, key, value)
    return tomlkit.dumps(document)
