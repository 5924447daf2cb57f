"""SARSA: Sutton and Barto, section 6.4."""

from tdtui.algorithms import rules
from tdtui.algorithms.record import Aim, Algorithm, Listing

ALGORITHM = Algorithm(
    name="sarsa",
    label="SARSA",
    about="learns Q of the policy that it follows",
    rule=rules.sarsa,
    aim=Aim.BEST_EXPLORING,
    ahead="Q(s′,a′)",
    listing=Listing("Q[s2, a2]"),
    needs_next_action=True,
    extensions=("n-step", "lambda"),
    stem="SARSA",
    order=2,
)
