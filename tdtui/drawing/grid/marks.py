"""What lies over the values: the route, the update, the agent and the picked cell."""

from collections.abc import Callable, Container
from itertools import pairwise
from typing import Any

import numpy as np

from tdtui.drawing.grid.content import Spotlight
from tdtui.drawing.grid.contents import Contents, Grid, entries_of
from tdtui.drawing.grid.scale import spotlight_text
from tdtui.drawing.palette import Background, Blend, Paint
from tdtui.exact.route import Ending, Route
from tdtui.number_format import fitted
from tdtui.runs.step import Step
from tdtui.session.scene import Scene
from tdtui.session.update import entry_of, table_name, values_ahead
from tdtui.session.view_state import Panel, Phase
from tdtui.session.views import View
from tdtui.world import events
from tdtui.world.moves import landings, move_outcomes

# In play, how much of the update's colour is left one step later, two steps later, and so on.
FADE = (0.55, 0.35, 0.18)


def shown_route(scene: Scene, view: View) -> Route | None:
    """Until a route reaches an end it would only puzzle a beginner, so it is drawn only when they ask."""
    route = view.route(scene)
    is_asked_for = scene.session.shown.panel is Panel.ROUTE
    if route and (route.ending is Ending.ENDS or (is_asked_for and route.ending is not Ending.UNDECIDED)):
        return route
    return None


class Marks:
    """Changes the contents of the cells on screen. Later marks win."""

    def __init__(self, grid: Grid, contents: Contents) -> None:
        self.grid, self.scene, self.contents = grid, grid.scene, contents
        self._places = dict(zip(grid.states.tolist(), range(len(grid.states)), strict=True))

    def _change(self, state: int, **changes: Any) -> None:
        if state in self._places:
            self.contents[self._places[state]] = self.contents[self._places[state]]._replace(**changes)

    def _paint(
        self, state: int, paint: Callable[[Paint], Paint], actions: Container[int] | None = None
    ) -> None:
        """The whole cell, or where it shows each action's value, only those of `actions`."""
        if state not in self._places:
            return
        content = self.contents[self._places[state]]
        entries = content.entries or entries_of(self.grid, self._places[state])
        entries = tuple(
            entry._replace(paint=paint(entry.paint)) if actions is None or a in actions else entry
            for a, entry in enumerate(entries)
        )
        is_whole = actions is None or not entries
        self._change(state, entries=entries, paint=paint(content.paint) if is_whole else content.paint)

    def _has_entries(self, state: int) -> bool:
        return state in self._places and bool(entries_of(self.grid, self._places[state]))

    def _highlight(self, state: int, paint: Background, share: float) -> None:
        """A cell with a colour for each action is only tinted, so that those colours still show."""
        if self._has_entries(state):
            self._paint(state, lambda own: Blend(own, paint, share))
        else:
            self._change(state, paint=paint)

    def route(self, route: Route) -> None:
        world = self.scene.world
        # A move goes no further than the wind can carry it. A teleport or a fall has no line.
        reach = 2 + max(map(abs, world.wind), default=0) if any(world.wind) else 1
        for state, following in pairwise([*route.moves, route.last]):
            self._change(following, is_on_route=True)
            self._change(state, is_on_route=True, route_arrow=world.actions(state)[route.moves[state]].arrow)
            (top, left), (bottom, right) = ends = world.position(state), world.position(following)
            if (
                state == following
                or abs(bottom - top) > reach
                or abs(right - left) > 1
                or world.cell(state).to
            ):
                continue
            for row in range(min(top, bottom), max(top, bottom) + 1):
                for col in {left, right}:
                    if (crossed := world.state(row, col)) in self._places:
                        hop = tuple((end[0] - row, end[1] - col) for end in ends)
                        self._change(crossed, hops=(*self.contents[self._places[crossed]].hops, hop))

    def _number(self, value: float) -> str:
        return spotlight_text(value, self.grid.scale.format, self.grid.tile.number_room)

    def _tint(self, step: Step, share: float) -> None:
        state, action = entry_of(step)
        actions = [action] if self.scene.now.learns_q else None
        self._paint(state, lambda paint: Blend(paint, Background.UPDATE, share), actions)
        if self.grid.theme.palette is None:
            self._change(state, sign="•")

    def earlier_updates(self) -> None:
        scene = self.scene
        if scene.session.work.is_busy:
            for step, share in zip(scene.now.recent(len(FADE) + 1)[-2::-1], FADE, strict=False):
                if step.has_update and step.world is scene.world:
                    self._tint(step, share)
        if scene.settled:
            self._change(scene.settled.s, sign="◆")
        for state in scene.now.also_updated():
            if scene.step and state != entry_of(scene.step)[0]:
                self._change(state, sign="◆")

    def agent(self, state: int) -> None:
        self._highlight(state, Background.AGENT, 0.3)
        scene, arrow = self.scene, ""
        if scene.step and scene.step.next_action and scene.phase > Phase.MOVE:
            is_bound = not (scene.step.ended or scene.was_placed)
            arrow = scene.step.next_action.arrow if is_bound else ""
        self._change(state, has_agent=True, next_arrow=arrow, sign="")

    def update(self, step: Step) -> None:
        """The entry that the step changes. Until the last phase it has its old value, and a duller colour."""
        scene, (state, action) = self.scene, entry_of(step)
        if state not in self._places:
            return
        is_made = scene.phase is Phase.UPDATE and step.has_update
        paint = Background.UPDATE if is_made else Background.PENDING
        content = self.contents[self._places[state]]
        arrow = step.world.actions(state)[action].arrow if scene.now.learns_q or not is_made else ""
        value = in_table = float(scene.now.Q[state, action] if scene.now.learns_q else scene.now.V[state])
        if step.has_update:
            value = step.new if is_made else step.old
        label, number = table_name(scene.now, step), content.number
        if scene.now.learns_q:
            label += arrow
        if not self.grid.view.shows_table:
            label = arrow
        else:
            number = self._number(value)
        if self._has_entries(state) and scene.now.learns_q:
            self._paint(state, lambda _: paint, [action])
            # They differ after planning, and where the grid shows the mean of two tables.
            if value == in_table and len(number) <= self.grid.tile.number_room:
                self._renumber(state, action, number)
        else:
            self._change(state, entries=(), paint=Background.AGENT if content.has_agent else paint)
        self._change(state, spotlight=Spotlight(label, number, paint, arrow), sign="")

    def _renumber(self, state: int, action: int, number: str) -> None:
        entries = list(self.contents[self._places[state]].entries)
        entries[action] = entries[action]._replace(number=number)
        self._change(state, entries=tuple(entries))

    def ahead(self, step: Step) -> None:
        """What the agent finds at s′: first the reward, and then the value ahead."""
        scene, arrow = self.scene, ""
        if scene.now.learns_q:
            lit = values_ahead(scene, step).lit
            if self._has_entries(step.s2):
                self._paint(step.s2, lambda _: Background.AGENT, lit)
                if any(entry.number for entry in self.contents[self._places[step.s2]].entries):
                    return  # The cell is full, and a label beside it would cover another cell's numbers.
            if len(lit) == 1:
                arrow = step.world.actions(step.s2)[min(lit)].arrow
        if scene.phase is Phase.MOVE:
            number = f"r={fitted(step.reward, 5)}"
            self._change(step.s2, spotlight=Spotlight("", number, Background.AGENT))
        elif scene.phase is Phase.TARGET:
            label = ("Q" + arrow if scene.now.learns_q else "V") if not step.terminated else "ahead"
            spotlight = Spotlight(label, self._number(step.ahead), Background.AGENT, arrow)
            self._change(step.s2, spotlight=spotlight)

    def fall(self, step: Step) -> None:
        if step.events & events.FELL and not step.world.imported and self.scene.phase > Phase.CHOOSE:
            outcome = move_outcomes(step.world, step.action)[step.outcome]
            self._change(int(landings(step.world, outcome, np.array([step.s]))[0][0]), sign="✗")

    def highlighted(self, state: int, action: int | None) -> None:
        """An action's value takes the place of its cell's, unless the cell shows all its actions."""
        world, now = self.scene.world, self.scene.now
        if state not in self._places or (
            action is not None and not (now.learns_q and action < len(world.actions(state)))
        ):
            return
        if action is None:
            self._highlight(state, Background.HIGHLIGHT, 0.5)
        elif self._has_entries(state):
            self._paint(state, lambda _: Background.HIGHLIGHT, [action])
        else:
            arrow, number = world.actions(state)[action].arrow, self._number(float(now.Q[state, action]))
            self._change(
                state,
                paint=Background.HIGHLIGHT,
                spotlight=Spotlight(f"Q{arrow}", number, Background.HIGHLIGHT, arrow),
            )
        if self.grid.theme.palette is None:
            self._change(state, sign="+")

    def picked(self, state: int) -> None:
        self._highlight(state, Background.PICKED, 0.25)
        self._change(state, sign="+")


def mark(grid: Grid, contents: Contents) -> None:
    scene, marks = grid.scene, Marks(grid, contents)
    if route := shown_route(scene, grid.view):
        marks.route(route)
    if scene.shows_agent:
        step, shown = scene.step, scene.updated
        is_learning = not scene.session.is_evaluating and grid.view.name != "exact"
        if is_learning and not scene.reveal:
            marks.earlier_updates()
        marks.agent(scene.agent if scene.in_view == scene.inspected else scene.in_view)
        if step:
            marks.fall(step)
        if step and shown and is_learning:
            if shown is not step:
                marks.update(shown)
            marks.ahead(step)
            # After a bump, s and s′ are one cell. In the middle phases it shows its part as s′.
            if step.s != step.s2 or scene.phase not in (Phase.MOVE, Phase.TARGET):
                marks.update(step)
    # They are about the state that an animation ends in.
    for state, action in () if scene.session.work.playback else scene.session.shown.staging.highlights:
        marks.highlighted(state, action)
    if scene.session.selected is not None:
        marks.picked(scene.session.selected)
