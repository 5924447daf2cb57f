"""The parts of a step: act, move, learn and record, and the change to the next episode.

A seed's run depends on how draws are spent here. Choosing an action takes one. So do the outcome of a move,
a noisy reward and a start, but only in worlds that have more than one of them.
"""

import math

from tdtui.algorithms.exploration.catalogue import choose
from tdtui.algorithms.exploration.record import Behaviour
from tdtui.algorithms.record import Transition, Update
from tdtui.kernel.data import FACTS, LOG_LENGTH, NUMBERS, Draws, Episode, Facts, Learner, as_index
from tdtui.kernel.tables import apply_rule, step_size, store
from tdtui.world.events import FELL, TERMINATED, TRUNCATED


def act(learner: Learner, behaviour: Behaviour, s: int, draw: int) -> tuple[int, int]:
    """An action, and why it was taken."""
    tables = learner.tables
    a, why = choose(behaviour, tables.Q, s, tables.greedy[s], learner.world.action_count[s], draw)
    return as_index(a), why


def draw_outcome(learner: Learner, s: int, a: int, draw: int) -> int:
    variant, threshold, outcome = learner.variant, learner.world.threshold, 0
    first = as_index((s * variant.actions + a) * variant.outcomes * variant.odds_vary)
    if variant.outcomes == 3:  # The usual slip, spelt out because a loop is slower.
        return int(draw > threshold[first]) + int(draw > threshold[first + 1])
    for each in range(variant.outcomes - 1):
        outcome += draw > threshold[as_index(first + each)]
    return outcome


def draw_start(starts: Draws, draw: int) -> int:
    return as_index(starts[as_index((draw * len(starts)) >> 32)])


def move(
    learner: Learner, s: int, a: int, outcome: int, draws: Draws, used: int
) -> tuple[float, int, int, int]:
    """The reward, the next state and the events. And how many draws are used after that."""
    variant, world = learner.variant, learner.world
    index = as_index((s * variant.actions + a) * variant.outcomes + outcome)
    r, s2, events = world.reward[index], as_index(world.next_state[index]), as_index(world.events[index])
    used += variant.outcomes > 1
    if events & FELL and variant.several_starts:
        s2 = draw_start(world.starts, draws[used])
        used += 1
    if variant.has_noise:
        r += world.reward_sd[index] * world.quantiles[draws[used] >> 16]
        used += 1
    return r, s2, events, used


def with_time_limit(learner: Learner, events: int, steps_in_episode: int) -> int:
    if steps_in_episode >= learner.world.max_steps and not events & TERMINATED:
        return events | TRUNCATED
    return events


def learn(learner: Learner, step: int, t: Transition, alpha: float) -> Update:
    alpha = step_size(learner, alpha, t.s, t.a)
    update = apply_rule(learner.variant.rule, learner.tables, t, alpha, learner.rates.gamma)
    store(learner, step, t.s, t.a, update.old, update.new)
    return update


def record(learner: Learner, step: int, facts: Facts, r: float, update: Update) -> None:
    slot = step & (LOG_LENGTH - 1)
    for field in range(FACTS):
        learner.log.facts[slot, field] = facts[field]
    numbers = (
        r,
        learner.rates.gamma,
        update.old,
        update.ahead,
        update.target,
        update.td_error,
        update.new,
        update.alpha,
    )
    for field in range(NUMBERS):
        learner.log.numbers[slot, field] = numbers[field]


def next_episode(
    learner: Learner, ended: Episode, step: int, earned: float, events: int, draw: int
) -> Episode:
    log, rates = learner.log, learner.rates
    finished, _, _, alpha, level, bucket, bucket_return, cut_off, cut_off_return = ended
    finished, bucket, bucket_return = finished + 1, as_index(bucket), bucket_return + earned
    if events & TRUNCATED:
        cut_off, cut_off_return = cut_off + 1, cut_off_return + earned
    if finished == log.bucket_ends[bucket]:
        log.bucket_returns[bucket], log.bucket_steps[bucket] = bucket_return, step
        if len(log.judged):
            log.bucket_errors[bucket] = rms_error(learner)
        bucket, bucket_return = bucket + 1, 0.0
    if rates.alpha_decay != 1 or rates.level_decay != 1:
        alpha = decayed(alpha, rates.alpha_decay, 0.0)
        level = decayed(level, rates.level_decay, rates.least_level)
    start = draw_start(learner.world.starts, draw)
    return Episode(finished, step, start, alpha, level, bucket, bucket_return, cut_off, cut_off_return)


def decayed(rate: float, decay: float, floor: float) -> float:
    lower = rate * decay
    # Arithmetic on vanishingly small floats is slow, and changes nothing.
    return max(lower if lower > 1e-100 else 0.0, min(floor, rate))


def rms_error(learner: Learner) -> float:
    log, total = learner.log, 0.0
    for index in range(len(log.judged)):
        gap = learner.tables.V[log.judged[index]] - log.exact[index]
        total += gap * gap  # Python's `gap**2` can differ from the compiler's in the last bit.
    return math.sqrt(total / len(log.judged))
