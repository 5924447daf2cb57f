"""`tdtui check`: how a file was read, and what is odd in it."""

import sys
from typing import Any

import click

from tdtui.cli import options, output
from tdtui.errors import TdtuiError


@click.command()
@click.argument("worlds", metavar="WORLD...", nargs=-1, required=True)
@options.world_options
def check(worlds: tuple[str, ...], **flags: Any) -> None:
    """Show how world files were read, and what is odd in them."""
    from tdtui.exact.checkup import description, oddities

    theme, failed = output.terminal_theme(False), False
    for source in worlds:
        try:
            world = options.open_world(source, flags)
        except TdtuiError as error:
            click.echo(f"tdtui: {error}", err=True)
            failed = True
            continue
        notes = [f"  note: {oddity}" for oddity in oddities(world)] or ["  Nothing odd."]
        output.print_lines([theme(line)] for line in [*description(world), *notes])
    sys.exit(2 if failed else 0)
