"""Reading a student's table, in whatever form they keep it, without changing it."""

from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from tdtui.errors import TdtuiError

# A state and an action. V has only action 0.
Key = tuple[Any, int]


def plain_state(state: Any) -> Hashable:
    if isinstance(state, tuple | list) or np.ndim(state):
        return tuple(map(plain_state, state))
    return int(state)


class ArraySnapshot:
    default: float | None = 0.0
    has_factory = False

    def __init__(self, table: Any, states: tuple[int, ...], actions: int, learns_q: bool) -> None:
        wanted = (*states, actions) if learns_q else states
        try:
            array = np.array(table)
            values = array.astype(float, copy=False)
            values = values if learns_q else values[..., None]
            # A table can be laid out as the grid, and can leave out tuple states that are only ever terminal.
            self.values = values.reshape(-1, values.shape[-1]) if len(states) == 1 else values
            is_too_short = len(states) == 1 and len(self.values) < states[0] - 1
            if (
                self.values.ndim != len(states) + 1
                or values.shape[-1] != (actions if learns_q else 1)
                or is_too_short
            ):
                raise ValueError
        except (ValueError, TypeError, IndexError):
            raise TdtuiError(
                f"the table must be a dict, or numbers in the shape {wanted}. Check it and the algorithm."
            ) from None
        self.dtype = array.dtype

    def get(self, key: Key) -> float | None:
        try:
            return float(self.values[key[0]][key[1]])
        except IndexError:
            return None

    def changes_since(self, before: Any) -> list[Key]:
        differs = self.values != before.values
        if not differs.any():
            return []
        differs &= ~(np.isnan(self.values) & np.isnan(before.values))
        return [
            (state[0] if len(state) == 1 else tuple(state), action)
            for *state, action in np.argwhere(differs).tolist()
        ]

    def is_afresh(self, before: Any, first: Any) -> bool:
        """Whether it is back where it began, or has changed nearly everywhere."""
        changed = np.count_nonzero(self.values != before.values)
        is_as_first = changed > 1 and np.array_equal(self.values, first.values)
        return bool(is_as_first or (changed > 8 and changed >= 0.9 * self.values.size))


class DictSnapshot:
    dtype = np.dtype(float)

    def __init__(
        self, table: Mapping[Any, Any], states: tuple[int, ...], actions: int, learns_q: bool
    ) -> None:
        self.values: dict[Key, float] = {}
        self._table = table
        try:
            for key, entry in table.items():
                if isinstance(entry, Mapping):
                    self.values.update({(key, action): float(value) for action, value in entry.items()})
                elif hasattr(entry, "__len__") and learns_q:
                    self.values.update({(key, action): float(value) for action, value in enumerate(entry)})
                elif learns_q:
                    self.values[key[0] if len(key) == 2 else tuple(key[:-1]), key[-1]] = float(entry)
                else:
                    self.values[key, 0] = float(entry)
        except (ValueError, TypeError, IndexError):
            wanted = "Q[state][action] or Q[state, action]" if learns_q else "V[state]"
            raise TdtuiError(
                f"the table must hold numbers as {wanted}. Check it and the algorithm."
            ) from None
        for state, action in list(self.values)[-1:]:
            if np.shape(state) != ((len(states),) if len(states) > 1 else ()) or not isinstance(
                action, int | np.integer
            ):
                raise TdtuiError(
                    f"the table has the key {(state, action)!r}. Key it by the env's own observations and actions."
                )

    def _made(self) -> set[float]:
        """The values that the table's factory gives a new entry."""
        made: Any = self._table
        while isinstance(made, defaultdict) and made.default_factory:
            made = made.default_factory()
        if made is self._table:
            return set()
        return set(np.ravel(list(made.values()) if isinstance(made, Mapping) else made).tolist())

    @property
    def default(self) -> float | None:
        """What a missing entry stands for, if the table says so. A random factory doesn't."""
        values = self._made() | self._made()
        return float(values.pop()) if len(values) == 1 else None

    @property
    def has_factory(self) -> bool:
        return bool(self._made())

    def get(self, key: Key) -> float | None:
        return self.values.get(key)

    def is_afresh(self, before: Any, first: Any) -> bool:
        """Whether it has lost entries, or is back where it began."""
        return len(self.values) < len(before.values) or (
            self.values == first.values and len(self.changes_since(before)) > 1
        )

    def changes_since(self, before: Any) -> list[Key]:
        """New entries included."""
        differing = (key for key, value in self.values.items() if before.values.get(key) != value)
        return [
            key for key in differing if repr(before.values.get(key)) != repr(self.values[key])
        ]  # NaN is no change.


Snapshot = ArraySnapshot | DictSnapshot


def snapshot(table: Any, states: tuple[int, ...], actions: int, learns_q: bool) -> Snapshot:
    table = table() if callable(table) else table
    if isinstance(table, Mapping):
        return DictSnapshot(table, states, actions, learns_q)
    return ArraySnapshot(table, states, actions, learns_q)
