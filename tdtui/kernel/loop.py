"""The one learning loop: act, move, learn, record."""

import math

import numpy as np
from numpy.typing import NDArray

from tdtui.algorithms.rules import Update
from tdtui.kernel.choice import DRAWS, as_index, choose, draw_course, draw_start
from tdtui.kernel.data import (
    ANY_OUTCOME,
    DEFERRED,
    DIVERGED,
    FACTS,
    LOG_LENGTH,
    NO_ACTION,
    NUMBERS,
    RECORDED,
    SARSA,
    UNDECIDED,
    Dynamics,
    ForcedTransition,
    Log,
    Memory,
    Method,
    Position,
    Rates,
    Tables,
    Transition,
    Watch,
)
from tdtui.kernel.remember import RUNAWAY, learn_with_memory
from tdtui.kernel.tables import one_step, step_size, store
from tdtui.kernel.watch import notice
from tdtui.world.events import ENDED, FELL, TERMINATED, TRUNCATED
from tdtui.world.mdp import Floats, Ints


def draws_needed(rates: Rates) -> int:
    """No step takes more than this."""
    return 8 + 2 * rates.planning


def record(
    log: Log, step: int, facts: tuple[int, ...], r: float, alpha: float, gamma: float, update: Update
) -> None:
    slot = step & (LOG_LENGTH - 1)
    for field in range(FACTS):
        log.facts[slot, field] = facts[field]
    numbers = (r, alpha, gamma, update.old, update.ahead, update.target, update.td_error, update.new)
    for field in range(NUMBERS):
        log.numbers[slot, field] = numbers[field]


def decayed(rate: float, decay: float, floor: float) -> float:
    lower = rate * decay
    # Arithmetic on vanishingly small floats is slow, and changes nothing.
    return max(lower if lower > 1e-100 else 0.0, min(floor, rate))


def rms_error(V: Floats, judged: Ints, exact: Floats) -> float:
    total = 0.0
    for index in range(len(judged)):
        total += (V[judged[index]] - exact[index]) ** 2
    return math.sqrt(total / len(judged))


def learn(
    method: Method,
    world: Dynamics,
    tables: Tables,
    memory: Memory | None,
    rates: Rates,
    step: int,
    transition: Transition,
    epsilon: float,
    alpha: float,
    draws: NDArray[np.uint32],
    used: int,
) -> tuple[Update, float, int]:
    """Returns the update, its α, and how many draws are now used."""
    if memory is not None:
        return learn_with_memory(method, world, tables, memory, rates, step, transition, alpha, draws, used)
    s, a = transition[0], transition[1]
    rate = step_size(method, tables, rates, alpha, s, a)
    update = one_step(method, world, tables, transition, epsilon, rate, rates.gamma)
    store(method, tables, step, s, a, update.old, update.new)
    return update, rate, used


def take_steps(
    method: Method,
    world: Dynamics,
    tables: Tables,
    rates: Rates,
    log: Log,
    memory: Memory | None,
    position: Position,
    draws: NDArray[np.uint32],
    last_step: int,
    last_episode: int,
    watch: Watch | None,
    given: ForcedTransition | None,
) -> tuple[Position, int]:
    """Go on until a limit, the end of `draws`, or something watched for. Return where, and what was noticed."""
    # The compiler turns these sizes into constants.
    assert tables.Q.shape[1] == method.actions
    assert tables.visits.shape[1] == method.actions
    assert log.facts.shape[1] == FACTS
    assert log.numbers.shape[1] == NUMBERS
    step, episodes, began, start, s, a, why, drawn, alpha, epsilon, earned = position[:11]
    bucket, bucket_return, cut_off, cut_off_return = position[11:]
    explore_below = int(epsilon * DRAWS)
    deadline = began + world.max_steps
    used = noticed = 0
    last_draw = len(draws) - draws_needed(rates)
    # The log keeps only the last steps, so there is no need to write those that are sure not to be among them.
    most_draws = (
        1 + (method.courses > 1) + method.has_noise + 2 * method.several_starts + (method.rule == SARSA)
    )
    sure_steps = min(last_step - step, last_episode - episodes, last_draw // most_draws)
    log_from = step + sure_steps - LOG_LENGTH if watch is None and memory is None else 0
    while step < last_step and used <= last_draw and not noticed:
        step += 1
        s, used, a2, why2 = as_index(s), as_index(used), NO_ACTION, 0

        # Act. SARSA is bound to the a′ of its last update, if the episode had one.
        if given is not None:
            s, a, why, a2, why2 = given.state, given.action, given.why, given.next_action, given.why
        elif method.rule != SARSA or a == NO_ACTION:
            a, why = choose(method, world, tables, s, explore_below, draws[used])
            used += 1
        a = as_index(a)

        # Move.
        first_outcome = (s * method.actions + a) * method.courses
        course = draw_course(method, world, first_outcome, draws[used])
        used += method.courses > 1
        if given is not None and given.outcome != ANY_OUTCOME:
            course = given.outcome
        outcome = first_outcome + course
        r, s2, events = (
            world.reward[outcome],
            as_index(world.next_state[outcome]),
            as_index(world.events[outcome]),
        )
        if events & FELL and method.several_starts:
            s2 = draw_start(world.starts, draws[used])
            used += 1
        if method.has_noise:
            r += world.reward_sd[outcome] * world.quantiles[draws[used] >> 16]
            used += 1
        if step >= deadline and not events & TERMINATED:
            events |= TRUNCATED
        if given is not None and why == RECORDED:
            r, s2, events = given.reward, given.next_state, given.events
        terminated = events & TERMINATED != 0

        # Learn.
        waits = given is not None and a2 == UNDECIDED and not events & ENDED
        if terminated:
            a2 = NO_ACTION
        elif method.rule == SARSA and a2 < 0 and not waits:
            a2, why2 = choose(method, world, tables, s2, explore_below, draws[used])
            used += 1
        tables.visits[s, a] += 1
        if waits:
            events |= DEFERRED
            update, rate = Update(tables.Q[s, a], 0.0, 0.0, 0.0, tables.Q[s, a]), alpha
        else:
            transition = (s, a, r, s2, a2, events)
            update, rate, used = learn(
                method, world, tables, memory, rates, step, transition, epsilon, alpha, draws, used
            )

        # Record.
        if step > log_from:
            record(
                log,
                step,
                (episodes + 1, s, a, why, course, s2, a2, why2, events),
                r,
                rate,
                rates.gamma,
                update,
            )
        if watch is not None:
            noticed = notice(
                method, world, tables, memory, rates.gamma, watch, (s, why, outcome, r, s2, events), update
            )
        if memory is not None and abs(update.td_error) >= RUNAWAY:
            noticed = DIVERGED
        earned += r
        s, a, why = s2, a2, why2

        if events & ENDED:
            episodes += 1
            bucket_return += earned
            if events & TRUNCATED:
                cut_off, cut_off_return = cut_off + 1, cut_off_return + earned
            if episodes == log.bucket_ends[bucket]:
                log.bucket_returns[bucket] = bucket_return
                log.bucket_steps[bucket] = step
                if len(log.judged):
                    log.bucket_errors[bucket] = rms_error(tables.V, log.judged, log.exact)
                bucket, bucket_return = bucket + 1, 0.0
            began, deadline, earned, a = step, step + world.max_steps, 0.0, NO_ACTION
            s = start = draw_start(world.starts, draws[used])
            used += method.several_starts
            if rates.alpha_decay != 1 or rates.epsilon_decay != 1:
                alpha = decayed(alpha, rates.alpha_decay, 0.0)
                epsilon = decayed(epsilon, rates.epsilon_decay, rates.epsilon_min)
                explore_below = int(epsilon * DRAWS)
            if episodes >= last_episode:
                break
    drawn += used
    reached = Position(
        step,
        episodes,
        began,
        start,
        s,
        a,
        why,
        drawn,
        alpha,
        epsilon,
        earned,
        bucket,
        bucket_return,
        cut_off,
        cut_off_return,
    )
    return reached, noticed
