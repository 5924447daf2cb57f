"""The rows of a CSV file of transitions, however it is laid out."""

import csv
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter

from tdtui.errors import TdtuiError
from tdtui.runs.trace import COLUMNS
from tdtui.textfile import as_pasted

NEEDED = ("row", "col", "action", "reward", "next_row", "next_col")
MOVE = ("row", "col", "action", "next_row", "next_col", "next_action", "terminated", "truncated")
_OTHER_NAMES = {"column": "col", "nextcolumn": "next_col", "done": "terminated"}
_LINES_ABOVE_THE_HEADER = 50


@lru_cache(maxsize=1024)
def _column(name: str) -> str:
    letters = re.sub(r"[\W_]", "", name.lower())
    return next(
        (column for column in COLUMNS if column.replace("_", "") == letters), _OTHER_NAMES.get(letters, name)
    )


def _check_header(header: list[str], line: int) -> None:
    for name in COLUMNS:
        if header.count(name) > 1:
            raise TdtuiError(f"line {line}: there are two columns `{name}`. Delete one.")
        if name in NEEDED and name not in header:
            raise TdtuiError(
                f"line {line}: there is no column `{name}`. The header needs {', '.join(NEEDED)}."
            )


def _pieces(text: str) -> Iterator[list[str]]:
    """The lines, some hundreds at a time. Splitting a large file in one go would hold the screen up."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + 50_000)
        piece = text[start : len(text) if end < 0 else end]
        yield as_pasted(piece).split("\n")
        start += len(piece) + 1


def numbered_rows(text: str) -> Iterator[tuple[int, tuple[str, ...], str, str]]:
    """Each row's line, the fields of its MOVE, its reward and its episode. A column that isn't there is empty."""
    lines = chain.from_iterable(_pieces(text))
    top = list(islice(lines, _LINES_ABOVE_THE_HEADER)) or [""]
    # The header is the line, and the separator, that give the most of our column names. One can be chance.
    _, minus_above, separator = max(
        (max(sum(_column(name) in COLUMNS for name in line.split(separator)), 1), -index, separator)
        for index, line in enumerate(top)
        for separator in " |\t;,"
    )
    above = -minus_above
    reader = csv.reader(chain(top[above:], lines), delimiter=separator, skipinitialspace=True)
    try:
        header = [_column(name) for name in next(reader, [])]
        _check_header(header, above + 1)
        width = len(header)
        place = {name: header.index(name) if name in header else -1 for name in COLUMNS}
        move = itemgetter(*(place[name] for name in MOVE))
        row_column, reward, episode = place["row"], place["reward"], place["episode"]
        for row in reader:
            is_plain = len(row) == width and row[row_column].isdigit() and "#" not in row[0]
            if not is_plain:
                row = [field.strip() for field in row]
                if not any(row) or row[0].startswith("#") or [*map(_column, row[:3])] == header[:3]:
                    continue
                if any(row[width:]):
                    raise TdtuiError(
                        f"line {reader.line_num + above}: there are more fields than column names. "
                        "Write decimals as 0.5."
                    )
                row += [""] * (width - len(row))
            row.append("")
            yield reader.line_num + above, move(row), row[reward], row[episode]
    except csv.Error as error:
        raise TdtuiError(f"line {reader.line_num + above}: {error}. Save the file as CSV.") from None
