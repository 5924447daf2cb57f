"""Making Textual's own widgets match the board."""

from rich.cells import cell_len
from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from tdtui.drawing.theme import DARK, LIGHT, Ink, Palette, Paper, ascii_of


def _theme(palette: Palette) -> Theme:
    def paper(which: Paper) -> str:
        return palette.papers[which - Paper.PAGE]

    return Theme(
        "tdtui-light" if palette.is_light else "tdtui-dark",
        primary=palette.inks[Ink.S2 - 1],
        accent=palette.inks[Ink.KEY - 1],
        error=palette.inks[Ink.BAD - 1],
        foreground=palette.inks[Ink.TEXT - 1],
        background=paper(Paper.PAGE),
        surface=paper(Paper.BAR),
        panel=paper(Paper.BAR),
        dark=not palette.is_light,
        variables={
            "block-cursor-foreground": palette.on_bright,
            "block-cursor-background": paper(Paper.AGENT),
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
