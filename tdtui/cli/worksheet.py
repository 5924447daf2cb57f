"""`tdtui worksheet`: an exercise on paper, and its answers."""

from typing import Any

import click

from tdtui.cli import options
from tdtui.quantities import whole


@click.command()
@options.world_argument()
@click.option("--steps", metavar="N", default="6", show_default=True, help="Transitions to work through.")
@click.option(
    "--warm-up",
    metavar="N",
    default="10",
    show_default=True,
    help="Episodes learnt before the starting table.",
)
@options.setting_options()
@options.world_options
@click.option(
    "-o",
    "--output",
    metavar="F.md",
    default="worksheet.md",
    show_default=True,
    help="The key goes beside it, as F-key.md.",
)
@options.force_option
def worksheet(world: str, **flags: Any) -> None:
    """Write a Markdown exercise, and a separate answer key."""
    from tdtui.teaching.worksheet import worksheet
    from tdtui.textfile import check_writable, user_path, write_text

    opened = options.open_world(world, flags)
    sheet = user_path(flags["output"])
    options.check_outputs(flags, {"output": ("md",)}, filter(None, [opened.path]))
    key = sheet.with_name(f"{sheet.stem}-key{sheet.suffix}")
    check_writable(key, flags["force"])
    options.refuse_flags(["alpha_decay"], "in a worksheet, which has one α. Leave it out.")
    settings = options.settings_from(opened, flags)
    options.refuse_unused(flags, [settings])
    counts = whole(flags["steps"], "--steps", 1, 100), whole(flags["warm_up"], "--warm-up")
    for path, text in zip((sheet, key), worksheet(opened, settings, *counts), strict=True):
        write_text(path, text, flags["force"])
    click.echo(f"Wrote {sheet} and {key}.")
