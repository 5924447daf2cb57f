"""Cutting the lines of a map into cells, however they are separated."""

import ast
import csv
import re
import textwrap
import warnings
from collections.abc import Collection
from dataclasses import dataclass, replace

from tdtui.errors import TdtuiError
from tdtui.textfile import as_pasted
from tdtui.world.cells import SYMBOLS, Kind, is_built_in, is_number

_QUOTES = "\"'“”‘’"
_NOT_FLOOR = "".join(symbols for kind, symbols in SYMBOLS.items() if kind is not Kind.FLOOR)


@dataclass(frozen=True)
class Row:
    line: int
    text: str
    cells: tuple[str, ...] = ()
    separator: str = ""  # empty where each character is a cell
    margin: tuple[str, ...] = ()  # what stands before the cells: an indent, empty fields or a row number

    @property
    def is_blank(self) -> bool:
        """A line of tabs is not: it may be a row of empty cells."""
        return not self.text.strip() and "\t" not in self.text

    def cut(self, first: int, last: int | None = None) -> "Row":
        return replace(self, cells=self.cells[first:last], margin=self.margin + self.cells[:first])

    def offsets(self, text: str, start: int = 0) -> list[int]:
        """Where each cell stands in `text`, which has this row from `start` on."""
        found = []
        for cell in (*self.margin, *self.cells):
            found.append(max(text.find(cell, start), start))
            start = found[-1] + len(cell or ("" if self.separator else " "))
            if self.separator.strip(" ") and (end := text.find(self.separator, start)) >= 0:
                start = end + 1 if len(found) < len(self.margin) + len(self.cells) else start
        return found[len(self.margin) :]

    def place(self, index: int) -> str:
        return f"line {self.line}, column {self.offsets(self.text)[index] + 1}"


def _separator(rows: list[Row], declared: Collection[str]) -> str | None:
    has_decimal_commas = all(" " in row.text.strip() and not re.search(r"\D,|,\D", row.text) for row in rows)
    for separator in "\t;|" if has_decimal_commas else "\t;,|":
        inside = sum(separator in row.text.strip(" \t" + separator) for row in rows)
        on_every_line = all(separator in row.text for row in rows)
        # Tabs and commas at the ends of lines are indents and list commas, unless all else is single cells.
        alone = (row.text.strip(" \t" + separator) for row in rows)
        blank_floor = on_every_line and all(
            len(text) <= 2 or is_built_in(text) or text in declared for text in alone
        )
        if separator not in declared and (
            2 * inside > len(rows) or blank_floor or (inside and on_every_line)
        ):
            return separator
    return None


def split(rows: list[Row], declared: Collection[str]) -> list[Row]:
    """The rows with their cells. A symbol that the file declares is never taken for a separator."""
    filled = [row for row in rows if row.text.strip()]
    if filled and (separator := _separator(filled, declared)):
        rows = [replace(row, cells=_fields(row, separator), separator=separator) for row in rows]
        is_boxed = separator == "|" and all(re.fullmatch(r"\s*\|.*\|\s*", row.text) for row in rows)
        return [row.cut(1, -1) for row in rows] if is_boxed else rows
    wrapping = "".join(char for char in _QUOTES + ",;" if char not in declared)
    lines = [row.text.strip().strip(wrapping) for row in filled]
    words = [[word if word in declared else word.strip(_QUOTES) for word in line.split()] for line in lines]
    joined = [
        any(word not in declared and not is_built_in(word) and len(_characters(word)) > 1 for word in each)
        for each in words
    ]
    if len(set(map(len, words))) > 1:
        is_spaced = 2 * sum(joined) <= len(lines) and (1, True) not in zip(
            map(len, words), joined, strict=True
        )
    else:
        is_column = not any(joined) and len(set(map(len, lines))) > 1
        is_spaced = is_column or any(len(each) > 1 for each in words)
    if is_spaced:
        return [
            replace(row, cells=tuple(each), separator=" ") for row, each in zip(filled, words, strict=True)
        ]
    return _by_character(filled, lines, declared)


def _by_character(rows: list[Row], lines: list[str], declared: Collection[str]) -> list[Row]:
    """Spaces are floor."""
    for row in rows:
        if (found := re.search(r"-([1-9])", row.text)) and not {"-", found[1]} & set(declared):
            raise TdtuiError(
                f"line {row.line}, column {found.start() + 1}: `{found[0]}` could be one cell or two. "
                "Separate all the cells with spaces."
            )
    if len(set(map(len, lines))) > 1 and any(" " in line for line in lines):
        # Floor at the ends of a line counts too.
        columns = _drawn_columns(rows)
        lines = [row.text[columns] for row in rows]
    return [
        replace(row, cells=_characters(line), margin=tuple(row.text[: row.text.find(line)]))
        for row, line in zip(rows, lines, strict=True)
    ]


def spaced_out(lines: list[Row], declared: Collection[str]) -> list[Row]:
    """The rows of a map whose floor is spaces, if it is one: its lines have one length, and their gaps differ."""
    filled = [index for index, row in enumerate(lines) if not row.is_blank]
    block = lines[filled[0] : filled[-1] + 1] if filled else []
    symbols = set("".join(row.text for row in block)) - {" ", *declared}
    if len({len(row.text) for row in block}) != 1 or not all(each.upper() in _NOT_FLOOR for each in symbols):
        return []
    if len({tuple(char == " " for char in row.text) for row in block}) == 1:
        return []
    columns = _drawn_columns(block)
    return [
        replace(row, cells=_characters(row.text[columns]), margin=(" ",) * columns.start) for row in block
    ]


def _drawn_columns(rows: list[Row]) -> slice:
    """Without the spaces that every line has at its ends."""
    indent = min(len(row.text) - len(row.text.lstrip()) for row in rows)
    return slice(indent, max(len(row.text.rstrip()) for row in rows))


def _characters(text: str) -> tuple[str, ...]:
    """What the eye sees as one character each, with a space as an empty cell."""
    if text.isascii():
        return tuple(map(str.strip, text))
    import regex

    return tuple(map(str.strip, regex.findall(r"\X", text)))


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
    found = re.search(r"""(?s)\[\s*["'\[#].*["'\],\s\d]\]""", text)
    start, end = found.span() if found else (text.index("["), text.rfind("]") + 1)
    first_line += text.count("\n", 0, start)
    try:
        with warnings.catch_warnings(action="ignore"):
            # NumPy prints these without quotes.
            code = re.sub(r"(?<=[\[ ,])(nan|-?inf)(?=[\],])", r"'\1'", text[start:end])
            tree = ast.parse(textwrap.dedent(code), mode="eval").body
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
