"""The update rules, from Sutton and Barto, Reinforcement Learning: An Introduction, chapter 6.

Each takes one transition, and returns what the estimate should become. s′ is written `s2`.
Nothing follows a terminal state, so there the value ahead is 0. A time limit is not terminal.

These very functions run, in Python or compiled.
"""

from tdtui.algorithms.record import Table, Transition, Update


def td0(V: Table, t: Transition, alpha: float, gamma: float) -> Update:
    """V(s) ← V(s) + α [r + γ V(s′) − V(s)]"""
    ahead = 0.0 if t.terminated else V[t.s2]
    return nudge(V[t.s], t.r, ahead, alpha, gamma)


def sarsa(Q: Table, t: Transition, alpha: float, gamma: float) -> Update:
    """Q(s,a) ← Q(s,a) + α [r + γ Q(s′,a′) − Q(s,a)]"""
    ahead = 0.0 if t.terminated else Q[t.s2, t.a2]
    return nudge(Q[t.s, t.a], t.r, ahead, alpha, gamma)


def q_learning(Q: Table, t: Transition, alpha: float, gamma: float) -> Update:
    """Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)]"""
    ahead = 0.0 if t.terminated else max_value(Q, t.s2)
    return nudge(Q[t.s, t.a], t.r, ahead, alpha, gamma)


def nudge(old: float, r: float, ahead: float, alpha: float, gamma: float) -> Update:
    """What every TD method does: move an estimate part of the way to its target."""
    target = r + gamma * ahead
    td_error = target - old
    new = old + alpha * td_error
    return Update(old, ahead, target, td_error, new, alpha)


def max_value(Q: Table, s: int) -> float:
    """The largest of Q(s,·). An action that the state doesn't have is −∞."""
    best: float = Q[s, 0]
    for a in range(1, Q.shape[1]):
        if Q[s, a] > best:
            best = Q[s, a]
    return best
