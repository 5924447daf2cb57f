"""The record of one step, as the loop reported it."""

from dataclasses import dataclass, field
from enum import IntEnum

from tdtui.kernel import data
from tdtui.runs.memory import Detail
from tdtui.world import events
from tdtui.world.actions import Action
from tdtui.world.model import Position, World


class Why(IntEnum):
    GREEDY = data.GREEDY
    TIE = data.TIE
    EXPLORING = data.EXPLORING
    BY_POLICY = data.BY_POLICY
    DRIVEN = data.DRIVEN
    RECORDED = data.RECORDED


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
    alpha: float
    gamma: float
    old: float
    ahead: float
    target: float
    td_error: float
    new: float
    detail: Detail | None = None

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
        """SARSA's a′."""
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
        """SARSA is being driven, and can't update until it is given a′."""
        return self.a2 == data.UNDECIDED

    @property
    def has_update(self) -> bool:
        """If not, `old` to `new` mean nothing. An n-step method's first steps only gather rewards."""
        return not self.is_waiting and (self.detail is None or self.detail.updates > 0)


def logged_step(world: World, log: data.Log, number: int, detail: Detail | None) -> Step:
    slot = number % data.LOG_LENGTH
    episode, s, a, why, outcome, s2, a2, why2, bits = log.facts[slot].tolist()
    numbers = log.numbers[slot].tolist()
    return Step(world, number, episode, s, a, Why(why), outcome, s2, a2, Why(why2), bits, *numbers, detail)  # type: ignore[call-arg]
