"""Tables laid out as the grid: arrays for Python, and rows for JSON."""

import math
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Floats, Ints
from tdtui.world.model import World

T = TypeVar("T")


def on_grid(world: World, table: Floats) -> Floats:
    present = world.acts if table.ndim == 1 else mdp_of(world).available
    return np.where(present, table, np.nan).reshape(world.shape + table.shape[1:])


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
