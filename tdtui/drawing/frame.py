"""The whole screen, and what a click on each part of it does."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tdtui.drawing import bars, slide
from tdtui.drawing.bars import Button, Hint
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.grid.grid import draw_grid, draw_legend, route_legend, shared_heat
from tdtui.drawing.layout import Layout, Wanted, arrange, arrange_slide
from tdtui.drawing.lines import Box, Line, first_fitting, fit, width_of, wrap
from tdtui.drawing.panels.panels import PANELS
from tdtui.drawing.theme import Background, Foreground, Theme
from tdtui.session.group import Unit
from tdtui.session.scene import Scene, scenes
from tdtui.session.session import Notice, Session
from tdtui.session.view_state import Panel
from tdtui.session.views import View, view_of
from tdtui.world.model import Position


@dataclass
class Frame:
    width: int
    height: int
    theme: Theme
    layout: Layout
    viewports: Sequence[Viewport]
    keys: list[tuple[Box, str]] = field(default_factory=list)
    track: Box | None = None
    _pieces: dict[int, list[tuple[int, int, Line]]] = field(default_factory=dict)

    def put(self, box: Box, lines: Sequence[Line], is_fitted: bool = False) -> None:
        for y, line in enumerate(lines[: box.height], box.y):
            self._pieces.setdefault(y, []).append(
                (box.x, box.width, line if is_fitted else fit(line, box.width, self.theme))
            )

    def put_bar(self, x: int, y: int, buttons: Sequence[Button]) -> list[Box]:
        boxes = []
        for button in buttons:
            boxes.append(Box(x, y, width_of(button.line), 1))
            self.put(boxes[-1], [button.line], is_fitted=True)
            if button.key:
                self.keys.append((boxes[-1], button.key))
            x += boxes[-1].width
        return boxes

    def clear(self, y: int) -> None:
        self._pieces[y] = []

    def lines(self) -> list[Line]:
        """In a terminal too small for all the pieces, those further right give way."""
        lines = []
        for y in range(self.height):
            line: Line = []
            end = 0
            for x, width, piece in sorted(self._pieces.get(y, []), key=lambda piece: piece[0]):
                if x >= end:
                    line += [self.theme(" " * (x - end)), *piece] if x > end else piece
                    end = x + width
            if end < self.width:
                line.append(self.theme(" " * (self.width - end)))
            lines.append(fit(line, self.width, self.theme) if end > self.width else line)
        return lines

    def cell_at(self, x: int, y: int) -> Position | None:
        geometry = self.layout.geometry
        for box, viewport in zip(self.layout.grids, self.viewports, strict=False):
            across, down = x - box.x - geometry.left, y - box.y - geometry.top
            if box.holds(x, y) and across >= 0 and down >= 0:
                return (
                    viewport.row + down // geometry.cell_height,
                    viewport.col + across // geometry.cell_width,
                )
        return None

    def box_of(self, cell: Position, learner: int = 0) -> Box | None:
        geometry, box, viewport = self.layout.geometry, self.layout.grids[learner], self.viewports[learner]
        x = box.x + geometry.left + (cell[1] - viewport.col) * geometry.cell_width
        y = box.y + geometry.top + (cell[0] - viewport.row) * geometry.cell_height
        on_screen = box.holds(x, y) and self.cell_at(x, y) == cell
        return Box(x, y, geometry.cell_width, geometry.cell_height) if on_screen else None


def draw_frame(
    session: Session,
    width: int,
    height: int,
    theme: Theme,
    viewports: Sequence[Viewport],
    hints: Sequence[Hint],
) -> Frame:
    shown, view, presenter = scenes(session), view_of(session), session.presenter
    focus = Panel.STEP if session.shown.editing else session.shown.panel
    wanted = Wanted(shown[0].world, view.per_action, len(shown), focus)
    between_bars = max(height - 2, 3)
    if presenter and session.is_presenting:
        caption = slide.caption(presenter, presenter.index, width, theme)
        room = min(max(len(caption), slide.usual_caption_height(presenter, width, theme)), max(height - 5, 0))
        frame = Frame(width, height, theme, arrange_slide(wanted, room, width, between_bars), viewports)
        frame.put_bar(0, 0, slide.slide_header(presenter, shown[0], width, theme))
        for y, line in enumerate(caption[:room] + [[]] * (room - len(caption)), height - 1 - room):
            frame.put(
                Box(0, y, width, 1),
                [fit([theme(" ", background=Background.BAR), *line], width, theme, Background.BAR)],
            )
    else:
        step_height = 8 if shown[0].now.learns_q or shown[0].now.settings.memory else 6
        frame = Frame(width, height, theme, arrange(wanted, step_height, width, between_bars), viewports)
        frame.put_bar(0, 0, bars.header(shown, width, theme))
    _put_grids(frame, shown, view)
    _put_panels(frame, shown)
    frame.clear(height - 1)
    frame.put_bar(0, height - 1, bars.footer(hints, width, theme))
    if session.notice:
        _put_notice(frame, session.notice)
    return frame


def _put_grids(frame: Frame, shown: Sequence[Scene], view: View) -> None:
    layout, theme, heat = frame.layout, frame.theme, shared_heat(shown, view)
    for scene, box, viewport in zip(shown, layout.grids, frame.viewports, strict=False):
        viewport.follow(scene.world, layout.geometry, scene.world.position(scene.in_view))
        frame.put(box, draw_grid(scene, view, heat, layout.geometry, viewport, theme), is_fitted=True)
        if len(shown) > 1:
            is_stacked = layout.grids[0].x == layout.grids[1].x
            room = layout.legend.width - box.x if is_stacked else layout.legend.width // 2 - layout.grids[0].x
            frame.put(Box(box.x, box.y - 1, room, 1), [_caption(scene, view, room, theme)])
    frame.put(layout.legend, [draw_legend(shown, view, heat, layout.geometry, layout.legend.width, theme)])
    frame.keys.append((layout.legend, "v"))


def _put_panels(frame: Frame, shown: Sequence[Scene]) -> None:
    theme = frame.theme
    for index, (panel, box) in enumerate(frame.layout.panels):
        inside = Box(box.x + 1, box.y + 1, box.width - 2, box.height - 1)
        title, lines = PANELS[panel](shown, inside.width, inside.height, theme)
        frame.put(inside, lines)
        if shown[0].session.is_presenting:
            if panel is not Panel.STEP:
                # The rule takes the legend's line, so it must say what the grid shows too.
                title = (
                    f"Above: {view_of(shown[0].session).title(shown[0])}. Below: {title}"
                    if len(shown) == 1
                    else title
                )
                frame.clear(box.y)
                frame.put(Box(box.x, box.y, box.width, 1), [bars.rule(title, box.width, theme)])
        elif index or shown[0].session.shown.editing:
            frame.put_bar(box.x, box.y, [Button(bars.rule(title, box.width, theme), "tab")])
        elif len(parts := frame.put_bar(box.x, box.y, bars.timeline(title, shown[0], box.width, theme))) > 1:
            frame.track = parts[1]


def _put_notice(frame: Frame, notice: Notice) -> None:
    """It covers the legend and the rule under it. Only a longer one grows up over the grid."""
    theme, background = frame.theme, Background.ERROR if notice.is_error else Background.NOTICE
    lowest = max(frame.height - 2, 1)
    lines = wrap([theme(notice.text, Foreground.STRONG, background)], frame.width - 2)[:lowest]
    bottom = min(frame.layout.legend.y + min(len(lines) - 1, 1), frame.height - 2)
    for y, line in enumerate(lines, max(bottom + 1 - len(lines), 0)):
        frame.clear(y)
        frame.put(
            Box(0, y, frame.width, 1),
            [fit([theme(" ", background=background), *line], frame.width, theme, background)],
        )


def _caption(scene: Scene, view: View, width: int, theme: Theme) -> Line:
    """Of one of two grids: its learner, and its own route or target."""
    is_by_episode = scene.session.group.unit is Unit.EPISODE
    name = theme(f" {scene.label}  ", Foreground.STRONG)
    count = theme(
        f"step {scene.now.step:,}  " if is_by_episode else f"episode {scene.episode:,}  ", Foreground.DIM
    )
    about = [theme(view.title(scene))] if view.needs_truth else route_legend(scene, theme)
    return first_fitting([[name, count, *about], [name, *about], [name, count]], width)
