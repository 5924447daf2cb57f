"""How a world was read, and what in it will puzzle a learner."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tdtui.errors import printable, quoted
from tdtui.exact.arrows import chances
from tdtui.exact.episodes import mean_episode
from tdtui.exact.solver import best_policy
from tdtui.quantities import counted
from tdtui.world import events
from tdtui.world.cells import Kind, meaning
from tdtui.world.dynamics import mdp_of
from tdtui.world.edits import rules_of
from tdtui.world.mdp import Flags, Floats
from tdtui.world.model import World
from tdtui.world.reach import fewest_steps, possible_outcomes, with_endings

MOST_SKIPPED_LINES = 5


def description(world: World) -> list[str]:
    if world.imported:
        return [
            f"{world.name}: {int(world.acts.sum()):,} states to act in, {len(world.moves)} actions, from its table P"
        ]
    moves = rules_of(world)["moves"]
    rules = [f"{moves} moves", f"step reward {world.step_reward:g}"]
    if world.bump_reward != world.step_reward:
        rules.append(f"bump reward {world.bump_reward:g}")
    if world.slip:
        rules.append(f"slip {world.slip:.4g} to {'any other move' if world.slip_to_any else 'the sides'}")
    if any(world.wind):
        rules.append(f"wind {' '.join(map(str, world.wind))}{' with gusts' if world.gusts else ''}")
    rules += [f"time limit {world.max_steps:,}"]
    settings = world.settings
    return [
        "{}: {}×{} cells".format(world.name, *world.shape),
        f"  {', '.join(rules)}",
        f"  {settings.label}, α {settings.alpha}, γ {settings.gamma:g}, ε {settings.epsilon:g}",
        *(
            printable(f"  {cell.symbol or 'blank':>5}  {meaning(cell)} ({counted(count, 'cell')})")
            for cell, count in world.cells_used.items()
        ),
    ]


def some_cells(world: World, which: Flags) -> str:
    states = np.flatnonzero(which)
    named = ", ".join(world.place(state) for state in states[:4])
    return named if len(states) <= 4 else f"{named} and {len(states) - 4:,} more"


def oddities(world: World, gamma: float | None = None, may_solve: bool = True) -> list[str]:
    """`gamma` is the run's, if that isn't the world's own. Some notes take a solve."""
    mdp = mdp_of(world)
    steps = fewest_steps(mdp, mdp.available)
    notes = [*_on_reading(world), *_on_reach(world, steps)]
    possible = possible_outcomes(mdp, mdp.available, steps < world.max_steps)
    if not mdp.reward[possible].any():
        if not mdp.reward[possible_outcomes(mdp, mdp.available, steps < np.inf)].any():
            notes.append(
                "No reward can be reached, so there is nothing to learn. Add a goal `G`, or a `step_reward`."
            )
    elif may_solve:
        notes += _on_the_optimum(world, world.settings.gamma if gamma is None else gamma, possible)
    return notes


def _on_reading(world: World) -> Iterator[str]:
    lines = world.text.split("\n") if world.skipped_lines else []
    for number in world.skipped_lines[:MOST_SKIPPED_LINES]:
        yield f"Line {number} is not part of the map, and was skipped: {quoted(lines[number - 1].strip())}."
    if len(world.skipped_lines) > MOST_SKIPPED_LINES:
        yield f"{counted(len(world.skipped_lines) - MOST_SKIPPED_LINES, 'more line')} skipped too."
    is_empty = world.each(lambda cell: cell.symbol == "").reshape(world.shape)
    for edge, cells in (("row", is_empty[-1]), ("column", is_empty[:, -1])):
        if cells.all() and not world.imported:
            yield f"The last {edge} has only empty cells, which are floor. If it is not part of the map, delete it."
    used = {cell.symbol.strip("\ufe0f") for cell in world.legend}
    for symbol in world.overrides.cells:
        if symbol.strip("\ufe0f") not in used:
            yield f"--cell declares {quoted(symbol)}, but the map has none."


def _on_reach(world: World, steps: Floats) -> Iterator[str]:
    mdp, limit = mdp_of(world), f"the time limit of {counted(world.max_steps, 'step')}"
    ever, can_end = with_endings(mdp, steps < np.inf)
    in_time, ends_in_time = with_endings(mdp, steps < world.max_steps)
    in_time |= steps == world.max_steps
    if not can_end:
        yield f"No terminal can be reached, so only {limit} ends an episode."
    elif not ends_in_time:
        yield f"Every terminal is out of reach within {limit}. Raise `max_steps`."
    is_open = world.acts | world.each(lambda cell: cell.kind.is_terminal)
    if (is_open & ~ever).any() and not world.imported:
        yield f"The agent can never reach {some_cells(world, is_open & ~ever)}."
    if (ever & ~in_time).any():
        yield f"Out of reach within {limit}: {some_cells(world, ever & ~in_time)}."


def _on_the_optimum(world: World, gamma: float, possible: Flags) -> Iterator[str]:
    mdp = mdp_of(world)
    ending = mdp.events & events.TERMINATED > 0
    may_earn_for_ever = gamma == 1 and (mdp.reward[possible & ~ending] > 0).any()
    if may_earn_for_ever and (best_policy(world, gamma, 0.0).values[mdp.starts] == np.inf).any():
        yield "A loop earns reward for ever, so at γ = 1 values grow without bound. Lower γ."
        return
    is_bad = world.each(
        lambda cell: cell.kind is Kind.HOLE or (cell.kind is not Kind.GOAL and (cell.reward or 0) < 0)
    )
    ends_badly = ending & is_bad[mdp.next_state]
    if world.imported or not (ends_badly & possible).any():
        return
    # Paid 1 for each bad ending, a policy's return is the chance of one.
    policy = chances(mdp, best_policy(world, gamma, 0.0).arrows)
    paid = replace(mdp, reward=ends_badly * 1.0)
    share = mean_episode(paid, policy, world.starts, 1, world.max_steps).expected_return
    if share > 0.5:
        reached = fewest_steps(mdp, policy > 0) < world.max_steps
        met = mdp.next_state[possible_outcomes(mdp, policy > 0, reached) & ends_badly]
        where = (
            f"at {world.place(met[0])} ({meaning(world.cell(met[0]))}){' or the like' if np.ptp(met) else ''}"
        )
        yield f"The optimal route ends {where}, {share:.0%} of the time: better endings cost or risk too much."
