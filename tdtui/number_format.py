"""Numbers for reading. None that isn't zero is ever shown as zero."""

import math
from functools import lru_cache

# By the power of ten that each stands for.
SUFFIXES = {12: "T", 9: "G", 6: "M", 3: "k"}


def _scientific(value: float, digits: int) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa.rstrip('0').rstrip('.') if '.' in mantissa else mantissa}e{int(exponent)}"


def _fixed(value: float, digits: int) -> str:
    rounded = float(f"{value:.{digits - 1}e}")
    text = f"{value:.{max(digits - 1 - math.floor(math.log10(abs(rounded))), 0)}f}"
    # Trailing zeros stay only where they stand for digits that were rounded away.
    is_exact = math.isclose(float(text), value, rel_tol=1e-15)
    return text.rstrip("0").rstrip(".") if is_exact and "." in text else text


def formatted(value: float, digits: int = 4) -> str:
    if value == 0:
        return "0"
    if not math.isfinite(value):
        return "?" if math.isnan(value) else "+∞" if value > 0 else "-∞"
    return _fixed(value, digits) if 1e-4 <= abs(value) < 1e7 else _scientific(value, digits)


def signed(value: float, digits: int = 4) -> str:
    return ("+" if 0 < value < math.inf else "") + formatted(value, digits)


def _abbreviated(value: float, digits: int) -> str:
    for power, suffix in SUFFIXES.items():
        size = 10.0**power
        if size * 0.9995 <= abs(value) < size * 999.5:
            return _fixed(value / size, digits) + suffix
    return _scientific(value, digits)


@lru_cache(maxsize=4096)
def fitted(value: float, width: int, digits: int = 3) -> str:
    """As many digits as fit in `width` characters. If none do, only the sign."""
    if value == 0 or not math.isfinite(value):
        return formatted(value)
    for kept in range(digits, 0, -1):
        plain = formatted(value, kept)
        bare = plain.replace("0.", ".", 1) if plain.lstrip("-").startswith("0.") and kept <= 2 else plain
        for text in (plain, bare, plain if 0.01 <= abs(value) < 999.5 else _abbreviated(value, kept)):
            if len(text) <= width:
                return text
    return ">0" if value > 0 else "<0"


def rate(per_second: float) -> str:
    return "max" if math.isinf(per_second) else f"{fitted(round(per_second), 4, 2)}/s"
