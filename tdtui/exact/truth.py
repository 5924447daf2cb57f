"""What each algorithm is heading for, and how far it is from there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tdtui.algorithms.record import Aim
from tdtui.exact.arrows import chances
from tdtui.exact.solver import Solution, best_policy, policy_values
from tdtui.settings import Settings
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
    name: str
    epsilon: float = 0.0
    samples_next_action: bool = False
    policy: bytes | None = None

    def solve(self) -> "ExactAnswer":
        if self.policy is None:
            return ExactAnswer(self, best_policy(self.world, self.gamma, self.epsilon))
        return ExactAnswer(
            self, policy_values(self.world, np.frombuffer(self.policy, np.int64), self.gamma, self.epsilon)
        )


def target_of(world: World, settings: Settings, arrows: Ints) -> Target | None:
    """None where the solver can't say. `arrows` are those of π, for an algorithm that is given one."""
    aim, gamma, epsilon = settings.method.aim, settings.gamma, settings.final_epsilon
    if not has_target(settings):
        return None
    if aim is Aim.OPTIMAL:
        return Target(world, gamma, "Q*")
    if aim is Aim.FIXED_POLICY:
        name = f"V of π, exploring at ε = {epsilon:.3g}" if epsilon else "V of π"
        return Target(world, gamma, name, epsilon, policy=np.where(world.acts, arrows, 0).tobytes())
    return Target(
        world, gamma, f"the best ε-greedy Q at ε = {epsilon:.3g}", epsilon, settings.method.needs_next_action
    )


def has_target(settings: Settings) -> bool:
    aim = settings.method.aim
    return settings.way_of_exploring.has_exact_target if aim is Aim.BEST_EXPLORING else aim is not Aim.UNKNOWN


def why_no_target(settings: Settings) -> str:
    if settings.method.aim is Aim.UNKNOWN:
        return f"{settings.label} has no exact target that tdtui can work out."
    return (
        f"{settings.label} with {settings.way_of_exploring.label} has no exact target: its values depend on "
        "how it explores, which depends on those values."
    )


class ExactAnswer:
    def __init__(self, target: Target, exact: Solution) -> None:
        self.target, self.exact = target, exact
        mdp = mdp_of(exact.world)
        self._taken = chances(mdp, exact.arrows, target.epsilon) > 0 if target.policy else mdp.available
        reachable = fewest_steps(mdp, self._taken) < exact.world.max_steps
        # States that the agent can't reach are never learnt, and infinite values have no finite error.
        self.judged = np.flatnonzero(reachable & exact.world.acts & np.isfinite(exact.values))

    def error(self, V: Floats) -> float:
        """The root mean square of learnt V minus exact V."""
        if not len(self.judged):
            return np.nan
        return float(np.sqrt(np.mean((V[self.judged] - self.exact.values[self.judged]) ** 2)))

    def is_wrong(self, states: Ints, greedy: Ints, visited: Flags) -> Flags:
        """For each of these states, whether it was visited and has a greedy arrow that the exact values don't have."""
        wrong: Flags = (
            visited & np.isfinite(self.exact.values[states]) & (greedy & ~self.exact.greedy[states] != 0)
        )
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
