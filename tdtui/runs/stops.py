"""Things that a run can be told to stop at."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tdtui.errors import TdtuiError
from tdtui.exact.solver import Solution, policy_values
from tdtui.kernel import watch as noticed
from tdtui.kernel.watch import NO_WATCH, Watch, route_is_optimal
from tdtui.runs.loop_source import learner_of
from tdtui.runs.state import RunState
from tdtui.world import events
from tdtui.world.mdp import Flags, Ints
from tdtui.world.moves import landings, move_outcomes


@dataclass(frozen=True)
class Stop:
    name: str
    events: int
    meaning: str
    is_possible: Callable[[RunState], object] = lambda now: True
    obstacle: str = ""


def _happens(bits: int) -> Callable[[RunState], object]:
    return lambda now: (now.mdp.events[now.world.acts] & bits).any()


def _slips(now: RunState) -> bool:
    return bool(_happens(events.SLIPPED)(now)) and not now.recording


def _pays(now: RunState) -> bool:
    reward, plain = now.mdp.reward, (now.mdp.events & events.BUMPED > 0)
    return bool(((reward > 0) | (reward != 0) & (reward != now.world.step_reward) & ~plain).any())


STOPS = (
    Stop("reward", noticed.REWARDED, "a reward other than the cost of moving", _pays, "this world pays none"),
    Stop("end", events.ENDED, "the end of an episode"),
    Stop("fall", events.FELL, "a fall", _happens(events.FELL), "this world has no cliff"),
    Stop(
        "explore",
        noticed.EXPLORED,
        "an exploring move",
        lambda now: now.progress.episode.level or now.recording,
        "the agent explores only with ε above 0",
    ),
    Stop("slip", events.SLIPPED, "a slip", _slips, "this world has no slip, or a recording doesn't show it"),
    Stop("flip", noticed.FLIPPED, "a change in the greedy arrows"),
    Stop("delta", noticed.SURPRISED, "a TD error larger than the threshold"),
    Stop("cell", noticed.ENTERED, "the agent entering the chosen cell"),
    Stop("optimal", noticed.SOLVED, "an optimal greedy route"),
)


def watch_for(
    stop: Stop, now: RunState, td_error: float = np.inf, state: int = -1, best: Solution | None = None
) -> Watch:
    if not stop.is_possible(now):
        raise TdtuiError(f"{stop.meaning} can't come: {stop.obstacle}. Choose something else to run until.")
    mdp, states = now.mdp, len(now.world.layout)
    follows_arrows = stop.events & (noticed.FLIPPED | noticed.SOLVED)
    nothing = NO_WATCH.arrows
    sources, first_source = _sources(now) if follows_arrows and not now.learns_q else (nothing, nothing)
    return Watch(
        events=stop.events,
        td_error=float(td_error),
        step_reward=now.world.step_reward,
        state=state,
        crossing=_crossing(now, state),
        arrows=now.greedy().copy() if follows_arrows else nothing,
        probability=mdp.probability.flatten() if follows_arrows else np.zeros(0),
        sources=sources,
        first_source=first_source,
        optimal=nothing if best is None else best.arrows,
        searched=np.zeros(states + 1, np.int64),
        stack=np.zeros(states + 1, np.int64),
        values=np.zeros(mdp.reward.shape[1]),
    )


def _crossing(now: RunState, state: int) -> Flags:
    world = now.world
    crossing = np.zeros(now.mdp.reward.shape, bool)
    if state >= 0 and not world.acts[state]:
        for a, action in enumerate(world.moves):
            for k, outcome in enumerate(move_outcomes(world, action)):
                crossing[:, a, k] = landings(world, outcome, np.arange(len(world.layout)))[0] == state
        crossing &= now.mdp.events & (events.FELL | events.TELEPORTED) > 0
    return crossing.ravel()


def _sources(now: RunState) -> tuple[Ints, Ints]:
    """For each state, the states whose look-ahead reads its value."""
    mdp, states = now.mdp, len(now.world.layout)
    live = mdp.available[:, :, None] & (mdp.probability > 0)
    source = np.broadcast_to(np.arange(states)[:, None, None], live.shape)
    fallers = np.unique(source[live & (mdp.events & events.FELL > 0)])
    pairs = [
        mdp.next_state[live].astype(int) * states + source[live],
        mdp.starts[:, None].astype(int) * states + fallers,
    ]
    target, sources = np.divmod(np.unique(np.concatenate(pairs, axis=None)), states)
    return sources, np.searchsorted(target, np.arange(states + 1))


def arrows_are_optimal(now: RunState, watch: Watch) -> bool:
    return route_is_optimal(learner_of(now), watch)


def earns_the_optimum(now: RunState, best: Solution) -> bool:
    """At γ = 1, optimal arrows can still form a loop that never collects."""
    starts = now.world.starts
    if best.gamma < 1:
        return True
    return bool(np.allclose(policy_values(now.world, now.greedy(), 1).values[starts], best.values[starts]))
