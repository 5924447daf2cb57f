"""The command line. Each subcommand imports what it needs only when it runs."""

import gc
import os
import sys
from pathlib import Path
from typing import Any

import click

from tdtui.cli import app, check, experiment, lesson, new, run, shot, solve, worksheet, worlds
from tdtui.cli.output import INTERRUPTED
from tdtui.errors import TdtuiError, quoted, suggestion
from tdtui.world.bundled import bundled_names


class _Tdtui(click.Group):
    """Anything that isn't a subcommand goes to the app."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args or args[0] not in (*self.commands, "--help", "-h", "--version"):
            if args:
                self._refuse_misspelt_command(args[0])
            args = ["app", *args]
        return super().parse_args(ctx, args)

    def _refuse_misspelt_command(self, word: str) -> None:
        hint = suggestion(word, [*self.commands, *bundled_names()]).partition("Choose")[0]
        if any(f"`{name}`" in hint for name in self.commands) and word.isalpha() and not Path(word).exists():
            raise TdtuiError(f"{quoted(word)} is neither a command nor a world. {hint}")

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Imports make many objects and no garbage. Collecting less often speeds them up, and spares the app pauses.
        gc.set_threshold(50_000, 20, 100)
        try:
            return super().main(*args, **kwargs)
        except TdtuiError as error:
            click.echo(f"tdtui: {error}", err=True)
            sys.exit(2)
        except OSError as error:  # Files have their own messages, so this is standard output.
            click.echo(f"tdtui: cannot write the output: {error.strerror}.", err=True)
            sys.stdout = None
            sys.exit(1)

    def invoke(self, ctx: click.Context) -> Any:
        sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115 (it was closed, and stays so)
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(INTERRUPTED)


@click.group(
    cls=_Tdtui,
    commands=[
        app.app,
        run.run,
        solve.solve,
        app.compare,
        app.edit,
        check.check,
        worlds.worlds,
        new.new,
        lesson.lesson,
        worksheet.worksheet,
        shot.shot,
        experiment.experiment,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="[WORLD | COMMAND] [ARGS]...",
)
@click.version_option(package_name="tdtui-rl", prog_name="tdtui", message="%(prog)s %(version)s")
def main() -> None:
    """Watch TD(0), SARSA and Q-learning learn a gridworld.

    `tdtui` opens the cliff, and `tdtui WORLD` a bundled world or a file. `tdtui app --help` lists their flags.
    """
