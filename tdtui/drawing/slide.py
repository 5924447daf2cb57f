"""The presenter's layout: the biggest cells that fit, the caption and the update."""

from functools import lru_cache

from tdtui.drawing.bars import Button
from tdtui.drawing.caption import draw_caption
from tdtui.drawing.lines import Line, centred, fit, width_of
from tdtui.drawing.palette import Background, Foreground
from tdtui.drawing.plot import draw_plot
from tdtui.drawing.theme import Theme
from tdtui.quantities import counted
from tdtui.session.presenter import Presenter, Problem, Slide
from tdtui.session.scene import Scene
from tdtui.session.view_state import Plot

# Long lines are hard to read from the back of a room.
WIDEST_CAPTION, WIDEST_TEXT = 110, 84


@lru_cache(maxsize=64)
def caption(presenter: Presenter, index: int, width: int, theme: Theme) -> list[Line]:
    return draw_caption(
        presenter.lesson.slides[index].caption, min(width - 2, WIDEST_CAPTION), Background.BAR, theme
    )


@lru_cache(maxsize=8)
def usual_caption_height(presenter: Presenter, width: int, theme: Theme) -> int:
    """Most slides leave this much room, so that the grid stays where it is from one to the next."""
    with_grids = (index for index, stage in enumerate(presenter.stages) if not stage.shown.staging.hides_grid)
    return min(max((len(caption(presenter, index, width, theme)) for index in with_grids), default=0), 4)


def text_alone(slide: Slide, width: int, height: int, theme: Theme) -> list[Line]:
    """For a slide with no grid. It is a little above the middle, and can be longer than `height`."""
    room = max(min(width - 4, WIDEST_TEXT), 1)
    lines = draw_caption(slide.caption, room, Background.PAGE, theme, has_gaps=True)
    if len(lines) > height:
        lines = draw_caption(slide.caption, room, Background.PAGE, theme)
    if not lines:
        lines = [centred([theme(slide.title, Foreground.STRONG)], room, theme)]
    margin = theme(" " * ((width - room) // 2))
    return [*[[]] * ((height - len(lines)) // 3), *([margin, *line] for line in lines)]


def plot_lines(plot: Plot, width: int, height: int, theme: Theme) -> list[Line]:
    from tdtui.drawing.export.summary import chart_of

    chart = chart_of(plot.results, plot.metric, None, width // 2)
    runs = theme(f"  over {counted(plot.results[0].runs, 'run')}", Foreground.DIM)
    drawn = draw_plot([series for series, _ in chart.lines], chart.x_name, width - 2, height - 1, theme)
    return [[theme(f" {chart.title}", Foreground.STRONG), runs], *([theme(" "), *line] for line in drawn)]


def slide_header(presenter: Presenter, scene: Scene, width: int, theme: Theme) -> list[Button]:
    title = presenter.slide.title or presenter.lesson.title
    place = theme(f" episode {scene.episode:,}  step {scene.now.step:,}  ", Foreground.DIM, Background.BAR)
    count = theme(f"{presenter.index + 1}/{len(presenter.stages)} ", Foreground.STRONG, Background.BAR)
    staging = scene.session.shown.staging
    has_place = (
        not (staging.hides_grid or staging.plot) and len(title) + len(place.text) + len(count.text) < width
    )
    tail = [place, count] if has_place else [count]
    room = width - sum(len(part.text) for part in tail)
    return [
        Button(fit([theme(f" {title}", Foreground.STRONG, Background.BAR)], room, theme, Background.BAR)),
        Button(tail, "pagedown"),
    ]


def cut_captions(presenter: Presenter) -> list[Problem]:
    """The slides whose text doesn't all show at 80×24, each by its line."""
    found, theme = [], Theme()
    for index, (slide, stage) in enumerate(zip(presenter.lesson.slides, presenter.stages, strict=True)):
        is_alone = stage.shown.staging.is_text_alone
        lines = text_alone(slide, 80, 22, theme) if is_alone else caption(presenter, index, 80, theme)
        if len(lines) > (22 if is_alone else 12):
            found.append(
                Problem(
                    slide.line,
                    f"at 80×24, this slide's {len(lines)} lines of text leave too little room. Split it.",
                )
            )
        elif any(width_of(line) > (80 if is_alone else 79) for line in lines):
            found.append(Problem(slide.line, "at 80 columns, a line of this slide is cut off. Shorten it."))
    return found
