"""The one set of dynamics: slip, wind, walls, cliffs and teleports, resolved into tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from tdtui.errors import TdtuiError
from tdtui.world import events
from tdtui.world.actions import Action
from tdtui.world.cells import Kind
from tdtui.world.model import World

MOST_OUTCOMES = 20_000_000

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Course(NamedTuple):
    """One way that a chosen action can go."""

    move: Action
    gust: int
    probability: float


class Outcome(NamedTuple):
    probability: float
    next_state: int
    reward: float
    events: int


@dataclass(frozen=True, eq=False)
class Mdp:
    """Tables are indexed [state, action, course]. An exit cell's one action has index 0.

    A fall leads to `starts[0]` in `next_state`; with several starts, each is equally likely.
    """

    next_state: NDArray[np.uint32]
    reward: Floats
    events: NDArray[np.uint8]
    probability: Floats
    action_count: NDArray[np.uint8]
    starts: NDArray[np.uint32]

    @cached_property
    def available(self) -> Flags:
        """[state, action]: whether the agent can take that action there."""
        return np.arange(self.reward.shape[1]) < self.action_count[:, None]

    @cached_property
    def is_random(self) -> bool:
        return self.reward.shape[2] > 1 or (len(self.starts) > 1 and bool((self.events & events.FELL).any()))

    def outcomes(self, state: int, action: int) -> list[Outcome]:
        """The distinct results of one action, likeliest first."""
        merged: dict[tuple[int, float, bool], Outcome] = {}
        tables = (self.probability, self.next_state, self.reward, self.events)
        for chance, landing, reward, bits in zip(*(t[state, action].tolist() for t in tables), strict=True):
            landings = self.starts.tolist() if bits & events.FELL else [landing]
            for next_state in landings if chance else []:
                key = (next_state, reward, bool(bits & events.TERMINATED))
                known = merged.get(key, Outcome(0.0, next_state, reward, bits))
                merged[key] = known._replace(probability=known.probability + chance / len(landings))
        return sorted(merged.values(), key=lambda outcome: -outcome.probability)

    def after(self, V: Floats, gamma: float, states: slice | Ints = slice(None)) -> Floats:
        """[state, action, course]: r + γ V(s′)."""
        bits = self.events[states]
        ahead = np.where(bits & events.TERMINATED, 0.0, V[self.next_state[states]])
        with np.errstate(invalid="ignore"):
            if len(self.starts) > 1:
                ahead = np.where(bits & events.FELL, V[self.starts].mean(), ahead)
            return np.where(self.probability[states] > 0, self.reward[states] + gamma * ahead, 0.0)

    def look_ahead(self, V: Floats, gamma: float, states: slice | Ints = slice(None)) -> Floats:
        """[state, action]: the expected r + γ V(s′), and −∞ for an action that isn't there."""
        expected = np.einsum("sak,sak->sa", self.probability[states], self.after(V, gamma, states))
        return np.where(self.available[states], expected, -np.inf)


def courses(world: World, action: Action) -> list[Course]:
    """The intended course comes first, unless it can't happen."""
    others = [move for move in world.moves if move not in (action, Action.STAY)]
    slips = [] if action is Action.STAY else others if world.slip_to_any else list(action.sides)
    moves = [(action, 1 - world.slip if slips else 1.0), *((move, world.slip / len(slips)) for move in slips)]
    gusts = (0, -1, 1) if world.gusts and any(world.wind) else (0,)
    return [Course(move, gust, chance / len(gusts)) for move, chance in moves for gust in gusts if chance]


def _shape(world: World) -> tuple[int, int, int]:
    return len(world.layout), len(world.moves), max(len(courses(world, move)) for move in world.moves)


def check_size(world: World) -> None:
    if (size := int(np.prod(_shape(world)))) > MOST_OUTCOMES:
        raise TdtuiError(
            f"cells × moves × slips and gusts come to {size:,}, and the limit is {MOST_OUTCOMES:,}. "
            "Use a smaller map or fewer moves."
        )


def push(world: World, state: int, course: Course) -> int:
    wind = world.wind[world.position(state)[1]]
    return wind + course.gust if wind else 0


def landings(world: World, course: Course) -> tuple[Ints, Flags]:
    """Where `course` lands from each state, and whether the wind made a difference."""
    rows, columns = world.shape
    states = np.arange(rows * columns)
    row, col = np.divmod(states, columns)
    walls = world.each(lambda cell: cell.kind is Kind.WALL).reshape(world.shape)
    walls_above = np.vstack([np.zeros(columns, int), walls.cumsum(axis=0)])
    to_col = np.clip(col + course.move.across, 0, columns - 1)

    def land(force: Ints | int) -> tuple[Ints, Flags]:
        # The way goes one cell straight or diagonally, and from there along the column.
        to_row = np.clip(row + course.move.down - force, 0, rows - 1)
        first_row = row + np.sign(to_row - row)
        top, bottom = np.minimum(first_row, to_row), np.maximum(first_row, to_row)
        return to_row * columns + to_col, walls_above[bottom + 1, to_col] == walls_above[top, to_col]

    aim, clear = land(0)
    landing = calm = np.where(clear, aim, states)
    wind = np.array(world.wind)[col]
    force = np.where(wind != 0, wind + course.gust, 0)
    # A wall cuts the push short: the strongest push with a clear way counts.
    for strength in range(1, min(int(np.abs(force).max()), rows) + 1):
        aim, clear = land(np.clip(force, -strength, strength))
        landing = np.where(clear, aim, landing)
    return landing, landing != calm


def _resolve(world: World, course: Course) -> tuple[Ints, Floats, Ints]:
    """The next state, reward and events of `course` from each state."""
    states = np.arange(len(world.layout))
    own = world.each(lambda cell: np.nan if cell.reward is None else cell.reward, float)
    portal = world.each(lambda cell: -1 if cell.to is None else world.find(cell.to)[0], int)
    on_leave = world.each(lambda cell: cell.on_leave)
    exits = world.each(lambda cell: cell.kind is Kind.EXIT)
    terminal = world.each(lambda cell: cell.kind.is_terminal)

    landing, blown = landings(world, course)
    carried = on_leave & (portal >= 0)
    walks = ~carried & ~exits & world.acts
    enters = walks & (landing != states)
    bumped = walks & ~enters & (course.move is not Action.STAY)
    fell = enters & world.each(lambda cell: cell.kind is Kind.CLIFF)[landing]
    jumps = enters & (portal[landing] >= 0) & ~on_leave[landing]
    teleported = carried | jumps
    next_state = np.select(
        [carried, jumps, fell, enters], [portal, portal[landing], world.starts[0], landing], states
    )
    own_rewards = np.array(
        [
            np.where(on_leave | exits, own, np.nan),
            np.where(enters & ~(on_leave | exits)[landing], own[landing], np.nan),
            np.where(teleported & terminal[next_state], own[next_state], np.nan),
        ]
    )
    usual = np.where(bumped, world.bump_reward, world.step_reward)
    reward = np.where(np.isnan(own_rewards).all(axis=0), usual, np.nansum(own_rewards, axis=0))
    bits = (
        events.TERMINATED * (exits | terminal[next_state] | ~world.acts)
        + events.FELL * fell
        + events.SLIPPED * walks
        + events.BLOWN * (walks & blown)
        + events.BUMPED * bumped
        + events.TELEPORTED * teleported
    )
    return next_state, np.where(world.acts, reward, 0.0), bits


_BUILT: WeakKeyDictionary[World, Mdp] = WeakKeyDictionary()


def mdp_of(world: World) -> Mdp:
    if world not in _BUILT:
        _BUILT[world] = _build(world)
    return _BUILT[world]


def _build(world: World) -> Mdp:
    shape = _shape(world)
    next_state, reward, bits = np.zeros(shape, np.uint32), np.zeros(shape), np.zeros(shape, np.uint8)
    probability = np.zeros(shape[1:])
    resolved = {}
    for a, action in enumerate(world.moves):
        for k, course in enumerate(courses(world, action)):
            way = course.move, course.gust
            if way not in resolved:
                resolved[way] = _resolve(world, course)
            next_state[:, a, k], reward[:, a, k], happened = resolved[way]
            bits[:, a, k] = happened & ~events.SLIPPED if course.move is action else happened
            probability[a, k] = course.probability
    action_count = world.acts * world.each(lambda cell: 1 if cell.kind is Kind.EXIT else shape[1], int)
    return Mdp(
        next_state,
        reward,
        bits,
        np.broadcast_to(probability, shape),
        action_count.astype(np.uint8),
        world.starts.astype(np.uint32),
    )
