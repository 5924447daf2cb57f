"""Pictures of every bundled world, to look at: uv run python -m tests.contact_sheet FOLDER

Each sheet is one world at one size: early and late from top to bottom, the V view and the Q view from left to right.
"""

from functools import cache
from pathlib import Path

import click
import matplotlib
from PIL import Image, ImageDraw, ImageFont
from rich.color import ColorSystem

from tdtui import Run, bundled_names
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.grid.picture import QUARTERS
from tdtui.drawing.palette import palette_for
from tdtui.drawing.screen import draw_frame
from tdtui.drawing.theme import Theme
from tdtui.session.session import Session
from tdtui.teaching import commands
from tdtui.ui.keys import hints

SIZES = ("80x24", "120x36", "200x60")
MOMENTS = ("step 30", "episode 300; step 5")
VIEWS = ("v", "q")
THEMES = {
    "dark": Theme(palette_for(False, "truecolor")),
    "light": Theme(palette_for(True, "truecolor")),
    "256": Theme(palette_for(False, "256")),
    "light-256": Theme(palette_for(True, "256")),
    "ascii": Theme(ascii=True),
    "no-color": Theme(None),
}
WIDTH, HEIGHT, MARGIN = 10, 20, 14


@cache
def font(name):
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", f"{name}.ttf"), 16.5)


@cache
def character(char, front, back, is_bold, is_underlined):
    image = Image.new("RGB", (WIDTH, HEIGHT), back)
    pen = ImageDraw.Draw(image)
    if char in QUARTERS:
        for quarter in range(4):
            if QUARTERS.index(char) >> quarter & 1:
                x, y = quarter % 2 * WIDTH // 2, quarter // 2 * HEIGHT // 2
                pen.rectangle((x, y, x + WIDTH // 2 - 1, y + HEIGHT // 2 - 1), front)
    elif "⠀" <= char <= "⣿":  # The monospace font has no braille.
        pen.text((-1, 0), char, front, font("DejaVuSans"))
    else:
        # The bold font has no box lines.
        pen.text(
            (0, 0),
            char,
            front,
            font("DejaVuSansMono-Bold" if is_bold and not "─" <= char <= "╿" else "DejaVuSansMono"),
        )
    if is_underlined:
        pen.line((0, HEIGHT - 2, WIDTH, HEIGHT - 2), front)
    return image


def picture(lines, theme):
    def shown(colour, otherwise):
        if colour is None:
            return otherwise
        return (
            colour.downgrade(ColorSystem.EIGHT_BIT if theme.palette.is_coarse else ColorSystem.TRUECOLOR)
            .get_truecolor()
            .hex
        )

    image = Image.new("RGB", (sum(len(segment.text) for segment in lines[0]) * WIDTH, len(lines) * HEIGHT))
    for row, line in enumerate(lines):
        col = 0
        for text, style, _ in line:
            front, back = shown(style.color, "#777" if style.dim else "#ddd"), shown(style.bgcolor, "#000")
            if style.reverse:
                front, back = back, front
            for char in text:
                image.paste(
                    character(char, front, back, style.bold, style.underline), (col * WIDTH, row * HEIGHT)
                )
                col += 1
    return image


def screen(world, text, size, theme):
    session = Session([Run(world)])
    commands.do(session, text)
    session.notice = None
    columns, rows = map(int, size.split("x"))
    return picture(
        draw_frame(session, columns, rows, theme, [Viewport(), Viewport()], hints(session)).lines(), theme
    )


def sheet(screens, across):
    width, height = screens[0].width + MARGIN, screens[0].height + MARGIN
    image = Image.new("RGB", (width * across - MARGIN, height * -(-len(screens) // across) - MARGIN), "#888")
    for index, each in enumerate(screens):
        image.paste(each, (index % across * width, index // across * height))
    return image


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--world", "worlds", multiple=True, default=bundled_names())
@click.option("--size", "sizes", multiple=True, default=SIZES)
@click.option("--theme", type=click.Choice(list(THEMES)), default="dark")
def main(folder, worlds, sizes, theme):
    folder.mkdir(parents=True, exist_ok=True)
    for world in worlds:
        for size in sizes:
            texts = [f"{moment}; view {view}" for moment in MOMENTS for view in VIEWS]
            screens = [screen(world, text, size, THEMES[theme]) for text in texts]
            sheet(screens, len(VIEWS)).save(folder / f"{Path(world).stem}-{size}-{theme}.png")


if __name__ == "__main__":
    main()
