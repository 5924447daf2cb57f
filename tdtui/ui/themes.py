"""Making Textual's own widgets match the board."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme as TextualTheme

from tdtui.drawing.palette import DARK, LIGHT, Background, Foreground, Palette
from tdtui.drawing.theme import ascii_of


def _theme(palette: Palette) -> TextualTheme:
    colours = palette.named
    return TextualTheme(
        "tdtui-light" if palette.is_light else "tdtui-dark",
        primary=colours[Foreground.S2],
        accent=colours[Foreground.KEY],
        error=colours[Foreground.BAD],
        foreground=colours[Foreground.TEXT],
        background=colours[Background.PAGE],
        surface=colours[Background.BAR],
        panel=colours[Background.BAR],
        dark=not palette.is_light,
        variables={
            "block-cursor-foreground": colours[Foreground.ON_LIT],
            "block-cursor-background": colours[Background.AGENT],
        },
    )


THEMES = {palette.is_light: _theme(palette) for palette in (DARK, LIGHT)}


class AsciiOnly(LineFilter):
    """For `--ascii`: catches the borders, scroll bars and icons of Textual's widgets."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(self._plain(segment.text), segment.style) for segment in segments]

    def _plain(self, text: str) -> str:
        return "".join(
            char if char.isascii() else ("?" if char.isalnum() else " ") * cell_len(char)
            for char in ascii_of(text)
        )
