"""The loop for steps whose choices are made already: by the user's hand, by a file, or by another learner."""

from typing import NamedTuple

from tdtui.algorithms.exploration.record import RECORDED, Behaviour
from tdtui.algorithms.record import Transition, Update
from tdtui.kernel.data import DEFERRED, NO_ACTION, UNDECIDED, Draws, Facts, Learner, Progress
from tdtui.kernel.loop import Limits
from tdtui.kernel.memory.learning import Memory, has_diverged, learn_with_memory
from tdtui.kernel.memory.shared import Experience
from tdtui.kernel.phases import act, draw_outcome, learn, move, next_episode, record, with_time_limit
from tdtui.kernel.watch import DIVERGED, Watch, notice
from tdtui.world.events import ENDED, TERMINATED
from tdtui.world.mdp import Floats

ANY_OUTCOME = -1


class ForcedTransition(NamedTuple):
    """Many of them are kept as the rows of a table of floats."""

    state: int
    action: int
    why: int
    next_action: int = NO_ACTION
    outcome: int = ANY_OUTCOME
    # Only a recorded transition brings its own result.
    reward: float = 0.0
    next_state: int = 0
    events: int = 0


def forced_in(table: Floats, row: int) -> ForcedTransition:
    return ForcedTransition(
        int(table[row, 0]),
        int(table[row, 1]),
        int(table[row, 2]),
        int(table[row, 3]),
        int(table[row, 4]),
        float(table[row, 5]),
        int(table[row, 6]),
        int(table[row, 7]),
    )


def learn_from(
    learner: Learner, memory: Memory | None, experience: Experience, draws: Draws, used: int
) -> tuple[Update, int]:
    if memory is None:
        return learn(learner, experience.step, experience.t, experience.alpha), used
    return learn_with_memory(learner, memory, experience, draws, used)


def take_forced_steps(
    learner: Learner,
    memory: Memory | None,
    watch: Watch | None,
    progress: Progress,
    draws: Draws,
    last: Limits,
    table: Floats,
) -> tuple[Progress, int]:
    """Like `take_steps`, with a row of the table for each step."""
    first, noticed = progress, 0
    for row in range(min(len(table), last.step - first.step)):
        used = progress.draws - first.draws
        if noticed or progress.episode.finished >= last.episode or used > last.draw:
            break
        forced = forced_in(table, row)
        progress, noticed = take_forced_step(learner, memory, watch, progress, draws[used:], forced)
    return progress, noticed


def take_forced_step(
    learner: Learner,
    memory: Memory | None,
    watch: Watch | None,
    progress: Progress,
    draws: Draws,
    forced: ForcedTransition,
) -> tuple[Progress, int]:
    step, episode = progress.step + 1, progress.episode
    behaviour = Behaviour(learner.variant.exploration, episode.level)
    s, a, why, a2, why2 = forced.state, forced.action, forced.why, forced.next_action, forced.why
    outcome = draw_outcome(learner, s, a, draws[0]) if forced.outcome == ANY_OUTCOME else forced.outcome
    r, s2, events, used = move(learner, s, a, outcome, draws, 0)
    events = with_time_limit(learner, events, step - episode.began)
    if why == RECORDED:
        r, s2, events = forced.reward, forced.next_state, forced.events
    waits = a2 == UNDECIDED and not events & ENDED
    if events & TERMINATED:
        a2 = NO_ACTION
    elif learner.variant.needs_next_action and a2 < 0 and not waits:
        a2, why2 = act(learner, behaviour, s2, draws[used])
        used += 1
    learner.tables.visits[s, a] += 1
    if waits:
        old, events = learner.tables.Q[s, a], events | DEFERRED
        update = Update(old, 0.0, 0.0, 0.0, old, episode.alpha)
    else:
        t = Transition(s, a, r, s2, a2, events & TERMINATED != 0, behaviour)
        experience = Experience(step, t, events & ENDED != 0, episode.alpha)
        update, used = learn_from(learner, memory, experience, draws, used)
    facts = Facts(episode.finished + 1, s, a, why, outcome, s2, a2, why2, events)
    record(learner, step, facts, r, update)
    noticed = 0
    if memory is not None and has_diverged(update):
        noticed = DIVERGED
    elif watch is not None and watch.events:
        noticed = notice(learner, memory, watch, facts, r, update)
    earned, drawn = progress.earned + r, progress.draws + used
    if events & ENDED:
        episode = next_episode(learner, episode, step, earned, events, draws[used])
        s2, a2, earned, drawn = episode.start, NO_ACTION, 0.0, drawn + learner.variant.several_starts
    return Progress(step, s2, a2, why2, drawn, earned, episode), noticed
