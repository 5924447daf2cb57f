"""The pictures that Jupyter and Colab show for tdtui's objects. They are light, as most notebooks are."""

from collections.abc import Sequence

from tdtui.drawing.export.printout import bare_scene, solution_view
from tdtui.drawing.export.shapes import cropped
from tdtui.drawing.export.summary import chart_of, draw_summary, usual_metric
from tdtui.drawing.export.svg import svg
from tdtui.drawing.lines import Line, wrap
from tdtui.drawing.palette import LIGHT, Background, Foreground
from tdtui.drawing.panels.equation import draw_equation
from tdtui.drawing.panels.explanation import transition_line
from tdtui.drawing.panels.verdict import whole_verdict
from tdtui.drawing.screen import draw_stage
from tdtui.drawing.theme import Theme
from tdtui.exact.solver import Solution
from tdtui.experiments.result import Result, Results
from tdtui.quantities import counted
from tdtui.runs.run import Run
from tdtui.runs.step import Step
from tdtui.session.scene import Scene, scenes
from tdtui.session.session import Session
from tdtui.session.verdict import Verdict
from tdtui.session.view_state import Phase
from tdtui.session.views import View
from tdtui.session.watched import Watched
from tdtui.session.wording import narration
from tdtui.session.wording.report import heading

WIDTH, HEIGHT = 92, 24
THEME = Theme(LIGHT)


def picture(lines: Sequence[Line]) -> str:
    page = LIGHT.colour(Background.PAGE)
    return svg(cropped([lines], page), page)


def titled(title: str, about: str = "") -> list[Line]:
    return wrap([THEME(f" {title}", Foreground.STRONG), THEME(about, Foreground.DIM)], WIDTH)


def grid_lines(shown: Sequence[Scene], view: View | None = None, has_panel: bool = False) -> list[Line]:
    """With no empty lines around them. A small world isn't blown up to fill the page."""
    height = min(HEIGHT, 5 * shown[0].world.shown_shape[0] + 2) + (7 if has_panel else 0)
    return cropped(
        [draw_stage(shown, (WIDTH, height), THEME, has_panel, view)], LIGHT.colour(Background.PAGE)
    )[0]


def _run(run: Run) -> list[Line]:
    about = f", after {counted(run.episodes, 'episode')} and {counted(run.steps, 'step')}"
    return [
        *titled(f"{run.settings.label} on {run.world.name}", about),
        *grid_lines(scenes(Session([run]), shows_agent=False)),
    ]


def _step(step: Step) -> list[Line]:
    lines = [transition_line(step, Phase.UPDATE, WIDTH, THEME)]
    said = narration.happenings(step, Phase.UPDATE, step.world.max_steps)
    if step.settings:
        said += [narration.commitment(step.settings, step), narration.method_note(step.settings, step)]
    if step.settings and step.has_update:
        lines += draw_equation(step.settings, step, Phase.UPDATE, WIDTH, 4, THEME)
    lines += wrap([THEME(" ".join(filter(None, said)), Foreground.DIM)], WIDTH)
    return [
        *titled(f"Step {step.number:,}", f", in episode {step.episode:,}"),
        *([THEME(" "), *line] for line in lines),
    ]


def _solution(solution: Solution) -> list[Line]:
    view = solution_view(solution, "Exact values", per_action=False)
    return [
        *titled(solution.world.name, f", γ {solution.gamma:g}"),
        *grid_lines([bare_scene(solution.world)], view),
    ]


def _watched(watched: Watched) -> list[Line]:
    session = Session.of_program(watched)
    shown_at = watched.first_mistake_step
    session.run.go_to(step=shown_at or watched.recording.steps)
    grid = grid_lines(scenes(session, shows_agent=bool(shown_at)), has_panel=bool(shown_at))
    verdict = ([THEME(" "), *line] for line in whole_verdict(watched.verdict, WIDTH - 2, THEME))
    return [*titled(heading(watched)), *grid, [], *verdict]


def _experiment(results: Sequence[Result]) -> list[Line]:
    return draw_summary(results, chart_of(results, usual_metric(results), None, WIDTH // 2), WIDTH, THEME)


def picture_of(thing: object) -> str | None:
    """As SVG. None if there is nothing to draw."""
    match thing:
        case Run():
            return picture(_run(thing))
        case Step():
            return picture(_step(thing))
        case Solution():
            return picture(_solution(thing))
        case Result():
            return picture(_experiment([thing]))
        case Results() if thing:
            return picture(_experiment(thing))
        case Watched():
            return picture(_watched(thing))
        case Verdict():
            return picture(whole_verdict(thing, WIDTH, THEME))
    return None
