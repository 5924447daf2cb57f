"""Steps that come from outside the loop: from the user's hand, from a file, or from another learner."""

from tdtui.algorithms.exploration.record import Behaviour
from tdtui.algorithms.record import Transition
from tdtui.errors import TdtuiError, by_name, look_up
from tdtui.kernel.data import NO_ACTION, Draws, Facts, Learner, Progress
from tdtui.kernel.forced import ANY_OUTCOME, ForcedTransition, forced_in, learn_from
from tdtui.kernel.memory.learning import Memory
from tdtui.kernel.memory.shared import Experience
from tdtui.kernel.phases import act, record
from tdtui.runs.state import RunState
from tdtui.runs.step import DEFERRED, UNDECIDED, Step, Why
from tdtui.settings import Settings
from tdtui.world.moves import move_outcomes

__all__ = ["ANY_OUTCOME", "ForcedTransition", "driven", "forced_in", "make_waiting_update", "repeated"]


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
    update, _ = learn_from(learner, memory, Experience(step.number, t, False, episode.alpha), draws, 1)
    facts = Facts(step.episode, step.s, step.a, step.why, step.outcome, step.s2, a2, why2, step.events)
    record(learner, step.number, facts, step.reward, update)
    return now.progress._replace(action=a2, why=why2, draws=now.progress.draws + 1)
