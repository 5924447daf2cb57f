"""The best ε-greedy policy, by policy iteration. At ε = 0 that is the optimal policy."""

import numpy as np

from tdtui.exact.arrows import chances, to_bits
from tdtui.exact.chain import Chain, Model
from tdtui.world.mdp import Floats, Ints

# Undiscounted policy iteration can stall on a policy that never ends, so it starts from this γ's best.
NEARLY_ONE = 1 - 1e-9
# Cheap sweeps between two exact solves carry an improvement across a large world.
SWEEPS = 120
MOST_ROUNDS = 2000
_WORTH_SWITCHING = 1e-12
_TIED = 1e-10


def _ranked(model: Model, V: Floats, gamma: float) -> tuple[Floats, Floats]:
    """Action values that are safe to compare, and the size of the terms that each was summed from."""
    worst = -np.finfo(float).max
    Q = np.nan_to_num(model.action_values(V, gamma), nan=worst / 4, neginf=worst / 2, posinf=-worst / 4)
    size = model.action_values(np.abs(np.nan_to_num(V, posinf=0, neginf=0)), gamma, np.abs(model.reward))
    return np.where(model.mdp.available, Q, -np.inf), size


def tied_best(model: Model, V: Floats, gamma: float) -> Ints:
    Q, size = _ranked(model, V, gamma)
    best = Q.argmax(axis=1)[:, None]
    slack = _TIED * (size + np.take_along_axis(size, best, 1))
    return to_bits((np.take_along_axis(Q, best, 1) - slack <= Q) & model.mdp.available)


def _swept(model: Model, V: Floats, gamma: float, epsilon: float) -> Floats:
    """Value iteration, with a row for each action, which makes the maximum over them cheap."""
    mdp, (states, actions) = model.mdp, model.mdp.available.shape
    order = np.arange(states * actions).reshape(states, actions).T.ravel()
    moves, reward = gamma * model.moves[order], model.reward[order]
    absent = np.where(mdp.available.T | (mdp.action_count == 0), 0, -np.inf).copy()
    for sweep in range(min(SWEEPS, states)):
        Q = (moves @ np.append(V, V[mdp.starts].mean()) + reward).reshape(actions, states)
        exploring = Q.sum(axis=0) / np.maximum(mdp.action_count, 1) if epsilon else 0
        V, before = (1 - epsilon) * np.add(Q, absent, out=Q).max(axis=0) + epsilon * exploring, V
        if sweep % 10 == 0 and np.allclose(V, before, rtol=_WORTH_SWITCHING, atol=0):
            break
    return V


def _improve(model: Model, choice: Ints, V: Floats, gamma: float) -> Ints:
    """Switch only where that is strictly better: switching between ties could close a loop."""
    states = np.arange(len(V))
    Q, size = _ranked(model, V, gamma)
    best = Q.argmax(axis=1)
    return np.where(
        Q[states, best] > Q[states, choice] + _WORTH_SWITCHING * size[states, choice], best, choice
    )


def _iterate(model: Model, choice: Ints, gamma: float, epsilon: float, rounds: int) -> tuple[Ints, Floats]:
    seen = set()
    while True:
        V = Chain(model, chances(model.mdp, 1 << choice, epsilon)).values(gamma)
        seen.add(hash(choice.tobytes()))
        better = _improve(model, choice, V, gamma)
        if gamma < 1 and (better != choice).any():
            swept = _ranked(model, _swept(model, V, gamma, epsilon), gamma)[0].argmax(axis=1)
            # Around a loop, sweeps can swing back to a policy that was tried. The plain improvement never does.
            if hash(swept.tobytes()) not in seen:
                better = swept
        if hash(better.tobytes()) in seen or len(seen) == rounds:
            return choice, V
        choice = better


def optimise(model: Model, gamma: float, epsilon: float) -> tuple[Ints, Floats]:
    """The tied best actions, and the value of being ε-greedy about them."""
    discount = min(gamma, NEARLY_ONE)
    wandering = Chain(model, chances(model.mdp, to_bits(model.mdp.available))).values(discount)
    choice = _ranked(model, wandering, discount)[0].argmax(axis=1)
    if gamma > discount:
        choice, _ = _iterate(model, choice, discount, epsilon, rounds=40)
    choice, V = _iterate(model, choice, gamma, epsilon, MOST_ROUNDS)
    return np.where(np.isfinite(V), tied_best(model, V, gamma), 1 << choice), V
