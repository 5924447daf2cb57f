"""Better actions are likelier: Sutton and Barto, section 2.8. The chance of a is in proportion to exp(Q(s,a) / τ)."""

from math import exp

from tdtui.algorithms.exploration.bits import DRAWS
from tdtui.algorithms.exploration.record import EXPLORING, GREEDY, TIE, Exploration, Table
from tdtui.algorithms.rules import max_value


def total_weight(temperature: float, Q: Table, s: int) -> float:
    """Taking the best value off each changes no chance, and keeps exp from overflowing."""
    best, total = max_value(Q, s), 0.0
    for a in range(Q.shape[1]):
        total += exp((Q[s, a] - best) / temperature)
    return total


def choose(temperature: float, Q: Table, s: int, greedy: int, actions: int, draw: int) -> tuple[int, int]:
    best, left = max_value(Q, s), total_weight(temperature, Q, s) * (draw + 0.5) / DRAWS
    a = 0
    while a < actions - 1:
        left -= exp((Q[s, a] - best) / temperature)
        if left < 0:
            break
        a += 1
    if not greedy >> a & 1:
        return a, EXPLORING
    return a, GREEDY if greedy == 1 << a else TIE


def chance(temperature: float, Q: Table, s: int, greedy: int, actions: int, a: int) -> float:
    return exp((Q[s, a] - max_value(Q, s)) / temperature) / total_weight(temperature, Q, s)


def mean_value(temperature: float, Q: Table, s: int) -> float:
    best, total = max_value(Q, s), 0.0
    for a in range(Q.shape[1]):
        weight = exp((Q[s, a] - best) / temperature)
        if weight > 0:
            total += weight * Q[s, a]
    return total / total_weight(temperature, Q, s)


EXPLORATION = Exploration(
    name="softmax",
    label="softmax",
    setting="temperature",
    choose=choose,
    chance=chance,
    mean_value=mean_value,
    mean_in_words="the mean of Q(s′,·), with each action weighted by its softmax chance",
    function="softmax",
    has_exact_target=False,
)
