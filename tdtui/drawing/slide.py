"""The presenter's layout: the biggest cells that fit, the caption and the update."""

from functools import lru_cache

from tdtui.drawing.bars import Button
from tdtui.drawing.lines import Line, fit, wrap
from tdtui.drawing.palette import Background, Foreground
from tdtui.drawing.theme import Theme
from tdtui.session.presenter import Presenter
from tdtui.session.scene import Scene

# Long lines are hard to read from the back of a room.
WIDEST_CAPTION = 110


def caption(presenter: Presenter, index: int, width: int, theme: Theme) -> list[Line]:
    paragraphs = presenter.lesson.slides[index].paragraphs
    spans = (
        [
            theme(text, Foreground.KEY if is_strong else Foreground.TEXT, Background.BAR)
            for text, is_strong in each
        ]
        for each in paragraphs
    )
    return [line for each in spans for line in wrap(each, min(width - 2, WIDEST_CAPTION))]


@lru_cache(maxsize=8)
def usual_caption_height(presenter: Presenter, width: int, theme: Theme) -> int:
    """Most slides leave this much room, so that the grid stays where it is from one to the next."""
    return min(max(len(caption(presenter, index, width, theme)) for index in range(len(presenter.stages))), 4)


def slide_header(presenter: Presenter, scene: Scene, width: int, theme: Theme) -> list[Button]:
    title = presenter.slide.title or presenter.lesson.title
    place = theme(f" episode {scene.episode:,}  step {scene.now.step:,}  ", Foreground.DIM, Background.BAR)
    count = theme(f"{presenter.index + 1}/{len(presenter.stages)} ", Foreground.STRONG, Background.BAR)
    tail = [place, count] if len(title) + len(place.text) + len(count.text) < width else [count]
    room = width - sum(len(part.text) for part in tail)
    return [
        Button(fit([theme(f" {title}", Foreground.STRONG, Background.BAR)], room, theme, Background.BAR)),
        Button(tail, "pagedown"),
    ]
