"""Steps that come from outside the loop: from the user's hand, from a file, or from another learner."""

from typing import NamedTuple

from tdtui.algorithms.exploration.record import Behaviour
from tdtui.algorithms.record import Transition, Update
from tdtui.errors import TdtuiError, by_name, look_up
from tdtui.kernel.data import NO_ACTION, Draws, Facts, Learner, Progress
from tdtui.kernel.memory.learning import Memory, has_diverged, learn_with_memory
from tdtui.kernel.memory.shared import Experience
from tdtui.kernel.phases import act, draw_outcome, learn, move, next_episode, record, with_time_limit
from tdtui.kernel.watch import DIVERGED, Watch, notice
from tdtui.runs.state import RunState
from tdtui.runs.step import DEFERRED, UNDECIDED, Step, Why
from tdtui.settings import Settings
from tdtui.world.events import ENDED, TERMINATED
from tdtui.world.moves import move_outcomes

ANY_OUTCOME = -1


class ForcedTransition(NamedTuple):
    state: int
    action: int
    why: int
    next_action: int = NO_ACTION
    outcome: int = ANY_OUTCOME
    # Only a recorded transition brings its own result.
    reward: float = 0.0
    next_state: int = 0
    events: int = 0


def _open_next_action(settings: Settings) -> int:
    return UNDECIDED if settings.method.needs_next_action else NO_ACTION


def driven(now: RunState, action: str, slip: str | None) -> ForcedTransition:
    """`slip` names the way that the move really goes."""
    world, actions = now.world, now.world.actions(now.agent)
    chosen = look_up(action, by_name(actions), f"action at {world.place(now.agent)},")
    outcome = ANY_OUTCOME
    if slip is not None:
        ways = move_outcomes(world, chosen) if chosen in world.moves else []
        if all(way.move == chosen for way in ways):
            raise TdtuiError(f"{chosen} never slips in this world. Open it with `--slip 0.2` to allow that.")
        outcome = look_up(slip, {str(way.move): k for k, way in enumerate(ways) if not way.gust}, "slip")
    return ForcedTransition(
        now.agent, actions.index(chosen), Why.DRIVEN, _open_next_action(now.settings), outcome
    )


def repeated(step: Step, settings: Settings) -> ForcedTransition:
    """The transition of `step`, for a learner with these settings."""
    result = step.reward, step.s2, step.events & ~DEFERRED
    return ForcedTransition(step.s, step.a, Why.RECORDED, _open_next_action(settings), step.outcome, *result)


def _learn(
    learner: Learner, memory: Memory | None, experience: Experience, draws: Draws, used: int
) -> tuple[Update, int]:
    if memory is None:
        return learn(learner, experience.step, experience.t, experience.alpha), used
    return learn_with_memory(learner, memory, experience, draws, used)


def take_forced_step(
    learner: Learner,
    memory: Memory | None,
    watch: Watch | None,
    progress: Progress,
    draws: Draws,
    forced: ForcedTransition,
) -> tuple[Progress, int]:
    """One round of the loop, with some of its choices made already."""
    step, episode = progress.step + 1, progress.episode
    behaviour = Behaviour(learner.variant.exploration, episode.level)
    s, a, why, a2, why2 = forced.state, forced.action, int(forced.why), forced.next_action, int(forced.why)
    outcome = draw_outcome(learner, s, a, draws[0]) if forced.outcome == ANY_OUTCOME else forced.outcome
    r, s2, events, used = move(learner, s, a, outcome, draws, 0)
    events = with_time_limit(learner, events, step - episode.began)
    if why == Why.RECORDED:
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
        t = Transition(s, a, r, s2, a2, bool(events & TERMINATED), behaviour)
        update, used = _learn(
            learner, memory, Experience(step, t, bool(events & ENDED), episode.alpha), draws, used
        )
    facts = Facts(episode.finished + 1, s, a, why, outcome, s2, a2, why2, events)
    record(learner, step, facts, r, update)
    noticed = notice(learner, memory, watch, facts, r, update) if watch else 0
    progress = Progress(step, s2, a2, why2, progress.draws + used, progress.earned + r, episode)
    if events & ENDED:
        episode = next_episode(learner, episode, step, progress.earned, events, draws[used])
        drawn = progress.draws + learner.variant.several_starts
        progress = Progress(step, episode.start, NO_ACTION, why2, drawn, 0.0, episode)
    return progress, DIVERGED if memory and has_diverged(update) else noticed


def make_waiting_update(
    learner: Learner, memory: Memory | None, now: RunState, draws: Draws, following: ForcedTransition | None
) -> Progress:
    """Make the update that waited for a′. That is the `following` transition's action, or the agent's own choice."""
    step, episode = now.logged(now.step), now.progress.episode
    behaviour = Behaviour(learner.variant.exploration, episode.level)
    if following is not None and following.state == step.s2:
        a2, why2 = following.action, int(following.why)
    else:
        a2, why2 = act(learner, behaviour, step.s2, draws[0])
    t = Transition(step.s, step.a, step.reward, step.s2, a2, False, behaviour)
    update, _ = _learn(learner, memory, Experience(step.number, t, False, episode.alpha), draws, 1)
    facts = Facts(step.episode, step.s, step.a, step.why, step.outcome, step.s2, a2, why2, step.events)
    record(learner, step.number, facts, step.reward, update)
    return now.progress._replace(action=a2, why=why2, draws=now.progress.draws + 1)
