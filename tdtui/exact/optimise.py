"""The best ε-greedy policy, by policy iteration. At ε = 0 that is the optimal policy."""

import numpy as np

from tdtui.exact.arrows import chances, to_bits
from tdtui.exact.chain import Chain, Model
from tdtui.world.mdp import Floats, Ints

# Undiscounted policy iteration can stall on a policy that never ends, so it starts from this γ's best.
NEARLY_ONE = 1 - 1e-9
# Cheap sweeps between two exact solves carry an improvement across a large world.
SWEEPS = 120
# Where the first guess is good and the agent doesn't explore, a solve costs less than so many sweeps.
FEW_SWEEPS, ROUNDS_WITH_FEW = 12, 8
MOST_ROUNDS = 2000
_WORTH_SWITCHING = 1e-12
_TIED = 1e-10
# Discounting the smallest float leaves it as it is, so it would spread down a long corridor for ever.
_NEXT_TO_NOTHING = 1e-305


def _ranked(model: Model, V: Floats, gamma: float) -> Floats:
    """Action values that are safe to compare."""
    Q, worst = model.action_values(V, gamma), -np.finfo(float).max
    if not np.isfinite(V).all():
        Q = np.nan_to_num(Q, nan=worst / 4, neginf=worst / 2, posinf=-worst / 4)
    Q[~model.mdp.available] = -np.inf
    return Q


def _sizes(model: Model, V: Floats, gamma: float) -> Floats:
    """Of the terms that each action value is summed from."""
    return model.action_values(np.where(np.isfinite(V), np.abs(V), 0.0), gamma, np.abs(model.reward))


def tied_best(model: Model, V: Floats, gamma: float) -> Ints:
    Q, size = _ranked(model, V, gamma), _sizes(model, V, gamma)
    best = Q.argmax(axis=1)[:, None]
    slack = _TIED * (size + np.take_along_axis(size, best, 1))
    return to_bits((np.take_along_axis(Q, best, 1) - slack <= Q) & model.mdp.available)


class _Sweeper:
    """Value iteration, with a row for each action, which makes the maximum over them cheap."""

    def __init__(self, model: Model, gamma: float, epsilon: float) -> None:
        self._model, self._gamma, self._epsilon = model, gamma, epsilon
        states, actions = model.mdp.available.shape
        order = np.arange(states * actions, dtype=np.int32).reshape(states, actions).T.ravel()
        self._moves, self._reward = model.moves[order], model.reward[order]
        self._moves.data *= gamma
        self._absent = np.flatnonzero(~model.mdp.available.T & (model.mdp.action_count > 0))

    def best_actions(self, V: Floats, sweeps: int) -> Ints:
        """After that many sweeps from V."""
        mdp, epsilon = self._model.mdp, self._epsilon
        for sweep in range(min(sweeps, len(V))):
            Q = self._moves @ np.append(V, V[mdp.starts].mean())
            Q += self._reward
            total = Q.reshape(-1, len(V)).sum(axis=0) if epsilon else 0
            Q[self._absent] = -np.inf
            V, before = Q.reshape(-1, len(V)).max(axis=0), V
            if epsilon:
                V = (1 - epsilon) * V + epsilon * (total / np.maximum(mdp.action_count, 1))
            if sweep % 10 == 0 and np.allclose(V, before, rtol=_WORTH_SWITCHING, atol=0):
                break
        best: Ints = _ranked(self._model, V, self._gamma).argmax(axis=1)
        return best


def _improve(model: Model, choice: Ints, V: Floats, gamma: float) -> Ints:
    """Switch only where that is strictly better: switching between ties could close a loop."""
    states = np.arange(len(V))
    Q, size = _ranked(model, V, gamma), _sizes(model, V, gamma)
    best = Q.argmax(axis=1)
    margin = _WORTH_SWITCHING * size[states, choice] + _NEXT_TO_NOTHING
    return np.where(Q[states, best] > Q[states, choice] + margin, best, choice)


def _iterate(
    model: Model, choice: Ints, gamma: float, epsilon: float, sweeper: _Sweeper | None, rounds: int
) -> tuple[Ints, Floats]:
    seen = set()
    while True:
        V = Chain(model, chances(model.mdp, 1 << choice, epsilon)).values(gamma)
        seen.add(hash(choice.tobytes()))
        better = _improve(model, choice, V, gamma)
        if sweeper and (better != choice).any():
            few = model.is_large and not epsilon and len(seen) <= ROUNDS_WITH_FEW
            swept = sweeper.best_actions(V, FEW_SWEEPS if few else SWEEPS)
            # Around a loop, sweeps can swing back to a policy that was tried. The plain improvement never does.
            if hash(swept.tobytes()) not in seen:
                better = swept
        if hash(better.tobytes()) in seen or len(seen) == rounds:
            return choice, V
        choice = better


def _guess_by_distance(model: Model, gamma: float) -> Floats:
    """Rough values: the usual reward on each step, until the nearest prize or, with none, the nearest end."""
    mdp, states = model.mdp, len(model.mdp.available)
    goals = np.flatnonzero((mdp.reward > 0) & (mdp.probability > 0)) // mdp.reward[0].size
    if not len(goals):
        goals = np.flatnonzero(model.ending) // mdp.reward.shape[1]
    rewards = model.reward[mdp.available.ravel()]
    usual = np.median(rewards[:: len(rewards) // 10_000 + 1])
    left = gamma ** model.steps_to(np.unique(goals))[:states]
    return np.where(mdp.action_count > 0, usual * (1 - left) / (1 - gamma) + rewards.max() * left, 0.0)


def optimise(model: Model, gamma: float, epsilon: float) -> tuple[Ints, Floats]:
    """The tied best actions, and the value of being ε-greedy about them."""
    discount = min(gamma, NEARLY_ONE)
    sweeper = _Sweeper(model, discount, epsilon)
    if model.is_large:
        choice = sweeper.best_actions(_guess_by_distance(model, discount), SWEEPS if epsilon else 30)
    else:  # The values of wandering are a better guess, but the slowest of all to solve for.
        wandering = Chain(model, chances(model.mdp, to_bits(model.mdp.available))).values(discount)
        choice = sweeper.best_actions(wandering, 0)
    if gamma > discount:
        choice, _ = _iterate(model, choice, discount, epsilon, sweeper, rounds=40)
    choice, V = _iterate(model, choice, gamma, epsilon, sweeper if gamma < 1 else None, MOST_ROUNDS)
    return np.where(np.isfinite(V), tied_best(model, V, gamma), 1 << choice), V
