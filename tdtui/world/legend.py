"""What each symbol of one map means."""

import re
from collections.abc import Mapping
from dataclasses import replace

from tdtui.errors import TdtuiError, at, by_name, look_up, quoted
from tdtui.quantities import number, whole
from tdtui.world.actions import MOST_ACTIONS
from tdtui.world.cells import SYMBOLS, USUAL_REWARDS, Cell, Kind, built_in_cell, is_built_in, is_number
from tdtui.world.keys import Table
from tdtui.world.maptext import MapText

_FIXES = {"reward_sd": "give a `reward`", "actions": 'set `kind = "exit"`'}


def _of_kind(cell: Cell, kind: Kind) -> Cell:
    keeps_reward = kind is cell.kind or (
        kind in USUAL_REWARDS and is_number(cell.symbol) and len(cell.symbol) > 1
    )
    keeps_reward |= kind in (Kind.EXIT, Kind.TERMINAL)
    reward = cell.reward if keeps_reward and cell.reward is not None else USUAL_REWARDS.get(kind)
    return replace(cell, kind=kind, reward=reward)


def declared_cell(symbol: str, table: Table, number_kind: Kind) -> Cell:
    cell = built_in_cell(symbol, number_kind) or Cell(symbol, Kind.FLOOR)
    cell = _of_kind(cell, table.choice("kind", by_name(Kind), cell.kind))
    kind = cell.kind
    applies = {
        "reward": kind is not Kind.WALL,
        "value": kind.is_ground or kind is Kind.EXIT,
        "to": kind.is_ground,
        "reward_sd": kind is not Kind.WALL and (cell.reward is not None or "reward" in table.values),
        "actions": kind is Kind.EXIT,
        "on": kind.is_ground or str(table.values.get("on")).lower() == "enter",
    }
    for key, allowed in applies.items():
        if key in table.values and not allowed:
            raise TdtuiError(
                f"{table.place(key)}: a {kind} cell has no `{key}`. Delete it, or {_FIXES.get(key, 'change `kind`')}."
            )
    return replace(
        cell,
        reward=table.get("reward", number, cell.reward),
        reward_sd=table.get("reward_sd", lambda value, key: number(value, key, 0), 0.0),
        actions=table.get("actions", lambda value, key: whole(value, key, 1, MOST_ACTIONS), 1),
        label=table.words("label"),
        value=table.get("value", number, None),
        to=table.get("to", lambda value, _: str(value), None),
        on_leave=table.choice("on", {"enter": False, "leave": True}, False),
    )


def overridden_cell(symbol: str, meaning: str | float, number_kind: Kind) -> Cell:
    """The cell that `--cell SYMBOL=MEANING` describes."""
    with at(f"--cell {symbol}={meaning}"):
        if is_number(str(meaning)):
            return Cell(symbol, number_kind, number(meaning, "the reward"))
        kind = look_up(meaning, by_name(Kind), "kind")
        return Cell(symbol, kind, USUAL_REWARDS.get(kind))


def legend_of(text: MapText, declared: Mapping[str, Cell], number_kind: Kind) -> tuple[Cell, ...]:
    """One cell for each symbol, in order of first appearance."""
    symbols = dict.fromkeys(symbol for row in text.rows for symbol in row.cells)
    _refuse_digit_codes(text, [symbol for symbol in symbols if symbol not in declared])
    legend = []
    for symbol in symbols:
        try:
            legend.append(declared.get(symbol) or built_in_cell(symbol, number_kind) or _refuse(symbol))
        except TdtuiError as error:
            raise TdtuiError(f"{text.place_of(symbol)}: {error}") from None
    return tuple(legend)


def _refuse(symbol: str) -> Cell:
    if symbol == "+" or all(map(is_built_in, symbol.replace("+", ""))):
        raise TdtuiError(
            f"{quoted(symbol)} is not one cell. Separate all the cells with spaces, or none of them; "
            "spaces are floor only inside an unbroken border of walls. A longer symbol needs `[cells.NAME]`."
        )
    known = ", ".join(f"{' '.join(symbols)} ({kind})" for kind, symbols in SYMBOLS.items())
    key = symbol if symbol.isascii() and symbol.isalnum() else f'"{symbol}"'
    raise TdtuiError(
        f"{quoted(symbol)} is unknown. The known symbols are {known}, and numbers. "
        f"Say what it is with {quoted(f'--cell {symbol}=hole')}, or {quoted(f'[cells.{key}]')} in a TOML file."
    )


def _refuse_digit_codes(text: MapText, undeclared: list[str]) -> None:
    numbers = sorted(filter(is_number, undeclared))
    if (
        len(numbers) > 1
        and all(re.fullmatch(r"\d(\.0*)?", symbol) for symbol in numbers)
        and numbers[0][0] == "0"
    ):
        guesses = zip(numbers[1:], ("wall", "start", "goal", *["hole"] * 6), strict=False)
        flags = " ".join(f"--cell {digit}={kind}" for digit, kind in guesses)
        raise TdtuiError(
            f"{text.place_of(numbers[1])}: the digits {', '.join(numbers)} could be codes or rewards. "
            f"Say what they are, as in `{flags}`, or write rewards with a sign, as in `+{numbers[1]}`."
        )
