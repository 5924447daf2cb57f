"""`tdtui new`: a world file to start from."""

from typing import Any

import click

from tdtui.cli import options
from tdtui.errors import TdtuiError
from tdtui.quantities import whole


@click.command()
@click.argument("file", default="my-world.toml")
@click.option("--maze", is_flag=True, help="A random maze.")
@click.option("--lake", is_flag=True, help="A random frozen lake.")
@click.option("--size", metavar="ROWSxCOLUMNS", help="Of the maze or lake.  [default: 7x11]")
@click.option("--seed", metavar="N", help="Of the maze or lake.  [default: 0]")
@options.force_option
def new(file: str, maze: bool, lake: bool, **flags: Any) -> None:
    """Write a commented starter world, or a random one that can be solved. FILE `-` prints it."""
    from tdtui.textfile import check_format, command_to_open, user_path, write_text
    from tdtui.world import generate

    if maze + lake != 1 and (maze or flags["size"] or flags["seed"]):
        raise TdtuiError("a random world is either a --maze or a --lake. Give one of the two.")
    text = generate.STARTER
    if maze or lake:
        make = generate.maze if maze else generate.lake
        text = make(*options.sides(flags["size"] or "7x11", 10**6), whole(flags["seed"] or 0, "--seed"))
    if file == "-":
        click.echo(text, nl=False)
    else:
        check_format(user_path(file), "toml")
        write_text(user_path(file), text, flags["force"])
        click.echo(f"Wrote {file}. Open it with: {command_to_open(user_path(file))}")
