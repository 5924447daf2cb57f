"""Step 0 of a run."""

import numpy as np

from tdtui.algorithms.record import MemoryKind
from tdtui.exact.arrows import to_bits
from tdtui.exact.solver import fixed_policy
from tdtui.kernel.data import FACTS, LOG_LENGTH, NO_ACTION, NUMBERS, Episode, Log, Progress, Tables
from tdtui.kernel.draws import RandomStream
from tdtui.kernel.memory.learning import new_memory
from tdtui.kernel.phases import draw_start
from tdtui.runs.batch import Batch
from tdtui.runs.curve import BUCKET_ENDS
from tdtui.runs.state import RunState
from tdtui.settings import ONE_OVER_N, Settings
from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Floats, Ints
from tdtui.world.model import World


def first_tables(world: World, settings: Settings, frozen: Ints | None, states: slice | Ints) -> Tables:
    """The rows of these states, before anything is learnt."""
    available = mdp_of(world).available[states]
    values = np.array([settings.initial_value if cell.value is None else cell.value for cell in world.legend])
    initial = values.astype(float)[world.layout[states]]
    if not settings.learns_q and frozen is None:
        frozen = fixed_policy(world, settings.policy, settings.gamma)
    return Tables(
        Q=np.where(available, initial[:, None], -np.inf),
        V=np.where(world.acts[states], initial, 0.0),
        greedy=to_bits(available) if frozen is None else frozen[states].copy(),
        visits=np.zeros(available.shape, np.int64),
        changed_at=np.zeros(len(available), np.int64),
    )


def opening(
    world: World, settings: Settings, frozen: Ints | None = None, table: Floats | None = None
) -> RunState:
    """`frozen` is π, if the settings' policy is `frozen`. `table` is a Q or a V in place of the initial values."""
    tables = first_tables(world, settings, frozen, slice(None))
    if table is not None and settings.learns_q:
        tables = ranked(tables._replace(Q=np.where(mdp_of(world).available, table, -np.inf)))
    elif table is not None:
        tables = tables._replace(V=np.where(world.acts, table, 0.0))
    return first_state(world, settings, tables)


def rates_at_first(settings: Settings) -> tuple[float, float]:
    """α, and how much the agent explores."""
    alpha = 0.0 if settings.alpha == ONE_OVER_N or settings.batch else float(settings.alpha)
    return alpha, float(settings.level_setting.value(settings))


def first_state(
    world: World, settings: Settings, tables: Tables, bucket_ends: Ints = BUCKET_ENDS
) -> RunState:
    starts = mdp_of(world).starts
    start = int(
        draw_start(starts, int(RandomStream(settings.seed).read(0, 1, 0)[0]) if len(starts) > 1 else 0)
    )
    episode = Episode(0, 0, start, *rates_at_first(settings), 0, 0.0, 0, 0.0)
    progress = Progress(step=0, state=start, action=NO_ACTION, why=0, draws=1, earned=0.0, episode=episode)
    log = Log(
        facts=np.zeros((LOG_LENGTH, FACTS), np.int64),
        numbers=np.zeros((LOG_LENGTH, NUMBERS)),
        bucket_ends=bucket_ends,
        bucket_returns=np.zeros(len(bucket_ends)),
        bucket_steps=np.zeros(len(bucket_ends), np.int64),
    )
    kind = settings.memory
    memory = None if kind is MemoryKind.NONE else new_memory(kind, tables.Q, settings.n_step)
    return RunState(world, settings, tables, progress, log, memory, batch=Batch() if settings.batch else None)


def ranked(tables: Tables) -> Tables:
    """The tables with V and the greedy actions worked out afresh from Q."""
    best = tables.Q.max(axis=1)
    return tables._replace(
        V=np.where(np.isfinite(best), best, 0.0),
        greedy=to_bits((best[:, None] == tables.Q) & np.isfinite(tables.Q)),
    )
