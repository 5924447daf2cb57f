"""What all the methods with a memory have in common."""

from typing import NamedTuple

import numpy as np

from tdtui.algorithms.record import Transition
from tdtui.kernel.data import LOG_LENGTH, Learner
from tdtui.kernel.tables import store
from tdtui.world.mdp import Floats, Ints

MOST_DETAILS = 6


class Experience(NamedTuple):
    """What one step gives a method to learn from."""

    step: int
    t: Transition
    ended: bool  # by a terminal, or by the time limit
    alpha: float


class Journal(NamedTuple):
    """A number that the loop must change is kept as an array of one."""

    last_state: Ints  # the last step's s′, or −1 if it ended an episode
    last_action: Ints  # and its a′
    updated_count: Ints
    updated: Ints  # the states that the last step updated
    updated_at: Ints  # for each state, the last step that did
    details: Floats  # a ring beside the log's, with what each method adds to a step's record


def new_journal(states: int) -> Journal:
    one, each = np.zeros(1, np.int64), np.zeros(states, np.int64)
    return Journal(one - 1, one.copy(), one.copy(), each, each.copy(), np.zeros((LOG_LENGTH, MOST_DETAILS)))


def entry_of(learner: Learner, t: Transition) -> int:
    """Entries are numbered state * actions + action. V has only action 0."""
    return t.s * learner.variant.actions + (t.a if learner.variant.learns_q else 0)


def change(learner: Learner, journal: Journal, step: int, entry: int, old: float, new: float) -> None:
    s = entry // learner.variant.actions
    store(learner, step, s, entry % learner.variant.actions, old, new)
    if journal.updated_at[s] != step:
        journal.updated_at[s] = step
        journal.updated[journal.updated_count[0]] = s
        journal.updated_count[0] += 1


def note(journal: Journal, step: int, detail: tuple[float, ...]) -> None:
    for field in range(len(detail)):
        journal.details[step & (LOG_LENGTH - 1), field] = detail[field]


def counted_step_size(learner: Learner, counts: Ints, index: int, alpha: float) -> float:
    """These methods update an entry at other times than they visit it, so α = 1/N needs counts of its own."""
    counts[index] += 1
    return 1 / counts[index] if learner.rates.by_count else alpha
