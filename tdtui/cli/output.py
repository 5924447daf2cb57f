"""Printing results, and showing progress on standard error."""

import codecs
import io
import os
import shutil
import signal
import sys
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tdtui.drawing.lines import Line
    from tdtui.drawing.theme import Theme
    from tdtui.world.model import World

# In a larger world, the notes that take a solve would hold the command up.
MOST_CELLS_TO_SOLVE = 10_000
QUIET_S = 0.5
INTERRUPTED = 130


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    from tdtui.drawing.theme import Theme

    assert isinstance(error, UnicodeEncodeError)
    spelt = Theme(None, ascii=True).spelt(error.object[error.start : error.end])
    return spelt.encode("ascii", "replace").decode(), error.end


def prepare_streams() -> None:
    """Where the encoding has no α, as in a pipe on Windows, write `alpha`. And warn without a traceback's look."""
    codecs.register_error("tdtui", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="tdtui")
    warnings.formatwarning = lambda message, *_, **__: f"tdtui: {message}\n"


def print_notes(world: "World", gamma: float) -> None:
    """What `tdtui check` would point out."""
    from tdtui.exact.checkup import oddities

    for note in oddities(world, gamma, may_solve=len(world.layout) <= MOST_CELLS_TO_SOLVE):
        click.echo(f"note: {note}", err=True)


def terminal_theme(ascii: bool, light: bool = False) -> "Theme":
    from tdtui.drawing.palette import palette_for
    from tdtui.drawing.theme import Theme

    palette = palette_for(light, os.environ.get("COLORTERM"))
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return Theme(
        palette if has_colour else None, ascii or "utf" not in sys.stdout.encoding.lower(), own_page=False
    )


def terminal_width() -> int:
    return shutil.get_terminal_size((200, 24)).columns if sys.stdout.isatty() else 200


def print_lines(lines: Iterable["Line"]) -> None:
    from tdtui.drawing.lines import text_of

    if not sys.stdout.isatty():
        click.echo("\n".join(text_of(line).rstrip() for line in lines))
        return
    from rich.console import Console
    from rich.segment import SegmentLines

    Console().print(SegmentLines(lines, new_lines=True), crop=False)


def print_json(result: dict[str, object]) -> None:
    import json

    click.echo(json.dumps(result, allow_nan=False))


def with_progress(
    work: Generator[None, None, object], progress: Callable[[], tuple[str, float | None]]
) -> bool:
    """Run `work` to its end, with a progress bar if it takes a while. Returns False if ctrl+c cut it short."""
    with _interruptions() as interrupted, ExitStack() as bars:
        update, due = None, monotonic() + QUIET_S
        for _ in work:
            if interrupted:
                work.close()
                return False
            if monotonic() > due and sys.stderr.isatty():
                update = update or bars.enter_context(_progress_bar())
                update(*progress())
                due = monotonic() + 0.1
    return True


@contextmanager
def _interruptions() -> Iterator[list[int]]:
    """Note ctrl+c instead of raising, so that it never lands in the middle of an update."""
    noted: list[int] = []
    before = {
        each: signal.signal(each, lambda number, _: noted.append(number))
        for each in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield noted
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


@contextmanager
def _progress_bar() -> Iterator[Callable[[str, float | None], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = (
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.description}  (ctrl+c stops)", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, done: bar.update(
            task, description=text, completed=done or 0, total=None if done is None else 1, refresh=True
        )
