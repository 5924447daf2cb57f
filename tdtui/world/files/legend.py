"""What each symbol of one map means."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from tdtui.errors import TdtuiError, at, by_name, quoted
from tdtui.quantities import counted, number, whole
from tdtui.world.actions import MOST_ACTIONS
from tdtui.world.cells import SYMBOLS, USUAL_REWARDS, Cell, Kind, built_in_cell, described_cell, is_number
from tdtui.world.files.keys import Table
from tdtui.world.files.maptext import MapText

_KINDS = f"KIND is one of {', '.join(Kind)}, or a reward."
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
    with at(f"--cell {symbol}={meaning}"):
        return described_cell(symbol, str(meaning), number_kind)


def how_to_declare(symbol: str, meaning: str = "KIND") -> str:
    key = symbol if symbol.isascii() and symbol.isalnum() else f'"{symbol}"'
    flag = f"{symbol}={meaning}" if re.fullmatch(r"[\w.+-]+", symbol) else f'"{symbol}={meaning}"'
    return f"{quoted(f'--cell {flag}')}, or {quoted(f'[cells.{key}]')} in a TOML file"


def legend_of(text: MapText, declared: Mapping[str, Cell], number_kind: Kind) -> tuple[Cell, ...]:
    """One cell for each symbol, in order of first appearance."""
    counts = Counter(symbol for row in text.rows for symbol in row.cells)
    legend = {}
    for symbol in counts:
        with at(partial(text.place_of, symbol)):
            # An emoji looks the same with or without its variation selector.
            same = (cell for name, cell in declared.items() if name.strip("\ufe0f") == symbol.strip("\ufe0f"))
            if cell := declared.get(symbol) or next(same, None) or built_in_cell(symbol, number_kind):
                legend[symbol] = replace(cell, symbol=symbol)
    if unknown := [symbol for symbol in counts if symbol not in legend]:
        listed = ", ".join(f"{quoted(symbol)} ({counted(counts[symbol], 'cell')})" for symbol in unknown[:12])
        raise TdtuiError(
            f"{text.place_of(unknown[0])}: {listed} {_advice(unknown, '-' in legend and '-' not in declared)}"
        )
    _refuse_digit_codes(text, [cell for symbol, cell in legend.items() if symbol not in declared])
    return tuple(legend.values())


def _advice(unknown: list[str], has_dashes: bool) -> str:
    verdict = "is unknown." if len(unknown) == 1 else "are unknown."
    if len(unknown[0]) > 1 and unknown[0].isascii():
        verdict += " Separate all the cells with spaces, or none of them. Put an empty line under a title."
    if has_dashes:
        verdict += " `-` is floor, unless you declare it too."
    known = ", ".join(f"{' '.join(symbols)} ({kind})" for kind, symbols in SYMBOLS.items())
    return (
        f"{verdict} Declare each with {how_to_declare(unknown[0])}. {_KINDS} The known symbols are {known}."
    )


def _refuse_digit_codes(text: MapText, undeclared: list[Cell]) -> None:
    numbers = sorted(
        (cell for cell in undeclared if is_number(cell.symbol)), key=lambda cell: cell.reward or 0
    )
    are_digits = all(cell.symbol[0].isdigit() and (cell.reward or 0) in range(10) for cell in numbers)
    if numbers and are_digits and numbers[0].reward is None and numbers[-1].reward:
        last = numbers[-1].symbol
        raise TdtuiError(
            f"{text.place_of(last)}: the digits {', '.join(cell.symbol for cell in numbers)} could be codes or "
            f"rewards. Declare each with {how_to_declare(last)}. {_KINDS} Or give rewards a sign, as in `+{last}`."
        )
