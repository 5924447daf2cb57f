"""Commands that change the world. What has been learnt is kept, and rewinding crosses the change."""

from dataclasses import replace

import numpy as np

from tdtui.errors import TdtuiError, look_up, printable
from tdtui.learning.background import Job, awaited, in_background
from tdtui.learning.changes import Rebuild
from tdtui.quantities import whole
from tdtui.settings import SETTINGS
from tdtui.teaching.commands.registry import HOW_TO_FORCE, cell_named, command, switch
from tdtui.teaching.editor import stamp_of
from tdtui.teaching.session import Session
from tdtui.textfile import user_path, write_text
from tdtui.world import edits
from tdtui.world.edits import BRUSHES, RULES
from tdtui.world.load import load_world
from tdtui.world.model import Overrides, World


def _rebuilding(session: Session, world: World) -> Job[None]:
    session.stop_evaluating()
    yield from session.levelling()
    for run in session.lineup.runs:
        yield from session.solving_policy(world, run.settings)
    session.before_changing()
    if session.selected is not None:
        row, col = session.world.position(session.selected)
        session.selected = world.state(min(row, world.shape[0] - 1), min(col, world.shape[1] - 1))
    for run in session.lineup.runs:
        run.change(Rebuild(world))
    session.editor.latest = world


def _editing(session: Session, world: World) -> Job[None]:
    if not edits.is_same(world, before := _world(session)):
        yield from _rebuilding(session, world)
        session.editor.remember(before)


def _world(session: Session) -> World:
    return session.learners.leader.world


def _states(session: Session, words: tuple[str, ...]) -> list[int]:
    """One cell, or with two corners, a rectangle; with `line` in front, the line between them."""
    is_line = words[:1] == ("line",)
    words = words[is_line:]
    numbers = " ".join(words).replace(",", " ").replace("(", " ").replace(")", " ").split()
    corners = [
        cell_named(session, part) for part in ([numbers[:2], numbers[2:]] if len(numbers) == 4 else [numbers])
    ]
    for corner in corners:
        session.world.state(*corner)
    if is_line:
        count = 1 + max(abs(start - end) for start, end in zip(corners[0], corners[-1], strict=True))
        return [
            session.world.state(*cell)
            for cell in np.linspace(corners[0], corners[-1], count).round().astype(int).tolist()
        ]
    rows, columns = (range(min(ends), max(ends) + 1) for ends in zip(*corners, strict=True))
    return [session.world.state(row, col) for row in rows for col in columns]


@command("edit [on|off]")
def edit(session: Session, state: str | None = None) -> None:
    """Open the editor, or close it"""
    is_on = switch(state, session.editing)
    if is_on:
        edits.check_editable(session.world)
    session.stop_evaluating()
    session.pause()
    session.editing, session.manual = is_on, False
    session.selected = (
        (session.run.now.position.state if session.selected is None else session.selected) if is_on else None
    )


@command("paint BRUSH [[line] ROW COL [ROW COL]]", BRUSHES)
def paint(session: Session, brush: str, *cells: str) -> Job[None]:
    """Paint cells: wall, floor, start, goal, hole, cliff, +5, floor:-3, or an arrow of π such as right or any"""
    world, states = _world(session), _states(session, cells)
    draw = edits.with_arrow if edits.is_arrow(world, brush) else edits.painted
    edited = draw(world, brush, states)
    session.editor.brush = brush.lower()
    return _editing(session, edited)


@command("resize ROWS COLUMNS")
def resize(session: Session, *size: str) -> Job[None]:
    """Add or drop rows at the bottom and columns at the right"""
    sides = " ".join(size).lower().replace("x", " ").replace("×", " ").split()
    if len(sides) != 2:
        raise TdtuiError("give the rows and the columns, as in `resize 6 9`.")
    return _editing(
        session, edits.resized(_world(session), *(whole(side, "a side", 1, 10**6) for side in sides))
    )


@command("rule NAME VALUE", RULES)
def rule(session: Session, name: str, *value: str) -> Job[None]:
    """Change a rule of the world: step-reward, bump-reward, slip, slip-to, wind, gusts, moves or max-steps"""
    return _editing(session, edits.with_rule(_world(session), name, " ".join(value)))


@command("wind up|down", ["up", "down"])
def wind(session: Session, way: str) -> Job[None]:
    """Make the wind in the picked cell's column stronger or weaker"""
    pushes = list(_world(session).wind)
    pushes[cell_named(session, ())[1]] += look_up(way, {"up": 1, "down": -1}, "way")
    return rule(session, "wind", *map(str, pushes))


def _swapping(session: Session, source: list[World], other: list[World], what: str) -> Job[None]:
    if not source:
        raise TdtuiError(f"there is no edit to {what}.")
    before = _world(session)
    yield from _rebuilding(session, source[-1])
    source.pop()
    other.append(before)


@command("unedit")
def unedit(session: Session) -> Job[None]:
    """Undo the last edit"""
    return _swapping(session, session.editor.done, session.editor.undone, "undo")


@command("redo")
def redo(session: Session) -> Job[None]:
    """Make an undone edit again"""
    return _swapping(session, session.editor.undone, session.editor.done, "redo")


@command("write [FILE] [force]", writes=True)
def write(session: Session, name: str | None = None, force: str = "") -> None:
    """Save the world to its file, or to a new one"""
    from tdtui.world.writer import world_text

    # The latest edits, even if the run has been rewound to before them.
    editor, world = session.editor, session.editor.latest
    edits.check_editable(world)
    name, force = (None, name) if name == "force" else (name, force)
    path = editor.path if name is None else user_path(name).absolute()
    if path is None:
        raise TdtuiError("this world has no file of your own yet. Name one, as in `write my-world.toml`.")
    # Its own file is replaced without asking, unless that has changes which were never loaded.
    is_own = path == editor.path and stamp_of(path) == editor.read
    text = world_text(replace(world, text=editor.saved.text, overrides=editor.saved.overrides))
    write_text(path, text, is_own or force == "force", HOW_TO_FORCE)
    editor.in_step_with(replace(world, text=text, overrides=Overrides()), path)
    session.say(f"Saved {printable(path.name)}.")


@command("reload")
def reload(session: Session) -> Job[None]:
    """Read the world's file again, keeping what has been learnt"""
    editor = session.editor
    path, before = editor.path, editor.saved
    if path is None:
        raise TdtuiError("this world has no file of your own to reload.")
    editor.seen = stamp_of(path)
    session.activity = "reloading"
    world = yield from awaited(in_background(lambda: load_world(path, **vars(before.overrides))))
    world, current = replace(world, source=before.source), _world(session)
    news = (
        f"Reloaded {printable(path.name)}."
        + " Your unsaved edits are one `unedit` away." * editor.has_unsaved_edits
    )
    if not edits.is_same(world, current) or (world.name, world.description) != (
        current.name,
        current.description,
    ):
        yield from _rebuilding(session, world)
        editor.remember(current)
    changed = [
        each
        for each in SETTINGS
        if each.shown(world.settings) != each.shown(before.settings) and each.name != "policy"
    ]
    for run in session.lineup.runs:
        run.retune({each.name: each.shown(world.settings) for each in changed if not each.restarts})
    if restarting := [f"{each.name} {each.shown(world.settings)}" for each in changed if each.restarts]:
        news += f" The run goes on; `set {' '.join(restarting)}` would start again."
    editor.in_step_with(world, path)
    session.say(news)
