"""Finding the map in a text, among sizes, row numbers and empty rows."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from string import ascii_uppercase

from tdtui.errors import TdtuiError
from tdtui.quantities import counted
from tdtui.world.cells import SYMBOLS, Kind, is_built_in
from tdtui.world.files.prose import SEPARATORS, without_prose
from tdtui.world.files.rows import Row, spaced_out, split

MOST_CELLS = 1_000_000
_NO_MAP = "there is no map. Draw one, a row to a line, such as `S..G`."
NO_SETTINGS = (
    "looks like a setting, which a bare map can't hold. Delete the settings, and give --gamma, --slip "
    "or --step-reward. Or write TOML, with the keys `slip`, `step_reward` and `map`, and `gamma` under `[learning]`."
)
# Excel's note of its separator, and the rule under the head of a Markdown table.
_NOT_A_ROW = re.compile(r"\s*(sep=.|\|?(\s*:?--+:?\s*\|)+(\s*:?--+:?)?)\s*")


@dataclass(frozen=True)
class MapText:
    rows: list[Row]
    title: str = ""

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0].cells)

    def place_of(self, symbol: str) -> str:
        row = next(row for row in self.rows if symbol in row.cells)
        return row.place(row.cells.index(symbol))


def find_map(lines: list[Row], declared: Collection[str], has_prose: bool) -> MapText:
    lines = [row for row in lines if not _NOT_A_ROW.fullmatch(row.text)]
    if rows := spaced_out(lines, declared):
        return exact_map(rows)
    filled = [row for row in lines if not row.is_blank]
    rows = without_prose(lines, lambda each: each in declared or is_built_in(each)) if has_prose else filled
    if not any(row.text.strip(SEPARATORS) for row in rows):
        raise TdtuiError(_NO_MAP)
    rows = _without_numbers(_without_padding(_split_below_size(rows, declared)), declared)
    _check_rectangle(rows)
    top = filled[0]
    has_title = top.line < rows[0].line and re.search(r"[^\W\d_]{2}", top.text)
    return MapText(rows, top.text.strip(SEPARATORS + "#/=-") if has_title else "")


def exact_map(rows: list[Row]) -> MapText:
    """For rows that need no searching."""
    _check_rectangle(rows)
    return MapText(rows)


def _split_below_size(rows: list[Row], declared: Collection[str]) -> list[Row]:
    """Split the rows, without the one or two lines on top that only give the map's size."""
    for count in (2, 1):
        head = " ".join(row.text for row in rows[:count]).strip(SEPARATORS)
        size = re.fullmatch(r"([1-9]\d{0,5})(?:[\s,;x×]+([1-9]\d{0,5}))?", head)
        if size and (body := split(rows[count:], declared)):
            shape = sorted([len(trimmed := _without_padding(body)), len(trimmed[0].cells) if trimmed else 0])
            is_alike = len(body[0].cells) == (2 if size[2] else len(head)) and len(
                body[0].text.strip()
            ) >= len(head)
            if shape == sorted([int(size[1]), int(size[2] or size[1])]) and not (count == 1 and is_alike):
                return body
    return split(rows, declared)


def _without_padding(rows: list[Row]) -> list[Row]:
    """Empty rows and margins are floor, unless the map writes its floor out."""
    rows = [row for row in rows if row.cells]
    filled = [row for row in rows if any(row.cells)]
    if not any(cell and cell.upper() in SYMBOLS[Kind.FLOOR] for row in filled for cell in set(row.cells)):
        return rows
    first = min(next(i for i, cell in enumerate(row.cells) if cell) for row in filled)
    last = max(len(row.cells) - next(i for i, cell in enumerate(row.cells[::-1]) if cell) for row in filled)
    return [row.cut(first, last) for row in filled]


def _without_numbers(rows: list[Row], declared: Collection[str]) -> list[Row]:
    """Drop the heads of columns and rows that pandas and spreadsheets write."""

    def counts_up(cells: tuple[str, ...], least: int) -> bool:
        counts = (tuple(str(start + i) for i in range(len(cells))) for start in (0, 1))
        return len(cells) >= least and cells in counts and not set(cells) & set(declared)

    if len(rows) < 2 or all(cell.isdigit() for row in rows for cell in set(row.cells)):
        return rows
    header, body = rows[0].cells, rows[1:]
    header = header[1:] if not header[0] else header
    if (
        (counts_up(header, 2) or (len(header) > 1 and ascii_uppercase.startswith("".join(header))))
        and counts_up(tuple(row.cells[0] for row in body), 1)
        and len(header) < len(body[0].cells)
    ):
        return [row.cut(1) for row in body]
    column = tuple(row.cells[0] for row in rows)
    for cells, what in ((header, "column"), (column, "row")):
        if counts_up(cells, 3) and cells[0] == "1":
            raise TdtuiError(
                f"line {rows[0].line}: 1, 2, 3 could be {what} numbers or rewards. Delete them, or write +1, +2, +3."
            )
    if counts_up(header, 3):
        return body
    return [row.cut(1) for row in rows] if counts_up(column, 3) else rows


def _check_rectangle(rows: list[Row]) -> None:
    if not rows:
        raise TdtuiError(_NO_MAP)
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.cells) != usual and row is rows[0] and re.fullmatch(r"[-\d.,;\s]*\d", row.text.strip()):
            raise TdtuiError(f"line {row.line} has {counted(len(row.cells), 'cell')}, and {NO_SETTINGS}")
        if len(row.cells) != usual:
            raise TdtuiError(
                f"line {row.line} has {counted(len(row.cells), 'cell')} and the others {usual}. "
                "Make every row the same length, write floor as `.`, and put a comment under an empty line."
            )
    if usual * len(rows) > MOST_CELLS:
        raise TdtuiError(f"the map has {usual * len(rows):,} cells. Cut it to {MOST_CELLS:,} or fewer.")
