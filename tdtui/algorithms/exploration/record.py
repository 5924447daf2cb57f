"""What a way of exploring says about itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# V[s] or Q[s, a]. An action that a state doesn't have is −∞.
Table: TypeAlias = "NDArray[np.float64]"

# Why an action was taken.
GREEDY, TIE, EXPLORING, BY_POLICY, DRIVEN, RECORDED = range(6)


class Behaviour(NamedTuple):
    """How the agent chooses just now."""

    way: int  # the place of its Exploration in the catalogue
    level: float  # the present value of that one's setting


@dataclass(frozen=True)
class Exploration:
    name: str  # for `--exploration`
    label: str
    setting: str  # that says how much it explores
    # These take the setting's value, Q and s. `greedy` has a bit for each greedy action, or for each action of π.
    choose: Callable[[float, Table, int, int, int, int], tuple[int, int]]  # greedy, actions, draw → a, why
    chance: Callable[[float, Table, int, int, int, int], float]  # greedy, actions, a → the chance of a
    mean_value: Callable[[float, Table, int], float]  # of Q(s,·) under those chances
    mean_in_words: str
    function: str  # its name in the Python on screen
    has_exact_target: bool  # whether the solver can find the best policy that explores this way
    order: int = 100  # in lists
