"""Double Q-learning. A coin picks the table that learns, and Q is the mean of the two."""

from typing import NamedTuple

import numpy as np

from tdtui.algorithms.double_q import double_q
from tdtui.algorithms.exploration.bits import any_of
from tdtui.algorithms.record import Update
from tdtui.kernel.data import Learner
from tdtui.kernel.memory.shared import Experience, Journal, change, counted_step_size, entry_of, note
from tdtui.kernel.tables import greedy_actions
from tdtui.world.mdp import Floats, Ints


class TwoTables(NamedTuple):
    first: Floats
    second: Floats
    counts: Ints  # of updates: two for each entry


class CoinToss(NamedTuple):
    table: float  # that learnt: 1 or 2
    best_action: float  # a*


def new_two_tables(Q: Floats) -> TwoTables:
    return TwoTables(Q.copy(), Q.copy(), np.zeros(2 * Q.size, np.int64))


def learn_double(
    learner: Learner, both: TwoTables, journal: Journal, experience: Experience, coin: int, draw: int
) -> Update:
    step, t, _, alpha = experience
    mine, other = (both.first, both.second) if coin == 0 else (both.second, both.first)
    best, entry = any_of(greedy_actions(mine, t.s2), learner.variant.actions, draw), entry_of(learner, t)
    alpha = counted_step_size(learner, both.counts, 2 * entry + coin, alpha)
    update = double_q(mine, other, t, best, alpha, learner.rates.gamma)
    mine[t.s, t.a] = update.new
    mean = (both.first[t.s, t.a] + both.second[t.s, t.a]) / 2
    change(learner, journal, step, entry, learner.tables.Q[t.s, t.a], mean)
    note(journal, step, CoinToss(coin + 1.0, float(best)))
    return update
