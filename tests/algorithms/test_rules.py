import numpy as np
import pytest

from tdtui.algorithms import rules
from tdtui.algorithms.record import Transition

Q = np.array([[2.0, 0.0], [4.0, -6.0]])


def step(r, terminated=False):
    return Transition(s=0, a=0, r=r, s2=1, a2=1, terminated=terminated, behaviour=None)


def test_td0():
    # 2 + 0.5 (1 + 0.9·10 − 2) = 6
    assert rules.td0(np.array([2.0, 10.0]), step(1), 0.5, 0.9) == (2, 10, 10, 8, 6, 0.5)


def test_sarsa_uses_the_next_action():
    # 2 + 0.25 (−1 + 0.5·(−6) − 2) = 0.5
    assert rules.sarsa(Q, step(-1), 0.25, 0.5) == (2, -6, -4, -6, 0.5, 0.25)


def test_q_learning_uses_the_best_action():
    # 2 + 0.25 (−1 + 0.5·4 − 2) = 1.75
    assert rules.q_learning(Q, step(-1), 0.25, 0.5) == (2, 4, 1, -1, 1.75, 0.25)


@pytest.mark.parametrize(("rule", "table"), [(rules.td0, Q[:, 0]), (rules.sarsa, Q), (rules.q_learning, Q)])
def test_nothing_lies_ahead_of_a_terminal(rule, table):
    assert rule(table, step(10, terminated=True), 0.5, 1) == (2, 0, 10, 8, 6, 0.5)
