"""Sets of actions, kept as one bit each."""

import numpy as np

from tdtui.world.mdp import TIE_TOLERANCE, Flags, Floats, Ints, Mdp


def to_bits(chosen: Flags) -> Ints:
    bits: Ints = chosen @ (1 << np.arange(chosen.shape[1]))
    return bits


def from_bits(bits: Ints, actions: int) -> Flags:
    chosen: Flags = (bits[:, None] >> np.arange(actions)) & 1 == 1
    return chosen


def best_of(values: Floats) -> Ints:
    """The tied best actions of each row of computed values."""
    best = values.max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore"):
        return to_bits(
            (values == best) & (best > -np.inf)
            | (values >= best - TIE_TOLERANCE * np.abs(best)) & np.isfinite(best)
        )


def chances(mdp: Mdp, bits: Ints, epsilon: float = 0.0, states: slice | Ints = slice(None)) -> Floats:
    """[state, action]: how likely an agent that is ε-greedy about `bits` is to take it."""

    def evenly(chosen: Flags) -> Floats:
        shares: Floats = chosen / np.maximum(chosen.sum(axis=1, keepdims=True), 1)
        return shares

    available = mdp.available[states]
    return (1 - epsilon) * evenly(from_bits(bits[states], available.shape[1]) & available) + epsilon * evenly(
        available
    )
