"""The state of editing a world, and of the file that it came from."""

from dataclasses import dataclass, field
from pathlib import Path

from tdtui.world.edits import is_same
from tdtui.world.model import World

UNDO_DEPTH = 200
Stamp = tuple[int, int] | None


def stamp_of(path: Path | None) -> Stamp:
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path else None
    except OSError:
        return None


@dataclass(eq=False)
class Editor:
    saved: World  # as the file has it
    latest: World
    path: Path | None
    read: Stamp  # of the file when it last loaded or was written
    seen: Stamp  # and when it was last looked at, even if broken
    brush: str = "wall"
    done: list[World] = field(default_factory=list)
    undone: list[World] = field(default_factory=list)

    @classmethod
    def of(cls, world: World) -> "Editor":
        return cls(world, world, world.path, stamp_of(world.path), stamp_of(world.path))

    @property
    def has_unsaved_edits(self) -> bool:
        return not is_same(self.latest, self.saved)

    def remember(self, world: World) -> None:
        depth = max(min(UNDO_DEPTH, 20_000_000 // len(world.layout)), 10)
        self.done, self.undone = [*self.done, world][-depth:], []

    def in_step_with(self, world: World, path: Path) -> None:
        self.saved = self.latest = world
        self.path, self.read, self.seen = path, stamp_of(path), stamp_of(path)
