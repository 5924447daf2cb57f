"""Contrast and colour blindness, by calculation."""

from itertools import combinations

import numpy as np
import pytest
from rich.color import Color, ColorSystem

from tdtui import Run
from tdtui.drawing.colours import contrast
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.grid.picture import QUARTERS
from tdtui.drawing.palette import HEAT_STEPS, Background, Foreground, palette_for
from tdtui.drawing.screen import draw_frame
from tdtui.drawing.theme import Theme
from tdtui.session.session import Session
from tdtui.teaching import commands

PALETTES = {
    f"{name} {colours}": palette_for(name == "light", colours)
    for name in ("dark", "light")
    for colours in ("truecolor", "256")
}
# On linear RGB, at full severity. From Machado, Oliveira and Fernandes (2009).
EYES = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def on_screen(colour, palette):
    return (
        colour.downgrade(ColorSystem.EIGHT_BIT if palette.is_coarse else ColorSystem.TRUECOLOR)
        .get_truecolor()
        .hex
    )


def lab(paint, palette, eye):
    rgb = np.array(list(bytes.fromhex(on_screen(Color.parse(palette.colour(paint)), palette)[1:]))) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = TO_XYZ @ (np.array(EYES[eye]) @ linear).clip(0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def test_contrast_is_that_of_wcag():
    assert (contrast("#000000", "#ffffff"), contrast("#ffffff", "#767676")) == pytest.approx(
        (21, 4.54), abs=0.005
    )


@pytest.mark.parametrize("eye", EYES)
@pytest.mark.parametrize("name", PALETTES)
def test_colours_that_mean_different_things_differ_to_every_eye(name, eye):
    """In CIELAB, 2.3 can just be noticed."""

    def distance(first, second):
        return np.linalg.norm(lab(first, PALETTES[name], eye) - lab(second, PALETTES[name], eye))

    assert min(distance(bad, good) for bad in range(-HEAT_STEPS, 0) for good in range(1, HEAT_STEPS + 1)) > 8
    assert min(distance(heat, 0) for heat in (-1, 1)) > 4
    strong = (-HEAT_STEPS, 0, HEAT_STEPS, Background.AGENT, Background.UPDATE)
    assert min(distance(*pair) for pair in combinations(strong, 2)) > 15


@pytest.mark.parametrize("name", PALETTES)
def test_the_route_stands_out_from_every_heat(name):
    palette = PALETTES[name]
    heats = range(-HEAT_STEPS, HEAT_STEPS + 1)
    assert min(contrast(palette.colour(Foreground.ROUTE), palette.colour(heat)) for heat in heats) >= 3


@pytest.mark.parametrize("name", PALETTES)
@pytest.mark.parametrize("world", ["cliff", "discount"])
def test_all_text_on_screen_has_enough_contrast(world, name):
    palette, session, ratios = PALETTES[name], Session([Run(world)]), []
    for text in (
        "step 40",
        "episode 200; view q",
        "view error",
        "view v; phase; phase; phase",
        "inspect 0 0",
    ):
        commands.do(session, text)
        for line in draw_frame(session, 120, 36, Theme(palette), [Viewport()], []).lines():
            for words, style, _ in line:
                if words.strip(QUARTERS + "▔"):
                    ratio = contrast(on_screen(style.color, palette), on_screen(style.bgcolor, palette))
                    is_learnt_value = any(map(str.isdigit, words)) and "(" not in words
                    ratios.append(ratio / (4.5 if is_learnt_value else 3))
    assert min(ratios) >= 1
