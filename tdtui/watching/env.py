"""The wrapper that a student puts around their env."""

import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Literal, SupportsFloat

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete, Space, Tuple

from tdtui.algorithms.mistakes import CHECKABLE
from tdtui.errors import TdtuiError, look_up
from tdtui.quantities import counted, fraction
from tdtui.watching.audit import Audit
from tdtui.watching.matching import Episode, Finding, Matcher, Seen
from tdtui.watching.recording import Recording
from tdtui.watching.report import report
from tdtui.watching.table import plain_state, snapshot


class WrongUpdate(AssertionError):
    """The first update that isn't the algorithm's. `causes` lists the known mistakes that fit it."""

    def __init__(self, message: str, causes: list[str]) -> None:
        super().__init__(message)
        self.causes = causes

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.causes), vars(self)


def _sizes(space: Space[Any]) -> tuple[int, ...]:
    if isinstance(space, Discrete) and space.start >= 0:
        return (int(space.start + space.n),)
    if isinstance(space, Tuple):
        return tuple(size for part in space.spaces for size in _sizes(part))
    if isinstance(space, MultiDiscrete):
        return tuple((space.start + space.nvec).ravel().tolist())
    raise TdtuiError(
        f"a table needs discrete states and actions, and this env has {space}. Discretise it with a wrapper first."
    )


class CheckedEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Watches `table` while your own loop runs, and raises WrongUpdate at the first wrong update.

    `table` is your V or Q, or a function that returns it. `alpha` is a number, or a function of nothing,
    of the state, or of the state and the action. It is called more than once, so it must only look α up.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        table: Any,
        algorithm: str,
        *,
        alpha: float | Callable[..., float],
        gamma: float,
    ) -> None:
        super().__init__(env)
        chosen = look_up(algorithm, CHECKABLE, "algorithm")
        states, (actions, *more) = _sizes(env.observation_space), _sizes(env.action_space)
        if more:
            raise TdtuiError("the actions must be one Discrete space. Flatten them with a wrapper first.")
        self._look = partial(snapshot, table, states, actions, chosen.learns_q)
        self._alpha = alpha if callable(alpha) else fraction(alpha, "alpha")
        first = self._look()
        matcher = Matcher(chosen, fraction(gamma, "gamma"), actions if chosen.learns_q else 1, first.dtype)
        self._recording = Recording(env, chosen, matcher.gamma, first, states, actions)
        self._audit = Audit(matcher, first, self._recording.keep)
        self._episode = Episode(0, None)
        self._state: Any = None
        self._steps = 0
        self._is_watching = True
        self._is_closed = False

    def _alphas(self, s: Any, a: int) -> list[float]:
        if not callable(self._alpha):
            return [self._alpha]
        parameters = inspect.signature(self._alpha).parameters.values()
        wanted = sum(each.default is each.empty for each in parameters)
        # Before the loop has counted this visit, 1/N can fail. It is asked again after the update.
        with suppress(ZeroDivisionError, LookupError, NameError), np.errstate(all="ignore"):
            if 0 <= (alpha := float(self._alpha(*(s, a)[:wanted]))) < np.inf:
                return [alpha]
        return []

    def _check(self, keep_open: int) -> None:
        if not self._is_watching:
            return
        audit = self._audit
        for seen in audit.open:
            seen.alphas = [*self._alphas(seen.s, seen.a), *seen.alphas] or [1.0]
        now = self._look()
        is_between_episodes = all(seen.terminated or seen.is_last for seen in audit.open[-1:])
        if is_between_episodes and now.is_afresh(audit.table, audit.first):
            audit.start_again(now)
            self._recording.start_again(now)
        self._raise(audit.observe(now) or audit.retire(keep_open))
        if not audit.open or not audit.open[0].episode.accepted:
            self._recording.rebase_if_full(audit.table)

    def _raise(self, finding: Finding | None) -> None:
        if finding:
            self._is_watching = False
            self._recording.end_with(finding)
            raise WrongUpdate(report(finding, self._audit.right, self._recording.names), finding.causes)

    def _cut_short(self) -> None:
        for seen in self._audit.open[-1:]:
            seen.is_last = not seen.terminated

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if self._is_closed:
            self._is_closed, self._is_watching = False, True
        self._cut_short()
        self._check(keep_open=2)
        observation, info = self.env.reset(seed=seed, options=options)
        self._state = plain_state(observation)
        self._episode = Episode(self._episode.number + 1, self._state)
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        for seen in self._audit.open[-1:]:
            if seen.episode is self._episode and not seen.is_last:
                seen.a2 = int(action)
        self._check(keep_open=1)
        observation, reward, terminated, truncated, info = self.env.step(action)
        s, self._state, a = self._state, plain_state(observation), int(action)
        self._steps += 1
        if self._is_watching:
            allowed = np.flatnonzero(info.get("action_mask", ())).tolist()
            is_last = bool(truncated and not terminated)
            seen = Seen(
                self._steps,
                self._episode,
                s,
                a,
                float(reward),
                self._state,
                bool(terminated),
                is_last,
                self._alphas(s, a),
                allowed,
            )
            self._audit.open.append(seen)
        return observation, reward, terminated, truncated, info

    def close(self) -> None:
        """Check the last update, and print how many were right."""
        try:
            if self._is_watching:
                self._finish()
                self._is_closed = True
        finally:
            self._is_watching = False
            self.env.close()

    def _finish(self) -> None:
        audit = self._audit
        self._cut_short()
        self._check(keep_open=0)
        if not audit.has_learnt:
            self._raise(audit.first_skipped)
        summary = f"tdtui: {counted(audit.right, 'update')} checked, all right."
        if audit.evaluated:
            summary += f" {counted(audit.evaluated, 'step')} of evaluation updated nothing."
        if audit.unchecked:
            summary += f" {audit.unchecked:,} could not be seen, and went unchecked."
        is_empty = not (audit.has_learnt and audit.right)
        print(
            "tdtui: no update could be seen to change the table, so nothing was checked."
            if is_empty
            else summary
        )

    def __exit__(self, *error: Any) -> Literal[False]:
        # Another error has interrupted the loop, so its last update may never have run.
        self._is_watching &= error[0] is None
        self.close()
        return False

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Save what was checked, as a run that `tdtui PATH` steps through."""
        self._recording.save(path, overwrite)
