"""The record of one step, as the loop reported it."""

from dataclasses import dataclass, field
from enum import IntEnum

from tdtui.algorithms.exploration import record
from tdtui.kernel.data import LOG_LENGTH, NO_ACTION
from tdtui.kernel.memory.model import Replays
from tdtui.kernel.memory.returns import Return
from tdtui.kernel.memory.traces import Spread
from tdtui.kernel.memory.two_tables import CoinToss
from tdtui.world import events
from tdtui.world.actions import Action
from tdtui.world.model import Position, World

__all__ = [
    "DEFERRED",
    "LOG_LENGTH",
    "NO_ACTION",
    "UNDECIDED",
    "CoinToss",
    "Replays",
    "Return",
    "Spread",
    "Step",
    "Why",
]

# As a′ of a driven step: the user has yet to choose it, so the update waits.
UNDECIDED = -2
# The event of such a step, which it keeps when the update has been made.
DEFERRED = 1 << 7


class Why(IntEnum):
    GREEDY = record.GREEDY
    TIE = record.TIE
    EXPLORING = record.EXPLORING
    BY_POLICY = record.BY_POLICY
    DRIVEN = record.DRIVEN
    RECORDED = record.RECORDED


@dataclass(frozen=True)
class Step:
    """`s`, `a`, `s2` and `a2` are indexes into the tables; the properties give cells and actions."""

    world: World = field(repr=False, compare=False)
    number: int
    episode: int
    s: int
    a: int
    why: Why
    outcome: int
    s2: int
    a2: int
    why2: Why
    events: int
    reward: float
    gamma: float
    old: float
    ahead: float
    target: float
    td_error: float
    new: float
    alpha: float
    detail: CoinToss | Return | Spread | Replays | None = None  # from a method with a memory

    @property
    def cell(self) -> Position:
        return self.world.position(self.s)

    @property
    def next_cell(self) -> Position:
        return self.world.position(self.s2)

    @property
    def action(self) -> Action:
        return self.world.actions(self.s)[self.a]

    @property
    def next_action(self) -> Action | None:
        """a′, for an algorithm that needs it."""
        return self.world.actions(self.s2)[self.a2] if self.a2 >= 0 else None

    @property
    def terminated(self) -> bool:
        return bool(self.events & events.TERMINATED)

    @property
    def truncated(self) -> bool:
        return bool(self.events & events.TRUNCATED)

    @property
    def ended(self) -> bool:
        return bool(self.events & events.ENDED)

    @property
    def is_waiting(self) -> bool:
        """The agent is being driven, and can't update until it is given a′."""
        return self.a2 == UNDECIDED

    @property
    def has_update(self) -> bool:
        """If not, `old` to `new` mean nothing. An n-step method's first steps only gather rewards."""
        return not self.is_waiting and not (isinstance(self.detail, Return) and not self.detail.updates)
