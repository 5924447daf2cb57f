"""The one error that bad input raises, and the wording its messages share."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

# Control characters could drive the terminal, and direction overrides could reorder the screen.
_UNPRINTABLE = dict.fromkeys(
    [*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A)], " "
)


OUT_OF_MEMORY = "there is not enough memory for that. Use a smaller world, or close other programs."


class TdtuiError(ValueError):
    """Bad input. The message gives the place, the cause and the fix."""


def printable(text: str) -> str:
    """Users' text as one line that is safe to show."""
    return text.translate(_UNPRINTABLE)


def quoted(value: object) -> str:
    text = str(value)
    shown = text if text.replace("\u200d", "").isprintable() else repr(text)[1:-1]
    return f"`{shown if len(shown) <= 40 else shown[:37] + '...'}`"


@contextmanager
def at(place: str | Callable[[], str]) -> Iterator[None]:
    """Put `place` in front of any error raised inside. A place that takes finding can be a function."""
    try:
        yield
    except TdtuiError as error:
        raise TdtuiError(f"{printable(place() if callable(place) else place)}: {error}") from None


def nearest(name: object, known: Iterable[str]) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(str(name).lower()[:80], known, n=1)), None)


def suggestion(name: object, known: Iterable[str]) -> str:
    names = list(known)
    guess = nearest(name, names)
    return (f"Did you mean `{guess}`? " if guess else "") + f"Choose from: {', '.join(names)}."


def _letters(name: object) -> str:
    return "".join(char for char in str(name).lower() if char not in " -_()")


def look_up(name: object, known: Mapping[str, T], what: str) -> T:
    """Find `name` whatever its case and hyphens: `Q_Learning` is `q-learning`."""
    for candidate, value in known.items():
        if _letters(candidate) == _letters(name):
            return value
    raise TdtuiError(f"unknown {what} {quoted(name)}. {suggestion(name, known)}")


def by_name(members: Iterable[T]) -> dict[str, T]:
    return {str(member): member for member in members}
