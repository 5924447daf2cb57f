"""The way that a greedy agent would go from the start."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from tdtui.exact.arrows import chances
from tdtui.exact.episodes import MeanEpisode, mean_episode
from tdtui.world import events
from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Floats, Ints, Mdp
from tdtui.world.model import World


class Ending(Enum):
    ENDS = auto()
    LOOPS = auto()
    UNDECIDED = auto()  # it reaches a state where every action ties
    TOO_LONG = auto()


@dataclass(frozen=True)
class Route:
    moves: dict[int, int]  # the action at each state on the way, in order
    ending: Ending
    last: int
    is_certain: bool  # no slip, gust or tie can take the agent another way


def greedy_route(mdp: Mdp, start: int, greedy: Callable[[Ints], Ints], V: Floats, most_states: int) -> Route:
    """Follows the likeliest outcomes. It takes a less likely one only where those never end."""
    certain = not mdp.is_random

    def ways(s: int) -> Iterator[tuple[int, int, int]]:
        nonlocal certain
        bits = int(greedy(np.array([s]))[0])
        certain &= bits & (bits - 1) == 0
        for a in range(mdp.action_count[s]):
            if bits >> a & 1:
                outcomes = mdp.outcomes(s, a)
                outcomes.sort(key=lambda o: (-round(o.probability, 9), -o.reward - V[o.next_state]))
                yield from ((a, outcome.next_state, outcome.events) for outcome in outcomes)

    def is_undecided(s: int) -> bool:
        count = int(mdp.action_count[s])
        if greedy(np.array([s]))[0] != (1 << count) - 1:
            return False
        # Where every action does the same, as at a teleport, there is nothing to decide.
        return any((table[s, :count] != table[s, 0]).any() for table in (mdp.next_state, mdp.reward))

    if is_undecided(start):
        return Route({}, Ending.UNDECIDED, start, False)
    moves: dict[int, int] = {}
    loop: tuple[dict[int, int], int] | None = None
    seen, stack = {start}, [(start, ways(start))]
    while stack:
        s, options = stack[-1]
        if (way := next(options, None)) is None:
            stack.pop()
            moves.pop(s, None)
            continue
        moves[s], s2, bits = way
        if bits & events.TERMINATED:
            return Route(moves, Ending.ENDS, s2, certain)
        if s2 in seen:
            loop = loop or (dict(moves), s2)
        elif is_undecided(s2):
            return Route(moves, Ending.UNDECIDED, s2, False)
        elif len(seen) >= most_states:
            return Route(moves, Ending.TOO_LONG, s2, False)
        else:
            seen.add(s2)
            stack.append((s2, ways(s2)))
    assert loop is not None
    return Route(loop[0], Ending.LOOPS, loop[1], certain)


def worth(world: World, arrows: bytes, start: int, gamma: float) -> MeanEpisode:
    """What following the greedy arrows from the start comes to, with ties broken at random."""
    mdp = mdp_of(world)
    policy = chances(mdp, np.frombuffer(arrows, np.int64))
    return mean_episode(mdp, policy, np.array([start]), gamma, world.max_steps)
