"""Turning random bits into choices.

A seed's run depends on every line here. A draw is 32 random bits. Choosing an action takes one;
so does the course of a move, and a start, but only in worlds that have more than one.
"""

import numpy as np
from numpy.typing import NDArray

from tdtui.kernel.data import BY_POLICY, EXPLORING, GREEDY, TD0, TIE, Dynamics, Method, Tables

DRAWS = 2**32


def as_index(number: int) -> int:
    """The same number, now plainly not negative: the compiler drops its checks for `a[-1]`."""
    return number & 0xFFFFFFFF


def lowest_bit(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def remainder(draw: int, count: int) -> int:
    return draw % count


def any_of(method: Method, bits: int, draw: int) -> int:
    """One of the set bits, each as likely as the others. Counting avoids unpredictable branches."""
    count = 0
    for action in range(len(method.row)):
        count += (bits >> action) & 1
    wanted = remainder(draw, count)
    chosen = seen = 0
    for action in range(len(method.row)):
        seen += (bits >> action) & 1
        chosen += seen <= wanted
    return chosen


def choose(
    method: Method, world: Dynamics, tables: Tables, s: int, explore_below: int, draw: int
) -> tuple[int, int]:
    """With chance ε any action, or else a greedy one or one of π's. And the reason for it."""
    follows_policy = method.rule == TD0
    if draw < explore_below:
        return remainder(draw, world.action_count[s]), EXPLORING
    bits = tables.greedy[s]
    if bits & (bits - 1) == 0:
        return lowest_bit(bits), BY_POLICY if follows_policy else GREEDY
    return any_of(method, bits, draw), BY_POLICY if follows_policy else TIE


def draw_course(method: Method, world: Dynamics, first_outcome: int, draw: int) -> int:
    course = 0
    for k in range(method.courses - 1):
        course += draw > world.threshold[first_outcome * method.odds_vary + k]
    return course


def draw_start(starts: NDArray[np.uint32], draw: int) -> int:
    return as_index(starts[(draw * len(starts)) >> 32])
