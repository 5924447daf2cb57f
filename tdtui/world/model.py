"""A world: what is where, and the rules of moving."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, SupportsInt

import numpy as np
from numpy.typing import NDArray

from tdtui.errors import TdtuiError
from tdtui.settings import Settings
from tdtui.world.actions import Action, exits
from tdtui.world.cells import Cell, Kind
from tdtui.world.mdp import Mdp

Position = tuple[int, int]


# As in Gymnasium's `P`: probability, next state, reward, terminated.
Transition = tuple[float, int, float, bool]


@dataclass(frozen=True, eq=False)
class Imported:
    """Dynamics that come as a table instead of from the grid's rules. States are numbered as the cells."""

    transitions: Sequence[Sequence[Sequence[Transition]]]
    starts: Sequence[int]  # a likelier start is listed more often
    observations: Sequence[int]  # the env's own number for each state
    # A world with slices is a stack of grids, of which one is shown at a time.
    slices: Sequence[str] = ()
    walls_on_right: Sequence[int] = ()  # cells of a slice
    # The world of a watched program has these in place of `transitions`.
    mdp: Mdp | None = None
    names: Sequence[str] = ()  # the program's own, for each state
    is_map: bool = False  # Its cells lie as they do in the program's world, and not just in a list
    axes: tuple[Sequence[str], Sequence[str]] | None = (
        None  # its own coordinate of each row, and of each column
    )


@dataclass(frozen=True)
class Overrides:
    """What flags say about a world, over its file."""

    cells: Mapping[str, str | float] = field(default_factory=dict)
    slip: float | str | None = None
    step_reward: float | str | None = None

    def flags(self) -> list[str]:
        numbers = {"slip": self.slip, "step-reward": self.step_reward}
        flags = [f"--cell={symbol}={meaning}" for symbol, meaning in self.cells.items()]
        return flags + [f"--{name}={value}" for name, value in numbers.items() if value is not None]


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
    number_kind: Kind = Kind.TERMINAL
    imported: Imported | None = None
    text: str = ""  # what it was read from, before any edits
    skipped_lines: tuple[int, ...] = ()  # of that text: titles and notes, and not rows
    path: Path | None = None
    source: str = ""  # the name or path that opened it
    overrides: Overrides = field(default_factory=Overrides)
    # How the env that it came from numbers the moves. Only arrays and envs for users go by that.
    env_moves: tuple[Action, ...] = ()

    def cell(self, state: int) -> Cell:
        return self.legend[int(self.layout[state])]

    def position(self, state: SupportsInt) -> Position:
        return divmod(int(state), self.shape[1])

    def place(self, state: SupportsInt) -> str:
        if self.imported and self.imported.names:
            return self.imported.names[int(state)]
        if self.imported and not self.imported.slices:
            return f"#{self.imported.observations[int(state)]}"
        row, col = self.position(state)
        return str((row % self.shown_shape[0], col))

    @cached_property
    def shown_shape(self) -> tuple[int, int]:
        slices = len(self.imported.slices) if self.imported else 0
        return self.shape[0] // (slices or 1), self.shape[1]

    def slice_top(self, row: int) -> int:
        """The first row of the slice that `row` is in: 0, unless the world has slices."""
        return row - row % self.shown_shape[0]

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
        return np.array([read(cell) for cell in self.legend], dtype).take(self.layout, axis=0)

    def actions(self, state: int) -> tuple[Action, ...]:
        return self.actions_on(self.cell(state)) if self.acts[state] else ()

    def actions_on(self, cell: Cell) -> tuple[Action, ...]:
        return exits(cell.actions) if cell.kind is Kind.EXIT else self.moves

    @cached_property
    def most_actions(self) -> int:
        return max(len(self.moves), int(self.each(lambda cell: cell.actions, int).max()))

    @cached_property
    def action_order(self) -> list[int]:
        """For each of the action numbers that users see, the column that it has in the tables."""
        moves = self.env_moves if set(self.env_moves) == set(self.moves) else self.moves
        return [*map(self.moves.index, moves), *range(len(moves), self.most_actions)]

    @property
    def action_names(self) -> list[str]:
        """Where an exit has more actions than there are moves, the moves repeat."""
        return [str(self.moves[column % len(self.moves)]) for column in self.action_order]

    @cached_property
    def observations(self) -> Sequence[int]:
        """The number that an env gives each state, or −1 for a cell that only fills the last row."""
        return self.imported.observations if self.imported else range(len(self.layout))

    def chosen(self, state: int, bits: int) -> list[Action]:
        """The actions at `state` whose bits are set."""
        return [action for index, action in enumerate(self.actions(state)) if bits >> index & 1]

    @cached_property
    def cells_used(self) -> dict[Cell, int]:
        """Each kind of cell on the map, and how many there are."""
        counts = np.bincount(self.layout, minlength=len(self.legend)).tolist()
        return {cell: count for cell, count in zip(self.legend, counts, strict=True) if count}

    def find(self, symbol: str) -> NDArray[np.intp]:
        return np.flatnonzero(self.each(lambda cell: cell.symbol == symbol))

    @cached_property
    def acts(self) -> NDArray[np.bool_]:
        """The states in which the agent can stand and choose an action."""
        destinations = {cell.to for cell in self.cells_used}

        def stands_on(cell: Cell) -> bool:
            passes_through = cell.to is not None and not cell.on_leave and cell.symbol not in destinations
            return cell.kind in (Kind.START, Kind.EXIT) or (cell.kind is Kind.FLOOR and not passes_through)

        return self.each(stands_on)

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        if self.imported:
            return np.array(self.imported.starts)
        marked = np.flatnonzero(self.each(lambda cell: cell.kind is Kind.START))
        if len(marked):
            return marked
        return np.flatnonzero(self.acts & self.each(lambda cell: cell.kind is Kind.FLOOR))
