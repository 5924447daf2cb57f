"""Working a world out into an Mdp: every move from every state."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from tdtui.errors import TdtuiError
from tdtui.world import events
from tdtui.world.actions import Action
from tdtui.world.mdp import Ints, Mdp
from tdtui.world.model import Imported, Transition, World
from tdtui.world.moves import Legend, MoveOutcome, move_outcomes, resolve

MOST_OUTCOMES = 20_000_000
# So many fit in the processor's cache.
STATES_AT_ONCE = 16_000
_RULES = ("shape", "moves", "step_reward", "bump_reward", "slip", "slip_to_any", "wind", "gusts", "imported")
# The last world that was worked out. The next is often the same, with a few cells painted.
_LATEST: list[tuple[World, Mdp]] = []


def _shape(world: World) -> tuple[int, int, int]:
    if world.imported:
        most = max(len(transitions) for row in world.imported.transitions for transitions in row)
    else:
        most = max(len(move_outcomes(world, move)) for move in world.moves)
    return len(world.layout), world.most_actions, most


def check_size(world: World) -> None:
    if (size := int(np.prod(_shape(world)))) > MOST_OUTCOMES:
        raise TdtuiError(
            f"cells × moves × slips and gusts come to {size:,}, and the limit is {MOST_OUTCOMES:,}. "
            "Use a smaller map or fewer moves."
        )


@lru_cache(maxsize=4)
def mdp_of(world: World) -> Mdp:
    if world.imported:
        return world.imported.mdp or _from_table(world, world.imported)
    mdp = _from_rules(world)
    _LATEST[:] = [(world, mdp)]
    return mdp


def _from_rules(world: World) -> Mdp:
    shape = _shape(world)
    has_noise = any(cell.reward_sd for cell in world.cells_used)
    for old_world, old in _LATEST[:]:
        repainted = repainted_states(old_world, world)
        if repainted is not None and old.reward.shape == shape and not has_noise and old.reward_sd is None:
            tables = old.next_state.copy(), old.reward.copy(), old.events.copy()
            mdp = Mdp(*tables, old.probability, *_counts_and_starts(world))
            if mdp.starts[0] == old.starts[0]:  # That is where falls lead.
                return _filled(world, mdp, _within_a_move(world, repainted))
    probability = np.zeros(shape[1:])
    for a, k, _, outcome in _ways(world):
        probability[a, k] = outcome.probability
    tables = np.zeros(shape, np.uint32), np.zeros(shape), np.zeros(shape, np.uint8)
    spread = np.zeros(shape) if has_noise else None
    mdp = Mdp(*tables, np.broadcast_to(probability, shape), *_counts_and_starts(world), spread)
    return _filled(world, mdp, np.arange(shape[0]))


def repainted_states(old: World, new: World) -> Ints | None:
    """The states whose cells differ. None if more than that differs, or if a teleport could carry the change."""
    if any(getattr(old, name) != getattr(new, name) for name in _RULES):
        return None
    if any(cell.to is not None for cell in (*old.legend, *new.legend)):
        return None
    places = {cell: place for place, cell in enumerate(new.legend)}
    return np.flatnonzero(old.each(lambda cell: places.get(cell, -1), np.int32) != new.layout)


def _within_a_move(world: World, states: Ints) -> Ints:
    """A rectangle of states, which holds all those from which a move can meet one of these."""
    if not len(states):
        return states
    rows, columns = world.shape
    row, col = np.divmod(states, columns)
    reach = 2 + max(map(abs, world.wind))  # The move, a gust and the wind.
    near_rows = np.arange(max(row.min() - reach, 0), min(row.max() + reach + 1, rows))
    near_columns = np.arange(max(col.min() - 1, 0), min(col.max() + 2, columns))
    return np.ravel(near_rows[:, None] * columns + near_columns)


def _ways(world: World) -> Iterator[tuple[int, int, Action, MoveOutcome]]:
    # An exit cell may have more actions than there are moves. Any move does for those.
    for a, action in zip(range(world.most_actions), cycle(world.moves)):
        for k, outcome in enumerate(move_outcomes(world, action)):
            yield a, k, action, outcome


def _filled(world: World, mdp: Mdp, wanted: Ints) -> Mdp:
    """Writes the rows of these states into the tables."""
    legend, ways = Legend(world), list(_ways(world))
    for first in range(0, len(wanted), STATES_AT_ONCE):
        states, resolved = wanted[first : first + STATES_AT_ONCE], {}
        rows = slice(states[0], states[-1] + 1) if states[-1] - states[0] < len(states) else states
        for a, k, action, outcome in ways:
            way = outcome.move, outcome.gust
            if way not in resolved:
                resolved[way] = resolve(world, legend, outcome, states)
            mdp.next_state[rows, a, k], mdp.reward[rows, a, k], deviation, bits = resolved[way]
            mdp.events[rows, a, k] = bits & ~np.uint8(events.SLIPPED) if outcome.move == action else bits
            if mdp.reward_sd is not None:
                mdp.reward_sd[rows, a, k] = deviation
    return mdp


def _counts_and_starts(world: World) -> tuple[NDArray[np.uint8], NDArray[np.uint32]]:
    counts = world.acts * world.each(lambda cell: len(world.actions_on(cell)), int)
    return counts.astype(np.uint8), world.starts.astype(np.uint32)


def _from_table(world: World, table: Imported) -> Mdp:
    columns = np.zeros((4, *_shape(world)))
    columns[0, :, :, 0] = columns[3, :, :, 0] = 1
    for s, row in enumerate(table.transitions):
        for a, transitions in enumerate(row):
            columns[:, s, a, : len(transitions)] = np.transpose(transitions)
    probability, next_state, reward, terminated = columns
    bits = np.where(terminated, events.TERMINATED, 0).astype(np.uint8)
    return Mdp(next_state.astype(np.uint32), reward, bits, probability, *_counts_and_starts(world))


def env_transitions(world: World, mdp: Mdp, state: int, env_action: int) -> list[Transition]:
    """An entry of a Gymnasium env's `P`, with that env's numbers for the action and the next states."""
    outcomes = mdp.outcomes(state, world.action_order[env_action])
    return [
        (chance, world.observations[next_state], reward, bool(bits & events.TERMINATED))
        for chance, next_state, reward, bits, _ in outcomes
    ]
