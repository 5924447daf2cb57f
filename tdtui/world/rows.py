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

    @property
    def is_blank(self) -> bool:
        """A line of tabs is not: it may be a row of empty cells."""
        return not self.text.strip() and "\t" not in self.text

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
        has_decimal_commas = all(
            " " in row.text.strip() and not re.search(r"\D,|,\D", row.text) for row in rows
        )
        for separator in "\t;|" if has_decimal_commas else "\t;,|":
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
        if not any(row.text.strip() for row in rows):
            return []
        if separator := self.separator([row for row in rows if row.text.strip()]):
            is_boxed = separator == "|" and all(re.fullmatch(r"\s*\|.*\|\s*", row.text) for row in rows)
            return [
                replace(row, cells=_fields(row, separator)[1:-1] if is_boxed else _fields(row, separator))
                for row in rows
            ]
        rows = [row for row in rows if row.text.strip()]
        lines = [self._unwrapped(row.text) for row in rows]
        if self._is_a_picture(lines):
            cells = [tuple(char.strip() for char in line) for line in lines]
        elif any(len(line.split()) > 1 for line in lines) or self._is_one_column(lines):
            cells = [self._words(line) for line in lines]
            self._refuse_stray_spaces(rows, cells)
        else:
            cells = [tuple(line) for line in lines]
            self._refuse_joined_numbers(rows)
        return [replace(row, cells=found) for row, found in zip(rows, cells, strict=True)]

    def _refuse_stray_spaces(self, rows: list[Row], words: list[tuple[str, ...]]) -> None:
        is_joined = any(len(each) == 1 and len(each[0]) > 1 and not is_number(each[0]) for each in words)
        for row, each in zip(rows, words, strict=True):
            if is_joined and len(each) > 1:
                raise TdtuiError(
                    f"line {row.line} has spaces between its cells, or a comment, and other rows have none. "
                    "Write floor as `.`, and put notes under a blank line."
                )

    def _refuse_joined_numbers(self, rows: list[Row]) -> None:
        for row in rows:
            if (found := re.search(r"-([1-9])", row.text)) and not {"-", found[1]} & set(self.declared):
                raise TdtuiError(
                    f"line {row.line}, column {found.start() + 1}: `{found[0]}` could be one cell or two. "
                    "Separate all the cells with spaces."
                )

    def _unwrapped(self, text: str) -> str:
        return text.strip().strip("".join(char for char in _QUOTES + ",;" if char not in self.declared))

    def _words(self, line: str) -> tuple[str, ...]:
        return tuple(word if word in self.declared else word.strip(_QUOTES) for word in line.split())

    def _is_a_picture(self, lines: list[str]) -> bool:
        """Inside a border of walls, spaces are floor. The border may have the start and the goal in it."""
        border = {*lines[0], *lines[-1], *(line[:1] for line in lines), *(line[-1:] for line in lines)}
        is_framed = len(set(map(len, lines))) == 1 and len(border - set("SGsg")) == 1 and " " not in border
        return len(lines) > 2 and (is_framed or all(char.strip() and self.is_wall(char) for char in border))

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
