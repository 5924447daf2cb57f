"""`tdtui [WORLD]` and `tdtui compare`: the app."""

import shlex
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from tdtui.cli import options
from tdtui.errors import TdtuiError, at
from tdtui.settings import SETTINGS, Settings

if TYPE_CHECKING:
    from tdtui.teaching.session import Session
    from tdtui.world.model import World

_screen_options = options.together(
    [
        click.option("--speed", metavar="N|max", help="Steps a second for play."),
        click.option("--view", metavar="NAME", help="v, q, arrows, visits, lookahead, exact or error."),
        click.option(
            "--do", metavar="COMMANDS", default="", help='Start with these, as in "episode 50; view q".'
        ),
        click.option("--theme", type=click.Choice(["dark", "light"], case_sensitive=False), default="dark"),
        options.ascii_option,
    ]
)


@click.command()
@click.argument("world", default="cliff")
@options.setting_options()
@options.world_options
@_screen_options
def app(world: str, **flags: Any) -> None:
    """Open the app. The word `app` can be left out."""
    opened = options.open_world(world, flags)
    _launch(opened, [options.settings_from(opened, flags)], flags)


@click.command()
@click.argument("world", default="cliff")
@options.setting_options(multiple=True)
@options.world_options
@_screen_options
def compare(world: str, **flags: Any) -> None:
    """Open the app with two learners side by side.

    A setting given twice tells them apart: `-a sarsa -a q-learning`, which is the default,
    or `--alpha 0.1 --alpha 0.5`.
    """
    opened = options.open_world(world, flags)
    for setting in SETTINGS:
        if len(flags[setting.field]) > 2:
            raise TdtuiError(
                f"--{setting.name} is given more than twice, and there are two learners. Drop one."
            )
    if all(len(flags[setting.field]) < 2 for setting in SETTINGS):
        if flags["algorithm"]:
            raise TdtuiError(
                "nothing tells the two learners apart. Give one setting twice: `-a sarsa -a q-learning`."
            )
        flags["algorithm"] = ("sarsa", "q-learning")
    sides = [{s.field: flags[s.field][end] for s in SETTINGS if flags[s.field]} for end in (0, -1)]
    _launch(opened, [options.settings_from(opened, side) for side in sides], flags)


def _launch(world: "World", settings: Sequence[Settings], flags: options.Flags) -> None:
    from tdtui.learning.engine import Compile
    from tdtui.learning.run import Run, opening
    from tdtui.teaching import commands
    from tdtui.teaching.session import Session

    options.refuse_unused_policy(flags, settings)
    session = Session(
        [Run.starting_at(opening(world, each), Compile.IN_BACKGROUND) for each in settings], patient=False
    )
    for name in ("speed", "view"):
        if flags[name]:
            with at(f"--{name}"):
                commands.do(session, f"{name} {shlex.quote(flags[name])}")
    session.notice = None
    with at("--do"):
        commands.parse(flags["do"])
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise TdtuiError("the app needs a terminal. Without one, use `tdtui run WORLD --episodes 500`.")

    from tdtui.ui.app import TdtuiApp

    # The compiler and the solver are Python threads. Short turns keep them from holding up a key.
    sys.setswitchinterval(0.0005)
    running = TdtuiApp(session, do=flags["do"], light=flags["theme"] == "light", ascii=flags["ascii"])
    running.run()
    _say_how_to_return(session)
    sys.exit(running.return_code)


def _say_how_to_return(session: "Session") -> None:
    """A stray q must not cost a long run."""
    from tdtui.teaching.script import command_line

    session.stop_evaluating()
    if session.run.steps and (words := command_line(session.lineup)):
        click.echo(f"To get this run back:\n  {shlex.join(words)}")
