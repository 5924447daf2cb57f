"""Cutting the lines of a map into cells, however they are separated."""

import ast
import csv
import re
import textwrap
import warnings
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from tdtui.errors import TdtuiError
from tdtui.textfile import as_pasted
from tdtui.world.cells import is_number

_QUOTES = "\"'“”‘’"


@dataclass(frozen=True)
class Row:
    line: int
    text: str
    cells: tuple[str, ...] = ()

    def place(self, index: int) -> str:
        """Where cell `index` stands in the file."""
        start = end = 0
        for cell in self.cells[: index + 1]:
            start = max(self.text.find(cell, end), end)
            end = start + len(cell)
        return f"line {self.line}, column {start + 1}"


class Splitter:
    """Splits rows into cells. A symbol that the file declares is never taken for a separator."""

    def __init__(self, declared: Collection[str], is_wall: Callable[[str], bool]) -> None:
        self.declared = declared
        self.is_wall = is_wall

    def separator(self, rows: list[Row]) -> str | None:
        for separator in "\t;,|":
            inside = sum(separator in row.text.strip(" \t" + separator) for row in rows)
            on_every_line = all(separator in row.text for row in rows)
            # Tabs and commas at the ends of lines are indents and list commas, unless all else is single cells.
            blank_floor = on_every_line and all(len(row.text.strip(" \t" + separator)) <= 2 for row in rows)
            if separator not in self.declared and (
                2 * inside > len(rows) or blank_floor or (inside and on_every_line)
            ):
                return separator
        return None

    def split(self, rows: list[Row]) -> list[Row]:
        if separator := self.separator(rows):
            return [replace(row, cells=_fields(row, separator)) for row in rows]
        lines = [self._unwrapped(row.text) for row in rows]
        if self._has_wall_border(lines):
            cells = [tuple(char.strip() for char in line) for line in lines]
        elif any(len(line.split()) > 1 for line in lines) or self._is_one_column(lines):
            cells = [self._words(line) for line in lines]
        else:
            cells = [tuple(line) for line in lines]
        return [replace(row, cells=found) for row, found in zip(rows, cells, strict=True)]

    def _unwrapped(self, text: str) -> str:
        return text.strip().strip("".join(char for char in _QUOTES + ",;" if char not in self.declared))

    def _words(self, line: str) -> tuple[str, ...]:
        return tuple(word if word in self.declared else word.strip(_QUOTES) for word in line.split())

    def _has_wall_border(self, lines: list[str]) -> bool:
        border = {*lines[0], *lines[-1], *(line[:1] for line in lines), *(line[-1:] for line in lines)}
        return len(lines) > 2 and all(char.strip() and self.is_wall(char) for char in border)

    def _is_one_column(self, lines: list[str]) -> bool:
        single = all(len(line) == 1 or is_number(line) or line in self.declared for line in lines)
        return single and len({len(line) for line in lines}) > 1


def _fields(row: Row, separator: str) -> tuple[str, ...]:
    try:
        fields = next(csv.reader([row.text], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise TdtuiError(f"line {row.line}: {error}. Separate every cell in the same way.") from None
    return tuple(field.strip().strip(_QUOTES) for field in fields)


def numbered_lines(text: str, first_line: int, declared: Collection[str]) -> list[Row]:
    """The lines of `text`. A list pasted from Python or JSON gives a line for each of its items."""
    text = as_pasted(text).replace("\u200b", "").replace("\ufeff", "").replace("\x1a", "")
    if "[" in text and "[" not in declared:
        if pasted := _pasted_list(text, first_line):
            return pasted
        # A printed NumPy array, or a list for each line.
        text = re.sub(r"(?m)^[ \t]*\[+|\]+,?[ \t]*$", lambda found: " " * len(found[0]), text)
    return [Row(number, line) for number, line in enumerate(text.split("\n"), first_line)]


def _pasted_list(text: str, first_line: int) -> list[Row]:
    start, end = text.index("["), text.rfind("]") + 1
    first_line += text.count("\n", 0, start)
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(textwrap.dedent(text[start:end]), mode="eval").body
        items = ast.literal_eval(tree)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return []
    if not isinstance(tree, ast.List):
        return []
    if all(len(str(item)) == 1 or is_number(str(item)) for item in items) and not any(
        isinstance(item, str) and len(item) > 2 and item.isdigit() for item in items
    ):
        return [Row(first_line, as_line(items))]
    return [
        Row(first_line + node.lineno - 1, as_line(item)) for node, item in zip(tree.elts, items, strict=True)
    ]


def as_line(item: object) -> str:
    """One row of a map that was given as a list."""
    return "\t".join(map(str, item)) if isinstance(item, list | tuple) else str(item)
