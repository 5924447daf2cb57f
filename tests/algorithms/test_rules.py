import numpy as np
import pytest

from tdtui.algorithms import rules

Q = np.array([[2.0, 0.0], [4.0, -6.0]])


def test_td0():
    # 2 + 0.5 (1 + 0.9·10 − 2) = 6
    assert rules.td0(np.array([2.0, 10.0]), 0, 1, 1, False, 0.5, 0.9) == (2, 10, 10, 8, 6)


def test_sarsa_uses_the_next_action():
    # 2 + 0.25 (−1 + 0.5·(−6) − 2) = 0.5
    assert rules.sarsa(Q, 0, 0, -1, 1, 1, False, 0.25, 0.5) == (2, -6, -4, -6, 0.5)


def test_q_learning_uses_the_best_action():
    # 2 + 0.25 (−1 + 0.5·4 − 2) = 1.75
    assert rules.q_learning(Q, Q.max(axis=1), 0, 0, -1, 1, False, 0.25, 0.5) == (2, 4, 1, -1, 1.75)


@pytest.mark.parametrize(
    "update",
    [
        rules.td0(Q[:, 0], 0, 10, 1, True, 0.5, 1),
        rules.sarsa(Q, 0, 0, 10, 1, 0, True, 0.5, 1),
        rules.q_learning(Q, Q.max(axis=1), 0, 0, 10, 1, True, 0.5, 1),
    ],
)
def test_nothing_lies_ahead_of_a_terminal(update):
    assert update == (2, 0, 10, 8, 6)
