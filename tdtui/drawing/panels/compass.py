"""Q(s,·) and Q(s′,·) as two compasses, with the formula's two entries lit in its colours."""

from itertools import zip_longest
from typing import NamedTuple

from tdtui.algorithms.record import Aim
from tdtui.drawing.grid.content import PLACES
from tdtui.drawing.lines import Line, centred, fit, width_of
from tdtui.drawing.palette import Background, Foreground
from tdtui.drawing.theme import Theme
from tdtui.number_format import fitted, signed
from tdtui.runs.step import Step
from tdtui.session.scene import Scene
from tdtui.session.update import ActionValues, values_ahead, values_here
from tdtui.session.view_state import Phase
from tdtui.session.wording import narration
from tdtui.world.actions import Action

# The room between the two compasses, for the move.
MIDDLE = 14
# A compass of actions that are not directions lists this many.
MOST_LISTED = 9


class Compass(NamedTuple):
    heading: Line
    rows: list[Line]  # always three, and all equally wide

    @property
    def width(self) -> int:
        return width_of(self.rows[0])


def _entry(row: ActionValues, a: int, action: Action, room: int, lit: Background, theme: Theme) -> Line:
    number = fitted(row.values[a], room, 4)
    if not row.tried[a]:
        number = f"({fitted(row.values[a], room - 2, 4)})"
    text = f"{number} {action.arrow}" if action.across > 0 else f"{action.arrow} {number}"
    if a not in row.lit:
        return [theme(text, Foreground.TEXT if row.tried[a] else Foreground.FAINT, Background.BAR)]
    return [theme(text, Foreground.STRONG, lit)]


def _places(row: ActionValues, actions: tuple[Action, ...]) -> dict[tuple[int, int], int]:
    """The action at each of nine places. Those that are not directions are listed, the lit and the best first."""
    if all(action.arrow in PLACES for action in actions):
        return {PLACES[action.arrow]: a for a, action in enumerate(actions)}
    by_interest = sorted(range(len(actions)), key=lambda a: (a not in row.lit, -row.values[a]))
    shown = sorted(by_interest[: MOST_LISTED if len(actions) <= MOST_LISTED else MOST_LISTED - 1])
    return {(index // 3 - 1, index % 3 - 1): a for index, a in enumerate(shown)}


def _rows(row: ActionValues, actions: tuple[Action, ...], lit: Background, theme: Theme) -> list[Line]:
    places = _places(row, actions)
    is_square = any(down and across for down, across in places)
    room = 5 if is_square else 7
    entries = {place: _entry(row, a, actions[a], room, lit, theme) for place, a in places.items()}
    if len(places) < len(actions):
        entries[1, 1] = [theme(f"{len(actions) - len(places)} more", Foreground.DIM, Background.BAR)]
    width, lines = 23 if is_square else 19, []
    for down in (-1, 0, 1):
        left, middle, right = (entries.get((down, across), []) for across in (-1, 0, 1))
        line = fit(left, (width - width_of(middle) + 1) // 2, theme, Background.BAR) + middle
        lines.append(fit(line, width - width_of(right), theme, Background.BAR) + right)
    return lines


def _filled(text: str, width: int, paint: Background, theme: Theme) -> list[Line]:
    middle = [theme(text, Foreground.STRONG, paint)]
    return [centred(line, width, theme, Background.BAR) for line in ([], middle, [])]


def compasses(scene: Scene, step: Step, theme: Theme) -> tuple[Compass, Compass]:
    world, here, ahead = step.world, values_here(scene, step), values_ahead(scene, step)
    is_made = scene.phase is Phase.UPDATE and step.has_update
    rows = _rows(here, world.actions(here.state), Background.UPDATE if is_made else Background.PENDING, theme)
    s = "s" if here.state == step.s else "s₀"
    first = Compass(
        [theme(f"{here.name}({s},·) at {world.place(here.state)}", Foreground.S, bold=True)], rows
    )
    title = f"{ahead.name}(s′,·) {'now' if ahead.is_later else 'at'} {world.place(step.s2)}"
    if scene.phase is Phase.CHOOSE:
        title, rows = "s′", _filled("?", first.width, Background.BAR, theme)
    elif step.terminated:
        title = "s′ = " + ("the end" if step.action.is_exit else world.place(step.s2))
        is_told = scene.phase >= Phase.TARGET
        text, paint = ("terminal: 0", Background.AGENT) if is_told else ("terminal", Background.BAR)
        rows = _filled(text, first.width, paint, theme)
    else:
        rows = _rows(ahead, world.actions(step.s2), Background.AGENT, theme)
    return first, Compass([theme(title, Foreground.S2, bold=True)], rows)


def _move(scene: Scene, step: Step, theme: Theme) -> tuple[Line, str, Line]:
    """The action, why it was chosen, and the reward."""
    reward = "?" if scene.phase is Phase.CHOOSE else signed(step.reward, 4)
    action = [theme(narration.named(step.action), Foreground.STRONG)]
    return action, narration.reason(step), [theme(f"r = {reward}", Foreground.STRONG)]


def value_ahead_lines(scene: Scene, step: Step, theme: Theme) -> list[Line]:
    """The best value at s′, and that of a′. The one that the formula takes is lit."""
    method, row = scene.now.settings.method, values_ahead(scene, step)
    if not row.lit or row.name != "Q" or not (method.needs_next_action or method.aim is Aim.OPTIMAL):
        return []
    actions, best = step.world.actions(step.s2), max(row.values)

    def line(name: str, arrow: str, value: float, is_lit: bool) -> Line:
        text = f"{name:<3} {arrow} {fitted(value, 7, 4)}"
        return [theme(text, Foreground.S2, bold=True) if is_lit else theme(text, Foreground.DIM)]

    arrow = actions[row.values.index(best)].arrow if row.values.count(best) == 1 else " "
    lines = [line("max", arrow, best, not method.needs_next_action)]
    if method.needs_next_action:
        lines.insert(0, line("a′", actions[step.a2].arrow, step.ahead, True))
    return lines


def side_by_side(scene: Scene, step: Step, has_headings: bool, theme: Theme) -> list[Line]:
    """Three lines, or four with the headings. All are equally wide."""
    here, ahead = compasses(scene, step, theme)
    action, reason, reward = _move(scene, step, theme)
    shaft = f" {reason} ".center(MIDDLE - 3, "─") + theme.either("▶", ">")
    middle = [action, [theme(shaft, Foreground.DIM)], reward]
    rows = list(zip_longest(here.rows, middle, ahead.rows))
    if has_headings:
        rows.insert(
            0, (centred(here.heading, here.width, theme), [], centred(ahead.heading, ahead.width, theme))
        )
    return [[*left, *centred(between, MIDDLE, theme), *right] for left, between, right in rows]


def one_above_the_other(scene: Scene, step: Step, width: int, theme: Theme) -> list[Line]:
    here, ahead = compasses(scene, step, theme)
    action, _, reward = _move(scene, step, theme)
    move = [*action, theme("   "), *reward]
    lines = [here.heading, *here.rows, move, ahead.heading, *ahead.rows]
    return [centred(line, width, theme) for line in lines]
