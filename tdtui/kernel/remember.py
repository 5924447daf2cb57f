"""The methods that need a memory besides their table: double Q, n-step returns, traces and planning."""

import numpy as np
from numpy.typing import NDArray

from tdtui.algorithms import variant_rules
from tdtui.algorithms.rules import Update
from tdtui.kernel.choice import any_of, remainder
from tdtui.kernel.data import (
    FIRST,
    HELD,
    LAST_ACTION,
    LAST_STATE,
    LOG_LENGTH,
    N_STEP,
    PLANNING,
    Q_LEARNING,
    TD0,
    TOUCHED,
    TRACES,
    Dynamics,
    Memory,
    Method,
    Rates,
    Tables,
    Transition,
)
from tdtui.kernel.tables import estimate, one_step, store
from tdtui.world.events import ENDED, TERMINATED

# A trace below this changes no digit that is shown, and is dropped so that it costs nothing.
FAINTEST_TRACE = 1e-12
# Accumulating traces can blow values up. Past this, updates stop, so that nothing becomes NaN.
RUNAWAY = 1e100

Draws = NDArray[np.uint32]


def note(
    memory: Memory, step: int, key: int, updates: int, span: int, gathered: float, weight: float
) -> None:
    """What the log needs, beyond a one-step method's record. See `Detail`."""
    slot = step & (LOG_LENGTH - 1)
    details = (key + 0.0, updates + 0.0, span + 0.0, gathered, weight)
    for field in range(len(details)):
        memory.details[slot, field] = details[field]


def change(
    method: Method, tables: Tables, memory: Memory, step: int, key: int, old: float, new: float
) -> None:
    s = key // method.actions
    store(method, tables, step, s, key % method.actions, old, new)
    if memory.touched_at[s] != step:
        memory.touched_at[s] = step
        memory.touched[memory.marks[TOUCHED]] = s
        memory.marks[TOUCHED] += 1


def counted_step_size(memory: Memory, rates: Rates, alpha: float, entry: int) -> float:
    memory.counts[entry] += 1
    rate: float = 1 / memory.counts[entry] if rates.by_count else alpha
    return rate


def learn_double(
    method: Method,
    tables: Tables,
    memory: Memory,
    rates: Rates,
    step: int,
    transition: Transition,
    alpha: float,
    coin: int,
    draw: int,
) -> tuple[Update, float]:
    s, a, r, s2, _, events = transition
    mine, other = (memory.first, memory.second) if coin == 0 else (memory.second, memory.first)
    bits, top = 1, mine[s2, 0]
    for action in range(1, method.actions):
        if mine[s2, action] > top:
            bits, top = 0, mine[s2, action]
        bits |= (mine[s2, action] == top) << action
    best, key = any_of(method, bits, draw), s * method.actions + a
    rate = counted_step_size(memory, rates, alpha, 2 * key + coin)
    update = variant_rules.double_q(
        mine, other, s, a, r, s2, best, events & TERMINATED != 0, rate, rates.gamma
    )
    mine[s, a] = update.new
    change(method, tables, memory, step, key, tables.Q[s, a], (memory.first[s, a] + memory.second[s, a]) / 2)
    note(memory, step, key, 1, best, r, coin + 1.0)
    return update, rate


def release(
    method: Method,
    tables: Tables,
    memory: Memory,
    rates: Rates,
    step: int,
    count: int,
    ahead: float,
    alpha: float,
) -> tuple[Update, float]:
    """Update the `count` oldest waiting steps, each from the rewards since. Return the first update."""
    first, held, wrap = memory.marks[FIRST], memory.marks[HELD], len(memory.keys) - 1
    gathered, discount = 0.0, 1.0
    for age in range(held - 1, -1, -1):
        slot = (first + age) & wrap
        gathered, discount = memory.amounts[slot] + rates.gamma * gathered, discount * rates.gamma
        memory.sums[slot, 0], memory.sums[slot, 1] = gathered, discount
    shown, shown_rate = Update(0.0, 0.0, 0.0, 0.0, 0.0), alpha
    for age in range(count):
        slot = (first + age) & wrap
        key = memory.keys[slot]
        rate = counted_step_size(memory, rates, alpha, key)
        old = estimate(method, tables, key // method.actions, key % method.actions)
        update = variant_rules.n_step(old, memory.sums[slot, 0], memory.sums[slot, 1], ahead, rate)
        change(method, tables, memory, step, key, old, update.new)
        if age == 0:
            shown, shown_rate = update, rate
            note(memory, step, key, count, held, gathered, discount)
    memory.marks[FIRST], memory.marks[HELD] = (first + count) & wrap, held - count
    return shown, shown_rate


def learn_n_step(
    method: Method,
    tables: Tables,
    memory: Memory,
    rates: Rates,
    step: int,
    transition: Transition,
    key: int,
    alpha: float,
) -> tuple[Update, float]:
    s, _, r, s2, a2, events = transition
    if memory.marks[HELD] and s != memory.marks[LAST_STATE]:
        # The agent was put somewhere else. Like a time limit, that cuts the returns short.
        left = estimate(method, tables, memory.marks[LAST_STATE], memory.marks[LAST_ACTION])
        release(method, tables, memory, rates, step, memory.marks[HELD], left, alpha)
    slot = (memory.marks[FIRST] + memory.marks[HELD]) & (len(memory.keys) - 1)
    memory.keys[slot], memory.amounts[slot] = key, r
    memory.marks[HELD] += 1
    held = memory.marks[HELD]
    if held < rates.n_step and not events & ENDED:
        note(memory, step, key, 0, held, 0.0, 0.0)
        return Update(0.0, 0.0, 0.0, 0.0, 0.0), alpha
    ahead = 0.0 if events & TERMINATED else estimate(method, tables, s2, a2)
    return release(method, tables, memory, rates, step, held if events & ENDED else 1, ahead, alpha)


def learn_with_traces(
    method: Method,
    tables: Tables,
    memory: Memory,
    rates: Rates,
    step: int,
    s: int,
    key: int,
    plain: Update,
    alpha: float,
) -> Update:
    # Traces fade as the next step begins, so that between steps they are those of the last update.
    was_greedy = (tables.greedy[s] >> (key % method.actions)) & 1
    goes_on = s == memory.marks[LAST_STATE] and (method.rule != Q_LEARNING or was_greedy == 1)
    fade = rates.gamma * rates.trace_decay if goes_on else 0.0
    held, own = 0, 0.0
    for slot in range(memory.marks[HELD]):
        trace = memory.amounts[slot] * fade
        if memory.keys[slot] == key:
            own = 0.0 if rates.replacing else trace
        elif trace >= FAINTEST_TRACE:
            memory.keys[held], memory.amounts[held] = memory.keys[slot], trace
            held += 1
    memory.keys[held], memory.amounts[held] = key, own + 1
    memory.marks[HELD] = held + 1
    new = plain.old
    for slot in range(held + 1 if abs(plain.td_error) < RUNAWAY else 0):
        entry = memory.keys[slot]
        old = estimate(method, tables, entry // method.actions, entry % method.actions)
        new = variant_rules.traced(old, memory.amounts[slot], plain.td_error, alpha)
        change(method, tables, memory, step, entry, old, new)
    note(memory, step, key, held + 1, not goes_on and s == memory.marks[LAST_STATE], 0.0, own + 1)
    return Update(plain.old, plain.ahead, plain.target, plain.td_error, new)


def plan(
    method: Method,
    world: Dynamics,
    tables: Tables,
    memory: Memory,
    rates: Rates,
    step: int,
    transition: Transition,
    alpha: float,
    draws: Draws,
    used: int,
) -> None:
    """Dyna-Q: remember how this action last went, and learn again from some remembered ones."""
    s, a, r, s2, _, events = transition
    real = s * method.actions + a
    if memory.tried[s] == 0:
        memory.keys[memory.marks[HELD]] = s
        memory.marks[HELD] += 1
    memory.tried[s] |= 1 << a
    memory.amounts[real], memory.outcomes[real] = r, -1 if events & TERMINATED else s2
    changed, largest = 0, 0.0
    for turn in range(rates.planning):
        state = memory.keys[remainder(draws[used + 2 * turn], memory.marks[HELD])]
        action = any_of(method, memory.tried[state], draws[used + 2 * turn + 1])
        key = state * method.actions + action
        ahead = memory.outcomes[key]
        remembered = (state, action, memory.amounts[key], max(ahead, 0), 0, TERMINATED if ahead < 0 else 0)
        update = one_step(method, world, tables, remembered, 0.0, alpha, rates.gamma)
        change(method, tables, memory, step, key, update.old, update.new)
        changed += update.new != update.old
        largest = update.new - update.old if abs(update.new - update.old) > abs(largest) else largest
    note(memory, step, real, rates.planning, changed, largest, 1.0)


def learn_with_memory(
    method: Method,
    world: Dynamics,
    tables: Tables,
    memory: Memory,
    rates: Rates,
    step: int,
    transition: Transition,
    alpha: float,
    draws: Draws,
    used: int,
) -> tuple[Update, float, int]:
    """Returns the update to show, its α, and how many draws are now used."""
    s, a, _, s2, a2, events = transition
    key = s * method.actions + (0 if method.rule == TD0 else a)
    memory.marks[TOUCHED] = 0
    if method.memory == N_STEP:
        update, alpha = learn_n_step(method, tables, memory, rates, step, transition, key, alpha)
    elif method.memory == TRACES:
        plain = one_step(method, world, tables, transition, 0.0, alpha, rates.gamma)
        update = learn_with_traces(method, tables, memory, rates, step, s, key, plain, alpha)
    elif method.memory == PLANNING:
        update = one_step(method, world, tables, transition, 0.0, alpha, rates.gamma)
        change(method, tables, memory, step, key, update.old, update.new)
        plan(method, world, tables, memory, rates, step, transition, alpha, draws, used)
        used += 2 * rates.planning
    else:
        update, alpha = learn_double(
            method, tables, memory, rates, step, transition, alpha, draws[used] >> 31, draws[used + 1]
        )
        used += 2
    memory.marks[LAST_STATE], memory.marks[LAST_ACTION] = -1 if events & ENDED else s2, a2
    return update, alpha, used
