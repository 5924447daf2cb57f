"""What it takes to replay a run: the user's changes, and checkpoints to start from."""

from bisect import bisect_right
from copy import copy

from tdtui.runs.changes import Change, Rebuild
from tdtui.runs.script import Script
from tdtui.runs.state import RunState
from tdtui.world.mdp import Floats
from tdtui.world.model import World

MEMORY = 100_000_000
CHECKPOINTS_A_DOUBLING = 16
# Besides those, a few lie close behind the present, so that a step back is quick however long the run.
NEARBY = 6


def _power_of_two(at_least: int) -> int:
    return 1 << (at_least - 1).bit_length()


class History:
    """A checkpoint holds the run as it arrived at a step, before the changes made there."""

    def __init__(self, first: RunState) -> None:
        self.changes: dict[int, tuple[Change, ...]] = {}
        self.forced = Script()
        self.horizon = 0
        self.checkpoints = [first.copy()]
        self._nearby: list[RunState] = []
        self._changed_at: list[int] = []
        self._cost = _power_of_two(first.updates_a_step)
        self._largest = 0
        self._allow_for(first)

    def _allow_for(self, now: RunState) -> None:
        """Edits and long Monte Carlo episodes can make checkpoints larger."""
        if now.size <= self._largest:
            return
        self._largest = now.size
        self._room = max(MEMORY // now.size, 4)
        self._nearby_room = max(min(NEARBY, self._room // 4), 2)
        # Copying the tables must stay cheap beside the steps between two copies.
        entries = max(now.Q.size, now.size // 256)
        self._least_gap = _power_of_two(max(entries // 32, 8) if entries < 2048 else 2 * entries)
        self._nearby_gap = _power_of_two(max(8 * entries, 2**19 // self._cost))

    def _gap(self, step: int) -> int:
        """The steps from one checkpoint to the next. It grows with the run, so that their number stays small."""
        usual = (1 << step.bit_length()) // (2 * CHECKPOINTS_A_DOUBLING)
        # Where a step makes many updates, a replay is slow, so the gaps are narrower.
        return max(self._least_gap, min(usual, 2**22 // self._cost), usual // min(self._cost, 16))

    def next_stop(self, step: int) -> int:
        """The next step at which there is something to keep or to replay."""
        gap = min(self._gap(step), self._nearby_gap)
        stop = min(step - step % gap + gap, self.forced.next_stretch(step) or step + gap)
        later = bisect_right(self._changed_at, step)
        return min(stop, self._changed_at[later]) if later < len(self._changed_at) else stop

    def is_due(self, step: int) -> bool:
        return step % min(self._gap(step), self._nearby_gap) == 0

    def keep(self, now: RunState) -> None:
        if now.size - self.checkpoints[0].size > MEMORY:  # A very long episode is being held. Replay that.
            return
        self._allow_for(now)
        place = len(self.up_to(now.step))
        has_room = place == len(self.checkpoints) or len(self.checkpoints) < self._room
        if now.step % self._gap(now.step) == 0 and now.step > self.checkpoints[place - 1].step and has_room:
            self.checkpoints.insert(place, now.copy())
            self.thin(self._room)
        elif now.step % self._nearby_gap == 0:
            self._nearby = [*self._nearby[1 - self._nearby_room :], now.copy()]

    def thin(self, room: int) -> None:
        """Drop the checkpoints that will be missed least."""
        kept = self.checkpoints
        while len(kept) > room:
            del kept[min(range(1, len(kept) - 1), key=lambda i: kept[i + 1].step - kept[i - 1].step)]

    def latest(self, step: int, episodes: int) -> RunState:
        """The last checkpoint at or before `step` that has finished fewer than `episodes` episodes."""
        usable = (
            kept
            for kept in (*self.checkpoints, *self._nearby)
            if kept.step <= step and kept.episodes < episodes
        )
        return max(usable, key=lambda kept: kept.step, default=self.checkpoints[0])

    def up_to(self, step: int) -> list[RunState]:
        return self.checkpoints[: bisect_right(self.checkpoints, step, key=lambda kept: kept.step)]

    def edits(self) -> list[tuple[int, World]]:
        made = ((step, change) for step, changes in sorted(self.changes.items()) for change in changes)
        return [(step, change.world) for step, change in made if isinstance(change, Rebuild)]

    def has_future(self, step: int) -> bool:
        return self.horizon > step

    def cut(self, step: int) -> None:
        """Forget all that came after `step`."""
        self.forced.cut(step)
        later = bisect_right(self._changed_at, step)
        for changed in self._changed_at[later:]:
            del self.changes[changed]
        del self._changed_at[later:]
        if self.has_future(step):
            self.checkpoints = self.up_to(step)
            self._nearby = [kept for kept in self._nearby if kept.step <= step]
            self.horizon = step

    def force(self, step: int, table: Floats) -> None:
        self.cut(step)
        self.forced.add(step, table)

    def add(self, step: int, change: Change) -> None:
        self.cut(step)
        made = self.changes.get(step, ())
        if not made:
            self._changed_at.append(step)
        # A stroke of the brush is many edits, and only its result matters.
        if made and isinstance(made[-1], Rebuild) and isinstance(change, Rebuild):
            made = made[:-1]
        self.changes[step] = (*made, change)

    def copied(self, curve: RunState, room: int) -> "History":
        """An independent copy with fewer checkpoints, which share the curve of that state."""
        other = copy(self)
        other.changes, other._changed_at = dict(self.changes), list(self._changed_at)
        other.forced = self.forced.copy()
        other.checkpoints, other._nearby = list(self.checkpoints), []
        other.thin(max(min(room, self._room // 8), 2))
        buckets = curve.log.bucket_returns, curve.log.bucket_steps
        other.checkpoints = [kept.with_buckets(*buckets) for kept in other.checkpoints]
        return other
