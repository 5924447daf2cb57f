"""`tdtui lesson`: give a lesson, or check it."""

from typing import Any

import click

from tdtui.bundled import lesson_names
from tdtui.cli import options, output
from tdtui.quantities import counted


@click.command()
@click.argument("name", metavar="[NAME|FILE]", required=False)
@click.option(
    "--check",
    is_flag=True,
    help="Play it without the app, and check every claim. With no NAME, all bundled ones.",
)
@options.theme_options
def lesson(name: str | None, check: bool, **flags: Any) -> None:
    """Give a lesson. With no NAME, list the bundled ones."""
    from tdtui.runs.run import Compile
    from tdtui.teaching.lessons.parse import load_lesson
    from tdtui.teaching.lessons.rehearsal import rehearsed

    if name and not check:
        from tdtui.cli.launch import launch

        launch(rehearsed(load_lesson(name), Compile.IN_BACKGROUND, blocking=False), [], flags)
    options.refuse_flags(["theme"], "unless a lesson is given in the app. Leave it out.")
    theme = output.terminal_theme(flags["ascii"])
    for each in [name] if name else lesson_names():
        loaded = load_lesson(each)
        about = f"{loaded.title} ({counted(len(loaded.slides), 'slide')})"
        if check:
            rehearsed(loaded)
            claims = sum(
                text.lower().count("expect ") for slide in loaded.slides for _, text in slide.commands
            )
            about += f": {counted(claims, 'claim')} checked, all true"
        output.print_lines([[theme(f"{loaded.name:<14} {about}")]])
