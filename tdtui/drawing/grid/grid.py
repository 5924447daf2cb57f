"""Drawing the grid, with its row and column numbers, its wind and its legend."""

from collections.abc import Sequence

import numpy as np

from tdtui.algorithms.record import MemoryKind
from tdtui.drawing.grid.cell import draw_cell
from tdtui.drawing.grid.contents import contents_of
from tdtui.drawing.grid.geometry import Geometry, Viewport
from tdtui.drawing.grid.heat import Heat, heat_of
from tdtui.drawing.lines import Line, width_of
from tdtui.drawing.theme import Foreground, Theme
from tdtui.exact.route import Ending
from tdtui.session.scene import Scene
from tdtui.session.views import View
from tdtui.session.wording.route import route_summary
from tdtui.world.model import World

# The colour scale of a large world comes from an even sample of this many states.
HEAT_SAMPLE = 4000


def shared_heat(scenes: Sequence[Scene], view: View) -> Heat:
    world = scenes[0].world
    states = np.arange(0, len(world.layout), len(world.layout) // HEAT_SAMPLE + 1)
    return heat_of([view.read(scene, states[world.acts[states]]) for scene in scenes])


def draw_grid(
    scene: Scene, view: View, heat: Heat, geometry: Geometry, viewport: Viewport, theme: Theme
) -> list[Line]:
    world, width, height = scene.world, geometry.cell_width, geometry.cell_height
    rows = range(viewport.row, viewport.row + geometry.rows)
    columns = range(viewport.col, viewport.col + geometry.columns)
    states = (np.array(rows)[:, None] * world.shape[1] + np.array(columns)).ravel()
    contents = contents_of(scene, view, heat, states, geometry.has_numbers, theme)
    # Most cells of a large world share a few contents, and hashing each one again would be slow.
    distinct = {id(content): content for content in contents}
    drawn = {key: draw_cell(content, width, height, theme) for key, content in distinct.items()}
    lines = _column_heads(world, geometry, columns, theme)
    for index, row in enumerate(rows):
        cells = [
            drawn[id(content)] for content in contents[index * len(columns) : (index + 1) * len(columns)]
        ]
        for y in range(height):
            label = f"{row % world.shown_shape[0]} " if y == (height - 1) // 2 else ""
            lines.append(
                [
                    theme(label.rjust(geometry.left), Foreground.DIM),
                    *(part for cell in cells for part in cell[y]),
                ]
            )
    return lines


def _column_heads(world: World, geometry: Geometry, columns: range, theme: Theme) -> list[Line]:
    width = geometry.cell_width
    every = next(n for n in (1, 2, 5, 10) if n * width > len(str(columns[-1])) or n == 10)
    numbers: Line = [theme(" " * geometry.left)]
    winds: Line = [theme("↑".ljust(geometry.left), Foreground.S2)]
    col = columns.start
    while col < columns.stop:
        span = min(every - col % every, columns.stop - col)
        number = str(col) if col % every == 0 and len(str(col)) <= span * width else ""
        wind = world.wind[col]
        gust = "±1" if world.gusts and width >= 9 and not theme.ascii else ""
        note = (
            f" {'wind ' if width >= 14 else ''}{'↑' if wind > 0 else '↓'}{abs(wind)}{gust}"
            if wind and geometry.top == 1
            else ""
        )
        note = note[: max(width - len(number), 0)]
        indent = max((width - len(number + note) + 1) // 2, 0)
        numbers += [
            theme(" " * indent + number, Foreground.DIM),
            theme(note.ljust(span * width - indent - len(number)), Foreground.S2, bold=True),
        ]
        col += span
    winds += [theme((str(world.wind[col] or "")[:width]).center(width), Foreground.S2) for col in columns]
    return [numbers, winds][: geometry.top]


def route_legend(scene: Scene, theme: Theme) -> Line:
    summary = route_summary(scene)
    loops = scene.route.ending is Ending.LOOPS
    if not summary:
        return []
    return [
        theme("⇒ ", Foreground.GOOD, bold=True),
        theme(summary, Foreground.BAD if loops else Foreground.TEXT),
    ]


def draw_legend(
    scenes: Sequence[Scene], view: View, heat: Heat, geometry: Geometry, width: int, theme: Theme
) -> Line:
    """As many of these as fit."""
    scene, world = scenes[0], scenes[0].world
    title = (
        view.name.capitalize() if len(scenes) > 1 and view.needs_truth and scene.target else view.title(scene)
    )
    items: list[Line] = [[theme(title, Foreground.STRONG)], heat.legend(theme)]
    if world.imported and world.imported.slices:
        name = world.imported.slices[world.position(scene.in_view)[0] // world.shown_shape[0]]
        items.insert(1, [theme(name, Foreground.S2)])
    if view.name == "error" and scene.target:
        items.append([theme("✗", Foreground.BAD, bold=True), theme(" wrong arrow", Foreground.DIM)])
    if len(scenes) == 1 and view.shows_route(scene):
        items.append(route_legend(scene, theme))
        if scene.route.ending is Ending.LOOPS and scene.shows_agent and not scene.session.is_presenting:
            items.append([theme("o", Foreground.KEY), theme(" why", Foreground.DIM)])
    notes = []
    if not geometry.is_whole:
        notes.append("part of {}×{}".format(*world.shape))
    if (
        scene.now.settings.memory not in (MemoryKind.NONE, MemoryKind.TWO_TABLES)
        and not scene.session.shown.editing
    ):
        notes.append("◆ planned" if scene.now.settings.planning else "◆ also updated")
    if view.name == "traces":
        notes.append("· no trace")
    elif view.per_action:
        notes.append("underlined: best")
    elif view.name not in ("exact", "optimal", "drawn"):
        shows_initial_value = geometry.cell_width > 15 or scene.now.settings.initial_value
        notes.append("( ) unvisited" if shows_initial_value else "· unvisited")
    if any(world.wind):
        notes.append("↑n wind")
    if geometry.cell_height == 1:
        notes.append("┼ ├ └ ties")
    if scene.shows_agent:
        notes += ["● agent", "• trail", "S start", "r= reward"]
    line: Line = []
    for item in [*items, *([theme(note, Foreground.DIM)] for note in notes)]:
        if item and (not line or width_of(line) + width_of(item) + 2 <= width):
            line += [theme("  " if line else " "), *item]
    return line
