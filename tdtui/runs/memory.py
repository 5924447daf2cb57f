"""Choosing the method that some settings ask for, and making and reading its memory."""

from typing import NamedTuple

import numpy as np

from tdtui.kernel import data
from tdtui.kernel.data import FIRST, HELD, LOG_LENGTH, Memory, Method, Rates, Tables
from tdtui.settings import ONE_OVER_N, Algorithm, Settings, Traces
from tdtui.world.mdp import Floats, Mdp

_RULES = {
    Algorithm.TD0: data.TD0,
    Algorithm.SARSA: data.SARSA,
    Algorithm.Q_LEARNING: data.Q_LEARNING,
    Algorithm.EXPECTED_SARSA: data.EXPECTED_SARSA,
    Algorithm.DOUBLE_Q: data.Q_LEARNING,
    Algorithm.MONTE_CARLO: data.TD0,
}


class Detail(NamedTuple):
    """What a method with a memory adds to a step's record. The fields mean, by method:

    ========  ==========================  =================  =====================  ==============
    method    updates                     span               gathered               weight
    ========  ==========================  =================  =====================  ==============
    n-step    made on this step           rewards waited     their discounted sum   γ to the span
    traces    entries with a trace        1 if they were cut                        this entry's
    planning  replayed                    of those, changed  the largest change
    double Q                              a*                                        table 1 or 2
    ========  ==========================  =================  =====================  ==============
    """

    s: int  # the entry whose update is shown
    a: int
    updates: int
    span: int
    gathered: float
    weight: float


def memory_kind(settings: Settings) -> int:
    wanted = {
        data.TWINS: settings.algorithm is Algorithm.DOUBLE_Q,
        data.N_STEP: settings.algorithm is Algorithm.MONTE_CARLO or settings.n_step > 1,
        data.TRACES: settings.lambda_ > 0,
        data.PLANNING: settings.planning > 0,
    }
    return next((kind for kind, is_wanted in wanted.items() if is_wanted), data.NO_MEMORY)


def updates_a_step(settings: Settings, traces: int = 0) -> int:
    """Roughly: it measures how dear a step is."""
    return settings.n_step + settings.planning + (traces + 16) * (settings.lambda_ > 0)


def method_for(settings: Settings, mdp: Mdp) -> Method:
    _, actions, outcomes = mdp.reward.shape
    return Method(
        _RULES[settings.algorithm],
        memory_kind(settings),
        actions,
        outcomes,
        mdp.reward_sd is not None,
        mdp.odds_vary,
        len(mdp.starts) > 1,
        (0,) * actions,
    )


def rates_for(settings: Settings) -> Rates:
    return Rates(
        gamma=float(settings.gamma),
        by_count=settings.alpha == ONE_OVER_N,
        alpha_decay=float(settings.alpha_decay),
        epsilon_decay=float(settings.epsilon_decay),
        epsilon_min=float(settings.epsilon_min),
        n_step=2**62 if settings.algorithm is Algorithm.MONTE_CARLO else settings.n_step,
        trace_decay=float(settings.lambda_),
        replacing=settings.traces is Traces.REPLACING,
        planning=settings.planning,
    )


def first_memory(settings: Settings, tables: Tables) -> Memory | None:
    kind, (states, actions) = memory_kind(settings), tables.Q.shape
    if kind == data.NO_MEMORY:
        return None
    entries = states * actions
    slots = {data.N_STEP: 1 << max(settings.n_step, 63).bit_length(), data.TWINS: 1}.get(kind, entries)
    twin = tables.Q if kind == data.TWINS else tables.Q[:1]
    return Memory(
        marks=np.array([0, 0, -1, 0, 0]),
        keys=np.zeros(slots, np.int64),
        amounts=np.zeros(slots),
        sums=np.zeros((slots if kind == data.N_STEP else 1, 2)),
        counts=np.zeros({data.N_STEP: entries, data.TWINS: 2 * entries}.get(kind, 1), np.int64),
        first=twin.copy(),
        second=twin.copy(),
        tried=np.zeros(states if kind == data.PLANNING else 1, np.int64),
        outcomes=np.zeros(entries if kind == data.PLANNING else 1, np.int64),
        touched=np.zeros(states, np.int64),
        touched_at=np.zeros(states, np.int64),
        details=np.zeros((LOG_LENGTH, 5)),
    )


def enlarged(memory: Memory) -> Memory:
    """Twice the room for waiting steps: Monte Carlo holds a whole episode."""
    keys = np.tile(np.roll(memory.keys, -memory.marks[FIRST]), 2)
    amounts = np.tile(np.roll(memory.amounts, -memory.marks[FIRST]), 2)
    memory.marks[FIRST] = 0
    return memory._replace(keys=keys, amounts=amounts, sums=np.zeros((len(keys), 2)))


def detail_of(memory: Memory, step: int, actions: int) -> Detail:
    key, updates, span, gathered, weight = memory.details[step % LOG_LENGTH].tolist()
    return Detail(*divmod(int(key), actions), int(updates), int(span), gathered, weight)


def traces_of(memory: Memory, shape: tuple[int, ...]) -> Floats:
    """[state, action]: the traces that the last update used."""
    traces, held = np.zeros(shape), memory.marks[HELD]
    traces.ravel()[memory.keys[:held]] = memory.amounts[:held]
    return traces
