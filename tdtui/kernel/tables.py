"""Applying a one-step rule to the tables."""

from tdtui.algorithms import rules, variant_rules
from tdtui.algorithms.rules import Update
from tdtui.kernel.data import EXPECTED_SARSA, SARSA, TD0, Dynamics, Method, Rates, Tables, Transition
from tdtui.world.events import TERMINATED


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
    for a in range(1, len(method.row)):
        value = tables.Q[s, a]
        best = value if value > best else best
    bits = 0
    for a in range(len(method.row)):
        bits |= (tables.Q[s, a] == best) << a
    tables.V[s] = best
    # Seldom true, so the processor can choose the next action without waiting for this update.
    if bits != tables.greedy[s]:
        tables.greedy[s] = bits


def estimate(method: Method, tables: Tables, s: int, a: int) -> float:
    value: float = tables.V[s] if method.rule == TD0 else tables.Q[s, a]
    return value


def store(method: Method, tables: Tables, step: int, s: int, a: int, old: float, new: float) -> None:
    if new != old:
        tables.changed_at[s] = step
        if method.rule == TD0:
            tables.V[s] = new
        else:
            tables.Q[s, a] = new
            rank(method, tables, s)


def one_step(
    method: Method,
    world: Dynamics,
    tables: Tables,
    transition: Transition,
    epsilon: float,
    alpha: float,
    gamma: float,
) -> Update:
    s, a, r, s2, a2, events = transition
    terminated = events & TERMINATED != 0
    if method.rule == TD0:
        return rules.td0(tables.V, s, r, s2, terminated, alpha, gamma)
    if method.rule == SARSA:
        return rules.sarsa(tables.Q, s, a, r, s2, a2, terminated, alpha, gamma)
    if method.rule == EXPECTED_SARSA:
        return variant_rules.expected_sarsa(
            tables.Q, tables.V, s, a, r, s2, terminated, world.action_count[s2], epsilon, alpha, gamma
        )
    return rules.q_learning(tables.Q, tables.V, s, a, r, s2, terminated, alpha, gamma)
