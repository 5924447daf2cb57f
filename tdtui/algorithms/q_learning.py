"""Q-learning: Sutton and Barto, section 6.5."""

from tdtui.algorithms import rules
from tdtui.algorithms.record import Aim, Algorithm, Listing

ALGORITHM = Algorithm(
    name="q-learning",
    label="Q-learning",
    about="learns Q*, however it explores",
    rule=rules.q_learning,
    aim=Aim.OPTIMAL,
    ahead="max Q(s′,·)",
    listing=Listing("Q[s2].max()"),
    extensions=("lambda", "planning"),
    stem="Q",
    order=3,
)
