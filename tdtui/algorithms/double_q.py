"""Double Q-learning: Sutton and Barto, section 6.7."""

from tdtui.algorithms.record import Aim, Algorithm, Listing, MemoryKind, Table, Transition, Update
from tdtui.algorithms.rules import nudge


def double_q(Q1: Table, Q2: Table, t: Transition, best: int, alpha: float, gamma: float) -> Update:
    """Q₁(s,a) ← Q₁(s,a) + α [r + γ Q₂(s′,a*) − Q₁(s,a)], where a* is the best action by Q₁."""
    ahead = 0.0 if t.terminated else Q2[t.s2, best]
    return nudge(Q1[t.s, t.a], t.r, ahead, alpha, gamma)


ALGORITHM = Algorithm(
    name="double-q",
    label="Double Q",
    about="Q-learning with two tables, free of the bias of max",
    rule=None,
    aim=Aim.OPTIMAL,
    ahead="Q2(s′,a*)",
    listing=Listing(
        "B[s2, best]",
        before=("A, B = (Q1, Q2) if coin() else (Q2, Q1)", "best = greedy(A[s2])"),
        table="A",
        row="(Q1[s] + Q2[s]) / 2",
    ),
    memory=MemoryKind.TWO_TABLES,
    order=5,
)
