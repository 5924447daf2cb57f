"""Running the app in the terminal, and leaving it without losing anything."""

import os
import shlex
import signal
import sys
from collections.abc import Sequence

import click

from tdtui.cli import options
from tdtui.errors import TdtuiError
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
    """A stray q must not cost a long run. One that no command line can make again is saved."""
    from tdtui.teaching.saved import saved_text
    from tdtui.teaching.script import command_line

    session.interrupt()
    session.stop_evaluating()
    if session.presenter or not (session.run.history.horizon or (is_sudden and session.has_unsaved_edits)):
        return
    words = command_line(session.lineup)
    if not words:
        path = user_path(os.environ.get("XDG_STATE_HOME") or "~/.local/state") / "tdtui" / "last-run.tdtui"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write_text(path, saved_text(session.lineup, session.view), overwrite=True)
        except (OSError, TdtuiError) as error:
            click.echo(f"tdtui: the run could not be kept: {error}", err=True)
            return
        words = ["tdtui", str(path)]
    click.echo(f"To get this run back:\n  {shlex.join(words)}")
