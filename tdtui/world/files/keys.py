"""The tables of a TOML world file, with errors that give the line of the key at fault."""

import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager
from functools import partial
from typing import Any, TypeVar

from tdtui.errors import TdtuiError, at, look_up, printable, quoted, suggestion
from tdtui.settings import SETTINGS
from tdtui.textfile import as_pasted

T = TypeVar("T")

DEEPEST = 20
WORLD_KEYS = (
    *("name", "description", "map", "step_reward", "bump_reward", "moves", "slip", "slip_to"),
    *("wind", "gusts", "number_cells", "max_steps", "policy", "cells", "learning"),
)
CELL_KEYS = ("kind", "reward", "label", "value", "to", "on", "reward_sd", "actions")
LEARNING_KEYS = [each.name.replace("-", "_") for each in SETTINGS if each.name not in ("seed", "policy")]


class Table:
    """Keys match in any case, and with `-` for `_`."""

    def __init__(
        self, values: object, known: Collection[str], text: str, header: str = "", start: int = 0
    ) -> None:
        self.text = text
        self.start = start
        self.values: dict[str, Any] = {}
        if not isinstance(values, dict):
            raise TdtuiError(f"{self._line_at(start)}: write {header} on a line of its own, above its keys.")
        for written, value in values.items():
            key = written.lower().replace("-", "_")
            if key not in known or key in self.values:
                raise TdtuiError(f"{self.place(key)}: {self._misplaced(written, key, known, header)}")
            self.values[key] = value

    def _misplaced(self, written: str, key: str, known: Collection[str], header: str) -> str:
        if key in self.values:
            return f"{quoted(written)} is given twice. Delete one."
        if key in WORLD_KEYS:
            return f"{quoted(written)} belongs above `{header}`. Move it to the top of the file."
        if key in LEARNING_KEYS:
            return f"{quoted(written)} belongs under `[learning]`. Move it there."
        return f"{quoted(written)} is unknown. {suggestion(key, known)}"

    def offset(self, key: str, start: int | None = None) -> int:
        """Where `key` is given a value, or opens a table."""
        start = self.start if start is None else start
        name = re.escape(key).replace("_", "[-_]")
        pattern = rf"""(?im)(?:^|[.{{,\[])[ \t]*["']?({name})["']?[ \t]*[=.\]]"""
        found = re.compile(pattern).search(self.text, start)
        return found.start(1) if found else start

    def _line_at(self, offset: int) -> str:
        return f"line {self.text.count(chr(10), 0, offset) + 1}"

    def place(self, key: str) -> str:
        return self._line_at(self.offset(key))

    def at(self, key: str) -> AbstractContextManager[None]:
        return at(partial(self.place, key))

    def first_line_of(self, key: str) -> int:
        """The line on which a multi-line value starts: TOML drops a line end after the opening quotes."""
        offset = self.offset(key)
        rest = self.text[offset:].partition("\n")[0]
        line = self.text.count("\n", 0, offset) + 1
        return line + 1 if rest.endswith(('"""', "'''", "[")) else line

    def get(self, key: str, read: Callable[[Any, str], T], default: T) -> T:
        if key not in self.values:
            return default
        with self.at(key):
            return read(self.values[key], key)

    def choice(self, key: str, options: Mapping[str, T], default: T) -> T:
        return self.get(key, lambda value, name: look_up(value, options, f"`{name}` value"), default)

    def words(self, key: str) -> str:
        return " ".join(printable(str(self.values.get(key, ""))).split())

    def learning(self) -> "Table":
        values = self.values.get("learning", {})
        return Table(values, LEARNING_KEYS, self.text, "[learning]", self.offset("learning"))

    def cells(self) -> dict[str, "Table"]:
        declared = self.values.get("cells", {})
        if not isinstance(declared, dict):
            raise TdtuiError(f"{self.place('cells')}: write `[cells.X]` above the keys of symbol X.")
        start = self.offset("cells")
        return {
            symbol: Table(
                values, CELL_KEYS, self.text, f"[cells.{printable(symbol)}]", self.offset(symbol, start)
            )
            for symbol, values in declared.items()
        }


def is_toml(text: str) -> bool:
    return re.search(r"(?im)^[ \t]*map[ \t]*=", text) is not None


def read_toml(text: str) -> Table:
    nested = rf"(?:[\[{{]\s*(?:\w+\s*=\s*)?){{{DEEPEST + 1}}}|^\[*(?:[\w-]+\.){{{DEEPEST}}}[\w.-]+ *[=\]]"
    if re.search(nested, text, re.MULTILINE):
        raise TdtuiError(
            f"lists or tables are nested more than {DEEPEST} deep, which no world needs. Flatten them."
        )
    try:
        values = tomllib.loads(as_pasted(text))
    except (ValueError, RecursionError) as error:
        raise TdtuiError(
            f'this is not valid TOML: {error}. Put text and fractions in straight quotes ("2/3"), the map '
            'between two """, decimals with a point (0.5), and odd symbols in quotes ([cells."*"]).'
        ) from None
    return Table(values, WORLD_KEYS, text)
