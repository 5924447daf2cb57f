"""Numbers as people type them, checked against their range."""

import math
import re

from tdtui.errors import TdtuiError, quoted

# No sum of rewards this size can overflow, however long a run is.
LARGEST_REWARD = 1e12
LARGEST_COUNT = 10**18
USUAL_TIME_LIMIT = 1_000_000


def number(value: object, name: str, low: float = -LARGEST_REWARD, high: float = LARGEST_REWARD) -> float:
    """Read 0.5, "0.5" or "1/2"."""
    numerator, slash, denominator = str(value).replace("−", "-").replace("–", "-").partition("/")
    try:
        result = float(numerator) / float(denominator) if slash else float(numerator)
    except (ValueError, ZeroDivisionError):
        raise TdtuiError(f"{name} must be a number such as 0.5 or 2/3, not {quoted(value)}.") from None
    if not (math.isfinite(result) and low <= result <= high):
        raise TdtuiError(f"{name} must be a number from {low:g} to {high:g}, not {quoted(value)}.")
    return result + 0.0


def fraction(value: object, name: str) -> float:
    return number(value, name, 0, 1)


def whole(value: object, name: str, low: int = 0, high: int = LARGEST_COUNT) -> int:
    """Read 1000, "1,000", "1_000" or "1e3"."""
    text = str(value).strip().replace("−", "-")
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        text = text.replace(",", "")
    try:
        result = float(text) if re.search("[.eE]", text) else int(text)
    except ValueError:
        result = math.nan
    if not (low <= result <= high and result == int(result)):
        bounds = f"{low:,} to {'1e18' if high == LARGEST_COUNT else format(high, ',')}"
        raise TdtuiError(f"{name} must be a whole number from {bounds}, not {quoted(value)}.")
    return int(result)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def last_place(text: str) -> float:
    """Half a unit in the last decimal place written: how far rounding can have moved the number."""
    found = re.fullmatch(r"[-+−]?\d*(?:\.(\d*))?(?:[eE]([-+]?\d{1,2}))?", text)
    return 0.5 * 10.0 ** (int(found[2] or 0) - len(found[1] or "")) if found else 0.0
