"""With chance ε any action, and otherwise a greedy one: Sutton and Barto, section 2.2."""

from math import inf

from tdtui.algorithms.exploration.bits import DRAWS, any_of, lowest_bit, remainder
from tdtui.algorithms.exploration.record import EXPLORING, GREEDY, TIE, Exploration, Table
from tdtui.algorithms.rules import max_value


def choose(epsilon: float, Q: Table, s: int, greedy: int, actions: int, draw: int) -> tuple[int, int]:
    if draw < int(epsilon * DRAWS):
        return remainder(draw, actions), EXPLORING
    if greedy & (greedy - 1) == 0:  # Only one bit is set.
        return lowest_bit(greedy), GREEDY
    return any_of(greedy, Q.shape[1], draw), TIE


def chance(epsilon: float, Q: Table, s: int, greedy: int, actions: int, a: int) -> float:
    if greedy >> a & 1:
        return epsilon / actions + (1 - epsilon) / greedy.bit_count()
    return epsilon / actions


def mean_value(epsilon: float, Q: Table, s: int) -> float:
    total, actions = 0.0, 0
    for a in range(Q.shape[1]):
        if Q[s, a] > -inf:
            total, actions = total + Q[s, a], actions + 1
    return (1 - epsilon) * max_value(Q, s) + epsilon * total / actions


EXPLORATION = Exploration(
    name="epsilon-greedy",
    label="ε-greedy",
    setting="epsilon",
    choose=choose,
    chance=chance,
    mean_value=mean_value,
    mean_in_words="(1 − ε) times the best Q(s′,·) plus ε times their mean",
    function="epsilon_greedy",
    has_exact_target=True,
    order=1,
)
