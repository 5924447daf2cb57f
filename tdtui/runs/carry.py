"""Carrying what was learnt over to an edited world."""

from dataclasses import replace

import numpy as np

from tdtui.exact.solver import fixed_policy
from tdtui.kernel.data import HELD, LOG_LENGTH, NO_ACTION, PLANNING, Memory, Tables
from tdtui.runs.memory import first_memory, memory_kind
from tdtui.runs.state import RunState, first_tables, ranked
from tdtui.settings import Policy
from tdtui.world.actions import Action
from tdtui.world.edits import carried_policy, old_states
from tdtui.world.mdp import Ints
from tdtui.world.model import World


def _old_entries(old: World, new: World, states: Ints) -> Ints:
    """[state, action]: the place of the same entry in the old, flattened Q, or −1."""

    def numbered(world: World) -> Ints:
        rows = [
            [names.setdefault(action, len(names)) for action in world.actions_on(cell)]
            for cell in world.legend
        ]
        width = world.most_actions
        padded: Ints = np.array([(row + [-1] * width)[:width] for row in rows])[world.layout]
        return np.where(world.acts[:, None], padded, -1)

    names: dict[Action, int] = {}
    before, after = numbered(old)[states], numbered(new)
    entries = np.full(after.shape, -1)
    for a in range(before.shape[1]):
        is_same = (after == before[:, a, None]) & (after >= 0) & (states >= 0)[:, None]
        entries = np.where(is_same, (states * before.shape[1] + a)[:, None], entries)
    return entries


def carried_over(now: RunState, world: World) -> RunState:
    """Cells keep their row and column. One that is new, or has other actions now, starts afresh."""
    old, settings = now.world, now.settings
    states = old_states(old, world)
    entries = _old_entries(old, world, states)
    kept = (entries >= 0).any(axis=1)
    policy = None
    if not now.learns_q:
        is_drawn = world.policy is not None and (old.policy is None or settings.policy is Policy.WORLD)
        if is_drawn or settings.policy is Policy.WORLD:
            settings = replace(settings, policy=Policy.WORLD if is_drawn else Policy.RANDOM)
        is_frozen = settings.policy is Policy.FROZEN
        policy = (
            carried_policy(old, world, now.tables.greedy)
            if is_frozen
            else fixed_policy(world, settings.policy, settings.gamma)
        )
    fresh = first_tables(world, settings, policy)
    tables = fresh._replace(
        Q=np.where(entries >= 0, now.tables.Q.ravel()[entries], fresh.Q),
        V=np.where(kept, now.tables.V[states], fresh.V),
        visits=now.tables.visits.ravel()[entries] * (entries >= 0),
        changed_at=now.tables.changed_at[states] * kept,
    )
    tables = ranked(tables) if now.learns_q else tables

    def moved(state: int) -> int:
        found = np.flatnonzero((states == state) & world.acts)
        return int(found[0] if len(found) else world.starts[0])

    position = now.position
    state, start = moved(position.state), moved(position.start)
    if start not in world.starts:
        start = int(world.starts[0])
    if position.step == position.episode_began and position.state == position.start:
        state = start
    # SARSA stays bound to its a′ if that is still there, though its number may have changed.
    bound = np.flatnonzero(entries[state] == position.state * old.most_actions + position.action)
    action = int(bound[0]) if position.action >= 0 and len(bound) else NO_ACTION
    position = position._replace(state=state, start=start, action=action)
    earlier = (*(pair for pair in now.earlier if pair[0] > now.step - LOG_LENGTH), (now.step, old))
    return RunState(
        world, settings, tables, position, now.log, _memory(now, world, tables, states, entries), earlier
    )


def _memory(now: RunState, world: World, tables: Tables, states: Ints, entries: Ints) -> Memory | None:
    """Traces and returns under way are dropped. Dyna's model stays, out of date until it is put right."""
    old, memory = now.memory, first_memory(now.settings, tables)
    if old is None or memory is None:
        return None
    kept = entries >= 0
    memory.details[:] = old.details
    if memory.first.shape == kept.shape:
        memory.first[kept], memory.second[kept] = (
            old.first.ravel()[entries[kept]],
            old.second.ravel()[entries[kept]],
        )
    if len(memory.counts) >= kept.size:
        memory.counts.reshape(*kept.shape, -1)[kept] = old.counts.reshape(now.tables.Q.size, -1)[
            entries[kept]
        ]
    if memory_kind(now.settings) == PLANNING:
        new_states = np.full(len(now.world.layout), -1)
        new_states[states[states >= 0]] = np.flatnonzero(states >= 0)
        outcomes = old.outcomes[entries]
        tried = old.tried[states][:, None] >> entries % now.world.most_actions & 1 == 1
        known = kept & tried & ((outcomes < 0) | (new_states[outcomes] >= 0))
        memory.outcomes[:] = np.where(outcomes < 0, -1, new_states[outcomes]).ravel()
        memory.amounts[:] = old.amounts[entries].ravel()
        memory.tried[:] = known @ (1 << np.arange(known.shape[1]))
        seen = np.flatnonzero(memory.tried)
        memory.keys[: len(seen)], memory.marks[HELD] = seen, len(seen)
    return memory
