"""Arithmetic on colours, which are written as `#rrggbb`."""

from rich.color import Color, ColorSystem


def mix(first: str, second: str, share: float) -> str:
    channels = zip(bytes.fromhex(first[1:]), bytes.fromhex(second[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()


def _luminance(colour: str) -> float:
    red, green, blue = (
        byte / 255 / 12.92 if byte <= 10 else ((byte / 255 + 0.055) / 1.055) ** 2.4
        for byte in bytes.fromhex(colour[1:])
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(first: str, second: str) -> float:
    """The ratio that WCAG 2 defines: from 1 for no contrast, to 21 for black on white."""
    darker, lighter = sorted((_luminance(first), _luminance(second)))
    return (lighter + 0.05) / (darker + 0.05)


def nearest_of_256(colour: str) -> str:
    return Color.parse(colour).downgrade(ColorSystem.EIGHT_BIT).get_truecolor().hex


def legible(text: str, background: str, least: float, is_coarse: bool) -> str:
    """The text's colour, moved towards black or white until it has that much contrast."""
    shown = nearest_of_256 if is_coarse else str

    def is_enough(colour: str) -> bool:
        return contrast(shown(colour), shown(background)) >= least

    if is_enough(text):
        return text
    extreme = max("#000000", "#ffffff", key=lambda each: contrast(each, shown(background)))
    # Light text on a light background goes straight to black. A grey on the way would be weak.
    if (_luminance(text) > _luminance(background)) != (extreme == "#ffffff"):
        return extreme
    return next(filter(is_enough, (mix(text, extreme, share) for share in (0.25, 0.5, 0.75))), extreme)
