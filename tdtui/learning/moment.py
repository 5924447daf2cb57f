"""A run at one step: what the loop works on, what a checkpoint keeps, and what a screen shows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tdtui.learning.arrows import best_of, to_bits
from tdtui.learning.curve import BUCKET_ENDS, Curve, curve_of
from tdtui.learning.draws import Draws
from tdtui.learning.kernel.choice import draw_start
from tdtui.learning.kernel.data import FACTS, LOG_LENGTH, NO_ACTION, NUMBERS, Log, Position, Tables
from tdtui.learning.step import Step, logged_step
from tdtui.settings import ONE_OVER_N, Settings
from tdtui.world.mdp import Floats, Ints, Mdp, mdp_of
from tdtui.world.model import World


@dataclass(frozen=True, eq=False)
class Moment:
    world: World
    settings: Settings
    tables: Tables
    position: Position
    log: Log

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

    def recent(self, count: int) -> list[Step]:
        """Up to LOG_LENGTH of the latest steps, oldest first."""
        first = max(self.step - min(count, LOG_LENGTH), 0) + 1
        return [logged_step(self.world, self.log, number) for number in range(first, self.step + 1)]

    @cached_property
    def last(self) -> Step | None:
        return logged_step(self.world, self.log, self.step) if self.step else None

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

    def copy(self) -> "Moment":
        # Buckets are only ever appended, so copies share them.
        log = self.log._replace(facts=self.log.facts.copy(), numbers=self.log.numbers.copy())
        return replace(self, tables=Tables(*(table.copy() for table in self.tables)), log=log)  # type: ignore[arg-type]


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


def first_moment(world: World, settings: Settings, tables: Tables) -> Moment:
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
    )
    log = Log(
        np.zeros((LOG_LENGTH, FACTS), np.int64),
        np.zeros((LOG_LENGTH, NUMBERS)),
        BUCKET_ENDS,
        np.zeros(len(BUCKET_ENDS)),
        np.zeros(len(BUCKET_ENDS), np.int64),
    )
    return Moment(world, settings, tables, position, log)
