"""A run at one step: what the loop works on, what a checkpoint keeps, and what a screen shows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tdtui.exact.arrows import best_of, to_bits
from tdtui.kernel.choice import draw_start
from tdtui.kernel.data import FACTS, LOG_LENGTH, NO_ACTION, NUMBERS, Log, Memory, Position, Tables
from tdtui.kernel.draws import Draws
from tdtui.runs.curve import BUCKET_ENDS, Curve, curve_of
from tdtui.runs.memory import detail_of, first_memory
from tdtui.runs.step import Step, logged_step
from tdtui.settings import ONE_OVER_N, Settings
from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Floats, Ints, Mdp
from tdtui.world.model import World


@dataclass(frozen=True, eq=False)
class RunState:
    world: World
    settings: Settings
    tables: Tables
    position: Position
    log: Log
    memory: Memory | None
    # Worlds that edits have replaced, each with the last step taken in it. The log's older steps need them.
    earlier: tuple[tuple[int, World], ...] = ()

    @property
    def mdp(self) -> Mdp:
        return mdp_of(self.world)

    @property
    def step(self) -> int:
        return self.position.step

    @property
    def learns_q(self) -> bool:
        return self.settings.algorithm.learns_q

    @property
    def live_settings(self) -> Settings:
        """The settings, with α and ε where their schedules have brought them."""
        live = replace(self.settings, epsilon=self.position.epsilon)
        return live if live.alpha == ONE_OVER_N else replace(live, alpha=self.position.alpha)

    def logged(self, number: int) -> Step:
        world = next((world for last, world in self.earlier if number <= last), self.world)
        detail = self.memory and detail_of(self.memory, number, world.most_actions)
        return logged_step(world, self.log, number, detail)

    def recent(self, count: int) -> list[Step]:
        """Up to LOG_LENGTH of the latest steps, oldest first."""
        first = max(self.step - min(count, LOG_LENGTH), 0) + 1
        return [self.logged(number) for number in range(first, self.step + 1)]

    @cached_property
    def last(self) -> Step | None:
        return self.logged(self.step) if self.step else None

    @cached_property
    def curve(self) -> Curve:
        return curve_of(self.log, self.position)

    def action_values(self, states: slice | Ints = slice(None)) -> Floats:
        """Q, or for TD(0) the one-step look-ahead on V."""
        if self.learns_q:
            return self.tables.Q[states]
        return self.mdp.look_ahead(self.tables.V, self.settings.gamma, states)

    def greedy(self, states: slice | Ints = slice(None)) -> Ints:
        return self.tables.greedy[states] if self.learns_q else best_of(self.action_values(states))

    @property
    def size(self) -> int:
        """The bytes that a copy takes."""
        return sum(
            array.nbytes for array in (*self.tables, *(self.memory or ()), self.log.facts, self.log.numbers)
        )

    def copy(self) -> "RunState":
        # Buckets are only ever appended, so copies share them.
        log = self.log._replace(facts=self.log.facts.copy(), numbers=self.log.numbers.copy())
        tables = Tables._make(table.copy() for table in self.tables)
        memory = self.memory and Memory._make(array.copy() for array in self.memory)
        return RunState(self.world, self.settings, tables, self.position, log, memory, self.earlier)


def first_tables(world: World, settings: Settings, policy: Ints | None) -> Tables:
    available = mdp_of(world).available
    initial = world.each(lambda cell: settings.initial_value if cell.value is None else cell.value, float)
    return Tables(
        Q=np.where(available, initial[:, None], -np.inf),
        V=np.where(world.acts, initial, 0.0),
        greedy=to_bits(available) if policy is None else policy.copy(),
        visits=np.zeros(available.shape, np.int64),
        changed_at=np.zeros(len(available), np.int64),
    )


def first_state(
    world: World, settings: Settings, tables: Tables, bucket_ends: Ints = BUCKET_ENDS
) -> RunState:
    starts = mdp_of(world).starts
    start = int(draw_start(starts, int(Draws(settings.seed).read(0, 1, 0)[0]) if len(starts) > 1 else 0))
    position = Position(
        step=0,
        episodes=0,
        episode_began=0,
        start=start,
        state=start,
        action=NO_ACTION,
        why=0,
        draws=1,
        alpha=0.0 if settings.alpha == ONE_OVER_N else float(settings.alpha),
        epsilon=float(settings.epsilon),
        episode_return=0.0,
        bucket=0,
        bucket_return=0.0,
        cut_off=0,
        cut_off_return=0.0,
    )
    log = Log(
        np.zeros((LOG_LENGTH, FACTS), np.int64),
        np.zeros((LOG_LENGTH, NUMBERS)),
        bucket_ends,
        np.zeros(len(bucket_ends)),
        np.zeros(len(bucket_ends), np.int64),
        np.zeros(0),
        np.zeros(0, np.int64),
        np.zeros(0),
    )
    return RunState(world, settings, tables, position, log, first_memory(settings, tables))


def ranked(tables: Tables) -> Tables:
    """The tables with V and the greedy actions worked out afresh from Q."""
    best = tables.Q.max(axis=1)
    return tables._replace(
        V=np.where(np.isfinite(best), best, 0.0),
        greedy=to_bits((best[:, None] == tables.Q) & np.isfinite(tables.Q)),
    )


def starting_with(first: RunState, table: Floats) -> RunState:
    """Step 0 with this Q, or for TD(0) this V, in place of the initial values."""
    if first.learns_q:
        tables = ranked(first.tables._replace(Q=np.where(first.mdp.available, table, -np.inf)))
    else:
        tables = first.tables._replace(V=np.where(first.world.acts, table, 0.0))
    return first_state(first.world, first.settings, tables)
