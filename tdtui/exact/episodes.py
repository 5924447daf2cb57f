"""What an episode of a policy comes to on average, exactly, with the time limit counted."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

import numpy as np

from tdtui.world.mdp import Floats, Ints, Mdp

if TYPE_CHECKING:
    from tdtui.exact.chain import Chain

# The most states for powers of a full matrix, and the most products for going through the steps one by one.
MOST_DENSE_STATES = 400
MOST_PRODUCTS = 300_000_000
# In a higher power, rounding would reach the digits that are shown.
MOST_POWER = 10**10


class TimeLimit(Enum):
    NEVER_MET = auto()
    COUNTED = auto()
    LEFT_OUT = auto()  # counting it would take too long


@dataclass(frozen=True)
class MeanEpisode:
    expected_return: float
    expected_steps: float
    may_loop: bool  # but for the time limit, it might never end
    time_limit: TimeLimit


def mean_episode(mdp: Mdp, policy: Floats, starts: Ints, gamma: float, max_steps: int) -> MeanEpisode:
    from tdtui.exact.chain import Chain, Model

    model = Model(mdp)
    met = Chain(model, policy).reached_from(starts)
    chain = Chain(model, policy * met[:, None])
    returns, steps = chain.values(gamma), chain.expected_steps()
    may_loop = bool(np.isinf(steps[starts]).any())
    time_limit = TimeLimit.NEVER_MET
    # By Markov's inequality, fewer than 2⁻⁵⁰ of the episodes last 100 times as long as the mean.
    if not max_steps > 100 * steps[met].max():
        states = np.flatnonzero(met)
        limited = _summed(chain, states, gamma, chain.reward[states], max_steps)
        lengths = _summed(chain, states, 1.0, np.ones(len(states)), max_steps)
        if limited is None or lengths is None:
            time_limit = TimeLimit.LEFT_OUT
        else:
            before = steps[starts]
            returns[states], steps[states] = limited, lengths
            if not np.allclose(before, steps[starts], rtol=1e-9):
                time_limit = TimeLimit.COUNTED
    return MeanEpisode(float(returns[starts].mean()), float(steps[starts].mean()), may_loop, time_limit)


def _summed(chain: "Chain", states: Ints, gamma: float, gains: Floats, steps: int) -> Floats | None:
    """From each of `states`, the discounted sum of `gains` over the first `steps` steps."""
    # The chain's last state stands for a random start, and passing through it is not a step.
    moves = chain.moves[states][:, states]
    falls, restart = chain.moves[states][:, [-1]].toarray()[:, 0], chain.moves[[-1]][:, states].toarray()[0]
    if len(states) <= MOST_DENSE_STATES and steps <= MOST_POWER:
        one_step = np.eye(len(states) + 1)
        one_step[:-1] = np.column_stack([gamma * (moves.toarray() + np.outer(falls, restart)), gains])
        return np.linalg.matrix_power(one_step, steps)[:-1, -1]
    if steps * (moves.nnz + 5000) > MOST_PRODUCTS:
        return None
    total = np.zeros(len(states))
    for _ in range(steps):
        total = gains + gamma * (moves @ total + falls * (restart @ total))
    return total
