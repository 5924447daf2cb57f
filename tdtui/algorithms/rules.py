"""The update rules, from Sutton and Barto, Reinforcement Learning: An Introduction, chapter 6.

Each takes one transition s, a, r, s′ (written `s2`) and returns what the estimate should become.
Nothing follows a terminal state, so there the value ahead is 0. A time limit is not terminal.

These very functions run, in Python or compiled.
"""

from typing import NamedTuple

from tdtui.world.mdp import Floats


class Update(NamedTuple):
    old: float
    ahead: float
    target: float
    td_error: float
    new: float


def nudge(old: float, r: float, ahead: float, alpha: float, gamma: float) -> Update:
    """What every TD method does: move an estimate part of the way to its target."""
    target = r + gamma * ahead
    td_error = target - old
    return Update(old, ahead, target, td_error, old + alpha * td_error)


def td0(V: Floats, s: int, r: float, s2: int, terminated: bool, alpha: float, gamma: float) -> Update:
    """V(s) ← V(s) + α [r + γ V(s′) − V(s)]"""
    ahead = 0.0 if terminated else V[s2]
    return nudge(V[s], r, ahead, alpha, gamma)


def sarsa(
    Q: Floats, s: int, a: int, r: float, s2: int, a2: int, terminated: bool, alpha: float, gamma: float
) -> Update:
    """Q(s,a) ← Q(s,a) + α [r + γ Q(s′,a′) − Q(s,a)]"""
    ahead = 0.0 if terminated else Q[s2, a2]
    return nudge(Q[s, a], r, ahead, alpha, gamma)


def q_learning(
    Q: Floats, max_Q: Floats, s: int, a: int, r: float, s2: int, terminated: bool, alpha: float, gamma: float
) -> Update:
    """Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)]"""
    ahead = 0.0 if terminated else max_Q[s2]
    return nudge(Q[s, a], r, ahead, alpha, gamma)
