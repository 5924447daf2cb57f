"""The world file being edited. It has its own undo, and rewinding a run never changes it."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tdtui.errors import TdtuiError, printable
from tdtui.textfile import check_format, encoded_like, is_read_only, is_same_file, read_text, writing
from tdtui.world.edits import check_editable, is_same
from tdtui.world.files.keys import is_toml
from tdtui.world.files.parse import parse_world
from tdtui.world.load import MOST_MEGABYTES
from tdtui.world.model import Overrides, World

UNDO_DEPTH = 200
HOW_TO_FORCE = "add the word `force`"
Stamp = tuple[int, int] | None


def stamp_of(path: Path | None) -> Stamp:
    try:
        return (path.stat().st_mtime_ns, path.stat().st_size) if path else None
    except OSError:
        return None


@dataclass(eq=False)
class Document:
    saved: World  # as it was opened or last written. Its `text` is the file's
    world: World  # with the edits
    path: Path | None = None
    seen: Stamp = None  # of the file when it was last looked at, even if it was broken then
    brush: str = "wall"
    done: list[World] = field(default_factory=list)
    undone: list[World] = field(default_factory=list)
    auto_save: Path | None = None  # that the edits were recovered from

    @classmethod
    def of(cls, world: World) -> "Document":
        return cls(world, world, world.path, stamp_of(world.path))

    @property
    def has_unsaved_edits(self) -> bool:
        return not is_same(self.world, self.saved)

    @property
    def name(self) -> str:
        return printable(self.path.name) if self.path else self.world.name

    def edit(self, world: World) -> None:
        if not is_same(world, self.world):
            depth = max(min(UNDO_DEPTH, 20_000_000 // len(world.layout)), 10)
            self.done, self.undone = [*self.done, self.world][-depth:], []
        self.world = world

    def undo(self) -> None:
        if not self.done:
            raise TdtuiError("there is no edit to undo.")
        self.undone.append(self.world)
        self.world = self.done.pop()

    def redo(self) -> None:
        if not self.undone:
            raise TdtuiError("there is no edit to redo.")
        self.done.append(self.world)
        self.world = self.undone.pop()

    def write(self, path: Path, force: bool) -> None:
        """Its own file gets the edits alone. Another file gets the world as it is shown, with the flags in it."""
        from tdtui.world.files.writer import world_text

        check_editable(self.world)
        is_own = self.path is not None and path.is_file() and is_same_file(path, self.path)
        if is_own and not force:
            self.saved = self._on_disk(path)
        flags = self._unedited_flags() if is_own else Overrides()
        world = replace(self.world, text=self.saved.text, overrides=self.saved.overrides)
        text = world_text(world, flags, as_toml=path.suffix.lower() == ".toml" and not is_own)
        if is_toml(text) and not (is_own and is_toml(self.saved.text)):
            check_format(path, "toml")
        elif not is_own:
            check_format(path, "txt", *(["csv"] if "," in text or ";" in text else []))
        data = encoded_like(path, text, MOST_MEGABYTES) if is_own else text.encode()
        with writing(path, is_own or force, HOW_TO_FORCE, binary=True) as file:
            file.write(data)
        self.saved = replace(world, text=text, overrides=flags, skipped_lines=())
        self.path, self.seen = path, stamp_of(path)

    def _on_disk(self, path: Path) -> World:
        """The saved world, with any notes that have been added to its file since. Other changes are refused."""
        if is_read_only(path):
            raise TdtuiError(f"{self.name} is read-only. Name another file, or {HOW_TO_FORCE} to replace it.")
        with suppress(TdtuiError):
            text = read_text(path, MOST_MEGABYTES)
            if text == self.saved.text:
                return self.saved
            found = parse_world(text, **vars(self.saved.overrides))
            if is_same(found, self.saved):
                return replace(self.saved, text=text)
        raise TdtuiError(
            f"{self.name} has changed since it was read. Name another file, or {HOW_TO_FORCE} to replace it."
        )

    def _unedited_flags(self) -> Overrides:
        """An edit of a rule takes the place of the flag for it."""
        flags = self.saved.overrides
        if self.world.slip != self.saved.slip:
            flags = replace(flags, slip=None)
        if self.world.step_reward != self.saved.step_reward:
            flags = replace(flags, step_reward=None)
        return flags
