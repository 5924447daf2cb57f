"""Applying a rule to the tables."""

from tdtui.learning import rules
from tdtui.learning.kernel.data import SARSA, TD0, Method, Rates, Tables
from tdtui.learning.rules import Update


def step_size(method: Method, tables: Tables, rates: Rates, alpha: float, s: int, a: int) -> float:
    if not rates.by_count:
        return alpha
    count = 0
    for action in range(method.actions):
        if action == a or method.rule == TD0:
            count += tables.visits[s, action]
    return 1 / count


def rank(method: Method, tables: Tables, s: int) -> None:
    """Bring the maximum and the greedy actions of state `s` up to date."""
    best = tables.Q[s, 0]
    for a in range(1, method.actions):
        value = tables.Q[s, a]
        best = value if value > best else best
    bits = 0
    for a in range(method.actions):
        bits |= (tables.Q[s, a] == best) << a
    tables.V[s] = best
    # Seldom true, so the processor can choose the next action without waiting for this update.
    if bits != tables.greedy[s]:
        tables.greedy[s] = bits


def learn(
    method: Method,
    tables: Tables,
    step: int,
    transition: tuple[int, int, float, int, int, bool],
    alpha: float,
    gamma: float,
) -> Update:
    s, a, r, s2, a2, terminated = transition
    if method.rule == TD0:
        update = rules.td0(tables.V, s, r, s2, terminated, alpha, gamma)
    elif method.rule == SARSA:
        update = rules.sarsa(tables.Q, s, a, r, s2, a2, terminated, alpha, gamma)
    else:
        update = rules.q_learning(tables.Q, tables.V, s, a, r, s2, terminated, alpha, gamma)
    if update.new != update.old:
        tables.changed_at[s] = step
        if method.rule == TD0:
            tables.V[s] = update.new
        else:
            tables.Q[s, a] = update.new
            rank(method, tables, s)
    return update
