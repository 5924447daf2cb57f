"""Changing a world. Each function returns a new one, or refuses."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import Any

import numpy as np

from tdtui.errors import TdtuiError, by_name, look_up
from tdtui.quantities import fraction, number, whole
from tdtui.settings import Policy
from tdtui.world.actions import ARROWS, MOVE_SETS
from tdtui.world.cells import SYMBOLS, USUAL_REWARDS, Cell, Kind, described_cell, is_built_in, is_number
from tdtui.world.files.maptext import MOST_CELLS
from tdtui.world.files.parse import check_world, read_wind
from tdtui.world.mdp import Ints
from tdtui.world.model import World

BRUSHES = (Kind.WALL, Kind.FLOOR, Kind.START, Kind.GOAL, Kind.HOLE, Kind.CLIFF)


def check_editable(world: World) -> None:
    if world.imported:
        raise TdtuiError("this env's dynamics come from its table, so it can't be edited. Open a grid world.")


def _edited(world: World, **changes: Any) -> World:
    check_editable(world)
    edited = replace(world, source="", **changes)
    check_world(edited)
    if world.policy is not None and "policy" not in changes:
        edited = replace(edited, policy=carried_policy(world, edited, world.policy))
    return edited


def old_states(old: World, new: World) -> Ints:
    """For each state of `new`, the state of `old` in the same row and column, or −1."""
    if old.shape == new.shape:
        return np.arange(len(old.layout))
    row, col = np.indices(new.shape).reshape(2, -1)
    return np.where((row < old.shape[0]) & (col < old.shape[1]), row * old.shape[1] + col, -1)


def all_actions(world: World) -> Ints:
    bits: Ints = ((1 << world.each(lambda cell: len(world.actions_on(cell)), int)) - 1) * world.acts
    return bits


def carried_policy(old: World, new: World, policy: Ints) -> Ints:
    """The same arrows where they still make sense, and all actions elsewhere."""
    sources = old_states(old, new)
    was_ground, is_ground = (each.each(lambda cell: cell.kind.is_ground) for each in (old, new))
    bits = np.zeros(len(sources), np.int64)
    for index, move in enumerate(new.moves):
        if move in old.moves:
            bits |= (policy[sources] >> old.moves.index(move) & 1) << index
    bits *= (sources >= 0) & was_ground[sources] & is_ground & new.acts
    return np.where(bits > 0, bits, all_actions(new))


def brush(world: World, meaning: str) -> Cell:
    """`wall`, `goal` and so on; `+5` for a terminal or exit that pays that; `floor:-3` for floor that does."""
    if is_number(meaning.rpartition(":")[2]):
        wanted = described_cell("", meaning, world.number_kind)
        usable = [cell for cell in world.legend if replace(cell, symbol="") == wanted]
        names = [f"{wanted.reward:+}".removesuffix(".0")] if wanted.kind is world.number_kind else []
    else:
        kind = look_up(meaning, by_name(BRUSHES), "brush")
        wanted = Cell("", kind, USUAL_REWARDS.get(kind))
        # The world's own goal keeps the reward that its file gave it.
        usable = [cell for cell in world.legend if cell.kind is kind and is_built_in(cell.symbol)]
        usable = [cell for cell in usable if cell.symbol.upper() in (*SYMBOLS[kind], "", kind.upper())]
        usable = [cell for cell in usable if cell.to is None and not cell.label]
        usable += [cell for cell in world.legend if replace(cell, symbol="") == wanted]
        names = list(SYMBOLS[kind].strip("0"))
    destinations = {cell.to for cell in world.legend}
    if usable := [cell for cell in usable if cell.symbol not in destinations]:
        return usable[0]
    taken = {cell.symbol.upper() for cell in world.legend}
    spare = chain(
        names, (name for name in "RMNPQTUYZJKL" if not is_built_in(name)), (f"R{n}" for n in count(1))
    )
    return replace(wanted, symbol=next(name for name in spare if name.upper() not in taken))


def painted(world: World, meaning: str, states: Sequence[int]) -> World:
    cell = brush(world, meaning)
    legend = world.legend if cell in world.legend else (*world.legend, cell)
    layout = world.layout.copy()
    layout[list(states)] = legend.index(cell)
    return _edited(world, legend=legend, layout=layout)


def resized(world: World, rows: int, columns: int) -> World:
    """Rows and columns come and go at the bottom and the right."""
    if rows * columns > MOST_CELLS:
        raise TdtuiError(f"that is {rows * columns:,} cells, and the limit is {MOST_CELLS:,}. Choose fewer.")
    floor = brush(world, "floor")
    legend = world.legend if floor in world.legend else (*world.legend, floor)
    sources = old_states(world, replace(world, shape=(rows, columns)))
    layout = np.where(sources >= 0, world.layout[sources], legend.index(floor)).astype(np.int32)
    wind = (*world.wind, *[0] * columns)[:columns]
    return _edited(world, shape=(rows, columns), legend=legend, layout=layout, wind=wind)


def is_arrow(world: World, meaning: str) -> bool:
    """Whether this brush draws π instead of cells."""
    return meaning.lower() in ("any", *map(str, world.moves))


def with_arrow(world: World, way: str, states: Sequence[int]) -> World:
    """Draw the policy that TD(0) evaluates. Where nothing is drawn, or `any` is, all actions are equally likely."""
    choices = {str(move): 1 << index for index, move in enumerate(world.moves)}
    bits = look_up(ARROWS.get(way, way), choices | {"any": sum(choices.values())}, "arrow")
    policy = all_actions(world) if world.policy is None else world.policy.copy()
    policy[[state for state in states if world.actions(state) == world.moves]] = bits
    return _edited(world, policy=policy, settings=replace(world.settings, policy=Policy.WORLD))


def _step_reward(world: World, value: str) -> dict[str, object]:
    reward = number(value, "step-reward")
    return {
        "step_reward": reward,
        "bump_reward": reward if world.bump_reward == world.step_reward else world.bump_reward,
    }


RULES: dict[str, Callable[[World, str], dict[str, object]]] = {
    "step-reward": _step_reward,
    "bump-reward": lambda world, value: {"bump_reward": number(value, "bump-reward")},
    "slip": lambda world, value: {"slip": fraction(value, "slip")},
    "slip-to": lambda world, value: {"slip_to_any": look_up(value, {"sides": False, "any": True}, "slip-to")},
    "wind": lambda world, value: {"wind": read_wind(value, world.shape[1])},
    "gusts": lambda world, value: {"gusts": look_up(value, {"true": True, "false": False}, "gusts value")},
    "moves": lambda world, value: {"moves": look_up(value, MOVE_SETS, "moves")},
    "max-steps": lambda world, value: {"max_steps": whole(value, "max-steps", 1)},
}


def with_rule(world: World, name: str, value: str) -> World:
    return _edited(world, **look_up(name, RULES, "rule")(world, value))


def rules_of(world: World) -> dict[str, Any]:
    """Each rule's value, as a world file has it."""
    return {
        "step-reward": world.step_reward,
        "bump-reward": world.bump_reward,
        "slip": world.slip,
        "slip-to": "any" if world.slip_to_any else "sides",
        "wind": list(world.wind),
        "gusts": world.gusts,
        "moves": next((name for name, moves in MOVE_SETS.items() if moves == world.moves), "the env's own"),
        "max-steps": world.max_steps,
    }


def is_same(first: World, second: World) -> bool:
    """Whether they are alike in all but the spelling of their files."""
    if first is second or (first.shape, rules_of(first)) != (second.shape, rules_of(second)):
        return first is second
    known: dict[Cell, int] = {}

    def number(cell: Cell) -> int:
        return known.setdefault(replace(cell, symbol=cell.symbol or "."), len(known))

    ours, theirs = (np.zeros(0) if each.policy is None else each.policy for each in (first, second))
    return np.array_equal(first.each(number, int), second.each(number, int)) and np.array_equal(ours, theirs)
