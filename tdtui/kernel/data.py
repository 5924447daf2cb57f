"""What the loop reads and writes. Numba takes tuples of arrays and numbers, so that is what these are."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtui.world.mdp import Floats, Ints

TD0, SARSA, Q_LEARNING, EXPECTED_SARSA = range(4)
NO_MEMORY, TWINS, N_STEP, TRACES, PLANNING = range(5)

# s, a, r, s′, a′ and the events.
Transition = tuple[int, int, float, int, int, int]

# Why an action was taken.
GREEDY, TIE, EXPLORING, BY_POLICY, DRIVEN, RECORDED = range(6)

NO_ACTION = -1
# As a′ of a driven step: the user has yet to choose it, so the update waits.
UNDECIDED = -2
ANY_OUTCOME = -1

LOG_LENGTH, FACTS, NUMBERS = 128, 9, 8

# These share their bits with the world's events. The log keeps the first; a Watch notices the others.
DEFERRED = 1 << 7
FLIPPED = 1 << 8
EXPLORED = 1 << 9
REWARDED = 1 << 10
SURPRISED = 1 << 11
ENTERED = 1 << 12
SOLVED = 1 << 13
DIVERGED = 1 << 14

# The places in `Memory.marks`.
FIRST, HELD, LAST_STATE, LAST_ACTION, TOUCHED = range(5)


class Method(NamedTuple):
    """What the compiler treats as constant."""

    rule: int
    memory: int
    actions: int
    courses: int
    has_noise: bool
    odds_vary: bool  # from action to action; if not, `threshold` has the one row
    several_starts: bool
    # As long as `actions`. A tuple's length is part of its type, so the compiler can unroll a loop over it.
    row: tuple[int, ...]


class Dynamics(NamedTuple):
    """The Mdp's tables, flat: outcome = (state * actions + action) * courses + course."""

    next_state: NDArray[np.uint32]
    reward: Floats
    events: NDArray[np.uint8]
    threshold: NDArray[np.uint32]  # a 32-bit draw above this goes on to the next course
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
    epsilon_decay: float
    epsilon_min: float
    n_step: int
    trace_decay: float
    replacing: bool
    planning: int


class Memory(NamedTuple):
    """What some methods keep besides their table. Each uses a part of it."""

    marks: Ints
    # HELD entries: the steps waiting for their return, in a ring from FIRST; the traces; or Dyna's states.
    keys: Ints  # state * actions + action
    amounts: Floats  # their rewards or traces; for Dyna, each key's last reward
    sums: Floats
    counts: Ints  # of updates, for α = 1/N
    first: Floats  # double Q-learning's two tables; Q is their mean
    second: Floats
    tried: Ints  # Dyna: a bit for each action taken in each state
    outcomes: Ints  # Dyna: each key's last next state, or −1 for a terminal
    touched: Ints  # the TOUCHED states that the last step updated
    touched_at: Ints
    details: Floats  # a ring beside the log's


class Position(NamedTuple):
    """With the tables, all that decides what happens next."""

    step: int
    episodes: int  # finished
    episode_began: int  # the step before this episode's first
    start: int
    state: int
    action: int  # the a′ that SARSA is bound to
    why: int
    draws: int  # how many random draws are used up
    alpha: float
    epsilon: float
    episode_return: float
    bucket: int
    bucket_return: float
    cut_off: int  # episodes that a time limit ended
    cut_off_return: float  # their returns, summed


class Log(NamedTuple):
    """The last few steps, in a ring, and the episodes so far, in buckets."""

    facts: Ints
    numbers: Floats
    bucket_ends: Ints  # the episode that closes each bucket
    bucket_returns: Floats
    bucket_steps: Ints  # the step that closed each bucket
    # Experiments also take the error, over the judged states, as each bucket closes.
    bucket_errors: Floats
    judged: Ints
    exact: Floats


class ForcedTransition(NamedTuple):
    """A transition that comes from outside the loop: from the user's hand, or from a file."""

    state: int
    action: int
    why: int
    next_action: int
    outcome: int = ANY_OUTCOME
    # Only a recorded transition brings its own outcome.
    reward: float = 0.0
    next_state: int = 0
    events: int = 0


class Watch(NamedTuple):
    """When to stop early, and the working space that it takes to tell."""

    events: int
    td_error: float
    step_reward: float
    state: int
    crossing: NDArray[np.bool_]  # the outcomes that land on `state` and are carried on from there
    arrows: Ints  # the greedy arrows as last seen; for TD(0), those of the look-ahead
    probability: Floats
    sources: Ints  # sources[first_source[s]:first_source[s + 1]] look ahead to s
    first_source: Ints
    optimal: Ints
    searched: Ints  # the latest search to reach each state; its last entry counts the searches
    stack: Ints
    values: Floats
