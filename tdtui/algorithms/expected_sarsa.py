"""Expected SARSA: Sutton and Barto, section 6.6."""

from tdtui.algorithms.exploration.catalogue import mean_value
from tdtui.algorithms.record import Aim, Algorithm, Listing, Table, Transition, Update
from tdtui.algorithms.rules import nudge


def expected_sarsa(Q: Table, t: Transition, alpha: float, gamma: float) -> Update:
    """Q(s,a) ← Q(s,a) + α [r + γ Σ π(a′|s′) Q(s′,a′) − Q(s,a)], where π is how the agent chooses."""
    ahead = 0.0 if t.terminated else mean_value(t.behaviour, Q, t.s2)
    return nudge(Q[t.s, t.a], t.r, ahead, alpha, gamma)


ALGORITHM = Algorithm(
    name="expected-sarsa",
    label="Expected SARSA",
    about="SARSA, with the mean over a′ instead of a sample",
    rule=expected_sarsa,
    aim=Aim.BEST_EXPLORING,
    ahead="Σ π Q(s′,·)",
    listing=Listing("pi(s2) @ Q[s2]"),
    note="The value ahead is {mean}.",
    order=4,
)
