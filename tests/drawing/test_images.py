"""PNG, PDF and GIF, read back with other libraries."""

import re
from pathlib import Path

from PIL import Image
from pypdf import PdfReader

from tdtui.drawing.palette import LIGHT, Background


def test_a_png_has_the_screens_colours(cli):
    cli("shot", "cliff", "--do", "step 149", "--theme", "light", "-o", "s.png")
    with Image.open("s.png") as image:
        colours = {"#" + bytes(colour).hex() for _, colour in image.convert("RGB").getcolors(1 << 24)}
    assert {
        LIGHT.colour(paint) for paint in (Background.PAGE, Background.AGENT, Background.UPDATE)
    } <= colours


def test_a_pdf_has_real_text_and_a_page_for_each_frame(cli):
    cli("shot", "cliff", "--then", "step 7", "-o", "s.pdf")
    assert ["step 7" in page.extract_text() for page in PdfReader("s.pdf").pages] == [False, True]


def test_a_gif_plays_a_slides_animation(cli):
    Path("l.md").write_text("# One\n\n```\nanimate 3; step 3\n```\n")
    cli("shot", "l.md", "--slide", 1, "-o", "s.gif")
    with Image.open("s.gif") as image:
        assert (image.n_frames, image.info["duration"]) == (4, 1000)


def test_an_svg_never_counts_on_a_row_of_spaces(cli):
    cli("shot", "cliff", "--do", "episode 50; panel curve", "-o", "s.svg")
    texts = re.findall(r">([^<>]*)</text>", Path("s.svg").read_text("utf-8"))
    assert "50" in " ".join(texts)
    assert [text for text in texts if "  " in text] == []


def test_the_grid_alone_has_no_header_or_panel(cli):
    text = cli("shot", "cliff", "--do", "episode 500", "--grid").stdout
    assert "GOAL" in text
    assert not any(words in text for words in ("Q-learning", "δ", "quit"))


def test_an_experiments_plot_can_be_a_pdf(cli):
    cli("experiment", "cliff", "-a", "sarsa,q-learning", "--runs", 2, "--episodes", 5, "--plot", "p.pdf")
    assert "SARSA" in PdfReader("p.pdf").pages[0].extract_text()


def test_an_image_of_too_many_pixels_is_refused(cli):
    assert "pixels in a frame" in cli("shot", "cliff", "--size", "1000x200", "-o", "big.png").stderr
    assert not Path("big.png").exists()
