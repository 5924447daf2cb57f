"""Runs that were replaced, kept so that a stray key loses nothing."""

from tdtui.errors import TdtuiError
from tdtui.session.group import RunGroup

MOST_RUNS = 20
MOST_BYTES = 50_000_000


class UndoStack:
    """Only the latest keeps more than its first and last checkpoints, so the stack stays small."""

    def __init__(self) -> None:
        self.groups: list[RunGroup] = []

    def put(self, group: RunGroup) -> None:
        older = [each.forked(checkpoints=2) for each in self.groups[-1:]]
        depth = max(min(MOST_RUNS, MOST_BYTES // group.leader.now.size), 2)
        groups = [*self.groups[:-1], *older, group.forked()]
        # However old, the last runs of a world with unsaved edits stay.
        latest = {each.document: each for each in groups}
        self.groups = [
            each
            for age, each in zip(range(len(groups), 0, -1), groups, strict=True)
            if age <= depth or (latest[each.document] is each and each.document.has_unsaved_edits)
        ]

    def swap(self, current: RunGroup | None, wanted: RunGroup | None = None) -> RunGroup:
        """Take `wanted`, or else the latest. Nothing is lost by that either: `current` comes round again last."""
        if not self.groups:
            raise TdtuiError("there is no earlier run to go back to. To undo a step, press b.")
        restored = self.groups.pop(self.groups.index(wanted) if wanted else -1)
        if current:
            self.groups.insert(0, current.forked(checkpoints=2))
        return restored
