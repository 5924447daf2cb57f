"""The command line. Each subcommand is imported, and imports what it needs, only when it runs."""

import gc
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from tdtui.cli.output import INTERRUPTED
from tdtui.errors import TdtuiError, nearest, quoted
from tdtui.world.bundled import bundled_names

# Each subcommand is the function of its name, in this module of `tdtui.cli`.
_MODULES = {"app": "app", "compare": "app", "edit": "app"}
_MODULES |= {
    name: name
    for name in ("run", "solve", "experiment", "lesson", "worksheet", "shot", "check", "worlds", "new")
}


class _Tdtui(click.Group):
    """Anything that isn't a subcommand goes to the app."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        command: click.Command = getattr(import_module(f"tdtui.cli.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        word = args[0] if args else "cliff"
        if word in (*_MODULES, "--help", "-h", "--version"):
            return super().parse_args(ctx, args)
        if word.isalpha() and word not in bundled_names() and not os.path.lexists(word):
            guess = nearest(word, [*_MODULES, *bundled_names()])
            if guess in _MODULES:
                raise TdtuiError(f"{quoted(word)} is neither a command nor a world. Did you mean `{guess}`?")
        return super().parse_args(ctx, ["app", *args])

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
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    subcommand_metavar="[WORLD | COMMAND] [ARGS]...",
)
@click.version_option(package_name="tdtui-rl", prog_name="tdtui", message="%(prog)s %(version)s")
def main() -> None:
    """Watch TD(0), SARSA and Q-learning learn a gridworld.

    `tdtui` opens the cliff, and `tdtui WORLD` a bundled world or a file. `tdtui app --help` lists their flags.
    """
