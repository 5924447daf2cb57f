"""Sets of actions, kept as one bit each."""

import numpy as np

from tdtui.world.mdp import TIE_TOLERANCE, Flags, Floats, Ints, Mdp


def to_bits(chosen: Flags) -> Ints:
    bits: Ints = chosen @ (1 << np.arange(chosen.shape[1]))
    return bits


def from_bits(bits: Ints, actions: int) -> Flags:
    as_bytes = bits.astype("<i8")[:, None].view(np.uint8)
    return np.unpackbits(as_bytes, axis=1, count=actions, bitorder="little").view(bool)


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

    def evenly(chosen: Ints, share: float) -> Floats:
        each = share * (1 / np.maximum(np.bitwise_count(chosen), 1))
        shares: Floats = from_bits(chosen, mdp.reward.shape[1]) * each[:, None]
        return shares

    available = (1 << mdp.action_count[states].astype(np.int64)) - 1
    greedy = evenly(bits[states] & available, 1 - epsilon)
    return greedy + evenly(available, epsilon) if epsilon else greedy
