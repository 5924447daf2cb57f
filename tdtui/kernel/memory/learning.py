"""The memory of a run, and the choice of the method that uses it."""

from typing import NamedTuple

from tdtui.algorithms.record import MemoryKind, Update
from tdtui.kernel.data import Draws, Learner
from tdtui.kernel.memory.model import Model, new_model, plan
from tdtui.kernel.memory.returns import Returns, learn_from_returns, new_returns
from tdtui.kernel.memory.shared import Experience, Journal, change, entry_of, new_journal
from tdtui.kernel.memory.traces import RUNAWAY, Traces, new_traces, spread
from tdtui.kernel.memory.two_tables import TwoTables, learn_double, new_two_tables
from tdtui.kernel.tables import apply_rule
from tdtui.world.mdp import Floats


class Memory(NamedTuple):
    """It has every method's part, so that one compiled loop serves them all. The unused parts are empty."""

    journal: Journal
    two_tables: TwoTables
    returns: Returns
    traces: Traces
    model: Model


def new_memory(kind: MemoryKind, Q: Floats, n_step: int) -> Memory:
    return Memory(
        new_journal(len(Q)),
        new_two_tables(Q if kind is MemoryKind.TWO_TABLES else Q[:0]),
        new_returns(Q.size, 1 << max(n_step, 63).bit_length())
        if kind is MemoryKind.RETURNS
        else new_returns(0, 1),
        new_traces(Q.size if kind is MemoryKind.TRACES else 0),
        new_model(len(Q) if kind is MemoryKind.MODEL else 0, Q.shape[1]),
    )


def learn_with_memory(
    learner: Learner, memory: Memory, experience: Experience, draws: Draws, used: int
) -> tuple[Update, int]:
    """Returns the update to show, and how many draws are now used."""
    kind, journal, t = learner.variant.memory, memory.journal, experience.t
    journal.updated_count[0] = 0
    if kind == MemoryKind.TWO_TABLES:
        update = learn_double(
            learner, memory.two_tables, journal, experience, draws[used] >> 31, draws[used + 1]
        )
        used += 2
    elif kind == MemoryKind.RETURNS:
        update = learn_from_returns(learner, memory.returns, journal, experience)
    else:
        update = apply_rule(learner.variant.rule, learner.tables, t, experience.alpha, learner.rates.gamma)
        if kind == MemoryKind.TRACES:
            update = spread(learner, memory.traces, journal, experience, update)
        else:
            assert kind == MemoryKind.MODEL
            change(learner, journal, experience.step, entry_of(learner, t), update.old, update.new)
            plan(learner, memory.model, journal, experience, draws, used)
            used += 2 * learner.rates.planning
    journal.last_state[0], journal.last_action[0] = -1 if experience.ended else t.s2, t.a2
    return update, used


def has_diverged(update: Update) -> bool:
    return abs(update.td_error) >= RUNAWAY
