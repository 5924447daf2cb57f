"""Commands that take the agent by the hand."""

from collections.abc import Iterable

from tdtui.errors import TdtuiError
from tdtui.jobs import Job
from tdtui.quantities import counted
from tdtui.runs.forced import driven
from tdtui.session.commands.phases import hold
from tdtui.session.commands.registry import cell_named, command, switch
from tdtui.session.group import Unit
from tdtui.session.session import Session
from tdtui.session.view_state import Panel
from tdtui.textfile import user_path
from tdtui.world.actions import UP_RIGHT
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
    from tdtui.runs.transitions import read_transitions

    session.runs.stop_evaluating()
    runs = session.group.runs
    tables = [
        read_transitions(user_path(path), run.world, run.settings.method.needs_next_action) for run in runs
    ]
    session.work.pause()
    yield from session.runs.keep_level_by(Unit.STEP)
    session.before_changing()
    for done, transitions in enumerate(zip(*tables, strict=True)):
        for run, forced in zip(runs, transitions, strict=True):
            run.feed(forced)
        session.work.report("reading transitions", done / len(tables[0]))
        yield
    session.say(f"Learnt from {counted(len(tables[0]), 'transition')}.")
