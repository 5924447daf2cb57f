"""What one move does: slip, wind, walls, cliffs and teleports."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtui.world import events
from tdtui.world.actions import STAY, Action
from tdtui.world.cells import Cell, Kind
from tdtui.world.mdp import Flags, Floats, Ints
from tdtui.world.model import World


class MoveOutcome(NamedTuple):
    """One way that a chosen action can go."""

    move: Action
    gust: int
    probability: float


def move_outcomes(world: World, action: Action) -> list[MoveOutcome]:
    """The intended move comes first, unless it can't happen."""
    others = [move for move in world.moves if move not in (action, STAY)]
    slips = [] if action == STAY else others if world.slip_to_any else list(action.sides)
    moves = [(action, 1 - world.slip if slips else 1.0), *((move, world.slip / len(slips)) for move in slips)]
    gusts = (0, -1, 1) if world.gusts and any(world.wind) else (0,)
    return [
        MoveOutcome(move, gust, chance / len(gusts)) for move, chance in moves for gust in gusts if chance
    ]


def push(world: World, state: int, outcome: MoveOutcome) -> int:
    wind = world.wind[world.position(state)[1]]
    return wind + outcome.gust if wind else 0


@lru_cache(maxsize=1)
def _walls_above(world: World) -> NDArray[np.int32]:
    """For each state, the walls above it in its column. There is one more row, for whole columns."""
    walls = world.each(lambda cell: cell.kind is Kind.WALL).reshape(world.shape)
    return np.pad(walls, ((1, 0), (0, 0))).cumsum(axis=0, dtype=np.int32).ravel()


@lru_cache(maxsize=1)
def _wind(world: World) -> Ints:
    return np.array(world.wind)


def landings(world: World, outcome: MoveOutcome, states: Ints) -> tuple[Ints, Flags]:
    """Where `outcome` lands from each of these states, and whether the wind made a difference."""
    rows, columns = world.shape
    row, col = np.divmod(states, columns)
    walls_above = _walls_above(world)
    to_col = np.clip(col + outcome.move.across, 0, columns - 1)

    def land(force: Ints | int) -> tuple[Ints, Flags]:
        # The way goes one cell straight or diagonally, and from there along the column.
        to_row = np.clip(row + outcome.move.down - force, 0, rows - 1)
        aim, first = to_row * columns + to_col, (row + np.sign(to_row - row)) * columns + to_col
        return aim, walls_above[np.maximum(first, aim) + columns] == walls_above[np.minimum(first, aim)]

    aim, clear = land(0)
    landing = calm = np.where(clear, aim, states)
    wind = _wind(world)[col]
    force = np.where(wind != 0, wind + outcome.gust, 0)
    # A wall cuts the push short: the strongest push with a clear way counts.
    for strength in range(1, min(int(np.abs(force).max()), rows) + 1):
        aim, clear = land(np.clip(force, -strength, strength))
        landing = np.where(clear, aim, landing)
    return landing, landing != calm


class Legend:
    """What matters to a move, for each cell of a world's legend."""

    def __init__(self, world: World) -> None:
        def each(read: Callable[[Cell], object]) -> NDArray[Any]:
            return np.array([read(cell) for cell in world.legend])

        def portal_of(cell: Cell) -> int:
            return world.find(cell.to)[0] if cell.to is not None and cell in world.cells_used else -1

        self.has_reward = each(lambda cell: cell.reward is not None)
        self.reward = each(lambda cell: cell.reward or 0.0)
        self.variance = each(lambda cell: cell.reward_sd**2)
        self.portal = each(portal_of)
        self.on_leave = each(lambda cell: cell.on_leave)
        self.is_exit = each(lambda cell: cell.kind is Kind.EXIT)
        self.is_terminal = each(lambda cell: cell.kind.is_terminal)
        self.is_cliff = each(lambda cell: cell.kind is Kind.CLIFF)
        self.is_plain = each(lambda cell: cell.kind in (Kind.FLOOR, Kind.START))
        self.is_plain &= ~self.has_reward & (self.variance == 0) & (self.portal < 0)


def resolve(
    world: World, legend: Legend, outcome: MoveOutcome, states: Ints
) -> tuple[Ints, Floats, Floats, NDArray[np.uint8]]:
    """The next state, reward, reward's deviation and events of `outcome` from each of these states."""
    landing, blown = landings(world, outcome, states)
    bumped = (landing == states) & (outcome.move != STAY)
    reward = np.where(bumped, float(world.bump_reward), float(world.step_reward))
    deviation = np.zeros(len(states))
    bits = (events.SLIPPED + events.BLOWN * blown + events.BUMPED * bumped).astype(np.uint8)

    # That is all for a move from plain floor to plain floor, which most moves are.
    left, entered = world.layout[states], world.layout[landing]
    special = np.flatnonzero(~(legend.is_plain[left] & legend.is_plain[entered]))
    states, left, entered = states[special], left[special], entered[special]
    acts, exits = world.acts[states], legend.is_exit[left]
    carried = legend.on_leave[left] & (legend.portal[left] >= 0)
    walks = ~carried & ~exits & acts
    enters = walks & (landing[special] != states)
    fell = enters & legend.is_cliff[entered]
    jumps = enters & (legend.portal[entered] >= 0) & ~legend.on_leave[entered]
    teleported = carried | jumps
    landing[special] = np.select(
        [carried, jumps, fell, enters],
        [legend.portal[left], legend.portal[entered], world.starts[0], landing[special]],
        states,
    )
    reached = world.layout[landing[special]]
    # Up to three cells pay: the one left, the one entered, and a terminal at the end of a teleport.
    payers = np.array([left, entered, reached])
    pays_on_leaving = legend.on_leave | legend.is_exit
    pays = np.array(
        [pays_on_leaving[left], enters & ~pays_on_leaving[entered], teleported & legend.is_terminal[reached]]
    )
    usual = np.where(walks & bumped[special], world.bump_reward, world.step_reward)
    own = np.where(pays, legend.reward[payers], 0.0).sum(axis=0)
    reward[special] = np.select([~acts, (pays & legend.has_reward[payers]).any(axis=0)], [0.0, own], usual)
    deviation[special] = np.sqrt((pays * legend.variance[payers]).sum(axis=0))
    bits[special] = (
        np.where(walks, bits[special], 0)
        + events.TERMINATED * (exits | legend.is_terminal[reached] | ~acts)
        + events.FELL * fell
        + events.TELEPORTED * teleported
    )
    return landing, reward, deviation, bits
