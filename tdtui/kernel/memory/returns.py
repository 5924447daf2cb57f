"""n-step returns: Sutton and Barto, chapter 7. With n as long as the episode, this is Monte Carlo.

V(s) ← V(s) + α [r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ V(sₙ) − V(s)], and the same for Q.
"""

from typing import NamedTuple

import numpy as np

from tdtui.algorithms.record import Update
from tdtui.algorithms.rules import nudge
from tdtui.kernel.data import Learner
from tdtui.kernel.memory.shared import Experience, Journal, change, counted_step_size, entry_of, note
from tdtui.kernel.tables import estimate
from tdtui.world.mdp import Floats, Ints


class Returns(NamedTuple):
    """The steps that wait for their return, in a ring whose length is a power of two."""

    oldest: Ints
    waiting: Ints
    entries: Ints
    rewards: Floats
    sums: Floats  # working space: each one's discounted rewards, and the discount that follows them
    counts: Ints  # of updates, for each entry


class Return(NamedTuple):
    """Of the oldest step that a step updates."""

    state: float
    action: float
    updates: float  # made on this step
    rewards: float  # how many it has waited for
    gathered: float  # their discounted sum
    discount: float  # γ to the power of their number


def new_returns(entries: int, room: int) -> Returns:
    one, slots = np.zeros(1, np.int64), np.zeros(room, np.int64)
    return Returns(one, one.copy(), slots, np.zeros(room), np.zeros((room, 2)), np.zeros(entries, np.int64))


def resized(returns: Returns, room: int) -> Returns:
    """The same waiting steps, in a ring of another length: Monte Carlo holds a whole episode."""
    other, waiting = new_returns(0, room), returns.waiting[0]
    for old, new in ((returns.entries, other.entries), (returns.rewards, other.rewards)):
        head = old[returns.oldest[0] :][:waiting]
        new[: len(head)], new[len(head) : waiting] = head, old[: waiting - len(head)]
    return other._replace(waiting=returns.waiting, counts=returns.counts)


def release(
    learner: Learner, returns: Returns, journal: Journal, experience: Experience, count: int, ahead: float
) -> Update:
    """Update the `count` oldest waiting steps, each from the rewards since. Returns the first update."""
    oldest, waiting, wrap = returns.oldest[0], returns.waiting[0], len(returns.entries) - 1
    gamma, actions = learner.rates.gamma, learner.variant.actions
    gathered, discount = 0.0, 1.0
    for age in range(waiting - 1, -1, -1):
        slot = (oldest + age) & wrap
        gathered, discount = returns.rewards[slot] + gamma * gathered, discount * gamma
        returns.sums[slot, 0], returns.sums[slot, 1] = gathered, discount
    first = Update(0.0, 0.0, 0.0, 0.0, 0.0, experience.alpha)
    for age in range(count):
        slot = (oldest + age) & wrap
        entry = returns.entries[slot]
        s, a = entry // actions, entry % actions
        alpha = counted_step_size(learner, returns.counts, entry, experience.alpha)
        update = nudge(estimate(learner, s, a), returns.sums[slot, 0], ahead, alpha, returns.sums[slot, 1])
        change(learner, journal, experience.step, entry, update.old, update.new)
        if age == 0:
            first, detail = (
                update,
                Return(float(s), float(a), float(count), float(waiting), gathered, discount),
            )
            note(journal, experience.step, detail)
    returns.oldest[0], returns.waiting[0] = (oldest + count) & wrap, waiting - count
    return first


def learn_from_returns(
    learner: Learner, returns: Returns, journal: Journal, experience: Experience
) -> Update:
    t = experience.t
    if returns.waiting[0] and t.s != journal.last_state[0]:
        # The agent was put somewhere else. Like a time limit, that cuts the returns short.
        left = estimate(learner, journal.last_state[0], journal.last_action[0])
        release(learner, returns, journal, experience, returns.waiting[0], left)
    slot = (returns.oldest[0] + returns.waiting[0]) & (len(returns.entries) - 1)
    returns.entries[slot], returns.rewards[slot] = entry_of(learner, t), t.r
    returns.waiting[0] += 1
    waiting = returns.waiting[0]
    if waiting < learner.rates.n_step and not experience.ended:
        note(journal, experience.step, Return(float(t.s), 0.0, 0.0, float(waiting), 0.0, 0.0))
        return Update(0.0, 0.0, 0.0, 0.0, 0.0, experience.alpha)
    ahead = 0.0 if t.terminated else estimate(learner, t.s2, t.a2)
    return release(learner, returns, journal, experience, waiting if experience.ended else 1, ahead)
