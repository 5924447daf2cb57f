"""Carrying what was learnt over to an edited world."""

from dataclasses import replace

import numpy as np

from tdtui.algorithms.record import MemoryKind
from tdtui.exact.arrows import to_bits
from tdtui.exact.solver import fixed_policy
from tdtui.kernel.data import LOG_LENGTH, NO_ACTION, Progress, Tables, with_arrays
from tdtui.kernel.memory.learning import Memory, new_memory
from tdtui.runs.opening import first_tables, ranked
from tdtui.runs.state import RunState
from tdtui.settings import Policy, Settings
from tdtui.world.actions import Action
from tdtui.world.dynamics import repainted_states
from tdtui.world.edits import carried_policy, old_states
from tdtui.world.mdp import Ints
from tdtui.world.model import World


def _old_entries(old: World, new: World, sources: Ints, states: Ints) -> Ints:
    """[state, action] for these states: the place of the same entry in the old, flattened Q, or −1.

    `sources` has the old number of each state of `new`.
    """

    def numbered(world: World, wanted: Ints) -> Ints:
        rows = [
            [names.setdefault(action, len(names)) for action in world.actions_on(cell)]
            for cell in world.legend
        ]
        width = world.most_actions
        padded: Ints = np.array([(row + [-1] * width)[:width] for row in rows])[world.layout[wanted]]
        return np.where(world.acts[wanted, None], padded, -1)

    names: dict[Action, int] = {}
    sources = sources[states]
    before, after = numbered(old, sources), numbered(new, states)
    entries = np.full(after.shape, -1)
    for a in range(before.shape[1]):
        is_same = (after == before[:, a, None]) & (after >= 0) & (sources >= 0)[:, None]
        entries = np.where(is_same, (sources * before.shape[1] + a)[:, None], entries)
    return entries


def carried_over(now: RunState, world: World) -> RunState:
    """Cells keep their row and column. One that is new, or has other actions now, starts afresh."""
    old, settings, frozen = now.world, now.settings, None
    if not now.learns_q:
        if world.policy is not None and (old.policy is None or settings.policy is Policy.WORLD):
            settings = replace(settings, policy=Policy.WORLD)
        elif settings.policy is Policy.WORLD:
            settings = replace(settings, policy=Policy.RANDOM)
        elif settings.policy is Policy.FROZEN:
            frozen = carried_policy(old, world, now.arrows)
        if frozen is None:
            frozen = fixed_policy(world, settings.policy, settings.gamma)
    sources = old_states(old, world)
    repainted = repainted_states(old, world)
    if repainted is None or old.most_actions != world.most_actions:
        tables = _carried_rows(now, world, settings, frozen, sources, np.arange(len(sources)))
    else:  # In a large world, a stroke of the brush must not go through every state.
        tables = with_arrays(now.tables, np.copy)
        rows = _carried_rows(now, world, settings, frozen, sources, repainted)
        for table, new_rows in zip(tables, rows, strict=True):
            table[repainted] = new_rows
        if frozen is not None:
            tables.greedy[:] = frozen
    memory = now.memory and _memory(
        now,
        now.memory,
        new_memory(settings.memory, tables.Q, settings.n_step),
        sources,
        _old_entries(old, world, sources, np.arange(len(sources))),
    )
    earlier = (*(pair for pair in now.earlier if pair[0] > now.step - LOG_LENGTH), (now.step, old))
    batch = now.batch and now.batch.emptied()
    return RunState(world, settings, tables, _progress(now, world, sources), now.log, memory, earlier, batch)


def _carried_rows(
    now: RunState, world: World, settings: Settings, policy: Ints | None, sources: Ints, states: Ints
) -> Tables:
    entries = _old_entries(now.world, world, sources, states)
    kept, fresh = (entries >= 0).any(axis=1), first_tables(world, settings, policy, states)
    tables = fresh._replace(
        Q=np.where(entries >= 0, now.Q.ravel()[entries], fresh.Q),
        V=np.where(kept, now.V[sources[states]], fresh.V),
        visits=np.where(entries >= 0, now.visits.ravel()[entries], 0),
        changed_at=np.where(kept, now.changed_at[sources[states]], 0),
    )
    return ranked(tables) if now.learns_q else tables


def _progress(now: RunState, world: World, sources: Ints) -> Progress:
    def moved(state: int) -> int:
        found = np.flatnonzero((sources == state) & world.acts)
        return int(found[0] if len(found) else world.starts[0])

    state, start = moved(now.agent), moved(now.start)
    if start not in world.starts:
        start = int(world.starts[0])
    if not now.is_mid_episode and now.agent == now.start:
        state = start
    # The agent stays bound to its a′ if that is still there, though its number may have changed.
    progress = now.progress
    entries = _old_entries(now.world, world, sources, np.array([state]))[0]
    bound = np.flatnonzero(entries == now.agent * now.world.most_actions + progress.action)
    action = int(bound[0]) if progress.action >= 0 and len(bound) else NO_ACTION
    return progress._replace(state=state, action=action, episode=progress.episode._replace(start=start))


def _memory(now: RunState, old: Memory, new: Memory, states: Ints, entries: Ints) -> Memory:
    """Traces and returns under way are dropped. Dyna's model stays, out of date until it is put right."""
    kept, kind = entries >= 0, now.settings.memory
    new.journal.details[:] = old.journal.details
    if kind is MemoryKind.TWO_TABLES:
        for table, before in zip(new.two_tables, old.two_tables, strict=True):
            table.reshape(*kept.shape, -1)[kept] = before.reshape(now.Q.size, -1)[entries[kept]]
    elif kind is MemoryKind.RETURNS:
        new.returns.counts[kept.ravel()] = old.returns.counts[entries[kept]]
    elif kind is MemoryKind.MODEL:
        new_states = np.full(len(now.world.layout), -1)
        new_states[states[states >= 0]] = np.flatnonzero(states >= 0)
        next_states = old.model.next_states[entries]
        tried = old.model.tried[states][:, None] >> entries % now.world.most_actions & 1 == 1
        new.model.tried[:] = to_bits(kept & tried & ((next_states < 0) | (new_states[next_states] >= 0)))
        new.model.next_states[:] = np.where(next_states < 0, -1, new_states[next_states]).ravel()
        new.model.rewards[:] = old.model.rewards[entries].ravel()
        seen = np.flatnonzero(new.model.tried)
        new.model.states[: len(seen)], new.model.seen[0] = seen, len(seen)
    return new
