"""Telling the lines of a map from the titles and notes around it."""

import re
from collections.abc import Callable
from itertools import groupby

from tdtui.errors import TdtuiError
from tdtui.world.rows import Row

SEPARATORS = ' \t,;"'

IsKnown = Callable[[str], bool]


def without_prose(lines: list[Row], is_known: IsKnown) -> list[Row]:
    blocks = [list(block) for is_blank, block in groupby(lines, lambda row: row.is_blank) if not is_blank]
    bodies = [_trimmed(block, is_known) for block in blocks]
    main = max(bodies, key=lambda body: sum(len(row.text) for row in body), default=[])
    parts = [body for body in bodies if body and (body is main or not _is_aside(body, main, is_known))]
    with_start = [body for body in parts if any("S" in row.text.upper() for row in body)]
    if len(with_start) > 1 and all(len(body) > 1 for body in with_start):
        raise TdtuiError(
            f"line {with_start[1][0].line}: this looks like a second map. Keep one, or delete the blank line."
        )
    rows = [row for body in parts for row in body]
    # With nothing but prose, the errors that follow say best what is wrong with it.
    return rows or max(blocks, key=len, default=[])


def _is_aside(block: list[Row], main: list[Row], is_known: IsKnown) -> bool:
    """Whether a block that blank lines set apart from the main one is prose, not more of the map."""
    text = "".join("".join(row.text.split()) for row in block)
    strange = [char for char in text if not is_known(char) and char not in SEPARATORS + "+'"]
    if all(len(row.text.strip()) == len(main[0].text.strip()) for row in block):
        has_word = any(re.search(r"[^\W\d_]{2}", row.text) for row in block)
        return has_word and len(set(strange)) > 1 and 2 * len(strange) >= len(text)
    return any(map(str.isalpha, strange)) and re.search(r"[^\W\d_]{2}|[=:]", text) is not None


def _has_words(row: Row, is_known: IsKnown) -> bool:
    """Runs of letters that the file gives no meaning, or a comment."""
    if (comment := re.fullmatch(r"\s*(?:#|//) (\w{2}.*)", row.text)) and not all(
        map(is_known, comment[1].split()[0])
    ):
        return True
    letters = "".join(word for word in re.findall(r"[^\W\d_]{2,}", row.text) if not is_known(word))
    strange = [letter for letter in letters if not is_known(letter)]
    return len(set(strange)) >= 3 and 2 * len(strange) >= len(letters) > len(row.text.strip(SEPARATORS)) / 3


def _could_be_a_row(row: Row, neighbour: Row, is_known: IsKnown) -> bool:
    """A line with the shape of the row beside it is a row with a mistake, and must not be dropped."""
    ours, theirs = (re.findall(r"[^\s,;]+", each.text) for each in (row, neighbour))
    if _has_words(neighbour, is_known) or not theirs:
        return False
    if len(theirs) > 1:
        return len(ours) == len(theirs)
    return len(ours[0]) == len(theirs[0]) and (len(ours) == 1 or all(map(is_known, ours[0])))


def _trimmed(block: list[Row], is_known: IsKnown) -> list[Row]:
    """Without the prose that stands right on top of the map, or right under it."""

    def is_prose(index: int, beside: int) -> bool:
        if not _has_words(block[index], is_known):
            return False
        return not (0 <= beside < len(block) and _could_be_a_row(block[index], block[beside], is_known))

    start, end = 0, len(block)
    while start < end and is_prose(start, start + 1):
        start += 1
        if start < end and _underlines(block[start], block[start + 1 :]):
            start += 1
    while start < end and is_prose(end - 1, end - 2):
        end -= 1
    return block[start:end]


def _underlines(row: Row, rest: list[Row]) -> bool:
    """What sets a title apart: an underline of another length than the map, or a spreadsheet's empty row."""
    text = row.text.strip(SEPARATORS)
    return set(text) <= {"="} or (
        set(text) == {"-"} and not (rest and len(rest[0].text.strip()) == len(text))
    )
