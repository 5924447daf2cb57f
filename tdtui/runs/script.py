"""The forced transitions in a run's history. A file can bring a million, so they are kept in tables."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from tdtui.kernel.forced import ForcedTransition, forced_in
from tdtui.world.mdp import Floats


class Script:
    """Stretches of steps, in order. Each is a table with a ForcedTransition in each row, and is never changed."""

    def __init__(self) -> None:
        self._firsts: list[int] = []  # the step that each stretch follows
        self._tables: list[Floats] = []

    def __bool__(self) -> bool:
        return bool(self._firsts)

    def __iter__(self) -> Iterator[tuple[int, Floats]]:
        return zip(self._firsts, self._tables, strict=True)

    def following(self, step: int) -> Floats | None:
        """The rest of the stretch that this step is followed by, if there is one."""
        place = bisect_right(self._firsts, step) - 1
        if place < 0 or step - self._firsts[place] >= len(self._tables[place]):
            return None
        return self._tables[place][step - self._firsts[place] :]

    def get(self, step: int) -> ForcedTransition | None:
        table = self.following(step)
        return None if table is None else forced_in(table, 0)

    def next_stretch(self, step: int) -> int | None:
        """The next step that a stretch follows."""
        place = bisect_right(self._firsts, step)
        return self._firsts[place] if place < len(self._firsts) else None

    def cut(self, step: int) -> None:
        """Forget all that follows `step`."""
        place = bisect_left(self._firsts, step)
        del self._firsts[place:], self._tables[place:]
        if self._firsts:
            self._tables[-1] = self._tables[-1][: step - self._firsts[-1]]

    def add(self, step: int, table: Floats) -> None:
        self.cut(step)
        self._firsts.append(step)
        self._tables.append(table)

    def copy(self) -> "Script":
        other = Script()
        other._firsts, other._tables = list(self._firsts), list(self._tables)
        return other
