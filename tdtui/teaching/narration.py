"""Sentences about a step and about the greedy route."""

import math

from tdtui.errors import printable
from tdtui.learning import rules
from tdtui.learning.route import Ending
from tdtui.learning.step import Step, Why
from tdtui.quantities import counted
from tdtui.settings import ONE_OVER_N, Algorithm
from tdtui.teaching.figures import figure, signed
from tdtui.teaching.scene import Scene
from tdtui.world import events
from tdtui.world.actions import Action
from tdtui.world.cells import Cell, Kind
from tdtui.world.mdp import courses, push
from tdtui.world.model import World

REASONS = {
    Why.GREEDY: "greedy",
    Why.TIE: "tie",
    Why.EXPLORING: "exploring",
    Why.BY_POLICY: "by π",
    Why.DRIVEN: "by hand",
    Why.RECORDED: "recorded",
}


def named(action: Action) -> str:
    return f"{action.arrow} {action}"


def state_name(world: World, state: int) -> str:
    return f"{world.cell(state).label[:12]} {world.place(state)}".strip()


def happenings(step: Step) -> list[str]:
    """What the world did to the move, and how the episode ended if it did."""
    said = []
    if step.events & (events.SLIPPED | events.BLOWN):
        course = courses(step.world, step.action)[step.course]
        if step.events & events.SLIPPED:
            said.append(f"Slipped {named(course.move)}; the chosen action gets the update.")
        if step.events & events.BLOWN:
            force = push(step.world, step.s, course)
            gust = {-1: " (a lull)", 0: "", 1: " (a gust)"}[course.gust]
            said.append(f"Wind pushed {'↑' if force > 0 else '↓'} {abs(force)}{gust}.")
    simple = {
        events.BUMPED: "Held in place." if step.events & events.BLOWN else "Bumped, and stayed put.",
        events.FELL: "Fell off the cliff: back to the start"
        + ("." if step.ended else ", in the same episode."),
        events.TELEPORTED: "Teleported.",
        events.TERMINATED: "Terminal: the episode ends, and the value ahead is 0.",
        events.TRUNCATED: "Time limit: the episode ends, but s′ is not terminal, so its value counts.",
    }
    return said + [sentence for bit, sentence in simple.items() if step.events & bit]


def commitment(step: Step) -> str:
    """What SARSA's a′ is, and what becomes of it."""
    if step.is_waiting:
        return "SARSA's update waits for a′, your next move."
    if step.next_action is None:
        return ""
    choice = f"a′ = {named(step.next_action)} ({REASONS[step.why2]})"
    if step.truncated:
        return f"It drew {choice} for the update alone."
    return f"It used {choice}." if step.why2 in (Why.DRIVEN, Why.RECORDED) else f"Now bound to {choice}."


def other_target(scene: Scene, step: Step) -> str:
    """What the other control algorithm would have aimed at, from the same table."""
    now = scene.now
    if not now.learns_q or step.is_waiting:
        return ""
    is_sarsa = now.settings.algorithm is Algorithm.SARSA
    other = (Algorithm.Q_LEARNING if is_sarsa else Algorithm.SARSA).label
    if step.terminated:
        return f"{other}'s target would be the same: nothing lies ahead."
    actions = scene.world.actions(step.s2)
    row = now.tables.Q[step.s2, : len(actions)].tolist()
    if step.s == step.s2:
        row[step.a] = step.old
    targets = [rules.nudge(step.old, step.reward, ahead, step.alpha, step.gamma).target for ahead in row]
    best, worst = max(targets), min(targets)
    if is_sarsa:
        return f"{other}'s target, with max Q(s′,·) = {figure(max(row))}, would be {figure(best)}."
    if best == worst:
        return f"{other}'s target would be {figure(best)} too, whichever a′ it drew."
    arrow = actions[targets.index(worst)].arrow
    return f"{other}'s target: {figure(best)} with a greedy a′, {figure(worst)} if it explored {arrow}."


def route_summary(scene: Scene) -> str:
    route, worth, world = scene.route, scene.worth, scene.world
    if route.ending is Ending.UNDECIDED:
        return f"route undecided at {world.place(route.last)}" if route.moves else ""
    if route.ending is Ending.LOOPS:
        length = f"loops at {world.place(route.last)}"
    elif worth and not route.is_certain:
        length = (
            f"{figure(worth.expected_steps, 3)} steps on average"
            if math.isfinite(worth.expected_steps)
            else "may loop"
        )
    else:
        length = ("over " if route.ending is Ending.TOO_LONG else "") + counted(len(route.moves), "step")
        length += " as drawn" * scene.now.mdp.is_random
    return f"route {length}" + (f", return {figure(worth.expected_return)}" if worth else "")


def route_story(scene: Scene) -> list[str]:
    route, worth, world = scene.route, scene.worth, scene.world
    basis = "greedy route" if scene.now.learns_q else "route of the greedy look-ahead on V"
    opening = f"From {world.place(scene.now.position.start)}, the {basis}"
    last, steps = world.place(route.last), counted(len(route.moves), "step")
    if route.ending is Ending.UNDECIDED:
        return [f"{opening} is undecided at {last}: every action there still ties."]
    if route.ending is Ending.LOOPS:
        said = [f"{opening} loops back to {last} and never ends.", _why_it_loops(scene)]
    elif route.ending is Ending.TOO_LONG:
        said = [f"{opening} goes on for over {steps}."]
    else:
        said = [
            f"{opening} ends at {last} in {steps}" + ("." if route.is_certain else ", if it goes as drawn.")
        ]
    if worth:
        said.append(
            f"Its exact expected return at γ = {scene.now.settings.gamma:g} is {figure(worth.expected_return)}."
        )
        if not route.is_certain and math.isfinite(worth.expected_steps):
            said.append(
                f"Counting every slip, gust and tie, it takes {figure(worth.expected_steps)} steps on average."
            )
        elif route.ending is Ending.ENDS and not route.is_certain:
            said.append("A slip or a tie can lead it into a loop that never ends.")
    return said


def _why_it_loops(scene: Scene) -> str:
    world, settings = scene.world, scene.now.live_settings
    if not world.each(lambda cell: cell.kind.is_terminal or cell.kind is Kind.EXIT).any():
        return "This world has no terminal, so every route does."
    causes = "each is only as fresh as its last update, and little-tried actions can still look too good"
    if settings.alpha != ONE_OVER_N and settings.alpha_decay == 1:
        causes += "; a constant α also lets one unlucky step reorder close values"
    return f"Estimates can disagree: {causes}. The learner escapes, because its updates change the arrows."


def meaning(cell: Cell) -> str:
    """How a symbol was read."""
    words = [str(cell.kind)]
    if cell.reward is not None:
        words.append(f"pays {signed(cell.reward, 6)}")
    if cell.to is not None:
        words.append(f"teleports to {cell.to}")
    if cell.on_leave:
        words.append("on leaving")
    return ", ".join(words)


def symbol_meanings(world: World) -> str:
    return "; ".join(
        f"{printable(cell.symbol) or 'blank'} {printable(meaning(cell))}" for cell in world.legend[:12]
    )
