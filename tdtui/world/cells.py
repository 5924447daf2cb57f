"""Kinds of cell, and what each map symbol means unless a file says otherwise."""

import re
from dataclasses import dataclass
from enum import StrEnum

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
_NUMBER = re.compile(r"[-+−–]?([0-9]+\.?[0-9]*|\.[0-9]+|[0-9]+,[0-9]{1,2})([eE][-+]?[0-9]+)?")


def is_number(symbol: str) -> bool:
    return _NUMBER.fullmatch(symbol) is not None


def is_built_in(symbol: str) -> bool:
    return symbol.upper() in _KINDS or is_number(symbol)


def built_in_cell(symbol: str, number_kind: Kind) -> Cell | None:
    if kind := _KINDS.get("0" if re.fullmatch(r"0\.0*", symbol) else symbol.upper()):
        return Cell(symbol, kind, USUAL_REWARDS.get(kind))
    if is_number(symbol):
        return Cell(symbol, number_kind, number(symbol.replace(",", "."), "a cell's reward"))
    return None
