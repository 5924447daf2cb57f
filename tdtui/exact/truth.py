"""What each algorithm is heading for, and how far it is from there."""

from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from tdtui.exact.arrows import chances
from tdtui.exact.solver import Solution, best_policy, policy_values
from tdtui.runs.state import RunState
from tdtui.settings import Algorithm
from tdtui.world import events
from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Flags, Floats, Ints
from tdtui.world.model import World
from tdtui.world.reach import fewest_steps


@dataclass(frozen=True)
class Target:
    """Equal targets have equal answers."""

    world: World
    gamma: float
    on_policy: bool
    epsilon: float
    samples_next_action: bool
    policy: bytes | None

    @property
    def name(self) -> str:
        if self.policy is not None:
            return f"V of π, exploring at ε = {self.epsilon:.3g}" if self.epsilon else "V of π"
        return f"the best ε-greedy Q at ε = {self.epsilon:.3g}" if self.on_policy else "Q*"

    def solve(self) -> "ExactAnswer":
        if self.policy is None:
            return ExactAnswer(self, best_policy(self.world, self.gamma, self.epsilon))
        return ExactAnswer(
            self, policy_values(self.world, np.frombuffer(self.policy, np.int64), self.gamma, self.epsilon)
        )


def target_of(now: RunState) -> Target:
    settings = now.live_settings
    is_sarsa = settings.algorithm is Algorithm.SARSA
    if not now.learns_q:
        policy = (now.tables.greedy * now.world.acts).tobytes()
        return Target(now.world, settings.gamma, True, settings.final_epsilon, False, policy)
    on_policy = is_sarsa or settings.algorithm is Algorithm.EXPECTED_SARSA
    return Target(
        now.world, settings.gamma, on_policy, settings.final_epsilon if on_policy else 0.0, is_sarsa, None
    )


class ExactAnswer:
    def __init__(self, target: Target, exact: Solution) -> None:
        self.target, self.exact = target, exact
        mdp = mdp_of(exact.world)
        self._taken = chances(mdp, exact.arrows, target.epsilon) > 0 if target.policy else mdp.available
        reachable = fewest_steps(mdp, self._taken) < exact.world.max_steps
        # States that the agent can't reach are never learnt, and infinite values have no finite error.
        self.judged = np.flatnonzero(reachable & exact.world.acts & np.isfinite(exact.values))
        self._errors: WeakKeyDictionary[RunState, float] = WeakKeyDictionary()

    def error(self, now: RunState) -> float:
        """The root mean square of learnt V minus exact V."""
        if not len(self.judged):
            return np.nan
        return float(np.sqrt(np.mean((now.tables.V[self.judged] - self.exact.values[self.judged]) ** 2)))

    def past_error(self, checkpoint: RunState) -> float:
        if checkpoint not in self._errors:
            self._errors[checkpoint] = self.error(checkpoint)
        return self._errors[checkpoint]

    def is_wrong(self, now: RunState, states: Ints) -> Flags:
        """Visited states with a greedy arrow that the exact values don't have."""
        visited = now.tables.visits[states].any(axis=1) & np.isfinite(self.exact.values[states])
        wrong: Flags = visited & (now.greedy(states) & ~self.exact.greedy[states] != 0)
        return wrong

    @cached_property
    def is_noisy(self) -> bool:
        """Whether targets would still vary once the table was exact. Then a constant α never settles."""
        mdp, exact, states = mdp_of(self.exact.world), self.exact, self.judged
        possible = self._taken[states, :, None] & (mdp.probability[states] > 0)
        targets = mdp.after(exact.values, exact.gamma, states)
        axes = (1, 2) if self.target.policy else (2,)
        if _varies(targets, possible, axes) or (
            mdp.reward_sd is not None and mdp.reward_sd[states][possible].any()
        ):
            return True
        if exact.gamma == 0:
            return False
        falls = (possible & (mdp.events[states] & events.FELL > 0)).any()
        if falls and _varies(exact.values[mdp.starts], np.ones(len(mdp.starts), bool), (0,)):
            return True
        explores = self.target.samples_next_action and self.target.epsilon > 0
        return explores and _varies(exact.action_values[states], mdp.available[states], (1,))


def _varies(values: Floats, possible: Flags, axes: tuple[int, ...]) -> bool:
    possible = possible & np.isfinite(values)
    high = values.max(axis=axes, where=possible, initial=-np.inf)
    low = values.min(axis=axes, where=possible, initial=np.inf)
    return bool(np.any((high > low) & ~np.isclose(high, low, rtol=1e-9, atol=0)))
