"""Bare maps that could be read, but most likely not as their author meant. They are refused."""

import re
from collections.abc import Collection
from dataclasses import replace

from tdtui.errors import TdtuiError, quoted
from tdtui.world.cells import Cell, Kind, is_number
from tdtui.world.dynamics import mdp_of
from tdtui.world.files.legend import how_to_declare
from tdtui.world.files.maptext import NO_SETTINGS, MapText
from tdtui.world.model import World
from tdtui.world.reach import fewest_steps, with_endings

MOST_SUSPECTS = 4
_DATA_FILE = re.compile(r"""\A\s*\{\s*["']|^\w+:[ \t]*\n\s*- +(\[|["']|\S\S+$)""", re.MULTILINE)
_SETTING_WORDS = "discount|gamma|alpha|epsilon|noise|slip|wind|gusts|moves|reward|steps?|start|goal|algorithm"
_SETTING = re.compile(
    rf"""(?im)^[ \t]*[a-z][\w -]{{0,40}}=[ \t]*([-+(]?\.?\d|true|false)"""
    rf"""|^[ \t]*(\w+[ _-])?({_SETTING_WORDS})\w*[ \t]*(:[ \t]*[-+(\[]?\.?\d|=[ \t]*["'\[])"""
)


def refuse_other_formats(text: str) -> None:
    if _DATA_FILE.search(text):
        raise TdtuiError(
            "this is JSON or YAML, which tdtui doesn't read. A map is plain text with a row on each line, "
            "such as `S..#` and under it `.#.G`."
        )
    if found := _SETTING.search(text):
        raise TdtuiError(f"line {text.count(chr(10), 0, found.end()) + 1} {NO_SETTINGS}")


def _fault(world: World) -> str | None:
    if not len(world.starts):
        return "the agent has nowhere to stand"
    mdp = mdp_of(world)
    reached, can_end = with_endings(mdp, fewest_steps(mdp, mdp.available) < float("inf"))
    if not can_end:
        return "no end can be reached"
    is_open = world.acts | world.each(lambda cell: cell.kind.is_terminal)
    return "most of the map can't be reached" if 2 * reached.sum() < is_open.sum() else None


def refuse_other_meanings(world: World, text: MapText, declared: Collection[str]) -> None:
    """Other people's maps have `F` for the finish, `C` for a corridor, and a step's reward in every cell."""
    undeclared = [cell for cell in world.cells_used if cell.symbol not in declared]
    floor = sum(count for cell, count in world.cells_used.items() if cell.kind is Kind.FLOOR)
    suspects = {
        cell: Kind.FLOOR
        for cell in sorted(undeclared, key=lambda cell: -world.cells_used[cell])
        if cell.symbol.upper() == "C" or (is_number(cell.symbol) and world.cells_used[cell] > max(floor, 1))
    }
    if sum(cell.kind is Kind.FLOOR for cell in world.cells_used) > 1:
        suspects |= {cell: Kind.GOAL for cell in undeclared if cell.symbol.upper() == "F"}
    if not suspects or not (fault := _fault(world)):
        return
    for suspect, kind in list(suspects.items())[:MOST_SUSPECTS]:
        legend = tuple(Cell(cell.symbol, kind) if cell == suspect else cell for cell in world.legend)
        if not _fault(replace(world, legend=legend)):
            other = f"floor:{suspect.symbol}" if is_number(suspect.symbol) else kind
            ours = suspect.symbol if is_number(suspect.symbol) else suspect.kind
            raise TdtuiError(
                f"{text.place_of(suspect.symbol)}: {quoted(suspect.symbol)} seems to mean something else here: "
                f"read as a {suspect.kind} cell, {fault}. Declare it with "
                f"{how_to_declare(suspect.symbol, other)}. To keep our reading, give `--cell {suspect.symbol}={ours}`."
            )
