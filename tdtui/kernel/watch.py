"""Noticing, on the very transition, what a run was told to stop at."""

from typing import NamedTuple

import numpy as np

from tdtui.algorithms.exploration.record import EXPLORING
from tdtui.algorithms.record import Update
from tdtui.kernel.data import Facts, Learner
from tdtui.kernel.memory.learning import Memory
from tdtui.world.events import BUMPED, FELL, TERMINATED
from tdtui.world.mdp import TIE_TOLERANCE, Flags, Floats, Ints

# What can be noticed, besides the world's own events.
FLIPPED, EXPLORED, REWARDED, SURPRISED, ENTERED, SOLVED, DIVERGED = (1 << bit for bit in range(8, 15))


class Watch(NamedTuple):
    """When to stop early, and the working space that it takes to tell."""

    events: int
    td_error: float
    step_reward: float
    state: int
    crossing: Flags  # the outcomes that land on `state` and are carried on from there
    arrows: Ints  # the greedy arrows as last seen; for TD(0), those of the look-ahead
    probability: Floats
    sources: Ints  # sources[first_source[s]:first_source[s + 1]] look ahead to s
    first_source: Ints
    optimal: Ints
    searched: Ints  # the latest search to reach each state; its last entry counts the searches
    stack: Ints
    values: Floats


_INTS, _FLOATS = np.zeros(0, np.int64), np.zeros(0)
NO_WATCH = Watch(
    0, np.inf, 0.0, -1, np.zeros(0, bool), _INTS, _FLOATS, _INTS, _INTS, _INTS, _INTS, _INTS, _FLOATS
)


def look_ahead_arrows(learner: Learner, watch: Watch, s: int) -> int:
    variant, world, tables, rates, _ = learner
    best = -float("inf")
    for a in range(world.action_count[s]):
        expected = 0.0
        for each in range(variant.outcomes):
            outcome = (s * variant.actions + a) * variant.outcomes + each
            ahead = 0.0 if world.events[outcome] & TERMINATED else tables.V[world.next_state[outcome]]
            if world.events[outcome] & FELL:
                ahead = 0.0
                for start in world.starts:
                    ahead += tables.V[start] / len(world.starts)
            expected += watch.probability[outcome] * (world.reward[outcome] + rates.gamma * ahead)
        watch.values[a] = expected
        best = max(best, expected)
    bits = 0
    for a in range(world.action_count[s]):
        bits |= (watch.values[a] >= best - TIE_TOLERANCE * abs(best)) << a
    return bits


def route_is_optimal(learner: Learner, watch: Watch) -> bool:
    """Whether every arrow that a greedy agent can meet is an optimal one."""
    variant, world = learner.variant, learner.world
    watch.searched[-1] += 1
    search = watch.searched[-1]
    for start in world.starts:
        watch.stack[0], size = start, 1
        while size:
            size -= 1
            s = watch.stack[size]
            watch.searched[s] = search
            if watch.arrows[s] & ~watch.optimal[s]:
                return False
            for choice in range(variant.actions * variant.outcomes):
                outcome = s * variant.actions * variant.outcomes + choice
                taken = (watch.arrows[s] >> (choice // variant.outcomes)) & 1 and watch.probability[
                    outcome
                ] > 0
                s2 = world.next_state[outcome]
                if taken and not world.events[outcome] & TERMINATED and watch.searched[s2] != search:
                    watch.searched[s2] = search
                    watch.stack[size] = s2
                    size += 1
    return True


def see_arrows(watch: Watch, s: int, arrows: int) -> int:
    """FLIPPED if the arrows at `s` have changed, and SOLVED too if that could have made the route optimal."""
    if arrows == watch.arrows[s]:
        return 0
    watch.arrows[s] = arrows
    return FLIPPED | SOLVED if watch.searched[s] == watch.searched[-1] else FLIPPED


def see_change(learner: Learner, watch: Watch, s: int) -> int:
    if learner.variant.learns_q:
        return see_arrows(watch, s, learner.tables.greedy[s])
    seen = 0
    for index in range(watch.first_source[s], watch.first_source[s + 1]):
        source = watch.sources[index]
        seen |= see_arrows(watch, source, look_ahead_arrows(learner, watch, source))
    return seen


def notice(
    learner: Learner, memory: Memory | None, watch: Watch, facts: Facts, r: float, update: Update
) -> int:
    index = (facts.s * learner.variant.actions + facts.a) * learner.variant.outcomes + facts.outcome
    seen = facts.events
    seen |= EXPLORED * (facts.why == EXPLORING)
    seen |= REWARDED * (r > 0 or (r != 0 and r != watch.step_reward and not seen & BUMPED))
    seen |= ENTERED * ((facts.s2 == watch.state and facts.s2 != facts.s) or watch.crossing[index])
    seen |= SURPRISED * (abs(update.td_error) > watch.td_error)
    if watch.events & (FLIPPED | SOLVED):
        if memory is not None:
            for each in range(memory.journal.updated_count[0]):
                seen |= see_change(learner, watch, memory.journal.updated[each])
        elif update.new != update.old:
            seen |= see_change(learner, watch, facts.s)
        if seen & watch.events & SOLVED and not route_is_optimal(learner, watch):
            seen &= ~SOLVED
    return seen & watch.events
