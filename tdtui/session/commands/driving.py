"""Commands that take the agent by the hand."""

from collections.abc import Iterable
from pathlib import Path

from tdtui.errors import TdtuiError, at
from tdtui.jobs import Job, awaited, in_background
from tdtui.quantities import counted
from tdtui.runs.forced import driven
from tdtui.runs.transitions import MOST_MEGABYTES, impossible_moves, reading_transitions
from tdtui.session.commands.phases import hold
from tdtui.session.commands.registry import cell_named, command, switch
from tdtui.session.group import Unit
from tdtui.session.session import Session
from tdtui.session.view_state import Panel
from tdtui.textfile import read_text, user_path
from tdtui.world.actions import UP_RIGHT
from tdtui.world.mdp import Floats
from tdtui.world.moves import move_outcomes


def _actions(session: Session) -> Iterable[str]:
    return map(str, session.world.actions(session.run.now.agent))


@command("manual [on|off]", needs_loop=True)
def manual(session: Session, state: str | None = None) -> None:
    """Choose the actions yourself, or hand back"""
    session.show(manual=switch(state, session.shown.manual), slip_next=False)
    session.work.pause()
    if session.shown.manual:
        session.show(selected=None, panel=Panel.STEP, editing=False)
        imported, keys = session.world.imported, "the arrow keys"
        if imported:
            keys = "the arrow keys, P and D" if imported.slices else "the digit keys, or `:move N`"
        elif UP_RIGHT in session.world.moves:
            keys += ", and 7 9 1 3 for diagonals"
        session.say(f"You drive with {keys}. A click places the agent.")


@command("move ACTION [slip [WAY]]", _actions, needs_loop=True)
def move(session: Session, action: str, slip: str | None = None, way: str | None = None) -> None:
    """Take this action and learn from it; `slip` forces a slip"""
    if slip is not None and slip.lower() != "slip":
        raise TdtuiError("one action at a time: write `move right`, or `move right slip up`.")
    if session.group.unit is Unit.EPISODE:
        raise TdtuiError("driving needs the two runs at the same step. Give `lockstep step` first.")
    if (slip or session.shown.slip_next) and way is None:
        way = _some_slip(session, action)
    forced = driven(session.run.now, action, way)
    session.work.pause()
    session.show(slip_next=False)
    if (session.shown.phases or session.shown.quiz) and len(session.group.runs) == 1:
        hold(session, forced)
    else:
        session.drive(forced)


def _some_slip(session: Session, action: str) -> str:
    """The ways take turns, so that the run stays the same on a replay."""
    world = session.world
    chosen = [move for move in world.moves if str(move) == action.lower()]
    ways = [outcome.move for move in chosen for outcome in move_outcomes(world, move) if outcome.move != move]
    return str(ways[session.run.steps % len(ways)]) if ways else action


@command("slip", needs_loop=True)
def slip(session: Session) -> None:
    """Make your next move slip"""
    if not session.world.slip:
        raise TdtuiError("nothing slips in this world. Open it with `--slip 0.2` to allow that.")
    session.show(slip_next=not session.shown.slip_next)
    session.say(
        "Your next move will slip." if session.shown.slip_next else "Your next move is left to chance."
    )


@command("place [ROW COL]", needs_loop=True)
def place(session: Session, *cell: str) -> None:
    """Put the agent on a cell"""
    row, col = cell_named(session, cell)
    session.world.standing_state(row, col)
    session.work.pause()
    session.before_changing()
    for run in session.group.runs:
        run.place(row, col)


@command("transitions FILE", needs_loop=True)
def transitions(session: Session, path: str) -> Job[None]:
    """Learn from the transitions in a CSV file"""
    session.runs.stop_evaluating()
    session.work.pause()
    tables = yield from _reading(session, user_path(path))
    yield from session.runs.keep_level_by(Unit.STEP)
    session.before_changing()
    runs, first, count = session.group.runs, session.run.steps, len(tables[0])
    for run, table in zip(runs, tables, strict=True):
        run.history.force(first, table)
    try:
        for _ in session.group.seeking(first + count):
            session.work.report("learning from transitions", (session.run.steps - first) / count)
            yield
    finally:
        # If it is interrupted, the rest of the file is no part of the run.
        reached = min(run.steps for run in runs)
        for run in runs:
            run.history.cut(reached)
    news = f"Learnt from {counted(count, 'transition')}."
    if impossible := impossible_moves(tables[0], session.world):
        news += f" {impossible:,} of them can't happen in this world. Is the file from another one?"
    session.say(news)


def _reading(session: Session, path: Path) -> Job[list[Floats]]:
    """A table for each run."""

    def report(line: int) -> None:
        session.work.report("reading transitions", line / lines)

    runs, tables = session.group.runs, {}
    session.work.report("reading transitions")
    with at(str(path)):
        text = yield from awaited(in_background(lambda: read_text(path, MOST_MEGABYTES)))
        lines = text.count("\n") + 1
        for run in runs:
            run.prepare(lines, are_forced=True)
            needs_next_action = run.settings.method.needs_next_action
            if needs_next_action not in tables:
                reading = reading_transitions(text, run.world, needs_next_action, report)
                tables[needs_next_action] = yield from reading
    return [tables[run.settings.method.needs_next_action] for run in runs]
