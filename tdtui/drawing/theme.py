"""Colours and glyphs: dark, light or colourless, in Unicode or ASCII."""

from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import cache, lru_cache

from rich.segment import Segment
from rich.style import Style

HEAT_LEVELS = 16


class Ink(IntEnum):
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


class Paper(IntEnum):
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
    inks: tuple[str, ...]  # in the order of Ink
    papers: tuple[str, ...]  # in the order of Paper
    heat: tuple[str, ...]
    on_bright: str
    # For terminals with 256 colours, which would round a smooth ramp to a muddle.
    coarse_heat: tuple[str, ...]
    is_light: bool = False
    is_coarse: bool = False


DARK = Palette(
    (
        "#dfe3ec",
        "#a3abbd",
        "#5d6578",
        "#ffffff",
        "#ffc857",
        "#5fd7ff",
        "#8cf5a5",
        "#ff9d9d",
        "#ffc857",
        "#7be495",
    ),
    (
        *("#14161b", "#262b38", "#252932", "#4a4f5c", "#1d6b35", "#5a1f26"),
        *("#573680", "#94600a", "#5fd7ff", "#f2f2f2", "#2f3f66", "#7a1f2a"),
    ),
    ("#38256b", "#28448c", "#12628a", "#0b7d6a"),
    "#0b0d12",
    ("#5f0087", "#000087", "#0000d7", "#005faf", "#005f87", "#00875f"),
)
LIGHT = Palette(
    (
        "#1d2230",
        "#50586b",
        "#9aa1b1",
        "#000000",
        "#9a4a00",
        "#005fb0",
        "#05612a",
        "#b0101f",
        "#9a4a00",
        "#0b7a38",
    ),
    (
        *("#fbfbf8", "#e2e5ec", "#e6e6e3", "#7d8390", "#9fe3a8", "#f8c9c9"),
        *("#e2c4f5", "#ffd27a", "#0a5fd0", "#22252e", "#fff0b8", "#ffd0d0"),
    ),
    ("#c9bdf0", "#b5cdf7", "#b0e4ee", "#c4f2cf"),
    "#ffffff",
    ("#d7afff", "#afafff", "#afd7ff", "#afffff", "#afffd7", "#d7ffaf"),
    is_light=True,
)


def _grey(colour: str) -> str:
    return "#" + f"{sum(bytes.fromhex(colour[1:])) // 3:02x}" * 3


@cache
def palette_for(light: bool, color_system: str | None) -> Palette:
    """`color_system` is Rich's name for what the terminal can show."""
    palette = LIGHT if light else DARK
    if color_system == "truecolor":
        return palette
    papers = (
        *map(_grey, palette.papers[: Paper.GAIN - Paper.PAGE]),
        *palette.papers[Paper.GAIN - Paper.PAGE :],
    )
    return replace(palette, papers=papers, is_coarse=True)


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
_SPELT = str.maketrans(
    {
        "α": "alpha",
        "γ": "gamma",
        "ε": "eps",
        "δ": "delta",
        "π": "pi",
        "λ": "lambda",
        "Σ": "sum",
        "∞": "inf",
        "…": "...",
        "≤": "<=",
        "≥": ">=",
    }
)


def ascii_of(text: str) -> str:
    """The same width, in ASCII, for text that is already laid out."""
    return text if text.isascii() else text.translate(_NARROW)


def _mix(first: str, second: str, share: float) -> str:
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()


@dataclass(frozen=True)
class Look:
    palette: Palette | None = DARK
    ascii: bool = False
    own_page: bool = True  # False leaves the terminal's own colours around the grid

    def spelt(self, text: str) -> str:
        return ascii_of(text.translate(_SPELT)) if self.ascii else text

    def either(self, fancy: str, plain: str) -> str:
        return plain if self.ascii else fancy

    def __call__(
        self, text: str, ink: Ink = Ink.TEXT, paper: int = Paper.PAGE, bold: bool = False
    ) -> Segment:
        return Segment(self.spelt(text), style(self.palette, self.own_page, ink, paper, bold))


@lru_cache(maxsize=4096)
def style(
    palette: Palette | None,
    own_page: bool,
    ink: Ink,
    paper: int,
    bold: bool = False,
    underline: bool = False,
    shaded: bool = False,
) -> Style:
    bold = bold or ink in (Ink.STRONG, Ink.KEY)
    is_bright = paper in (Paper.S, Paper.AGENT, Paper.PICKED)
    if palette is None or (paper == Paper.PAGE and not own_page):
        inverted = paper in (Paper.AGENT, Paper.PICKED, Paper.NOTICE, Paper.ERROR)
        return Style(bold=bold or is_bright, dim=ink is Ink.FAINT, underline=underline, reverse=inverted)
    if paper < HEAT_LEVELS and palette.is_coarse:
        background, shaded = palette.coarse_heat[paper * len(palette.coarse_heat) // HEAT_LEVELS], False
    elif paper < HEAT_LEVELS:
        stop, share = divmod(paper * (len(palette.heat) - 1) / HEAT_LEVELS, 1)
        background = _mix(palette.heat[int(stop)], palette.heat[int(stop) + 1], share)
    else:
        background = palette.papers[paper - Paper.PAGE]
    colour = palette.inks[ink - 1]
    if ink is Ink.ROUTE:
        colour, background = palette.on_bright, colour
    elif is_bright:
        colour = palette.inks[Ink.STRONG - 1] if paper == Paper.S else palette.on_bright
    elif shaded:
        background = _mix(background, palette.papers[0], 0.2)
    return Style(color=colour, bgcolor=background, bold=bold, underline=underline)
