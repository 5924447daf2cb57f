"""Kinds of cell, and what each map symbol means unless a file says otherwise."""

import re
from dataclasses import dataclass
from enum import StrEnum

from tdtui.errors import by_name, look_up
from tdtui.number_format import signed
from tdtui.quantities import number


class Kind(StrEnum):
    FLOOR = "floor"
    WALL = "wall"
    START = "start"
    GOAL = "goal"
    HOLE = "hole"
    CLIFF = "cliff"
    TERMINAL = "terminal"
    EXIT = "exit"

    @property
    def is_terminal(self) -> bool:
        return self in (Kind.GOAL, Kind.HOLE, Kind.TERMINAL)

    @property
    def is_ground(self) -> bool:
        return self in (Kind.FLOOR, Kind.START)


@dataclass(frozen=True)
class Cell:
    symbol: str
    kind: Kind
    reward: float | None = None
    label: str = ""
    value: float | None = None
    to: str | None = None
    on_leave: bool = False
    reward_sd: float = 0.0
    actions: int = 1  # of an exit cell


SYMBOLS = {
    Kind.FLOOR: "._-F0",
    Kind.WALL: "#%XW",
    Kind.START: "S",
    Kind.GOAL: "G",
    Kind.HOLE: "H",
    Kind.CLIFF: "C",
}
USUAL_REWARDS = {Kind.GOAL: 1.0, Kind.HOLE: 0.0, Kind.CLIFF: -100.0, Kind.TERMINAL: 0.0, Kind.EXIT: 0.0}
_KINDS = {symbol: kind for kind, symbols in SYMBOLS.items() for symbol in symbols} | {"": Kind.FLOOR}
_KINDS |= {kind.upper(): kind for kind in Kind}
_NUMBER = re.compile(r"[-+−–]?([0-9]+\.?[0-9]*|\.[0-9]+|[0-9]+,[0-9]{1,2})([eE][-+]?[0-9]+)?")


def is_number(symbol: str) -> bool:
    return _NUMBER.fullmatch(symbol) is not None


def is_built_in(symbol: str) -> bool:
    return symbol.upper() in _KINDS or is_number(symbol)


def built_in_cell(symbol: str, number_kind: Kind) -> Cell | None:
    if kind := _KINDS.get(symbol.upper()):
        return Cell(symbol, kind, USUAL_REWARDS.get(kind))
    if not is_number(symbol):
        return None
    reward = number(symbol.replace(",", "."), "a cell's reward")
    is_unsigned_zero = reward == 0 and symbol[0] in "0."
    return Cell(symbol, Kind.FLOOR) if is_unsigned_zero else Cell(symbol, number_kind, reward)


def described_cell(symbol: str, words: str, number_kind: Kind) -> Cell:
    """`words` are a kind, a reward, or both: `wall`, `+5`, `floor:-3`."""
    name, _, amount = words.rpartition(":")
    if not is_number(amount):
        kind = look_up(words, by_name(Kind), "kind")
        return Cell(symbol, kind, USUAL_REWARDS.get(kind))
    paying = (kind for kind in Kind if kind is not Kind.WALL)
    kind = look_up(name, by_name(paying), "kind") if name else number_kind
    return Cell(symbol, kind, number(amount.replace(",", "."), "the reward"))


def cell_keys(cell: Cell) -> dict[str, object]:
    """The keys of its `[cells.X]`, with None for those that it doesn't have."""
    return {
        "kind": str(cell.kind),
        "reward": cell.reward,
        "label": cell.label or None,
        "value": cell.value,
        "to": cell.to,
        "on": "leave" if cell.on_leave else None,
        "reward_sd": cell.reward_sd or None,
        "actions": cell.actions if cell.actions > 1 else None,
    }


def meaning(cell: Cell) -> str:
    """How a symbol was read."""
    words = [str(cell.kind)]
    if cell.reward is not None:
        words.append(f"pays {signed(cell.reward, 6)}")
    if cell.reward_sd:
        words[-1] += f" on average, sd {cell.reward_sd:g}"
    if cell.actions > 1:
        words.append(f"{cell.actions} actions")
    if cell.to is not None:
        words.append(f"teleports to {cell.to}")
    if cell.on_leave:
        words.append("on leaving")
    return ", ".join(words)
