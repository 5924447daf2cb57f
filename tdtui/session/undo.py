"""Runs that were replaced, kept so that a stray key loses nothing."""

from tdtui.errors import TdtuiError
from tdtui.session.group import Lineup

MOST_RUNS = 20
MOST_ENTRIES = 2_000_000


class Shelf:
    """Only the latest keeps more than its first and last checkpoints, so the shelf stays small."""

    def __init__(self) -> None:
        self.lineups: list[Lineup] = []

    def put(self, lineup: Lineup) -> None:
        older = [each.forked(checkpoints=2) for each in self.lineups[-1:]]
        depth = max(min(MOST_RUNS, MOST_ENTRIES // lineup.leader.now.tables.Q.size), 2)
        lineups = [*self.lineups[:-1], *older, lineup.forked()]
        # However old, the last runs of a world with unsaved edits stay.
        latest = {each.document: each for each in lineups}
        self.lineups = [
            each
            for age, each in zip(range(len(lineups), 0, -1), lineups, strict=True)
            if age <= depth or (latest[each.document] is each and each.document.has_unsaved_edits)
        ]

    def swap(self, current: Lineup | None, wanted: Lineup | None = None) -> Lineup:
        """Take `wanted`, or else the latest. Nothing is lost by that either: `current` comes round again last."""
        if not self.lineups:
            raise TdtuiError("there is no earlier run to go back to. To undo a step, press b.")
        restored = self.lineups.pop(self.lineups.index(wanted) if wanted else -1)
        if current:
            self.lineups.insert(0, current.forked(checkpoints=2))
        return restored
