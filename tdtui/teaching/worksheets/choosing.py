"""Chooses a worksheet's table and transitions, so that every sheet tests the same things."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tdtui.algorithms.rules import nudge
from tdtui.errors import TdtuiError
from tdtui.runs.opening import opening
from tdtui.runs.run import Compile, Run
from tdtui.runs.step import Step
from tdtui.settings import Settings
from tdtui.world import events
from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Floats
from tdtui.world.model import World

LONGEST_WARM_UP = 20_000_000
POOL = 4000  # steps to choose among
TRIES = 3000
# The pool comes from an agent that explores at least this much, so that it meets falls and odd next actions.
LEAST_EPSILON = 0.3
# If the table has learnt too little to make a good sheet, the warm-up is doubled up to this many times.
MOST_DOUBLINGS = 6
# Two answers must differ by this much, so that rounding can't hide it.
CLEAR_GAP = 0.005


class Exercise(NamedTuple):
    table: Floats  # Q or V, rounded
    steps: list[Step]  # Only their transitions count, and for Q their a′


class Traits(NamedTuple):
    """Of some transitions."""

    separating: int  # where SARSA's and Q-learning's answers differ
    reusing: int  # that need a value which an earlier one has changed
    idle: int  # with nothing to work out, since δ is 0
    falls: int
    terminals: int


def _traits(steps: Sequence[Step], rows: list[list[float]], settings: Settings) -> Traits:
    changed: dict[int, list[float]] = {}
    updated: set[tuple[int, int]] = set()
    separating = reusing = idle = 0
    alpha, learns_q, is_sarsa = float(settings.alpha), settings.learns_q, settings.method.needs_next_action
    for step in steps:
        a, ahead = (
            step.a if learns_q else 0,
            [0.0] if step.terminated else changed.get(step.s2, rows[step.s2]),
        )
        taken, best = step.a2 if learns_q and not step.terminated else 0, ahead.index(max(ahead))
        used, row = taken if is_sarsa else best, changed.get(step.s, rows[step.s]).copy()
        update = nudge(row[a], step.reward, ahead[used], alpha, settings.gamma)
        separating += alpha * settings.gamma * (ahead[best] - ahead[taken]) >= CLEAR_GAP
        reusing += (step.s, a) in updated or (not step.terminated and (step.s2, used) in updated)
        idle += abs(update.td_error) < 1e-9
        row[a], changed[step.s] = update.new, row
        updated.add((step.s, a))
    falls = sum(bool(step.events & events.FELL) for step in steps)
    return Traits(separating, reusing, idle, falls, sum(step.terminated for step in steps))


def _flaws(found: Traits, wanted: Traits) -> tuple[int, int]:
    """What a sheet lacks, and how far it is from being as hard as the others."""
    lacks = 2 * (wanted.separating > 0 == found.separating) + 2 * (wanted.terminals > 0 == found.terminals)
    lacks += wanted.falls > 0 == found.falls
    return lacks, sum(abs(have - want) for have, want in zip(found, wanted, strict=True))


def _pool(world: World, settings: Settings, table: Floats) -> list[Step]:
    """SARSA's steps have an a′, whichever algorithm the sheet is for."""
    if settings.learns_q:
        explorer = {"algorithm": "sarsa", "exploration": "epsilon-greedy", "epsilon-decay": 1}
        settings = settings.changed({**explorer, "epsilon": max(settings.epsilon, LEAST_EPSILON)})
    run = Run.starting_at(opening(world, settings, table=table), Compile.WHEN_WORTH_IT)
    steps = list(run.trace(steps=POOL))
    if not run.episodes:  # The end is far away, so only the steps just before it are added.
        steps += run.learn(episodes=1, steps=LONGEST_WARM_UP).now.recent()
    return steps


def _unlearn_endings(table: Floats, pool: Sequence[Step]) -> None:
    """The last step's value is soon exactly its reward, which would leave nothing to work out."""
    for step in pool:
        entry = (step.s, step.a)[: table.ndim]
        if step.terminated and table[entry] == step.reward:
            table[entry] = round(0.6 * step.reward, 2)


def _best_of(
    world: World, settings: Settings, table: Floats, count: int
) -> tuple[tuple[int, int], list[Step]]:
    """Two stretches of steps: one from anywhere, and one that ends an episode."""
    pool, chance = _pool(world, settings, table), random.Random(settings.seed)
    _unlearn_endings(table, pool)
    has_falls = bool((mdp_of(world).events[world.acts] & events.FELL).any())
    second = (count + 1) // 2
    ends = [index + 1 for index, step in enumerate(pool) if step.terminated and index >= second]
    wanted = Traits(
        separating=max(count // 3, count > 1) if settings.learns_q else 0,
        reusing=count // 4,
        idle=0,
        falls=int(has_falls and count > 2),
        terminals=int(bool(ends)),
    )
    best: tuple[tuple[int, int], list[Step]] | None = None
    rows = table.reshape(len(table), -1).tolist()
    # Falls are rare, so the first stretch is taken from around one.
    falls = [
        index
        for index, step in enumerate(pool)
        if step.events & events.FELL and count <= index < len(pool) - count
    ]
    for _ in range(TRIES):
        first = chance.randrange(len(pool) - count)
        if wanted.falls and falls:
            first = chance.choice(falls) - chance.randrange(count - second)
        end = chance.choice(ends or range(second, len(pool)))
        steps = pool[first : first + count - second] + pool[end - second : end]
        if len({step.number for step in steps}) == count:
            flaws = _flaws(_traits(steps, rows, settings), wanted)
            best = min(best or (flaws, steps), (flaws, steps), key=lambda each: each[0])
            if not any(flaws):
                break
    assert best is not None
    return best


def chosen_exercise(world: World, settings: Settings, count: int, warm_up: int) -> Exercise:
    learner, found = Run.starting_at(opening(world, settings), Compile.WHEN_WORTH_IT), []
    if warm_up and learner.learn(episodes=warm_up, steps=LONGEST_WARM_UP).episodes < warm_up:
        raise TdtuiError(f"the warm-up would take over {LONGEST_WARM_UP:,} steps. Lower --warm-up.")
    for _ in range(MOST_DOUBLINGS + 1):
        learnt = learner.now.Q if settings.learns_q else learner.now.V
        table = np.where(np.abs(learnt) < 1, learnt.round(2), learnt.round(1)) + 0.0
        flaws, steps = _best_of(world, settings, table, count)
        found.append((flaws, Exercise(table, steps)))
        if flaws <= (0, count // 6) or not warm_up:
            break
        learner.learn(episodes=learner.episodes, steps=LONGEST_WARM_UP // MOST_DOUBLINGS)
    return min(found, key=lambda each: each[0])[1]
