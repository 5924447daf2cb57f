"""Sentences about a step."""

import math

from tdtui.algorithms import q_learning, rules, sarsa
from tdtui.errors import printable
from tdtui.number_format import formatted, signed
from tdtui.quantities import counted
from tdtui.runs.step import BatchUpdate, CoinToss, Replays, Return, Spread, Step, Theirs, Why
from tdtui.session.scene import Scene
from tdtui.session.update import values_ahead
from tdtui.session.view_state import Phase
from tdtui.settings import Settings
from tdtui.world import events
from tdtui.world.actions import Action
from tdtui.world.cells import meaning
from tdtui.world.dynamics import mdp_of
from tdtui.world.model import World
from tdtui.world.moves import move_outcomes, push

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


def reason(step: Step) -> str:
    if isinstance(step.detail, Theirs) and step.why is Why.EXPLORING:
        return "not best"  # Only the program knows why it chose that.
    return REASONS[step.why] if len(step.world.actions(step.s)) > 1 else "no choice"


def reward_text(step: Step, digits: int) -> str:
    """A watched program with no env may never show its reward."""
    return "?" if math.isnan(step.reward) else signed(step.reward, digits)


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
        if chance < 1:
            said.append(f"This outcome had a chance of {100 * chance:.3g}%.")
    simple = {
        events.BUMPED: "Held in place." if step.events & events.BLOWN else "Bumped, and stayed put.",
        events.FELL: "Fell off the cliff: back to the start"
        + ("." if step.ended else ", in the same episode."),
        events.TELEPORTED: "Teleported.",
        events.TERMINATED: "Terminal: the episode ends, and the value ahead is 0.",
        events.TRUNCATED: "Time limit: the episode ends, but s′ is not terminal, so its value counts.",
    }
    if phase < Phase.TARGET or isinstance(step.detail, BatchUpdate):
        simple |= {
            events.TERMINATED: "Terminal: the episode ends.",
            events.TRUNCATED: "Time limit: the episode ends.",
        }
    if step.world.max_steps < time_limit:
        simple[events.TRUNCATED] = (
            f"tdtui cut this episode off: it had not ended after {step.world.max_steps:,} steps."
        )
    return said + [sentence for bit, sentence in simple.items() if step.events & bit]


def commitment(settings: Settings, step: Step) -> str:
    """What a′ is, and what becomes of it."""
    if step.is_waiting:
        return f"{settings.method.label}'s update waits for a′, your next move."
    if step.next_action is None:
        return ""
    choice = f"a′ = {named(step.next_action)} ({REASONS[step.why2]})"
    if step.truncated:
        return f"It drew {choice} for the update alone."
    return f"It used {choice}." if step.why2 in (Why.DRIVEN, Why.RECORDED) else f"Now bound to {choice}."


def method_note(settings: Settings, step: Step) -> str:
    """What a method does beyond the update that the formula shows."""
    if step.is_waiting:
        return ""
    match step.detail:
        case CoinToss() as toss:
            return _coin_note(step, toss)
        case Spread() as spread:
            return _traces_note(spread)
        case Replays(updates, changed, largest):
            said = f"Then {counted(int(updates), 'replay')} from the model ◆; {changed:.0f} changed a value"
            return f"{said}, by up to {signed(largest, 3)}." if changed else f"{said}."
        case BatchUpdate() as batch:
            return _batch_note(step, batch)
        case Return() as gathered:
            return _return_note(settings, step.world, gathered)
    return (
        "" if step.terminated else settings.method.note.format(mean=settings.way_of_exploring.mean_in_words)
    )


def _batch_note(step: Step, batch: BatchUpdate) -> str:
    if not batch.updates:
        return (
            "These steps have never led to an end, so they give no value yet."
            if step.ended
            else "No update yet: the step joins the batch."
        )
    episodes, place = counted(step.episode, "episode"), state_name(step.world, step.s)
    return (
        f"Replaying {episodes} makes each value ◆ the mean of its targets. {place} has {batch.rewards:,.0f}."
    )


def _coin_note(step: Step, toss: CoinToss) -> str:
    said = f"A coin chose Q{toss.table:.0f} to learn"
    if not step.terminated:
        best = step.world.actions(step.s2)[int(toss.best_action)]
        said += f"; it picks a* = {best.arrow} and Q{3 - toss.table:.0f} values it"
    return f"{said}. The grid shows their mean."


def _traces_note(spread: Spread) -> str:
    said = f"Here z = {formatted(spread.trace)}."
    if spread.updates > 1:
        said += (
            f" The same δ goes to {counted(int(spread.updates) - 1, 'earlier value')} ◆, each by its trace."
        )
    return f"Exploring cut the older traces. {said}" if spread.were_cut else said


def _return_note(settings: Settings, world: World, gathered: Return) -> str:
    s, rewards = int(gathered.state), int(gathered.rewards)
    if not gathered.updates:
        awaited = f"{settings.n_step} rewards" if settings.n_step > 1 else "the episode to end"
        return f"No update yet: {counted(rewards, 'step')} gathered, waiting for {awaited}."
    said = f"s₀ = {world.place(s)}"
    if settings.learns_q:
        said += f", a₀ = {world.actions(s)[int(gathered.action)].arrow}"
    said += f" learns from the {counted(rewards, 'reward')} since."
    if gathered.updates > 1:
        said += f" The {gathered.updates - 1:,.0f} after it learn too ◆."
    return said


def other_target(scene: Scene, step: Step) -> str:
    """For SARSA, what Q-learning would have aimed at from the same table, and the other way round."""
    method = scene.now.settings.method
    if method not in (sarsa.ALGORITHM, q_learning.ALGORITHM) or step.detail or step.is_waiting:
        return ""
    is_sarsa = method is sarsa.ALGORITHM
    other = (q_learning if is_sarsa else sarsa).ALGORITHM.label
    if step.terminated:
        return f"{other}'s target would be the same: nothing lies ahead."
    actions = scene.world.actions(step.s2)
    row = values_ahead(scene, step).values
    targets = [rules.nudge(step.old, step.reward, ahead, step.alpha, step.gamma).target for ahead in row]
    best, worst = max(targets), min(targets)
    if is_sarsa:
        return f"{other}'s target, with max Q(s′,·) = {formatted(max(row))}, would be {formatted(best)}."
    if best == worst:
        return f"{other}'s target would be {formatted(best)} too, whichever a′ it drew."
    arrow = actions[targets.index(worst)].arrow
    return f"{other}'s target: {formatted(best)} with a greedy a′, {formatted(worst)} if it explored {arrow}."


def symbol_meanings(world: World) -> str:
    return "; ".join(
        f"{printable(cell.symbol) or 'blank'} {printable(meaning(cell))}"
        for cell in list(world.cells_used)[:12]
    )
