"""Putting a world's map into text: cell by cell where it stands, or drawn afresh."""

import re
from collections.abc import Mapping
from itertools import accumulate

from tdtui.world.files.keys import is_toml, read_toml
from tdtui.world.files.parse import drawing_in
from tdtui.world.files.rows import Row
from tdtui.world.model import World

Rows = list[list[str]]


def symbol_rows(world: World) -> Rows:
    rows: Rows = world.each(lambda cell: cell.symbol, object).reshape(world.shape).tolist()
    return rows


def arrow_rows(world: World) -> Rows:
    assert world.policy is not None
    drawn = [
        "".join(action.arrow for action in world.chosen(state, bits) if not action.is_exit) or "."
        for state, bits in enumerate(world.policy.tolist())
    ]
    return [drawn[start : start + world.shape[1]] for start in range(0, len(drawn), world.shape[1])]


def drawing(rows: Rows, separator: str = "") -> str:
    rows = [[symbol or "." for symbol in row] for row in rows]
    width = max(len(symbol) for row in rows for symbol in row)
    if separator.strip(" ") or width == 1:
        return "\n".join(separator.join(row) for row in rows)
    return "\n".join(" ".join(symbol.rjust(width) for symbol in row) for row in rows)


def patched(text: str, key: str, cells: Mapping[str, str | float], old: Rows, new: Rows) -> str:
    """`text` with only the cells that differ replaced. The caller checks that it still reads right."""
    is_bare = not is_toml(text)
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    position = 0 if is_bare else text.find("=", read_toml(text).offset(key))
    pieces, copied = [], 0
    for row, before, after in zip(drawing_in(text, key, cells).rows, old, new, strict=True):
        if is_bare:
            position = max(position, line_starts[row.line - 1])
        if (found := text.find(row.text, position)) >= 0:
            position = found
        else:  # The row is a list, with quotes and commas that its own text lacks.
            row = Row(row.line, row.text, row.cells)
            position = max(text.find("[", position), position)
        offsets = row.offsets(text, position)
        blank = "" if row.separator else " "
        for start, written, was, symbol in zip(offsets, row.cells, before, after, strict=True):
            if symbol != was:
                width = len(written) if row.separator == " " else 0
                pieces += [text[copied:start], (symbol or blank).rjust(width)]
                copied = start + len(written or blank)
        position = offsets[-1] + len(row.cells[-1])
    return "".join(pieces) + text[copied:]


def notes_around(text: str, rows: list[Row]) -> tuple[str, str]:
    """The words above a bare map, and those beside or below it. Its size and its brackets are not words."""
    lines, first = text.split("\n"), rows[0].line - 1
    for row in rows:
        comment = re.search(r"""["'\]],?\s+(#.*)""", lines[row.line - 1])
        lines[row.line - 1] = comment[1] if comment else ""
    above, below = (
        "\n".join(line for line in part if re.search(r"[^\W\d]{2}", line) and not line.rstrip().endswith("["))
        for part in (lines[:first], lines[first:])
    )
    return above, below
