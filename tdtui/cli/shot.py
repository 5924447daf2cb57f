"""`tdtui shot`: the app's screen at any moment, as a file."""

import sys
from typing import Any

import click

from tdtui.cli import options, output
from tdtui.errors import TdtuiError, at
from tdtui.quantities import number


@click.command()
@options.world_argument()
@options.setting_options()
@options.world_options
@options.view_options
@click.option(
    "--then",
    metavar="COMMANDS",
    multiple=True,
    help="One more frame after these. An SVG of several is animated.",
)
@click.option("--seconds", metavar="X", default="1", help="How long each frame stays.")
@click.option("--size", metavar="COLUMNSxROWS", default="80x24", show_default=True)
@options.theme_options
@click.option("-o", "--output", metavar="F.svg|F.txt", help="Without it, the screen is printed.")
@options.force_option
def shot(world: str, **flags: Any) -> None:
    """Render the app's screen without a terminal."""
    from tdtui.cli.opening import open_session
    from tdtui.drawing.export.svg import svg
    from tdtui.drawing.grid.geometry import Viewport
    from tdtui.drawing.lines import text_of
    from tdtui.drawing.palette import Background, palette_for
    from tdtui.drawing.screen import draw_frame
    from tdtui.drawing.theme import Theme
    from tdtui.runs.run import Compile
    from tdtui.teaching import commands
    from tdtui.textfile import check_writable, user_path, write_text
    from tdtui.ui.keys import hints

    size, seconds = options.sides(flags["size"], 1000), number(flags["seconds"], "--seconds", 0.01, 3600)
    if size[0] < 20 or size[1] < 5:
        raise TdtuiError("--size: the smallest screen is 20x5.")
    path = user_path(flags["output"]) if flags["output"] else None
    if path and path.suffix.lower() not in (".svg", ".txt"):
        raise TdtuiError(f"-o {path}: a shot is SVG or text. End the name with .svg or .txt.")
    if path:
        check_writable(path, flags["force"])
    is_light, is_picture = flags["theme"] == "light", path is not None and path.suffix.lower() == ".svg"
    if not (is_picture and flags["then"]):
        options.refuse_flags(["seconds"], "without an animation. Give --then, and -o F.svg.")
    palette = palette_for(is_light, "truecolor")
    if is_picture:
        theme = Theme(palette, flags["ascii"])
    elif path is None and sys.stdout.isatty():
        theme = output.terminal_theme(flags["ascii"], is_light)
    else:
        options.refuse_flags(["theme"], "in plain text, which has no colours. Give -o F.svg.")
        theme = Theme(None, flags["ascii"]) if path else output.terminal_theme(flags["ascii"])
    session, first = open_session(world, flags, Compile.WHEN_WORTH_IT)
    screens, viewports = [], (Viewport(), Viewport())
    for flag, text in [
        ("--do", "\n".join([*first, flags["do"]])),
        *(("--then", text) for text in flags["then"]),
    ]:
        with at(flag):
            commands.do(session, text)
        screens.append(draw_frame(session, *size, theme, viewports, hints(session)).lines())
    lines = [line for screen in screens for line in screen]
    if path is None:
        output.print_lines(lines)
    elif is_picture:
        write_text(path, svg(screens, palette.colour(Background.PAGE), seconds), flags["force"])
    else:
        write_text(path, "".join(text_of(line).rstrip() + "\n" for line in lines), flags["force"])
