"""The one vocabulary of commands, behind keys, the command line, the palette and `--do`."""

import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import TypeVar

from tdtui.errors import TdtuiError, look_up, quoted
from tdtui.jobs import Job
from tdtui.quantities import whole
from tdtui.runs.recorded_source import CANNOT_CHANGE
from tdtui.session.scene import Scene
from tdtui.session.session import Session

Handler = Callable[..., Job[None] | None]
H = TypeVar("H", bound=Handler)


@dataclass(frozen=True)
class Command:
    name: str
    arguments: str
    help: str
    handler: Handler
    examples: Callable[[Session], Iterable[str]]
    # A command that only changes what is shown leaves running work alone.
    only_shows: bool
    writes: bool  # a file, which a lesson may not
    needs_loop: bool  # our own, so a recording of a program refuses it
    for_slides: bool  # It works only in a lesson's file

    @property
    def usage(self) -> str:
        return f"{self.name} {self.arguments}".strip()

    def accepts(self, words: Sequence[str]) -> bool:
        try:
            signature(self.handler).bind(None, *words)
        except TypeError:
            return False
        return True


@dataclass(frozen=True)
class Call:
    command: Command
    words: tuple[str, ...]

    def job(self, session: Session) -> Job[None]:
        if self.command.for_slides and not session.is_rehearsing:
            raise TdtuiError(f"`{self.command.name}` sets up a slide. Write it in a lesson's file.")
        if self.command.needs_loop and session.watched:
            raise TdtuiError(CANNOT_CHANGE)
        yield from self.command.handler(session, *self.words) or ()


COMMANDS: dict[str, Command] = {}


def command(
    usage: str,
    examples: Iterable[str] | Callable[[Session], Iterable[str]] = (),
    only_shows: bool = False,
    writes: bool = False,
    needs_loop: bool = False,
    for_slides: bool = False,
) -> Callable[[H], H]:
    """Add a command. Its handler takes the session and the words; the docstring is its help."""

    def add(handler: H) -> H:
        name, _, arguments = usage.partition(" ")
        offer = examples if callable(examples) else lambda _: examples
        COMMANDS[name] = Command(
            name, arguments, handler.__doc__ or "", handler, offer, only_shows, writes, needs_loop, for_slides
        )
        return handler

    return add


def _words(text: str) -> list[list[str]]:
    lexer = shlex.shlex(text.replace("\n", ";"), posix=True, punctuation_chars=";")
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    sentences: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word and not word.strip(";"):
                sentences.append([])
            else:
                sentences[-1].append(word)
    except ValueError:
        raise TdtuiError(f"a quote is left open in {quoted(text)}. Close it.") from None
    return [sentence for sentence in sentences if sentence]


def parse(text: str) -> list[Call]:
    """Commands are separated by semicolons or line ends."""
    calls = []
    for name, *words in _words(text):
        name = name.removeprefix(":").lower()
        found = look_up(name[:-1] if name in ("steps", "episodes") else name, COMMANDS, "command")
        if not found.accepts(words):
            raise TdtuiError(f"{quoted(' '.join([name, *words]))} doesn't fit. Write `{found.usage}`.")
        calls.append(Call(found, tuple(words)))
    return calls


def cell_named(session: Session, words: Sequence[str]) -> tuple[int, int]:
    """`2 4`, `2,4` or `(2, 4)`; with no words, the picked cell."""
    if not words and session.selected is not None:
        return session.shown_world.position(session.selected)
    imported = session.world.imported
    if imported and len(words) == 1 and (observation := words[0].lstrip("#")).isdecimal():
        return session.world.position(
            imported.observations.index(whole(observation, "the state", 0, max(imported.observations)))
        )
    found = re.fullmatch(r"\(? ?(-?\d{1,9})[ ,]+(-?\d{1,9}) ?\)?", " ".join(words))
    if not found:
        raise TdtuiError("name a cell by its row and column, as in `2 4`, or pick one first.")
    # In a world with slices, a row is one of the slice on screen.
    world = session.shown_world
    rows, top = world.shown_shape[0], world.slice_top(world.position(Scene(session, session.run).in_view)[0])
    row, col = int(found[1]), int(found[2])
    return top + row if 0 <= row < rows else row, col


def pairs(words: Sequence[str]) -> dict[str, str]:
    """`alpha 0.5 gamma=1` as names and values."""
    parts = " ".join(words).replace("=", " ").replace(", ", ",").split()
    if len(parts) % 2 or not parts:
        raise TdtuiError("give each setting a value, as in `epsilon 0.2`.")
    return dict(zip(parts[::2], parts[1::2], strict=True))


def switch(word: str | None, current: bool) -> bool:
    return not current if word is None else look_up(word, {"on": True, "off": False}, "switch")


def is_forced(word: str | None) -> bool:
    if word is not None and word.lower().lstrip("-") != "force":
        raise TdtuiError(f"{quoted(word)} doesn't fit. Put a name with spaces in quotes.")
    return word is not None
