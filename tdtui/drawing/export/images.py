"""Screens as PNG, PDF or GIF. Needs the `plot` extra, whose fonts it uses."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from PIL import Image
from rich.cells import cell_len

from tdtui.drawing.export.figure import UNDATED
from tdtui.drawing.export.shapes import CELL_WIDTH, Rect, Words, shapes, size_of
from tdtui.drawing.lines import Line
from tdtui.errors import TdtuiError

# One unit of the shapes is one point, and this many pixels: enough for a projector.
SCALE = 2
MOST_PIXELS, MOST_PIXELS_IN_ALL = 50_000_000, 1_000_000_000
# A letter of DejaVu Sans Mono is 1233/2048 of its size wide.
_FONT_SIZE = CELL_WIDTH * 2048 / 1233
# A sign from another font has another width, so each gets its own place.
_RUNS = re.compile(r"[!-~][ -~]*|[^ ]")


@contextmanager
def _drawing() -> Iterator[None]:
    fonts = ["DejaVu Sans Mono", "DejaVu Sans"]
    settings: Any = {
        "font.family": fonts,
        "text.parse_math": False,
        "text.hinting": "no_hinting",
        "pdf.fonttype": 42,
    }
    with rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("once", "Glyph")
        yield


def _figure(lines: Sequence[Line], page: str) -> Figure:
    width, height = size_of(lines)
    figure = Figure(figsize=(width / 72, height / 72), dpi=72 * SCALE, facecolor=page)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    drawn = list(shapes(lines, page))
    rects = [shape for shape in drawn if isinstance(shape, Rect)]
    corners = [[(x, y), (x + w, y), (x + w, y + h), (x, y + h)] for x, y, w, h, _ in rects]
    colours = [rect.colour for rect in rects]
    # A thin edge of its own colour hides the seams that a PDF viewer leaves between neighbours.
    axes.add_collection(
        PolyCollection(corners, facecolors=colours, edgecolors=colours, linewidths=0.2, antialiaseds=False)
    )
    for words in (shape for shape in drawn if isinstance(shape, Words)):
        for run in _RUNS.finditer(words.text):
            x, weight = (
                words.x + cell_len(words.text[: run.start()]) * CELL_WIDTH,
                "bold" if words.is_bold else "normal",
            )
            axes.text(x, words.y, run[0], color=words.colour, size=_FONT_SIZE, weight=weight)
    return figure


def _pixels(figure: Figure) -> Image.Image:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    return Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]


def write_image(
    screens: Sequence[Sequence[Line]], page: str, seconds_each: float, file: IO[bytes], kind: str
) -> None:
    """Several screens are the pages of a PDF, or the frames of a GIF. A PNG has one."""
    width, height = size_of(screens[0])
    pixels = round(width * height * SCALE**2)
    if kind != "pdf" and (pixels > MOST_PIXELS or pixels * len(screens) > MOST_PIXELS_IN_ALL):
        raise TdtuiError(
            f"a {kind.upper()} can have {MOST_PIXELS:,} pixels in a frame and {MOST_PIXELS_IN_ALL:,} in all. "
            "Use a smaller --size or fewer frames, or write an SVG."
        )
    with _drawing():
        figures = (_figure(lines, page) for lines in screens)
        if kind == "pdf":
            with PdfPages(file, metadata=UNDATED["pdf"]) as pages:
                for figure in figures:
                    pages.savefig(figure)
        elif kind == "gif":
            first, *others = (_pixels(figure).quantize(dither=Image.Dither.NONE) for figure in figures)
            first.save(
                file, "GIF", save_all=True, append_images=others, duration=round(1000 * seconds_each), loop=0
            )
        else:
            _pixels(next(figures)).save(file, "PNG")
