"""Finding the map in a text, among titles, sizes, headers and empty rows."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import groupby

from tdtui.errors import TdtuiError
from tdtui.quantities import counted
from tdtui.world.rows import Row, Splitter

MOST_CELLS = 1_000_000
_NO_MAP = "there is no map. Draw one, a row to a line, such as `S..G`."
_SEPARATORS = ' \t,;"'


@dataclass(frozen=True)
class MapText:
    rows: list[Row]
    title: str

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.rows[0].cells)

    def place_of(self, symbol: str) -> str:
        row = next(row for row in self.rows if symbol in row.cells)
        return row.place(row.cells.index(symbol))


def find_map(lines: list[Row], splitter: Splitter, is_known: Callable[[str], bool]) -> MapText:
    lines = [row for row in lines if not re.fullmatch(r"\s*(sep=.|[-:| ]*\|-[-:| ]*)\s*", row.text)]
    blocks = [list(block) for filled, block in groupby(lines, lambda row: bool(row.text.strip())) if filled]
    bodies = [_without_prose(block, is_known) for block in blocks]
    longest = max(bodies, key=lambda body: sum(len(row.text) for row in body), default=[])
    rows = [
        row for body in bodies if body is longest or not _is_aside(body, longest, is_known) for row in body
    ]
    # With nothing but prose, the errors that follow say best what is wrong with it.
    rows = rows or max(blocks, key=len, default=[])
    if not any(row.text.strip(_SEPARATORS) for row in rows):
        raise TdtuiError(_NO_MAP)
    rows = _without_headers(_without_padding(_split_below_size(rows, splitter)))
    _check_rectangle(rows)
    top = blocks[0][0]
    has_title = top.line < rows[0].line and re.search(r"[^\W\d_]{2}", top.text)
    return MapText(rows, top.text.strip(_SEPARATORS + "#/=-") if has_title else "")


def exact_map(rows: list[Row]) -> MapText:
    """For rows that came as lists of cells, and need no searching."""
    _check_rectangle(rows)
    return MapText(rows, "")


def _is_aside(block: list[Row], main: list[Row], is_known: Callable[[str], bool]) -> bool:
    """Whether a block that blank lines set apart from the main one is prose, not more of the map."""
    text = "".join("".join(row.text.split()) for row in block)
    strange = [char for char in text if not is_known(char) and char not in _SEPARATORS + "+'"]
    fits = all(len(row.text.strip()) == len(main[0].text.strip()) for row in block)
    if fits:
        return len(set(strange)) > 1 and 2 * len(strange) >= len(text)
    return any(map(str.isalpha, strange)) and re.search(r"[^\W\d_]{2}|[=:]", text) is not None


def _is_prose(row: Row, is_known: Callable[[str], bool]) -> bool:
    """Prose has words, which no row of cells has: runs of letters that the file gives no meaning."""
    words = [word for word in re.findall(r"[^\W\d_]{2,}", row.text) if not is_known(word)]
    letters = "".join(words)
    strange = [letter for letter in letters if not is_known(letter)]
    return len(set(strange)) >= 3 and 2 * len(strange) >= len(letters) > len(row.text.strip(_SEPARATORS)) / 3


def _without_prose(block: list[Row], is_known: Callable[[str], bool]) -> list[Row]:
    start, end = 0, len(block)
    while start < end and _is_prose(block[start], is_known):
        start += 1
        # What sets a title apart: an underline of another length than the map, or a spreadsheet's empty row.
        if start < end and _underlines(block[start], block[start + 1 : end]):
            start += 1
    while start < end and _is_prose(block[end - 1], is_known):
        end -= 1
    return block[start:end]


def _underlines(row: Row, rest: list[Row]) -> bool:
    text = row.text.strip(_SEPARATORS)
    return set(text) <= {"="} or (
        set(text) == {"-"} and not (rest and len(rest[0].text.strip()) == len(text))
    )


def _split_below_size(rows: list[Row], splitter: Splitter) -> list[Row]:
    """Split the rows, without the one or two lines on top that only give the map's size."""
    for count in (2, 1):
        head = " ".join(row.text for row in rows[:count]).strip(_SEPARATORS)
        size = re.fullmatch(r"([1-9]\d{0,5})(?:[\s,;x×]+([1-9]\d{0,5}))?", head)
        if size and len(rows) > count:
            body = splitter.split(rows[count:])
            shape = sorted([len(trimmed := _without_padding(body)), len(trimmed[0].cells) if trimmed else 0])
            could_be_a_row = count == 1 and len({len(row.cells) for row in splitter.split(rows)}) == 1
            if shape == sorted([int(size[1]), int(size[2] or size[1])]) and not could_be_a_row:
                return body
    return splitter.split(rows)


def _without_padding(rows: list[Row]) -> list[Row]:
    """Drop a spreadsheet's empty rows and margins, unless the map uses empty fields as its floor."""
    filled = [row for row in rows if any(row.cells)]
    if not filled:
        return rows
    first = min(next(i for i, cell in enumerate(row.cells) if cell) for row in filled)
    last = max(len(row.cells) - next(i for i, cell in enumerate(row.cells[::-1]) if cell) for row in filled)
    trimmed = [replace(row, cells=row.cells[first:last]) for row in filled]
    symbols = {cell for row in trimmed for cell in row.cells}
    return trimmed if "" not in symbols or (symbols & {".", "_", "-"} and not first) else rows


def _without_headers(rows: list[Row]) -> list[Row]:
    """Drop the column and row numbers that pandas and spreadsheets write."""

    def counts_up(cells: list[str]) -> bool:
        return any(cells == [str(start + i) for i in range(len(cells))] for start in (0, 1))

    header, body = list(rows[0].cells), rows[1:]
    if body and len(header) > 2:
        if not header[0] and counts_up(header[1:]) and counts_up([row.cells[0] for row in body]):
            return [replace(row, cells=row.cells[1:]) for row in body]
        if header[0] == "0" and counts_up(header) and not all(cell.isdigit() for cell in body[0].cells):
            return body
    return rows


def _check_rectangle(rows: list[Row]) -> None:
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    if not usual:
        raise TdtuiError(_NO_MAP)
    for row in rows:
        if len(row.cells) != usual:
            raise TdtuiError(
                f"line {row.line} has {counted(len(row.cells), 'cell')} and the others {usual}. "
                "Make every row the same length, write floor as `.`, and set prose apart with a blank line."
            )
    if usual * len(rows) > MOST_CELLS:
        raise TdtuiError(f"the map has {usual * len(rows):,} cells. Cut it to {MOST_CELLS:,} or fewer.")
