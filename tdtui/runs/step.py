"""The record of one step, as the loop reported it."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from tdtui.algorithms.exploration import record
from tdtui.kernel.data import DEFERRED, LOG_LENGTH, NO_ACTION, UNDECIDED
from tdtui.kernel.memory.model import Replays
from tdtui.kernel.memory.returns import Return
from tdtui.kernel.memory.traces import Spread
from tdtui.kernel.memory.two_tables import CoinToss
from tdtui.pictured import Pictured
from tdtui.settings import Settings
from tdtui.world import events
from tdtui.world.actions import Action
from tdtui.world.model import Position, World

__all__ = [
    "DEFERRED",
    "LOG_LENGTH",
    "NO_ACTION",
    "UNDECIDED",
    "BatchUpdate",
    "Check",
    "CoinToss",
    "Replays",
    "Return",
    "Spread",
    "Step",
    "Theirs",
    "Why",
]


class Why(IntEnum):
    GREEDY = record.GREEDY
    TIE = record.TIE
    EXPLORING = record.EXPLORING
    BY_POLICY = record.BY_POLICY
    DRIVEN = record.DRIVEN
    RECORDED = record.RECORDED


class Check(IntEnum):
    """What became of a step of somebody's program."""

    NO_UPDATE = 0
    RIGHT = 1
    WRONG = 2  # in its arithmetic
    UNCHECKED = 3
    WRONG_ENTRY = 4
    SKIPPED = 5  # It should have had an update
    NOT_KEPT = 6

    @property
    def is_wrong(self) -> bool:
        return self in (Check.WRONG, Check.WRONG_ENTRY, Check.SKIPPED)


class BatchUpdate(Return):
    """`rewards` is how many targets the state has in the batch, and `gathered` is their mean reward or return."""


class Theirs(NamedTuple):
    """The detail of a step that a watched program took. A number that isn't known is NaN."""

    check: Check
    state: int  # of the entry that it wrote, or −1
    action: int
    site: int  # the statement that wrote it
    formula: int  # 0 for the right one, and then the wrong ones in their order
    right_alpha: float
    right_gamma: float
    right_ahead: float
    right_new: float


@dataclass(frozen=True, repr=False)
class Step(Pictured):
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
    # From a method with a memory, or from a watched program.
    detail: CoinToss | Return | Spread | Replays | Theirs | None = None
    settings: Settings | None = field(default=None, compare=False)  # of its run, which give its formula

    def __repr__(self) -> str:
        move = f"{self.world.place(self.s)} {self.action} to {self.world.place(self.s2)}, r {self.reward:g}"
        change = f"{self.old:g} becomes {self.new:g}" if self.has_update else "no update"
        return f"<Step {self.number:,}: {move}, {change}>"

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
        if isinstance(self.detail, Theirs):
            return self.detail.state >= 0
        return not self.is_waiting and not (isinstance(self.detail, Return) and not self.detail.updates)
