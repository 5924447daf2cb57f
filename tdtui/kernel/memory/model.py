"""Dyna-Q: Sutton and Barto, section 8.2. Remember how each action last went, and learn from that again."""

from typing import NamedTuple

import numpy as np

from tdtui.algorithms.exploration.bits import any_of, remainder
from tdtui.algorithms.record import Transition
from tdtui.kernel.data import Draws, Learner
from tdtui.kernel.memory.shared import Experience, Journal, change, entry_of, note
from tdtui.kernel.tables import apply_rule
from tdtui.world.mdp import Floats, Ints


class Model(NamedTuple):
    seen: Ints  # how many states
    states: Ints  # those, in the order they were first seen
    tried: Ints  # for each state, a bit for each action taken there
    rewards: Floats  # for each entry
    next_states: Ints  # or −1 for a terminal


class Replays(NamedTuple):
    updates: float
    changed: float  # how many of them changed a value
    largest: float  # change


def new_model(states: int, actions: int) -> Model:
    each, entries = np.zeros(states, np.int64), states * actions
    return Model(np.zeros(1, np.int64), each, each.copy(), np.zeros(entries), np.zeros(entries, np.int64))


def plan(
    learner: Learner, model: Model, journal: Journal, experience: Experience, draws: Draws, used: int
) -> None:
    """Each replay takes two draws: a state that was seen, and an action that was tried there."""
    step, t, _, alpha = experience
    actions, entry = learner.variant.actions, entry_of(learner, t)
    if model.tried[t.s] == 0:
        model.states[model.seen[0]] = t.s
        model.seen[0] += 1
    model.tried[t.s] |= 1 << t.a
    model.rewards[entry], model.next_states[entry] = t.r, -1 if t.terminated else t.s2
    changed, largest = 0.0, 0.0
    for draw in range(used, used + 2 * learner.rates.planning, 2):
        s = model.states[remainder(draws[draw], model.seen[0])]
        a = any_of(model.tried[s], actions, draws[draw + 1])
        entry = s * actions + a
        s2 = model.next_states[entry]
        ends = s2 < 0 or learner.world.action_count[s2] == 0  # An edit may have put a wall there.
        replay = Transition(s, a, model.rewards[entry], max(s2, 0), 0, ends, t.behaviour)
        update = apply_rule(learner.variant.rule, learner.tables, replay, alpha, learner.rates.gamma)
        change(learner, journal, step, entry, update.old, update.new)
        changed += update.new != update.old
        if abs(update.new - update.old) > abs(largest):
            largest = update.new - update.old
    note(journal, step, Replays(float(learner.rates.planning), changed, largest))
