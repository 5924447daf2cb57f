"""Grids outside the main screen: printed by the command line, or previewed in a dialog."""

from dataclasses import replace

import numpy as np

from tdtui.drawing.grid.geometry import Viewport, geometry_of
from tdtui.drawing.grid.grid import draw_grid, draw_legend, shared_heat
from tdtui.drawing.lines import Line, wrap
from tdtui.drawing.panels.panels import PANELS
from tdtui.drawing.theme import Foreground, Theme
from tdtui.exact.checkup import some_cells
from tdtui.exact.solver import Solution
from tdtui.number_format import formatted
from tdtui.quantities import counted
from tdtui.runs.run import Compile, Run
from tdtui.session.scene import Scene, scenes
from tdtui.session.session import Session
from tdtui.session.view_state import Panel
from tdtui.session.views import VIEWS, Reading, View
from tdtui.settings import find_setting
from tdtui.world.mdp import Ints
from tdtui.world.model import World


def bare_scene(world: World) -> Scene:
    session = Session([Run(world, "q-learning", compile=Compile.NEVER)])
    return Scene(session, session.run, shows_agent=False)


def whole_grid(scene: Scene, view: View, width: int, theme: Theme) -> list[Line]:
    """Every row and column. A world too wide for numbers is printed in bands of columns."""
    world = scene.world
    rows, columns = world.shown_shape
    height = world.most_actions if view.per_action else 2 if rows <= 20 else 1
    geometry = geometry_of(world, view.per_action, max(width, 6 * columns + 5), rows * height + 2)
    heat = shared_heat([scene], view)
    band = max((width - geometry.left) // geometry.cell_width, 1)
    top = world.slice_top(world.position(scene.in_view)[0])
    lines = []
    for first in range(0, columns, band):
        part = replace(geometry, rows=rows, columns=min(band, columns - first))
        lines += draw_grid(scene, view, heat, part, Viewport(top, first), theme)
    return [*lines, draw_legend([scene], view, heat, geometry, width, theme)]


def preview(world: World, width: int, height: int, theme: Theme) -> list[Line]:
    about = [[theme(world.name, Foreground.STRONG)], *wrap([theme(world.description, Foreground.DIM)], width)]
    scene, view = bare_scene(world), VIEWS["arrows"]
    geometry = geometry_of(world, False, width, height - len(about))
    return [*about, *draw_grid(scene, view, shared_heat([scene], view), geometry, Viewport(), theme)]


def report(session: Session, width: int, theme: Theme) -> list[Line]:
    """What `tdtui run` prints."""
    shown, lines = scenes(session, shows_agent=False), []
    for scene in shown:
        run, settings = scene.run, scene.run.settings
        values = ", ".join(
            f"{each.symbol} {each.shown(settings)}" for each in (*settings.shown_first, find_setting("seed"))
        )
        lines.append(
            [theme(f"{scene.world.name}: {settings.label}", Foreground.STRONG), theme(f", {values}")]
        )
        lines.append([theme(f"{counted(run.episodes, 'episode')} finished in {counted(run.steps, 'step')}")])
        lines += whole_grid(scene, VIEWS[session.shown.view], width, theme)
    panel = session.shown.panel
    if panel is not Panel.STEP or (session.notice and session.run.steps):
        height = 14 if panel in (Panel.CURVE, Panel.TRUTH) else 9 * len(shown)
        title, drawn = PANELS[panel](shown, min(width, 100), height, theme)
        lines += [[], [theme(title, Foreground.STRONG)], *drawn]
    if session.notice:
        lines.append([theme(session.notice.text, Foreground.STRONG)])
    return lines


def solution_report(
    solution: Solution, policy: str | None, per_action: bool, width: int, theme: Theme
) -> list[Line]:
    """What `tdtui solve` prints."""
    world, epsilon = solution.world, solution.epsilon
    if policy:
        what = f"{'Q' if per_action else 'V'} of the {policy} policy"
        if epsilon:
            what += f", exploring with ε = {epsilon:g}"
    elif epsilon:
        what = f"{'Q' if per_action else 'V = max Q'} of the best ε-greedy policy, ε = {epsilon:g}"
    else:
        what = "Q*" if per_action else "V*, the optimal values"

    def read(scene: Scene, states: Ints) -> Reading:
        action_values = solution.action_values[states] if per_action else None
        return Reading(
            solution.values[states], solution.arrows[states], np.ones(len(states), bool), action_values
        )

    view = replace(VIEWS["exact"], title=lambda scene: what, read=read, per_action=per_action)
    start = world.place(world.starts[0]) if len(world.starts) == 1 else "a random start"
    with np.errstate(invalid="ignore"):
        value, following = (
            float(each[world.starts].mean()) for each in (solution.values, solution.following)
        )
    notes = [f"From {start}: {formatted(value, 6)}."]
    if epsilon and not policy:
        notes[0] += f" Following that policy, exploring included, earns {formatted(following, 6)}."
    kinds = {
        "Earn without bound (+∞)": solution.values == np.inf,
        "Lose without bound (-∞)": solution.values == -np.inf,
        "Have no value that can be given (?)": np.isnan(solution.values),
        "May never end": world.acts & ~solution.ends & (solution.gamma == 1),
    }
    notes += [f"{kind}: {some_cells(world, which)}." for kind, which in kinds.items() if which.any()]
    heading = [theme(world.name, Foreground.STRONG), theme(f", γ {solution.gamma:g}")]
    return [heading, *whole_grid(bare_scene(world), view, width, theme), *([theme(note)] for note in notes)]
