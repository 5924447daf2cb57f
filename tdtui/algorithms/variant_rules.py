"""The relatives of the three rules in rules.py, from chapters 5 to 7 and 12 of Sutton and Barto."""

from tdtui.algorithms.rules import Update, nudge
from tdtui.world.mdp import Floats


def expected_sarsa(
    Q: Floats, max_Q: Floats, s: int, a: int, r: float, s2: int, terminated: bool,
    actions: int, epsilon: float, alpha: float, gamma: float,
) -> Update:  # fmt: skip
    """Q(s,a) ← Q(s,a) + α [r + γ Σ π(a′|s′) Q(s′,a′) − Q(s,a)], where π is ε-greedy."""
    ahead = 0.0
    if not terminated:
        total = 0.0
        for a2 in range(actions):
            total += Q[s2, a2]
        ahead = (1 - epsilon) * max_Q[s2] + epsilon * total / actions
    return nudge(Q[s, a], r, ahead, alpha, gamma)


def double_q(
    Q1: Floats,
    Q2: Floats,
    s: int,
    a: int,
    r: float,
    s2: int,
    best: int,
    terminated: bool,
    alpha: float,
    gamma: float,
) -> Update:
    """Q₁(s,a) ← Q₁(s,a) + α [r + γ Q₂(s′,a*) − Q₁(s,a)], where a* is the best action by Q₁."""
    ahead = 0.0 if terminated else Q2[s2, best]
    return nudge(Q1[s, a], r, ahead, alpha, gamma)


def n_step(old: float, rewards: float, discount: float, ahead: float, alpha: float) -> Update:
    """V(s) ← V(s) + α [r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ V(sₙ) − V(s)], and the same for Q.

    With n as long as the episode, nothing lies ahead, and this is every-visit Monte Carlo.
    """
    return nudge(old, rewards, ahead, alpha, discount)


def traced(old: float, trace: float, td_error: float, alpha: float) -> float:
    """V(s) ← V(s) + α δ z(s) for every s, and the same for Q."""
    return old + alpha * td_error * trace
