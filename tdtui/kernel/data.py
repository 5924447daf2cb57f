"""What the loop reads and writes. Numba takes tuples of arrays and numbers, so that is what these are."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtui.algorithms.record import Update
from tdtui.world.mdp import Floats, Ints

Draws = NDArray[np.uint32]
NO_ACTION = -1
# As a′ of a driven step: the user has yet to choose it, so the update waits.
UNDECIDED = -2
# The event of such a step, which it keeps when the update has been made.
DEFERRED = 1 << 7
LOG_LENGTH = 128


class Variant(NamedTuple):
    """What stays the same all through a run. A specialised loop has these as constants."""

    rule: int  # the algorithm's place in the catalogue
    learns_q: bool
    needs_next_action: bool
    is_off_policy: bool
    memory: int  # a MemoryKind
    exploration: int  # its place in the catalogue
    actions: int
    outcomes: int  # that an action can have
    has_noise: bool
    odds_vary: bool  # from action to action; if not, `threshold` has the one row
    several_starts: bool


class Dynamics(NamedTuple):
    """The Mdp's tables, flat: index = (state * actions + action) * outcomes + outcome."""

    next_state: NDArray[np.uint32]
    reward: Floats
    events: NDArray[np.uint8]
    threshold: NDArray[np.uint32]  # a draw above this goes on to the next outcome
    action_count: NDArray[np.uint8]
    starts: NDArray[np.uint32]
    max_steps: int
    reward_sd: Floats
    quantiles: Floats  # of the standard normal distribution


class Tables(NamedTuple):
    Q: Floats  # −∞ where a state lacks the action; unused by TD(0)
    V: Floats  # TD(0)'s estimate, or else the maximum of each row of Q
    greedy: Ints  # a bit for each action that attains that maximum, or else for each action of π
    visits: Ints
    changed_at: Ints  # the step that last changed each state's values


class Rates(NamedTuple):
    gamma: float
    by_count: bool  # α = 1/N
    alpha_decay: float
    level_decay: float  # of how much the agent explores
    least_level: float
    n_step: int
    trace_decay: float
    replacing: bool
    planning: int


class Log(NamedTuple):
    """The last few steps, in a ring, and the episodes so far, in buckets."""

    facts: Ints  # a row of Facts for each step
    numbers: Floats  # and its reward, γ and Update
    bucket_ends: Ints  # the episode that closes each bucket
    bucket_returns: Floats
    bucket_steps: Ints  # the step that closed each bucket
    # Experiments also take the error, over the judged states, as each bucket closes.
    bucket_errors: Floats = np.zeros(0)
    judged: Ints = np.zeros(0, np.int64)
    exact: Floats = np.zeros(0)


class Learner(NamedTuple):
    variant: Variant
    world: Dynamics
    tables: Tables
    rates: Rates
    log: Log


class Facts(NamedTuple):
    episode: int
    s: int
    a: int
    why: int
    outcome: int
    s2: int
    a2: int
    why2: int
    events: int


NUMBER_NAMES = ("reward", "gamma", *Update._fields)
FACTS, NUMBERS = len(Facts._fields), len(NUMBER_NAMES)


class Episode(NamedTuple):
    """What changes only when an episode ends."""

    finished: int  # episodes before this one
    began: int  # the step before its first
    start: int
    alpha: float
    level: float  # how much the agent explores: ε, or whatever its way of exploring has instead
    bucket: int
    bucket_return: float
    cut_off: int  # episodes that a time limit ended
    cut_off_return: float  # their returns, summed


class Progress(NamedTuple):
    """With the tables, all that decides what happens next."""

    step: int
    state: int
    action: int  # the a′ that the agent is bound to, if its algorithm needs one
    why: int
    draws: int  # how many are used up
    earned: float  # so far in this episode
    episode: Episode


def as_index(number: int) -> int:
    """The same number, now plainly not negative: the compiler drops its checks for `a[-1]`."""
    return number & 0xFFFFFFFF


def with_arrays(value: Any, change: Any) -> Any:
    """The same tuples within tuples, with `change` applied to each array."""
    if isinstance(value, tuple):
        return value._make([with_arrays(each, change) for each in value])  # type: ignore[attr-defined]
    return change(value) if isinstance(value, np.ndarray) else value
