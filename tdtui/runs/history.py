"""What it takes to replay a run: the user's changes, and checkpoints to start from."""

from bisect import bisect_left, bisect_right, insort
from copy import copy

from tdtui.runs.changes import Change, Rebuild
from tdtui.runs.forced import ForcedTransition
from tdtui.runs.state import RunState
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
        self.forced: dict[int, ForcedTransition] = {}  # by the step that it follows
        self.horizon = 0
        self.checkpoints = [first.copy()]
        self._nearby: list[RunState] = []
        self._scripted: list[int] = []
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
        stop = step + 1 if step in self.forced else step - step % gap + gap
        later = bisect_right(self._scripted, step)
        return min(stop, self._scripted[later]) if later < len(self._scripted) else stop

    def is_due(self, step: int) -> bool:
        return step % min(self._gap(step), self._nearby_gap) == 0

    def keep(self, now: RunState) -> None:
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
        later = bisect_left(self._scripted, step)
        for scripted in self._scripted[later:]:
            self.forced.pop(scripted, None)
            if scripted > step:
                self.changes.pop(scripted, None)
        del self._scripted[later + 1 if step in self.changes else later :]
        if self.has_future(step):
            self.checkpoints = self.up_to(step)
            self._nearby = [kept for kept in self._nearby if kept.step <= step]
            self.horizon = step

    def add(self, step: int, entry: Change | ForcedTransition) -> None:
        self.cut(step)
        if step not in self.changes:
            insort(self._scripted, step)
        if isinstance(entry, ForcedTransition):
            self.forced[step] = entry
        else:
            made = self.changes.get(step, ())
            # A stroke of the brush is many edits, and only its result matters.
            is_stroke = made and isinstance(made[-1], Rebuild) and isinstance(entry, Rebuild)
            self.changes[step] = (*(made[:-1] if is_stroke else made), entry)

    def copied(self, curve: RunState, room: int) -> "History":
        """An independent copy with fewer checkpoints, which share the curve of that state."""
        other = copy(self)
        other.changes, other.forced, other._scripted = (
            dict(self.changes),
            dict(self.forced),
            list(self._scripted),
        )
        other.checkpoints, other._nearby = list(self.checkpoints), []
        other.thin(max(min(room, self._room // 8), 2))
        buckets = curve.log.bucket_returns, curve.log.bucket_steps
        other.checkpoints = [kept.with_buckets(*buckets) for kept in other.checkpoints]
        return other
