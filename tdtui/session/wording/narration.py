"""Sentences about a step and about the greedy route."""

import math

from tdtui.algorithms import rules
from tdtui.errors import printable
from tdtui.exact.episodes import TimeLimit
from tdtui.exact.route import Ending
from tdtui.number_format import formatted, signed
from tdtui.quantities import counted
from tdtui.runs.step import Step, Why
from tdtui.session.reveal import Phase
from tdtui.session.scene import Scene
from tdtui.settings import ONE_OVER_N, Algorithm, Settings
from tdtui.world import events
from tdtui.world.actions import Action
from tdtui.world.cells import Cell, Kind
from tdtui.world.dynamics import mdp_of, move_outcomes, push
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
    return f"action {action}" if action.name.isdigit() else f"{action.arrow} {action}"


def state_name(world: World, state: int) -> str:
    return f"{world.cell(state).label[:12]} {world.place(state)}".strip()


def happenings(step: Step, phase: Phase, time_limit: int) -> list[str]:
    """What the world did to the move, and how the episode ended if it did."""
    said = []
    if step.events & (events.SLIPPED | events.BLOWN):
        outcome = move_outcomes(step.world, step.action)[step.outcome]
        if step.events & events.SLIPPED:
            said.append(f"Slipped {named(outcome.move)}; the chosen action gets the update.")
        if step.events & events.BLOWN:
            force = push(step.world, step.s, outcome)
            gust = {-1: " (a lull)", 0: "", 1: " (a gust)"}[outcome.gust]
            said.append(f"Wind pushed {'↑' if force > 0 else '↓'} {abs(force)}{gust}.")
    if step.world.imported and step.why is not Why.RECORDED:
        chance = mdp_of(step.world).probability[step.s, step.a, step.outcome]
        said += [f"This outcome had a chance of {100 * chance:.3g}%."] * bool(chance < 1)
    simple = {
        events.BUMPED: "Held in place." if step.events & events.BLOWN else "Bumped, and stayed put.",
        events.FELL: "Fell off the cliff: back to the start"
        + ("." if step.ended else ", in the same episode."),
        events.TELEPORTED: "Teleported.",
        events.TERMINATED: "Terminal: the episode ends, and the value ahead is 0.",
        events.TRUNCATED: "Time limit: the episode ends, but s′ is not terminal, so its value counts.",
    }
    if phase < Phase.TARGET:
        simple |= {
            events.TERMINATED: "Terminal: the episode ends.",
            events.TRUNCATED: "Time limit: the episode ends.",
        }
    if step.world.max_steps < time_limit:
        simple[events.TRUNCATED] = (
            f"tdtui cut this episode off: it had not ended after {step.world.max_steps:,} steps."
        )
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


def method_note(settings: Settings, step: Step) -> str:
    """What a method does beyond the update that the formula shows."""
    detail, world = step.detail, step.world
    if settings.algorithm is Algorithm.EXPECTED_SARSA and not step.terminated:
        return "The value ahead is (1 − ε) times the best Q(s′,·) plus ε times their mean."
    if detail is None or step.is_waiting:
        return ""
    if settings.algorithm is Algorithm.DOUBLE_Q:
        table = int(detail.weight)
        picks = (
            ""
            if step.terminated
            else f"; it picks a* = {world.actions(step.s2)[detail.span].arrow} and Q{3 - table} values it"
        )
        return f"A coin chose Q{table} to learn{picks}. The grid shows their mean."
    if settings.lambda_:
        cut = "Exploring cut the older traces. " * detail.span
        others = (
            f"The same δ goes to {counted(detail.updates - 1, 'earlier value')} ◆, each by its trace."
            * (detail.updates > 1)
        )
        return f"{cut}Here z = {formatted(detail.weight)}. {others}".strip()
    if settings.planning:
        largest = f", by up to {signed(detail.gathered, 3)}" * bool(detail.span)
        return f"Then {counted(detail.updates, 'replay')} from the model ◆; {detail.span} changed a value{largest}."
    if not detail.updates:
        awaited = (
            "the episode to end"
            if settings.algorithm is Algorithm.MONTE_CARLO
            else f"{settings.n_step} rewards"
        )
        return f"No update yet: {counted(detail.span, 'step')} gathered, waiting for {awaited}."
    action = f", a₀ = {world.actions(detail.s)[detail.a].arrow}" if settings.algorithm.learns_q else ""
    rest = f" The {detail.updates - 1:,} after it learn too ◆." * (detail.updates > 1)
    return (
        f"s₀ = {world.place(detail.s)}{action} learns from the {counted(detail.span, 'reward')} since.{rest}"
    )


def other_target(scene: Scene, step: Step) -> str:
    """What the other control algorithm would have aimed at, from the same table."""
    now = scene.now
    if now.settings.algorithm not in (Algorithm.SARSA, Algorithm.Q_LEARNING) or now.memory or step.is_waiting:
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
        return f"{other}'s target, with max Q(s′,·) = {formatted(max(row))}, would be {formatted(best)}."
    if best == worst:
        return f"{other}'s target would be {formatted(best)} too, whichever a′ it drew."
    arrow = actions[targets.index(worst)].arrow
    return f"{other}'s target: {formatted(best)} with a greedy a′, {formatted(worst)} if it explored {arrow}."


def _is_out_of_time(scene: Scene) -> bool:
    return scene.route.is_certain and len(scene.route.moves) > scene.time_limit


def route_summary(scene: Scene) -> str:
    route, worth, world = scene.route, scene.worth, scene.world
    if route.ending is Ending.UNDECIDED:
        return f"route undecided at {world.place(route.last)}" if route.moves else ""
    length = counted(len(route.moves), "step")
    if route.ending is Ending.LOOPS:
        length = f"loops at {world.place(route.last)}"
    elif _is_out_of_time(scene):
        length += ", over the time limit"
    elif worth and worth.may_loop:
        length = "may loop"
    elif worth and not math.isclose(worth.expected_steps, len(route.moves)):
        length = f"{formatted(worth.expected_steps, 3)} steps on average"
    elif route.ending is Ending.TOO_LONG:
        length = f"over {length}"
    elif scene.now.mdp.is_random and not worth:
        length += " as drawn"
    if worth is None:
        return f"route {length}"
    caveat = " with no time limit" if worth.time_limit is TimeLimit.LEFT_OUT else ""
    return f"route {length}, return {formatted(worth.expected_return)}{caveat}"


def route_story(scene: Scene) -> list[str]:
    route, worth, world = scene.route, scene.worth, scene.world
    basis = "greedy route" if scene.now.learns_q else "route of the greedy look-ahead on V"
    opening = f"From {world.place(scene.now.position.start)}, the {basis}"
    last, steps = world.place(route.last), counted(len(route.moves), "step")
    limit = f"the time limit of {counted(scene.time_limit, 'step')}"
    if route.ending is Ending.UNDECIDED:
        return [f"{opening} is undecided at {last}: every action there still ties."]
    if route.ending is Ending.LOOPS:
        said = [f"{opening} loops back to {last} and never ends.", _why_it_loops(scene)]
    elif route.ending is Ending.TOO_LONG:
        said = [f"{opening} goes on for over {steps}."]
    elif _is_out_of_time(scene):
        said = [f"{opening} needs {steps} to reach {last}, so that is out of reach."]
    else:
        said = [f"{opening} ends at {last} in {steps}" + ("." if route.is_certain else ", at its likeliest.")]
        if world.slip:
            said.append("The arrows are the actions chosen, and the way can rely on slips.")
    if worth is None:
        return said
    said.append(
        f"Its exact expected return at γ = {scene.now.settings.gamma:g} is {formatted(worth.expected_return)}."
    )
    if route.ending is Ending.ENDS and not route.is_certain:
        if worth.may_loop:
            said.append("A slip or a tie can lead it into a loop that never ends.")
        else:
            said.append(
                f"Counting every slip, gust and tie, it takes {formatted(worth.expected_steps)} steps on average."
            )
    if worth.time_limit is TimeLimit.COUNTED:
        said.append(f"That counts {limit}. Values in cells do not.")
    elif worth.time_limit is TimeLimit.LEFT_OUT:
        said.append(f"That leaves out {limit}, which would take too long to count.")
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
        words.append(
            f"pays {signed(cell.reward, 6)}" + f" on average, sd {cell.reward_sd:g}" * bool(cell.reward_sd)
        )
    if cell.actions > 1:
        words.append(f"{cell.actions} actions")
    if cell.to is not None:
        words.append(f"teleports to {cell.to}")
    if cell.on_leave:
        words.append("on leaving")
    return ", ".join(words)


def symbol_meanings(world: World) -> str:
    return "; ".join(
        f"{printable(cell.symbol) or 'blank'} {printable(meaning(cell))}"
        for cell in list(world.cells_used)[:12]
    )
