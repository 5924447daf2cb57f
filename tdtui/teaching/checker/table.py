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

    def __init__(self, table: Any, states: tuple[int, ...], actions: int) -> None:
        try:
            array = np.array(table)
            self.values = array.astype(float, copy=False).reshape(*states, actions)
        except (ValueError, TypeError):
            wanted = (*states, actions) if actions > 1 else states
            raise TdtuiError(
                f"the table must be a dict, or numbers in the shape {wanted}. Check it and the algorithm."
            ) from None
        self.dtype = array.dtype

    def get(self, key: Key) -> float | None:
        state, action = key
        return float(self.values[state][action])

    def changes_since(self, before: Any) -> list[Key]:
        differs = self.values != before.values
        if not differs.any():
            return []
        differs &= ~(np.isnan(self.values) & np.isnan(before.values))
        return [
            (state[0] if len(state) == 1 else tuple(state), action)
            for *state, action in np.argwhere(differs).tolist()
        ]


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

    @property
    def default(self) -> float | None:
        """What a missing entry stands for, if the table says so."""
        made: Any = self._table
        while isinstance(made, defaultdict) and made.default_factory:
            made = made.default_factory()
        values = (
            set(np.ravel(list(made.values()) if isinstance(made, Mapping) else made).tolist())
            if made is not self._table
            else set()
        )
        return float(values.pop()) if len(values) == 1 else None

    def get(self, key: Key) -> float | None:
        return self.values.get(key)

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
    return ArraySnapshot(table, states, actions if learns_q else 1)
