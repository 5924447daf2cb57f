"""The command line. Each subcommand is imported, and imports what it needs, only when it runs."""

import atexit
import gc
import os
import sys
from collections import Counter
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import click
from click.shell_completion import CompletionItem

from tdtui.bundled import bundled_names
from tdtui.cli.output import INTERRUPTED, prepare_streams
from tdtui.errors import OUT_OF_MEMORY, TdtuiError, nearest, quoted
from tdtui.settings import SETTINGS

# Each subcommand is the function of its name, in this module of `tdtui.cli`.
_MODULES = {"app": "app", "compare": "app", "edit": "app"}
_MODULES |= {name: name for name in ("watch", "exercise", "grade", "run", "solve", "experiment", "lesson")}
_MODULES |= {name: name for name in ("worksheet", "shot", "check", "worlds", "new")}


def _refuse_repeats(command: click.Command, context: click.Context, words: list[str]) -> None:
    """Click would keep the last value of a flag that is given twice, and drop the first."""
    with suppress(click.UsageError):  # It is raised again when the command runs.
        for option, count in Counter(command.make_parser(context).parse_args(list(words))[2]).items():
            if count > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
                advice = {"do": "Put a semicolon between commands."}.get(option.name or "", "Give it once.")
                if option.name in (each.field for each in SETTINGS):
                    advice = "Give it once, or use `tdtui compare` or `tdtui experiment`."
                raise TdtuiError(f"{option.opts[-1]} is given twice. {advice}")


class _Tdtui(click.Group):
    """Anything that isn't a subcommand goes to the app."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        command: click.Command = getattr(import_module(f"tdtui.cli.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        word = args[0] if args else "cliff"
        is_completing_first_word = ctx.resilient_parsing and not args
        if word in (*_MODULES, "--help", "-h", "--version") or is_completing_first_word:
            return super().parse_args(ctx, args)
        if word.isalpha() and word not in bundled_names() and not os.path.lexists(word):
            guess = nearest(word, [*_MODULES, *bundled_names()])
            if guess in _MODULES and not ctx.resilient_parsing:
                raise TdtuiError(f"{quoted(word)} is neither a command nor a world. Did you mean `{guess}`?")
        return super().parse_args(ctx, ["app", *args])

    def resolve_command(self, ctx: click.Context, args: list[str]) -> tuple[Any, Any, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, click.Context(command, ctx, name), rest)
        return name, command, rest

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        worlds = [CompletionItem(name) for name in bundled_names() if name.startswith(incomplete)]
        return super().shell_complete(ctx, incomplete) + worlds or [CompletionItem(incomplete, type="file")]

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Imports make many objects and no garbage. Collecting less often speeds them up.
        gc.set_threshold(50_000, 20, 100)
        prepare_streams()
        try:
            return super().main(*args, **kwargs)
        except TdtuiError as error:
            click.echo(f"tdtui: {error}", err=True)
            sys.exit(2)
        except MemoryError:
            click.echo(f"tdtui: {OUT_OF_MEMORY}", err=True)
            sys.exit(1)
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


def program() -> None:
    """The `tdtui` command, as a process of its own."""
    status = 1

    @atexit.register  # First, so that it runs after all the others.
    def leave_work_behind() -> None:
        """Python can crash if it tidies up while SciPy is still solving on another thread."""
        from tdtui.jobs import is_work_in_background

        if is_work_in_background():
            for stream in filter(None, (sys.stdout, sys.stderr)):
                with suppress(OSError, ValueError):
                    stream.flush()
            os._exit(status)

    try:
        main(prog_name="tdtui")
    except SystemExit as leaving:
        status = leaving.code if isinstance(leaving.code, int) else int(leaving.code is not None)
        raise
