"""Noticing, on the very transition, what a run was told to stop at."""

from tdtui.algorithms.rules import Update
from tdtui.kernel.data import (
    ENTERED,
    EXPLORED,
    EXPLORING,
    FLIPPED,
    REWARDED,
    SOLVED,
    SURPRISED,
    TD0,
    TOUCHED,
    Dynamics,
    Memory,
    Method,
    Tables,
    Watch,
)
from tdtui.world.events import BUMPED, FELL, TERMINATED

# Sums of the same terms in another order must still tie.
TIE_TOLERANCE = 1e-12


def look_ahead_arrows(
    method: Method, world: Dynamics, tables: Tables, gamma: float, watch: Watch, s: int
) -> int:
    best = -float("inf")
    for a in range(world.action_count[s]):
        expected = 0.0
        for course in range(method.courses):
            outcome = (s * method.actions + a) * method.courses + course
            ahead = 0.0 if world.events[outcome] & TERMINATED else tables.V[world.next_state[outcome]]
            if world.events[outcome] & FELL:
                ahead = 0.0
                for start in world.starts:
                    ahead += tables.V[start] / len(world.starts)
            expected += watch.probability[outcome] * (world.reward[outcome] + gamma * ahead)
        watch.values[a] = expected
        best = max(best, expected)
    bits = 0
    for a in range(world.action_count[s]):
        bits |= (watch.values[a] >= best - TIE_TOLERANCE * abs(best)) << a
    return bits


def route_is_optimal(method: Method, world: Dynamics, watch: Watch) -> bool:
    """Whether every arrow that a greedy agent can meet is an optimal one."""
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
            for choice in range(method.actions * method.courses):
                outcome = s * method.actions * method.courses + choice
                taken = (watch.arrows[s] >> (choice // method.courses)) & 1 and watch.probability[outcome] > 0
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


def see_change(method: Method, world: Dynamics, tables: Tables, gamma: float, watch: Watch, s: int) -> int:
    if method.rule != TD0:
        return see_arrows(watch, s, tables.greedy[s])
    seen = 0
    for index in range(watch.first_source[s], watch.first_source[s + 1]):
        source = watch.sources[index]
        seen |= see_arrows(watch, source, look_ahead_arrows(method, world, tables, gamma, watch, source))
    return seen


def notice(
    method: Method,
    world: Dynamics,
    tables: Tables,
    memory: Memory | None,
    gamma: float,
    watch: Watch,
    transition: tuple[int, int, int, float, int, int],
    update: Update,
) -> int:
    s, why, outcome, r, s2, seen = transition
    seen |= EXPLORED * (why == EXPLORING)
    seen |= REWARDED * (r > 0 or (r != 0 and r != watch.step_reward and not seen & BUMPED))
    seen |= ENTERED * ((s2 == watch.state and s2 != s) or watch.crossing[outcome])
    seen |= SURPRISED * (abs(update.td_error) > watch.td_error)
    if watch.events & (FLIPPED | SOLVED):
        if memory is not None:
            for index in range(memory.marks[TOUCHED]):
                seen |= see_change(method, world, tables, gamma, watch, memory.touched[index])
        elif update.new != update.old:
            seen |= see_change(method, world, tables, gamma, watch, s)
        if seen & watch.events & SOLVED and not route_is_optimal(method, world, watch):
            seen &= ~SOLVED
    return seen & watch.events
