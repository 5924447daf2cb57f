"""Eligibility traces: Sutton and Barto, chapter 12.

V(s) ← V(s) + α δ z(s) for every s, and the same for Q. Off-policy, an action that isn't greedy cuts the traces.
"""

from typing import NamedTuple

import numpy as np

from tdtui.algorithms.record import Update
from tdtui.kernel.data import Learner
from tdtui.kernel.memory.shared import Experience, Journal, change, entry_of, note
from tdtui.kernel.tables import estimate
from tdtui.world.mdp import Floats, Ints

# A trace below this changes no digit that is shown, and is dropped so that it costs nothing.
FAINTEST = 1e-12
# Accumulating traces can blow values up. Past this, updates stop, so that nothing becomes NaN.
RUNAWAY = 1e100


class Traces(NamedTuple):
    """The entries that have a trace, and its size."""

    held: Ints
    entries: Ints
    sizes: Floats


class Spread(NamedTuple):
    updates: float  # entries with a trace
    were_cut: float
    trace: float  # of this step's entry


def new_traces(entries: int) -> Traces:
    return Traces(np.zeros(1, np.int64), np.zeros(entries, np.int64), np.zeros(entries))


def spread(
    learner: Learner, traces: Traces, journal: Journal, experience: Experience, plain: Update
) -> Update:
    """Give the δ of the `plain` one-step update to every entry with a trace."""
    step, t, _, alpha = experience
    rates, actions, own_entry = learner.rates, learner.variant.actions, entry_of(learner, t)
    # Traces fade as the next step begins, so that between steps they are those of the last update.
    goes_on = t.s == journal.last_state[0]
    is_cut = goes_on and learner.variant.is_off_policy and (learner.tables.greedy[t.s] >> t.a) & 1 == 0
    fade = rates.gamma * rates.trace_decay if goes_on and not is_cut else 0.0
    held, own = 0, 0.0
    for slot in range(traces.held[0]):
        size = traces.sizes[slot] * fade
        if traces.entries[slot] == own_entry:
            own = 0.0 if rates.replacing else size
        elif size >= FAINTEST:
            traces.entries[held], traces.sizes[held] = traces.entries[slot], size
            held += 1
    traces.entries[held], traces.sizes[held] = own_entry, own + 1
    traces.held[0] = held + 1
    new = plain.old
    for slot in range(held + 1 if abs(plain.td_error) < RUNAWAY else 0):
        entry = traces.entries[slot]
        old = estimate(learner, entry // actions, entry % actions)
        new = old + alpha * plain.td_error * traces.sizes[slot]
        change(learner, journal, step, entry, old, new)
    note(journal, step, Spread(held + 1.0, 1.0 if is_cut else 0.0, own + 1))
    return Update(plain.old, plain.ahead, plain.target, plain.td_error, new, alpha)
