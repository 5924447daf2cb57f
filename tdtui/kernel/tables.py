"""Reading and changing the tables, and applying a one-step rule to them."""

from tdtui.algorithms.catalogue import ALGORITHMS
from tdtui.algorithms.record import Table, Transition, Update
from tdtui.algorithms.rules import max_value
from tdtui.kernel.data import Learner, Tables

IN_ORDER = tuple(ALGORITHMS.values())


def apply_rule(rule: int, tables: Tables, t: Transition, alpha: float, gamma: float) -> Update:
    algorithm = IN_ORDER[rule]
    assert algorithm.rule is not None
    return algorithm.rule(tables.Q if algorithm.learns_q else tables.V, t, alpha, gamma)


def step_size(learner: Learner, alpha: float, s: int, a: int) -> float:
    if not learner.rates.by_count:
        return alpha
    count = 0
    for action in range(learner.variant.actions):
        if action == a or not learner.variant.learns_q:
            count += learner.tables.visits[s, action]
    return 1 / count


def estimate(learner: Learner, s: int, a: int) -> float:
    value: float = learner.tables.Q[s, a] if learner.variant.learns_q else learner.tables.V[s]
    return value


def greedy_actions(Q: Table, s: int) -> int:
    """A bit for each."""
    best, bits = max_value(Q, s), 0
    for a in range(Q.shape[1]):
        bits |= (Q[s, a] == best) << a
    return bits


def store(learner: Learner, step: int, s: int, a: int, old: float, new: float) -> None:
    """Put in a new value, and bring the state's maximum and greedy actions up to date."""
    tables = learner.tables
    if new == old:
        return
    tables.changed_at[s] = step
    if not learner.variant.learns_q:
        tables.V[s] = new
        return
    tables.Q[s, a] = new
    tables.V[s], bits = max_value(tables.Q, s), greedy_actions(tables.Q, s)
    # Seldom true, so the processor can choose the next action without waiting for this update.
    if bits != tables.greedy[s]:
        tables.greedy[s] = bits
