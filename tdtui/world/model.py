"""A world: what is where, and the rules of moving."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, SupportsInt

import numpy as np
from numpy.typing import NDArray

from tdtui.errors import TdtuiError
from tdtui.settings import Settings
from tdtui.world.actions import Action
from tdtui.world.cells import Cell, Kind

Position = tuple[int, int]


@dataclass(frozen=True, eq=False)
class World:
    """Cells are numbered `row * columns + col`; that number is the state."""

    name: str
    description: str
    shape: tuple[int, int]
    legend: tuple[Cell, ...]
    layout: NDArray[np.int32]  # for each state, its place in `legend`
    moves: tuple[Action, ...]
    step_reward: float
    bump_reward: float
    slip: float
    slip_to_any: bool
    wind: tuple[int, ...]
    gusts: bool
    max_steps: int
    policy: NDArray[np.int64] | None  # for each state, one bit for each action drawn there
    settings: Settings
    opened_as: tuple[str, ...] = ()  # the words of a command line that open it

    def cell(self, state: int) -> Cell:
        return self.legend[int(self.layout[state])]

    def position(self, state: SupportsInt) -> Position:
        return divmod(int(state), self.shape[1])

    def place(self, state: int) -> str:
        return str(self.position(state))

    def state(self, row: int, col: int) -> int:
        rows, columns = self.shape
        if not (0 <= row < rows and 0 <= col < columns):
            raise TdtuiError(
                f"({row}, {col}) is off the grid. Rows run from 0 to {rows - 1}, columns to {columns - 1}."
            )
        return row * columns + col

    def standing_state(self, row: int, col: int) -> int:
        state = self.state(row, col)
        if not self.acts[state]:
            what = "teleport" if self.cell(state).to else self.cell(state).kind
            raise TdtuiError(f"the agent never acts at ({row}, {col}), a {what}. Choose a floor cell.")
        return state

    def each(self, read: Callable[[Cell], object], dtype: type = bool) -> NDArray[Any]:
        """`read(cell)` for every state."""
        return np.array([read(cell) for cell in self.legend], dtype)[self.layout]

    def actions(self, state: int) -> tuple[Action, ...]:
        if not self.acts[state]:
            return ()
        return (Action.EXIT,) if self.cell(state).kind is Kind.EXIT else self.moves

    def chosen(self, state: int, bits: int) -> list[Action]:
        """The actions at `state` whose bits are set."""
        return [action for index, action in enumerate(self.actions(state)) if bits >> index & 1]

    def find(self, symbol: str) -> NDArray[np.intp]:
        return np.flatnonzero(self.each(lambda cell: cell.symbol == symbol))

    @cached_property
    def acts(self) -> NDArray[np.bool_]:
        """The states in which the agent can stand and choose an action."""
        destinations = {cell.to for cell in self.legend}

        def stands_on(cell: Cell) -> bool:
            passes_through = cell.to is not None and not cell.on_leave and cell.symbol not in destinations
            return cell.kind in (Kind.START, Kind.EXIT) or (cell.kind is Kind.FLOOR and not passes_through)

        return self.each(stands_on)

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        marked = np.flatnonzero(self.each(lambda cell: cell.kind is Kind.START))
        if len(marked):
            return marked
        return np.flatnonzero(self.acts & self.each(lambda cell: cell.kind is Kind.FLOOR))
