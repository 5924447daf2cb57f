"""Telling the lines of a map from the titles and notes around it.

A line with words is a note, unless it touches the map and has the map's shape. Then it is a row with a mistake.
"""

import re
from collections.abc import Callable
from itertools import groupby

from tdtui.errors import TdtuiError
from tdtui.world.cells import SYMBOLS, Kind
from tdtui.world.files.rows import Row

SEPARATORS = ' \t,;"'
_FIELD_END = re.compile(r"[\t,;|]")


def _fields(row: Row) -> list[str]:
    fields = _FIELD_END.split(row.text)
    return [field.strip(' "') for field in fields] if len(fields) > 1 else row.text.split()


def _strange_letters(row: Row, is_known: Callable[[str], bool]) -> set[str]:
    """The letters of its words that the file gives no meaning."""
    if _FIELD_END.search(row.text) and all(map(is_known, set(_fields(row)))):
        return set()
    words = re.findall(r"[^\W\d_]{2,}|(?<=^# )\w\w", row.text)
    return {letter for letter in set("".join(words)) if not is_known(letter)}


def without_prose(lines: list[Row], is_known: Callable[[str], bool]) -> list[Row]:
    blocks = [list(block) for is_blank, block in groupby(lines, lambda row: row.is_blank) if not is_blank]
    plain = {row.line: row for block in blocks for row in block if not _strange_letters(row, is_known)}
    likely = list(plain.values()) or max(blocks, key=len, default=[])
    if len(plain) == sum(map(len, blocks)):
        return _one_map(blocks)
    in_likely = {row.line for row in likely if row.text.strip("-= ")}
    is_double_spaced = len(likely) > 1 and all(len(block) == 1 for block in blocks)
    model = likely[len(likely) // 2]
    shape = _fields(model)
    if not _FIELD_END.search(model.text) and not all(map(is_known, shape)):
        shape = [model.text.strip()]  # Each character is a cell.
    # Where floor is written out, empty fields are only a spreadsheet's way to fill a line up.
    writes_floor = any(
        field.upper() in (*SYMBOLS[Kind.FLOOR], "FLOOR") for row in likely for field in _fields(row)
    )

    def is_row(row: Row, block: list[Row]) -> bool:
        fields, strange = _fields(row), "".join(_strange_letters(row, is_known))
        if strange and in_likely.isdisjoint(each.line for each in block) and not is_double_spaced:
            return False
        # One strange capital in a line that touches the map is a slip of the pen.
        if not strange or (
            len(strange) == 1 and strange.isupper() and len(block) > 1 and row.text[:2] != "# "
        ):
            return True
        if len(shape) == 1:
            return len(fields[0]) == len(shape[0]) and (len(fields) == 1 or all(map(is_known, fields[0])))
        is_set_apart = " " in "".join(fields) and any(not any(_fields(each)) for each in block[1:3])
        return len(fields) == len(shape) and (all(fields) or not (writes_floor or is_set_apart))

    bodies = []
    for block in blocks:
        kept = [index for index, row in enumerate(block) if is_row(row, block)]
        # An underline or an empty row belongs to the title above it.
        if kept and kept[0] and re.fullmatch(r"=*|-+", text := block[kept[0]].text.strip(SEPARATORS)):
            kept = kept if text and len(shape) == 1 and text == "-" * len(shape[0]) else kept[1:]
        bodies.append(block[kept[0] : kept[-1] + 1] if kept else [])
    return _one_map(bodies)


def _one_map(blocks: list[list[Row]]) -> list[Row]:
    with_start = [block for block in blocks if any("S" in row.text.upper() for row in block)]
    if len(with_start) > 1 and all(len(block) > 1 for block in with_start):
        raise TdtuiError(
            f"line {with_start[1][0].line}: this looks like a second map. Keep one, or delete the blank line."
        )
    return [row for block in blocks for row in block]
