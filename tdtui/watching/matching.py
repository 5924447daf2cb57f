"""Whether some changes to a table are the updates of some transitions, and if not, why not."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from tdtui.algorithms.mistakes import Problem, causes
from tdtui.algorithms.record import Aim, Algorithm
from tdtui.watching.table import Key

Read = Callable[[Key], float]
# The old and the new value of each entry that has changed.
Changes = dict[Key, tuple[float, float]]


@dataclass
class Episode:
    number: int
    start: Any
    has_learnt: bool = False
    # Until it has: the transitions that changed nothing, those that were right not to, and the first that wasn't.
    idle: list["Seen"] = field(default_factory=list)
    accepted: list["Seen"] = field(default_factory=list)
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
    allowed: list[int]  # by the env's `action_mask` at s′, if it gives one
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
    earlier: int | None = None  # a step that changed nothing either, and was taken for evaluation


def _overlaid(read: Read, values: dict[Key, float]) -> Read:
    return lambda key: values[key] if key in values else read(key)


@dataclass(frozen=True)
class Matcher:
    algorithm: Algorithm
    gamma: float
    actions: int  # 1 for V
    dtype: np.dtype[Any]

    def key(self, seen: Seen) -> Key:
        return seen.s, seen.a if self.algorithm.learns_q else 0

    def _problems(self, seen: Seen, read: Read) -> Iterator[Problem]:
        """Each way to read the update that a correct loop might mean."""
        row, own = ([read((state, action)) for action in range(self.actions)] for state in (seen.s2, seen.s))
        rows = (
            [row, [row[a] for a in seen.allowed]]
            if seen.allowed and self.algorithm.aim is Aim.OPTIMAL
            else [row]
        )
        for terminated, alpha, ahead in product(
            [seen.terminated, *([True] if seen.is_last else [])], dict.fromkeys(seen.alphas), rows
        ):
            yield Problem(
                self.algorithm,
                read(self.key(seen)),
                seen.reward,
                alpha,
                self.gamma,
                terminated,
                ahead,
                seen.a2,
                own,
            )

    def _tolerance(self, problem: Problem) -> float:
        """Wide enough for float32 arithmetic."""
        size = abs(problem.old) + problem.alpha * (abs(problem.reward) + abs(problem.answers()[0].ahead))
        return (4e-3 * size + 1e-7) if self.dtype == np.float16 else (1e-6 * size + 1e-37)

    def explains(self, made: Sequence[Seen], read: Read, changed: Changes) -> bool:
        """If so, each of `made` is told which reading of it fitted."""
        if not changed.keys() <= {self.key(seen) for seen in made}:
            return False
        seen, rest, key = made[0], made[1:], self.key(made[0])
        theirs = changed[key][1] if key in changed else read(key)
        is_again = any(self.key(later) == key for later in rest)
        left = {other: pair for other, pair in changed.items() if other != key}
        for problem in self._problems(seen, read):
            for index, answer in enumerate(problem.answers()):
                fits = is_again or abs(answer.new - theirs) <= self._tolerance(problem)
                after = left | ({key: (answer.new, theirs)} if is_again else {})
                if fits and (not rest or self.explains(rest, _overlaid(read, {key: answer.new}), after)):
                    seen.alpha, seen.bootstraps = problem.alpha, not problem.terminated
                    seen.a2 = index if seen.a2 is None and self.algorithm.needs_next_action else seen.a2
                    return True
        return False

    def explains_in_turn(self, made: Sequence[Seen], read: Read, changed: Changes) -> bool:
        """The same for a whole episode, in its plainest reading."""
        values: dict[Key, float] = {}
        tolerance = 0.0
        for seen in made:
            problem = next(self._problems(seen, _overlaid(read, values)))
            values[self.key(seen)], tolerance = problem.answers()[0].new, tolerance + self._tolerance(problem)
            seen.alpha, seen.bootstraps = problem.alpha, not seen.terminated
        ours, theirs = (
            _overlaid(read, values),
            _overlaid(read, {key: new for key, (_, new) in changed.items()}),
        )
        return all(abs(ours(key) - theirs(key)) <= tolerance for key in values.keys() | changed.keys())

    def defaults_that_fit(self, finding: Finding, reader: Callable[[float], Read]) -> Iterator[float]:
        """Far enough from the other values, an update is linear in what missing entries stand for."""
        for far in (1e6, -1e6) if finding.key in finding.changed else ():
            near_new, far_new = (
                next(self._problems(finding.seen, reader(x))).answers()[0].new for x in (far, 2 * far)
            )
            if far_new != near_new:
                yield round(
                    far + far * (finding.changed[finding.key][1] - near_new) / (far_new - near_new), 6
                )

    def diagnose(self, likeliest: Sequence[Seen], read: Read, changed: Changes) -> Finding:
        seen = next((each for each in likeliest if self.key(each) in changed), likeliest[0])
        key, problems = self.key(seen), list(self._problems(seen, read))
        found = []
        if not changed:
            found.append("never updating: this transition changed nothing in the table")
            if seen.terminated:
                found.append("a `break` before its last update")
            if not seen.episode.has_learnt:
                found.append("a table that was replaced after wrapping: pass `lambda: Q`")
        for problem in problems if key in changed else ():
            found += causes(problem, changed[key][1], self._tolerance(problem))
        if len(changed) > 2 and len(set(changed.values())) == 1:
            found.append("rows that are all one list, as `[[0] * A] * S` makes them")
        for state, _ in changed.keys() - {key}:
            if state != seen.s and state == seen.episode.start and len(changed) == 1:
                found.append(
                    "s never advanced: the episode's first state was updated again. Is `s = s2` missing?"
                )
            found.append("wrong entry: only the entry of the state left, and the action taken there, changes")
        if self.dtype.kind in "iu":
            found.append("a table of integers, which rounds each update")
        return Finding(seen, problems[0], key, changed, list(dict.fromkeys(found)))
