"""Running the app in the terminal, and leaving it without losing anything."""

import os
import shlex
import signal
import sys
from collections.abc import Sequence

import click

from tdtui.cli import options
from tdtui.errors import TdtuiError
from tdtui.teaching.lineup import Lineup
from tdtui.teaching.session import Session
from tdtui.textfile import user_path, write_text


def launch(session: Session, first_commands: Sequence[str], flags: options.Flags) -> None:
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise TdtuiError(
            "the app needs a terminal. Without one, use `tdtui run WORLD --episodes 500`, or `tdtui shot`."
        )
    from tdtui.ui.app import TdtuiApp

    # The compiler and the solver are Python threads. Short turns keep them from holding up a key.
    sys.setswitchinterval(0.0005)
    do = "\n".join([*first_commands, flags.get("do", "")])
    app = TdtuiApp(session, do=do, light=flags["theme"] == "light", ascii=flags["ascii"])
    signalled: list[int] = []

    def leave(number: int, _: object) -> None:
        signalled.append(number)
        app.leave_soon()

    for name in ("SIGTERM", "SIGINT", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), leave)
    app.run()
    _say_how_to_return(session, bool(signalled or app.return_code))
    sys.exit(128 + signalled[0] if signalled else app.return_code)


def _say_how_to_return(session: Session, is_sudden: bool) -> None:
    """A stray q must not cost a long run, even one that a stray r has just replaced."""
    session.interrupt()
    session.stop_evaluating()
    if session.presenter:
        return
    horizon = session.run.history.horizon
    if horizon or (is_sudden and session.editor.has_unsaved_edits):
        _offer(session.lineup, "this run", "last-run", session.view)
    longest = max(session.shelf.lineups, key=lambda lineup: lineup.leader.history.horizon, default=None)
    if longest and longest.leader.history.horizon > horizon:
        _offer(longest, "the longer run that it replaced", "replaced-run", session.view)


def _offer(lineup: Lineup, what: str, file_name: str, view: str) -> None:
    """A run that no short command line can make again is saved."""
    from tdtui.teaching.saved import SUFFIX, saved_text
    from tdtui.teaching.script import command_line

    words = command_line(lineup)
    if not words:
        path = (
            user_path(os.environ.get("XDG_STATE_HOME") or "~/.local/state") / "tdtui" / (file_name + SUFFIX)
        )
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, saved_text(lineup, view), overwrite=True)
        except (OSError, TdtuiError) as error:
            click.echo(f"tdtui: {what} could not be kept: {error}", err=True)
            return
        words = ["tdtui", str(path)]
    click.echo(f"To get back {what}:\n  {shlex.join(words)}")
