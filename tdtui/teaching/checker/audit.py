"""Matching the changes in a student's table to the transitions that should explain them.

A loop may update before its next `step`, or one step later. So the last two transitions stay open, and
each change must be the update of one or both. An episode without any update is taken as evaluation.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from tdtui.settings import Algorithm
from tdtui.teaching.checker.table import Key, Snapshot
from tdtui.teaching.slips import Problem, causes

TIME_LIMIT = (
    "tdtui: your update took a time limit for a terminal state, as `0 if done` does. The episode was only cut "
    "short, so the value ahead still counts: use `terminated` alone. This is common, so it is not an error."
)
# With no default to go by, a missing entry is taken for 0 once this many updates have borne that out.
_CONFIRMATIONS = 3


@dataclass
class Episode:
    number: int
    start: Any
    accepted: list["Seen"] = field(default_factory=list)
    has_learnt: bool = False
    skipped: "Finding | None" = None


@dataclass(eq=False)
class Seen:
    """One transition, and what is learnt about it afterwards."""

    number: int
    episode: Episode
    s: Any
    a: int
    reward: float
    s2: Any
    terminated: bool
    is_last: bool  # of an episode that was cut short
    alphas: list[float]
    a2: int | None = None
    # As the student's update had them:
    alpha: float = 0.0
    bootstraps: bool = True


@dataclass(frozen=True)
class Finding:
    seen: Seen
    problem: Problem
    key: Key
    changed: dict[Key, tuple[float, float]]
    causes: list[str]


def _overlaid(read: Callable[[Key], float], key: Key, value: float) -> Callable[[Key], float]:
    return lambda wanted: value if wanted == key else read(wanted)


class Audit:
    def __init__(
        self, algorithm: Algorithm, gamma: float, actions: int, first: Snapshot, keep: Callable[[Seen], None]
    ) -> None:
        self.algorithm, self.gamma, self.keep = algorithm, gamma, keep
        self.actions = actions if algorithm.learns_q else 1
        self.table = first
        self.open: list[Seen] = []
        self.right = self.unchecked = self.evaluated = 0
        self.has_learnt = False
        self.first_skipped: Finding | None = None
        self._has_warned = False
        self._is_late = False
        self._confirmed = 0
        # A factory that gives two different values is random, and no guide.
        self._default = default if (default := first.default) == first.default else None

    def key(self, seen: Seen) -> Key:
        return seen.s, seen.a if self.algorithm.learns_q else 0

    def _problems(self, seen: Seen, read: Callable[[Key], float]) -> Iterator[Problem]:
        """Each way to read the update that a correct loop might mean."""
        row = [read((seen.s2, action)) for action in range(self.actions)]
        for terminated, alpha in product(
            [seen.terminated, *[True] * seen.is_last], dict.fromkeys(seen.alphas)
        ):
            yield Problem(
                self.algorithm, read(self.key(seen)), seen.reward, alpha, self.gamma, terminated, row, seen.a2
            )

    def _tolerance(self, problem: Problem) -> float:
        """Wide enough for float32 arithmetic."""
        is_half = self.table.dtype == np.float16
        size = abs(problem.old) + problem.alpha * (abs(problem.reward) + abs(problem.answers()[0].ahead))
        return (4e-3 * size + 1e-7) if is_half else (1e-6 * size + 1e-37)

    def observe(self, now: Snapshot) -> Finding | None:
        """Account for what has changed since the last look."""
        before, self.table = self.table, now
        keys = now.changes_since(before)
        if not keys:
            return None
        own = {self.key(seen) for seen in self.open}

        def read(key: Key) -> float:
            value = before.get(key)
            # An entry that appears without being updated was only being initialised.
            value = now.get(key) if value is None and key not in own else value
            return (self._default or 0.0) if value is None else value

        changed = {
            key: (read(key), new) for key in keys if (new := now.get(key)) is not None and new != read(key)
        }
        if not changed or not self.open:
            return None
        is_guess = self._default is None and any(before.get(key) is None for key in changed)
        is_guess |= self._default is None and any(
            now.get((seen.s2, a)) is None for seen in self.open for a in range(self.actions)
        )
        for first, last in dict.fromkeys([(0, len(self.open)), (0, 1), (len(self.open) - 1, len(self.open))]):
            if self._explains(self.open[first:last], read, changed):
                self._confirmed += is_guess
                self._is_late = last < len(self.open)
                passed, made, self.open = self.open[:first], self.open[first:last], self.open[last:]
                findings = [self._pass_over(seen, read) for seen in passed] + [
                    self._accept(seen, True) for seen in made
                ]
                return next(filter(None, findings), None)
        finding = self._diagnose(read, changed)
        is_sure = (
            not is_guess
            or self._confirmed >= _CONFIRMATIONS
            or (finding.causes and all(before.get(key) is not None for key in changed))
        )
        if is_sure:
            return finding
        self.unchecked += 1
        finding.seen.episode.has_learnt = self.has_learnt = True
        self.open = self.open[self.open.index(finding.seen) + 1 :]
        return None

    def _explains(
        self, made: Sequence[Seen], read: Callable[[Key], float], changed: dict[Key, tuple[float, float]]
    ) -> bool:
        if not changed.keys() <= {self.key(seen) for seen in made}:
            return False
        seen, rest = made[0], made[1:]
        key = self.key(seen)
        theirs = changed[key][1] if key in changed else read(key)
        for problem in self._problems(seen, read):
            for index, answer in enumerate(problem.answers()):
                is_again = any(self.key(later) == key for later in rest)
                if not is_again and not abs(answer.new - theirs) <= self._tolerance(problem):
                    continue
                left = {other: pair for other, pair in changed.items() if other != key or is_again}
                left |= {key: (answer.new, theirs)} if is_again else {}
                if not rest or self._explains(rest, _overlaid(read, key, answer.new), left):
                    seen.alpha, seen.bootstraps = problem.alpha, not problem.terminated
                    seen.a2 = index if seen.a2 is None and self.algorithm is Algorithm.SARSA else seen.a2
                    return True
        return False

    def _accept(self, seen: Seen, has_changed: bool) -> Finding | None:
        episode = seen.episode
        episode.has_learnt |= has_changed
        self.has_learnt |= has_changed
        if has_changed and not seen.bootstraps and not seen.terminated and not self._has_warned:
            self._has_warned = True
            warnings.warn(TIME_LIMIT, stacklevel=6)
        self.right += 1
        episode.accepted.append(seen)
        if episode.has_learnt:
            for each in episode.accepted:
                self.keep(each)
            episode.accepted.clear()
        return episode.skipped if episode.has_learnt else None

    def _pass_over(self, seen: Seen, read: Callable[[Key], float]) -> Finding | None:
        """A transition that changed nothing: rightly, or in evaluation, or by mistake."""
        episode, key = seen.episode, self.key(seen)
        if episode.skipped:
            self.evaluated += 1
            return None
        if self._explains([seen], read, {}):
            return self._accept(seen, False)
        if seen.is_last or (
            self._default is None
            and self.table.get(key) is None
            and self._confirmed < _CONFIRMATIONS
            and self.right
        ):
            return None
        cause = "never updating: this transition changed nothing in the table"
        cause += ". Does the loop `break` before its last update?" * seen.terminated
        causes = [cause, *["a table of integers: it rounds updates away"] * (self.table.dtype.kind in "iu")]
        episode.skipped = Finding(seen, next(self._problems(seen, read)), key, {}, causes)
        self.first_skipped = self.first_skipped or episode.skipped
        if episode.has_learnt:
            return episode.skipped
        self.right -= len(episode.accepted)
        self.evaluated += len(episode.accepted) + 1
        episode.accepted.clear()
        return None

    def retire(self, keep: int) -> Finding | None:
        """Give up waiting for the updates of all but the last `keep` transitions."""
        while len(self.open) > keep:
            if finding := self._pass_over(
                self.open.pop(0),
                lambda key: (self._default or 0.0) if (value := self.table.get(key)) is None else value,
            ):
                return finding
        return None

    def _diagnose(self, read: Callable[[Key], float], changed: dict[Key, tuple[float, float]]) -> Finding:
        likeliest = self.open if self._is_late else self.open[::-1]
        seen = next((each for each in likeliest if self.key(each) in changed), likeliest[0])
        key, problems = self.key(seen), list(self._problems(seen, read))
        found = []
        for problem in problems if key in changed else ():
            found += causes(problem, changed[key][1], self._tolerance(problem))
        for state, _ in changed.keys() - {key}:
            if state != seen.s and state == seen.episode.start:
                found.append(
                    "s never advanced: the episode's first state was updated again. Is `s = s2` missing?"
                )
            found.append("wrong entry: only the entry of the state left, and the action taken there, changes")
        found += ["a table of integers: it rounds each update"] * (self.table.dtype.kind in "iu")
        return Finding(seen, problems[0], key, changed, list(dict.fromkeys(found)))
