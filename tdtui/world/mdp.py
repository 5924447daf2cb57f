"""The one set of dynamics: the tables that the loop, the solver and the env all read."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tdtui.world import events

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
# Sums of the same terms in another order must still tie.
TIE_TOLERANCE = 1e-12


class Outcome(NamedTuple):
    probability: float
    next_state: int
    reward: float
    events: int
    reward_sd: float


@dataclass(frozen=True, eq=False)
class Mdp:
    """Tables are indexed [state, action, course]. An exit cell's one action has index 0.

    A fall leads to `starts[0]` in `next_state`; with several starts, each is equally likely.
    """

    next_state: NDArray[np.uint32]
    reward: Floats
    events: NDArray[np.uint8]
    probability: Floats
    action_count: NDArray[np.uint8]
    starts: NDArray[np.uint32]
    reward_sd: Floats | None = None  # where rewards are normally distributed, `reward` is their mean

    @cached_property
    def available(self) -> Flags:
        """[state, action]: whether the agent can take that action there."""
        actions = self.reward.shape[1]
        return np.tri(actions + 1, actions, -1, bool).take(self.action_count, axis=0)

    @cached_property
    def odds_vary(self) -> bool:
        # Where all states share one row of odds, that row is enough to look at.
        odds = self.probability if self.probability.strides[0] else self.probability[:1]
        return bool((odds != odds[0, 0]).any())

    @cached_property
    def is_random(self) -> bool:
        return self.reward.shape[2] > 1 or (len(self.starts) > 1 and bool((self.events & events.FELL).any()))

    def outcomes(self, state: int, action: int) -> list[Outcome]:
        """The distinct results of one action, likeliest first."""
        merged: dict[tuple[int, float, bool], Outcome] = {}
        tables = [
            table[state, action].tolist()
            for table in (self.probability, self.next_state, self.reward, self.events)
        ]
        spreads = [0.0] * len(tables[0]) if self.reward_sd is None else self.reward_sd[state, action].tolist()
        for chance, landing, reward, bits, spread in zip(*tables, spreads, strict=True):
            landings = self.starts.tolist() if bits & events.FELL else [landing]
            for next_state in landings if chance else []:
                key = (next_state, reward, bool(bits & events.TERMINATED))
                known = merged.get(key, Outcome(0.0, next_state, reward, bits, spread))
                merged[key] = known._replace(probability=known.probability + chance / len(landings))
        return sorted(merged.values(), key=lambda outcome: -outcome.probability)

    def after(self, V: Floats, gamma: float, states: slice | Ints = slice(None)) -> Floats:
        """[state, action, course]: r + γ V(s′)."""
        bits = self.events[states]
        ahead = np.where(bits & events.TERMINATED, 0.0, V[self.next_state[states]])
        with np.errstate(invalid="ignore"):
            if len(self.starts) > 1:
                ahead = np.where(bits & events.FELL, V[self.starts].mean(), ahead)
            return np.where(self.probability[states] > 0, self.reward[states] + gamma * ahead, 0.0)

    def look_ahead(self, V: Floats, gamma: float, states: slice | Ints = slice(None)) -> Floats:
        """[state, action]: the expected r + γ V(s′), and −∞ for an action that isn't there."""
        expected = np.einsum("sak,sak->sa", self.probability[states], self.after(V, gamma, states))
        return np.where(self.available[states], expected, -np.inf)
