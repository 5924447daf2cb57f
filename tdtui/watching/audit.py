"""Matching the changes in a student's table to the transitions that should explain them.

A loop may update before its next `step`, or one step later. So the last two transitions stay open, and
each change must be the update of one or both. An episode without any update is taken as evaluation.
"""

import warnings
from collections.abc import Callable
from dataclasses import replace

from tdtui.watching.matching import Changes, Finding, Matcher, Read, Seen
from tdtui.watching.table import Key, Snapshot

TIME_LIMIT = (
    "tdtui: your update took a time limit for a terminal state, as `0 if done` does. The episode was only cut "
    "short, so the value ahead still counts: use `terminated` alone. This is common, so it is not an error."
)


class Audit:
    def __init__(self, matcher: Matcher, first: Snapshot, keep: Callable[[Seen], None]) -> None:
        self.matcher, self.keep = matcher, keep
        self.first = self.table = first
        self.open: list[Seen] = []
        self.right = self.unchecked = self.evaluated = 0
        self.has_learnt = False
        self.first_skipped: Finding | None = None
        self._has_warned = self._is_late = False
        # What a missing entry stands for. A plain dict doesn't say, so the updates must show it.
        self._default = first.default or 0.0
        self._is_told = first.default is not None
        self._is_random = first.has_factory and not self._is_told
        self._is_settled = self._is_told
        self._suspect: Finding | None = None  # the update that only a default other than 0 explains

    def _reader(self, before: Snapshot, default: float | None = None) -> Read:
        own = {self.matcher.key(seen) for seen in self.open}

        def read(key: Key) -> float:
            value = before.get(key)
            if value is None and not self._is_told and key not in own:
                value = self.table.get(key)  # It has appeared without an update: that is its initial value.
            return value if value is not None else self._default if default is None else default

        return read

    def _changes(self, keys: list[Key], read: Read) -> Changes:
        # Setting a terminal's values to 0 is one way not to bootstrap from it.
        terminals = {seen.s2 for seen in self.open if seen.terminated} - {seen.s for seen in self.open}
        pairs = ((key, read(key), self.table.get(key) or 0.0) for key in keys)
        return {key: (old, new) for key, old, new in pairs if old != new and (new or key[0] not in terminals)}

    def start_again(self, now: Snapshot) -> None:
        """The table has been made afresh for another run, which wipes out the last updates."""
        self.first = self.table = now
        self.unchecked += len(self.open[-1:])
        self.open = []

    def observe(self, now: Snapshot) -> Finding | None:
        """Account for what has changed since the last look."""
        before, self.table = self.table, now
        keys, read = now.changes_since(before), self._reader(before)
        changed = self._changes(keys, read)
        self._settle_default(before, keys)
        if not changed or not self.open:
            return None
        if window := self._window(read, changed):
            return self._take(window, read)
        if self._takes_whole_episode(read, changed):
            return None
        finding = self.matcher.diagnose(self.open if self._is_late else self.open[::-1], read, changed)
        needs_default = (
            self.matcher.diagnose([finding.seen], self._reader(before, self._default + 1), changed).problem
            != finding.problem
        )
        if needs_default and not self._is_settled and not self._is_random:
            for default in self.matcher.defaults_that_fit(finding, lambda guess: self._reader(before, guess)):
                read = self._reader(before, default)
                if window := self._window(read, self._changes(keys, read)):
                    self._default, self._is_settled, self._suspect = default, True, finding
                    return self._take(window, read)
        # Two updates of one entry between two looks can have had an α that was never seen.
        is_blurred = len(self.open) > 1 and len({*map(self.matcher.key, self.open)}) == 1 and self._is_late
        if (needs_default and self._is_random) or (is_blurred and len(set(finding.seen.alphas)) > 1):
            self.unchecked += 1
            finding.seen.episode.has_learnt = self.has_learnt = True
            self.open = [] if is_blurred else self.open[self.open.index(finding.seen) + 1 :]
            return None
        return self._earliest(finding, before, changed, needs_default)

    def _earliest(self, finding: Finding, before: Snapshot, changed: Changes, needs_default: bool) -> Finding:
        """A default other than 0 that now fails was never one: the update that suggested it was wrong."""
        if self._suspect is None:
            return finding
        with_zero = self.matcher.diagnose([finding.seen], self._reader(before, 0.0), changed)
        is_same_slip = set(with_zero.causes) & set(self._suspect.causes)
        return self._suspect if is_same_slip or not finding.causes else finding

    def _window(self, read: Read, changed: Changes) -> slice | None:
        """Which of the open transitions the changes are the updates of."""
        count = len(self.open)
        windows = (slice(*ends) for ends in dict.fromkeys([(0, count), (0, 1), (count - 1, count)]))
        return next((each for each in windows if self.matcher.explains(self.open[each], read, changed)), None)

    def _settle_default(self, before: Snapshot, keys: list[Key]) -> None:
        """An update bears 0 out only if no value near 0 would explain it as well."""
        witness = [seen for seen in self.open if self.matcher.key(seen) in keys][-1:]
        if witness and not self._is_settled and not self._is_random:
            readers = (self._reader(before, guess) for guess in (-0.01, 0.01, 0))
            fits = [self.matcher.explains(witness, read, self._changes(keys, read)) for read in readers]
            self._is_settled = fits == [False, False, True]

    def _take(self, window: slice, read: Read) -> Finding | None:
        passed, made, self.open = self.open[: window.start], self.open[window], self.open[window.stop :]
        self._is_late = bool(self.open)
        findings = [self._pass_over(seen, read) for seen in passed] + [
            self._accept(seen, True) for seen in made
        ]
        return next(filter(None, findings), None)

    def _takes_whole_episode(self, read: Read, changed: Changes) -> bool:
        """Some loops play an episode out, and then make its updates in order."""
        episode = self.open[-1].episode
        if (
            episode.has_learnt
            or not episode.idle
            or not self.matcher.explains_in_turn([*episode.idle, *self.open], read, changed)
        ):
            return False
        self.right -= len(episode.accepted)
        self.evaluated -= len(episode.idle) if episode.skipped else 0
        waiting, self.open, episode.accepted, episode.skipped = [*episode.idle, *self.open], [], [], None
        for seen in waiting:
            self._accept(seen, True)
        return True

    def _accept(self, seen: Seen, has_changed: bool) -> Finding | None:
        episode = seen.episode
        episode.has_learnt |= has_changed
        self.has_learnt |= has_changed
        if has_changed and not seen.bootstraps and not seen.terminated and not self._has_warned:
            self._has_warned = True
            warnings.warn(TIME_LIMIT, stacklevel=7)
        self.right += 1
        episode.accepted.append(seen)
        if not episode.has_learnt:
            return None
        for each in episode.accepted:
            self.keep(each)
        episode.accepted, episode.idle = [], []
        return episode.skipped

    def _pass_over(self, seen: Seen, read: Read) -> Finding | None:
        """A transition that changed nothing: rightly, or in evaluation, or by mistake."""
        episode = seen.episode
        if not episode.has_learnt:
            episode.idle.append(seen)
        if episode.skipped:
            self.evaluated += 1
            return None
        if self.matcher.explains([seen], read, {}):
            return self._accept(seen, False)
        finding = self.matcher.diagnose([seen], read, {})
        is_unsure = (
            not self._is_settled and self.table.get(finding.key) is not None and 0 in finding.problem.row
        )
        if seen.is_last or (is_unsure and not seen.terminated):
            return None
        episode.skipped = replace(
            finding, earlier=self.first_skipped.seen.number if self.first_skipped else None
        )
        self.first_skipped = self.first_skipped or finding
        if episode.has_learnt:
            return self._suspect or episode.skipped
        self.right -= len(episode.accepted)
        self.evaluated += len(episode.accepted) + 1
        episode.accepted = []
        return None

    def retire(self, keep: int) -> Finding | None:
        """Give up waiting for the updates of all but the last `keep` transitions."""
        while len(self.open) > keep:
            if finding := self._pass_over(self.open.pop(0), self._reader(self.table)):
                return finding
        return None
