"""The one learning loop: act, move, learn, record."""

from typing import NamedTuple

from tdtui.algorithms.exploration.record import Behaviour
from tdtui.algorithms.record import Transition
from tdtui.kernel.data import FACTS, LOG_LENGTH, NO_ACTION, NUMBERS, Draws, Facts, Learner, Progress, as_index
from tdtui.kernel.memory.learning import Memory, has_diverged, learn_with_memory
from tdtui.kernel.memory.shared import Experience
from tdtui.kernel.phases import act, draw_outcome, learn, move, next_episode, record, with_time_limit
from tdtui.kernel.watch import DIVERGED, Watch, notice
from tdtui.world.events import ENDED, TERMINATED


class Limits(NamedTuple):
    step: int
    episode: int
    draw: int  # past this one, there may be too few left for a step


def take_steps(
    learner: Learner,
    memory: Memory | None,
    watch: Watch | None,
    progress: Progress,
    draws: Draws,
    last: Limits,
) -> tuple[Progress, int]:
    """Go on until a limit, or something watched for. Returns how far it got, and what was noticed."""
    variant, unlogged = learner.variant, steps_to_leave_unlogged(learner, memory, watch, progress, last)
    step, s, a, why, drawn, earned, episode = progress
    behaviour, used, noticed = Behaviour(variant.exploration, episode.level), 0, 0
    while step < last.step and episode.finished < last.episode and used <= last.draw and not noticed:
        step, s, used = step + 1, as_index(s), as_index(used)

        # Act, unless the last update has bound the agent to its a′.
        if not variant.needs_next_action or a == NO_ACTION:
            a, why = act(learner, behaviour, s, draws[used])
            used += 1

        # Move.
        a = as_index(a)
        outcome = draw_outcome(learner, s, a, draws[used])
        r, s2, events, used = move(learner, s, a, outcome, draws, used)
        events = with_time_limit(learner, events, step - episode.began)
        terminated = events & TERMINATED != 0

        # Learn.
        a2, why2 = NO_ACTION, 0
        if variant.needs_next_action and not terminated:
            a2, why2 = act(learner, behaviour, s2, draws[used])
            used += 1
        learner.tables.visits[s, a] += 1
        t = Transition(s, a, r, s2, a2, terminated, behaviour)
        if memory is None:
            update = learn(learner, step, t, episode.alpha)
        else:
            experience = Experience(step, t, events & ENDED != 0, episode.alpha)
            update, used = learn_with_memory(learner, memory, experience, draws, used)
            noticed = DIVERGED if has_diverged(update) else 0

        # Record.
        if step > unlogged:
            facts = Facts(episode.finished + 1, s, a, why, outcome, s2, a2, why2, events)
            record(learner, step, facts, r, update)
            if watch is not None and watch.events and not noticed:
                noticed = notice(learner, memory, watch, facts, r, update)

        s, a, why, earned = s2, a2, why2, earned + r
        if events & ENDED:
            episode = next_episode(learner, episode, step, earned, events, draws[used])
            behaviour = Behaviour(variant.exploration, episode.level)
            s, a, earned, used = episode.start, NO_ACTION, 0.0, used + variant.several_starts
    return Progress(step, s, a, why, drawn + used, earned, episode), noticed


def steps_to_leave_unlogged(
    learner: Learner, memory: Memory | None, watch: Watch | None, progress: Progress, last: Limits
) -> int:
    """The log keeps only the last steps. Up to the step returned, none can be among them."""
    variant = learner.variant
    # From these, the compiler of a specialised loop learns the length of a row.
    assert learner.tables.Q.shape[1] == variant.actions
    assert learner.tables.visits.shape[1] == variant.actions
    assert learner.log.facts.shape[1] == FACTS
    assert learner.log.numbers.shape[1] == NUMBERS
    if len(learner.log.facts) == 0:  # Nobody will look at the steps of this run.
        return last.step
    if memory is not None or (watch is not None and watch.events):
        return 0
    most_draws = (
        1
        + (variant.outcomes > 1)
        + variant.has_noise
        + 2 * variant.several_starts
        + variant.needs_next_action
    )
    sure = min(last.step - progress.step, last.episode - progress.episode.finished, last.draw // most_draws)
    return progress.step + sure - LOG_LENGTH
