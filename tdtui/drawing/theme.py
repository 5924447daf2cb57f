"""Colours and glyphs: dark, light or colourless, in Unicode or ASCII."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style

HEAT_LEVELS = 16


class Foreground(IntEnum):
    TEXT = auto()
    DIM = auto()
    FAINT = auto()
    STRONG = auto()
    S = auto()
    S2 = auto()
    GOOD = auto()
    BAD = auto()
    KEY = auto()
    ROUTE = auto()  # brings its own background


class Background(IntEnum):
    """Numbers below HEAT_LEVELS are papers too: the heat colours."""

    PAGE = HEAT_LEVELS
    BAR = auto()
    UNVISITED = auto()
    WALL = auto()
    GAIN = auto()
    LOSS = auto()
    PORTAL = auto()
    S = auto()
    AGENT = auto()
    PICKED = auto()
    NOTICE = auto()
    ERROR = auto()


@dataclass(frozen=True, eq=False)
class Palette:
    foregrounds: Mapping[Foreground, str]
    backgrounds: Mapping[int, str]
    heat: tuple[str, ...]  # from low to high
    # For terminals with 256 colours, which would round a smooth ramp to a muddle.
    coarse_heat: tuple[str, ...]
    on_bright: str
    is_light: bool = False
    is_coarse: bool = False


class Pen(NamedTuple):
    colour: Foreground = Foreground.TEXT
    bold: bool = False
    underline: bool = False


class Colours(NamedTuple):
    dark: str
    light: str


_FOREGROUNDS = {
    Foreground.TEXT: Colours(dark="#dfe3ec", light="#1d2230"),
    Foreground.DIM: Colours(dark="#a3abbd", light="#50586b"),
    Foreground.FAINT: Colours(dark="#5d6578", light="#9aa1b1"),
    Foreground.STRONG: Colours(dark="#ffffff", light="#000000"),
    Foreground.S: Colours(dark="#ffc857", light="#9a4a00"),
    Foreground.S2: Colours(dark="#5fd7ff", light="#005fb0"),
    Foreground.GOOD: Colours(dark="#8cf5a5", light="#05612a"),
    Foreground.BAD: Colours(dark="#ff9d9d", light="#b0101f"),
    Foreground.KEY: Colours(dark="#ffc857", light="#9a4a00"),
    Foreground.ROUTE: Colours(dark="#7be495", light="#0b7a38"),
}
_BACKGROUNDS = {
    Background.PAGE: Colours(dark="#14161b", light="#fbfbf8"),
    Background.BAR: Colours(dark="#262b38", light="#e2e5ec"),
    Background.UNVISITED: Colours(dark="#252932", light="#e6e6e3"),
    Background.WALL: Colours(dark="#4a4f5c", light="#7d8390"),
    Background.GAIN: Colours(dark="#1d6b35", light="#9fe3a8"),
    Background.LOSS: Colours(dark="#5a1f26", light="#f8c9c9"),
    Background.PORTAL: Colours(dark="#573680", light="#e2c4f5"),
    Background.S: Colours(dark="#94600a", light="#ffd27a"),
    Background.AGENT: Colours(dark="#5fd7ff", light="#0a5fd0"),
    Background.PICKED: Colours(dark="#f2f2f2", light="#22252e"),
    Background.NOTICE: Colours(dark="#2f3f66", light="#fff0b8"),
    Background.ERROR: Colours(dark="#7a1f2a", light="#ffd0d0"),
}
DARK = Palette(
    {name: colours.dark for name, colours in _FOREGROUNDS.items()},
    {name: colours.dark for name, colours in _BACKGROUNDS.items()},
    heat=("#38256b", "#28448c", "#12628a", "#0b7d6a"),
    coarse_heat=("#5f0087", "#000087", "#0000d7", "#005faf", "#005f87", "#00875f"),
    on_bright="#0b0d12",
)
LIGHT = Palette(
    {name: colours.light for name, colours in _FOREGROUNDS.items()},
    {name: colours.light for name, colours in _BACKGROUNDS.items()},
    heat=("#c9bdf0", "#b5cdf7", "#b0e4ee", "#c4f2cf"),
    coarse_heat=("#d7afff", "#afafff", "#afd7ff", "#afffff", "#afffd7", "#d7ffaf"),
    on_bright="#ffffff",
    is_light=True,
)


@cache
def palette_for(light: bool, color_system: str | None) -> Palette:
    """`color_system` is Rich's name for what the terminal can show."""
    palette = LIGHT if light else DARK
    if color_system == "truecolor":
        return palette
    # With 256 colours, a grey with a tint would be rounded to a strong colour.
    backgrounds = dict(palette.backgrounds)
    for name in (Background.PAGE, Background.BAR, Background.UNVISITED, Background.WALL):
        backgrounds[name] = "#" + f"{sum(bytes.fromhex(backgrounds[name][1:])) // 3:02x}" * 3
    return replace(palette, backgrounds=backgrounds, is_coarse=True)


# Each of these keeps its width, so that it is safe inside a drawn grid.
_STAND_INS = {
    "↑→↓←↗↘↙↖○×": "^>v</\\,`ox",
    "⇑⇒⇓⇐⇗⇘⇙⇖": "URDL/\\,`",
    "┼├┤┬┴└┌┐┘↔↕✳": "+++++++++-|*",
    "●•·′−▼▒░█✗": "@*.'-v###X",
    "─━│╰╯▁▂▃▄▅▆▇": "-=|\\/__..--^",
    "αγεδπλΣ∞…": "agedplE~~",
    "⁰¹²³⁴⁵⁶⁷⁸⁹₀◆┃": "01234567890+|",
}
_NARROW = str.maketrans("".join(_STAND_INS), "".join(_STAND_INS.values()))
_GREEK = {"α": "alpha", "γ": "gamma", "ε": "eps", "δ": "delta", "π": "pi", "λ": "lambda", "τ": "tau"}
_SPELT = str.maketrans(_GREEK | {"Σ": "sum", "∞": "inf", "…": "...", "≤": "<=", "≥": ">="})


def ascii_of(text: str) -> str:
    """The same width, in ASCII, for text that is already laid out."""
    return text if text.isascii() else text.translate(_NARROW)


def _mix(first: str, second: str, share: float) -> str:
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()


@dataclass(frozen=True)
class Theme:
    palette: Palette | None = DARK
    ascii: bool = False
    own_page: bool = True  # False leaves the terminal's own colours around the grid

    def spelt(self, text: str) -> str:
        return ascii_of(text.translate(_SPELT)) if self.ascii else text

    def either(self, fancy: str, plain: str) -> str:
        return plain if self.ascii else fancy

    def __call__(
        self,
        text: str,
        colour: Foreground = Foreground.TEXT,
        background: int = Background.PAGE,
        bold: bool = False,
    ) -> Segment:
        return Segment(self.spelt(text), self.style(Pen(colour, bold), background))

    def style(self, pen: Pen, background: int, shaded: bool = False) -> Style:
        return _style(
            self.palette if background != Background.PAGE or self.own_page else None, pen, background, shaded
        )


def _heat_colour(palette: Palette, level: int) -> str:
    if palette.is_coarse:
        return palette.coarse_heat[level * len(palette.coarse_heat) // HEAT_LEVELS]
    stop, share = divmod(level * (len(palette.heat) - 1) / HEAT_LEVELS, 1)
    return _mix(palette.heat[int(stop)], palette.heat[int(stop) + 1], share)


@lru_cache(maxsize=4096)
def _style(palette: Palette | None, pen: Pen, background: int, shaded: bool) -> Style:
    bold = pen.bold or pen.colour in (Foreground.STRONG, Foreground.KEY)
    is_bright = background in (Background.AGENT, Background.PICKED)
    if palette is None:
        bold = bold or is_bright or background == Background.S
        inverted = is_bright or background in (Background.NOTICE, Background.ERROR)
        return Style(bold=bold, dim=pen.colour is Foreground.FAINT, underline=pen.underline, reverse=inverted)
    is_heat = background < HEAT_LEVELS
    front = palette.foregrounds[pen.colour]
    back = _heat_colour(palette, background) if is_heat else palette.backgrounds[background]
    if pen.colour is Foreground.ROUTE:
        front, back = palette.on_bright, front
    elif is_bright:
        front = palette.on_bright
    elif background == Background.S:
        front = palette.foregrounds[Foreground.STRONG]
    elif shaded and not (is_heat and palette.is_coarse):
        back = _mix(back, palette.backgrounds[Background.PAGE], 0.2)
    return Style(color=front, bgcolor=back, bold=bold, underline=pen.underline)
