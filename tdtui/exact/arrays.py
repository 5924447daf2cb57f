"""Tables laid out as the grid: arrays for Python, and rows for JSON."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from tdtui.world.cells import Kind
from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Floats, Ints
from tdtui.world.model import World
from tdtui.world.table import TAXI_SHAPE

T = TypeVar("T")


def _as_users_number_them(world: World, table: NDArray[Any]) -> NDArray[Any]:
    """[row, col, ...]. Taxi has [row, col, passenger, destination, ...], which is how it counts its states."""
    if world.imported and world.imported.slices:
        return table[np.argsort(world.observations)].reshape(TAXI_SHAPE + table.shape[1:])
    return table.reshape(world.shape + table.shape[1:])


def value_array(world: World, V: Floats) -> Floats:
    return _as_users_number_them(world, np.where(world.acts, V, np.nan))


def q_array(world: World, Q: Floats) -> Floats:
    known = np.where(mdp_of(world).available, Q, np.nan)
    # The actions of an exit cell are not moves, so they keep their own order.
    is_exit = world.each(lambda cell: cell.kind is Kind.EXIT)
    return _as_users_number_them(world, np.where(is_exit[:, None], known, known[:, world.action_order]))


def policy_lists(world: World, arrows: Ints) -> list[Any]:
    """The names of the actions in `arrows`, laid out as `value_array` is."""
    names = (each for row in policy_rows(world, arrows) for each in row)
    lists: list[Any] = _as_users_number_them(world, np.fromiter(names, object)).tolist()
    return lists


def _rows(world: World, entry: Callable[[int], T]) -> list[list[T | None]]:
    flat = [entry(state) if acts else None for state, acts in enumerate(world.acts.tolist())]
    return [flat[start : start + world.shape[1]] for start in range(0, len(flat), world.shape[1])]


def _json_number(value: float) -> float | str:
    """JSON has no infinity or NaN, so those are the strings that `float` reads back."""
    return value + 0.0 if math.isfinite(value) else str(value)


def value_rows(world: World, V: Floats) -> list[list[float | str | None]]:
    values = V.tolist()
    return _rows(world, lambda state: _json_number(values[state]))


def q_rows(world: World, Q: Floats) -> list[list[dict[str, float | str] | None]]:
    values = Q.tolist()
    return _rows(
        world, lambda s: {str(a): _json_number(q) for a, q in zip(world.actions(s), values[s], strict=False)}
    )


def policy_rows(world: World, arrows: Ints) -> list[list[list[str] | None]]:
    bits = arrows.tolist()
    return _rows(world, lambda state: [str(action) for action in world.chosen(state, bits[state])])


def observation_rows(world: World) -> dict[str, object]:
    """For an imported table, the env's own number for each cell."""
    imported = world.imported
    return {"observation": _rows(world, lambda state: imported.observations[state])} if imported else {}
