"""What lies over the values: the route, the trail, the last step, the agent and the picked cell."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tdtui.drawing.grid.content import CellContent
from tdtui.drawing.theme import Background
from tdtui.session.scene import Scene
from tdtui.session.view_state import Phase
from tdtui.session.views import View
from tdtui.world import events
from tdtui.world.actions import Action
from tdtui.world.dynamics import landings, move_outcomes
from tdtui.world.mdp import Ints
from tdtui.world.model import World


class Mark(NamedTuple):
    state: int
    marker: str = ""
    background: Background | None = None
    route: str = ""

    def over(self, cell: CellContent) -> CellContent:
        background = cell.background if self.background is None else self.background
        return cell._replace(
            marker=self.marker or cell.marker, route=self.route or cell.route, background=background
        )


@lru_cache(maxsize=16)
def _landings(world: World, action: Action, outcome: int) -> Ints:
    return landings(world, move_outcomes(world, action)[outcome])[0]


def marks(scene: Scene, view: View) -> Iterator[Mark]:
    """Later marks win."""
    session = scene.session
    if view.shows_route(scene):
        yield from (Mark(s, route=scene.world.actions(s)[a].arrow) for s, a in scene.route.moves.items())
    if scene.shows_agent:
        yield from _of_the_agent(scene)
    if session.selected is not None:
        yield Mark(session.selected, "+" if session.shown.editing else "", Background.PICKED)


def _of_the_agent(scene: Scene) -> Iterator[Mark]:
    world, step = scene.world, scene.step
    yield from (Mark(s, "•") for s in scene.trail)
    if step and not scene.reveal and not scene.session.is_evaluating:
        yield from (Mark(s, "◆") for s in scene.now.also_updated())
    if step and scene.phase > Phase.CHOOSE:
        if step.events & events.FELL and not world.imported:
            yield Mark(int(_landings(world, step.action, step.outcome)[step.s]), "✗")
        yield Mark(step.s2, "s′")
        yield Mark(step.s, "s", Background.S)
    names = ""
    if scene.phase is Phase.CHOOSE:
        names = "s "
    elif step and scene.agent == step.s2:
        names = "s " if step.action.is_exit else "s=s′ " if step.s == step.s2 else "s′ "
    yield Mark(
        scene.agent if scene.in_view == scene.inspected else scene.in_view, names + "●", Background.AGENT
    )
