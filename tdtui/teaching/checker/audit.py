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


Read = Callable[[Key], float]
# The old and the new value of each entry that has changed.
Changes = dict[Key, tuple[float, float]]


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
    changed: Changes
    causes: list[str]


def _overlaid(read: Read, key: Key, value: float) -> Read:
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

    def _problems(self, seen: Seen, read: Read) -> Iterator[Problem]:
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

    def _reader(self, before: Snapshot, guess: float = 0.0) -> Read:
        """The table as it was `before`. A missing entry stands for the table's default, or else for `guess`."""
        own = {self.key(seen) for seen in self.open}

        def read(key: Key) -> float:
            value = before.get(key)
            if value is None and self._default is None and key not in own:
                value = self.table.get(
                    key
                )  # It has appeared without an update, so this is how it was initialised.
            return value if value is not None else guess if self._default is None else self._default

        return read

    def _changes(self, keys: list[Key], read: Read) -> Changes:
        # Setting a terminal's values to 0 is one way not to bootstrap from it.
        terminals = {seen.s2 for seen in self.open if seen.terminated} - {seen.s for seen in self.open}
        pairs = {key: (read(key), self.table.get(key) or 0.0) for key in keys}
        return {
            key: (old, new)
            for key, (old, new) in pairs.items()
            if old != new and not (key[0] in terminals and new == 0)
        }

    def observe(self, now: Snapshot) -> Finding | None:
        """Account for what has changed since the last look."""
        before, self.table = self.table, now
        keys, read = now.changes_since(before), self._reader(before)
        changed = self._changes(keys, read)
        if not changed or not self.open:
            return None
        is_new = any(before.get(key) is None for key in changed)
        is_missing = any(now.get((seen.s2, a)) is None for seen in self.open for a in range(self.actions))
        is_guess = self._default is None and self._confirmed < _CONFIRMATIONS and (is_new or is_missing)
        for first, last in dict.fromkeys([(0, len(self.open)), (0, 1), (len(self.open) - 1, len(self.open))]):
            passed, made = self.open[:first], self.open[first:last]
            if not self._explains(made, read, changed):
                continue
            if is_guess:
                # The update bears 0 out only if no value near 0 would explain it as well.
                witness = [seen for seen in made if self.key(seen) in changed][-1:]
                fits = [
                    self._explains(witness, self._reader(before, guess), changed)
                    for guess in (-0.01, 0.01, 0)
                ]
                self._confirmed += fits == [False, False, True]
            self._is_late, self.open = last < len(self.open), self.open[last:]
            findings = [self._pass_over(seen, read) for seen in passed] + [
                self._accept(seen, True) for seen in made
            ]
            return next(filter(None, findings), None)
        finding = self._diagnose(read, changed)
        if not is_guess:
            return finding
        self.unchecked += 1
        finding.seen.episode.has_learnt = self.has_learnt = True
        self.open = self.open[self.open.index(finding.seen) + 1 :]
        return None

    def _explains(self, made: Sequence[Seen], read: Read, changed: Changes) -> bool:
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

    def _pass_over(self, seen: Seen, read: Read) -> Finding | None:
        """A transition that changed nothing: rightly, or in evaluation, or by mistake."""
        episode, key = seen.episode, self.key(seen)
        if episode.skipped:
            self.evaluated += 1
            return None
        if self._explains([seen], read, {}):
            return self._accept(seen, False)
        needed = [(seen.s2, action) for action in range(self.actions)] * (not seen.terminated)
        is_unsure = (
            self._default is None and self._confirmed < _CONFIRMATIONS and self.table.get(key) is not None
        )
        if seen.is_last or (is_unsure and any(read(each) == 0 for each in needed)):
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
            if finding := self._pass_over(self.open.pop(0), self._reader(self.table)):
                return finding
        return None

    def _diagnose(self, read: Read, changed: Changes) -> Finding:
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
