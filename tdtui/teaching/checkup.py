"""How a world was read, and what in it will puzzle a learner."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tdtui.errors import printable
from tdtui.learning.arrows import chances, to_bits
from tdtui.learning.exact import best_policy
from tdtui.quantities import counted
from tdtui.teaching.narration import meaning
from tdtui.world import events
from tdtui.world.cells import Kind
from tdtui.world.dynamics import mdp_of
from tdtui.world.edits import rules_of
from tdtui.world.keys import is_toml
from tdtui.world.mdp import Flags, Ints
from tdtui.world.model import World
from tdtui.world.parse import bare_map


def description(world: World) -> list[str]:
    if world.imported:
        return [
            f"{world.name}: {int(world.acts.sum()):,} states to act in, {len(world.moves)} actions, from its table P"
        ]
    moves = rules_of(world)["moves"]
    rules = [f"{moves} moves", f"step reward {world.step_reward:g}"]
    rules += [f"bump reward {world.bump_reward:g}"] * (world.bump_reward != world.step_reward)
    rules += [f"slip {world.slip:.4g} to {'any other move' if world.slip_to_any else 'the sides'}"] * bool(
        world.slip
    )
    rules += [f"wind {' '.join(map(str, world.wind))}{' with gusts' * world.gusts}"] * any(world.wind)
    rules += [f"time limit {world.max_steps:,}"]
    settings = world.settings
    return [
        "{}: {}×{} cells".format(world.name, *world.shape),
        *_left_out(world),
        f"  {', '.join(rules)}",
        f"  {settings.label}, α {settings.alpha}, γ {settings.gamma:g}, ε {settings.epsilon:g}",
        *(
            printable(f"  {cell.symbol or 'blank':>5}  {meaning(cell)} ({counted(count, 'cell')})")
            for cell, count in world.cells_used.items()
        ),
    ]


def _left_out(world: World) -> list[str]:
    if is_toml(world.text):
        return []
    rows = {row.line for row in bare_map(world).rows}
    lines = [
        str(n)
        for n, line in enumerate(world.text.split("\n"), 1)
        if n not in rows and any(map(str.isalnum, line))
    ]
    return [
        f"  not part of the map: {'line' if len(lines) == 1 else 'lines'} {', '.join(lines[:20])}"
    ] * bool(lines)


def some_cells(world: World, which: Flags) -> str:
    states = np.flatnonzero(which)
    named = ", ".join(world.place(state) for state in states[:4])
    return named if len(states) <= 4 else f"{named} and {len(states) - 4:,} more"


def oddities(world: World) -> list[str]:
    return list(_oddities(world))


def _oddities(world: World) -> Iterator[str]:
    from tdtui.learning.chain import Chain, Model

    mdp = mdp_of(world)
    model = Model(mdp)

    def outcomes_met(arrows: Ints) -> tuple[Flags, Flags]:
        policy = chances(mdp, arrows)
        reached = Chain(model, policy).reached_from(mdp.starts)
        return reached, (policy * reached[:, None] > 0)[:, :, None] & (mdp.probability > 0)

    reached, possible = outcomes_met(to_bits(mdp.available))
    ending = mdp.events & events.TERMINATED > 0
    if not (possible & ending).any():
        limit = counted(world.max_steps, "step")
        yield f"No terminal can be reached, so only the time limit of {limit} ends an episode."
    if not mdp.reward[possible].any():
        yield "No reward can be reached, so there is nothing to learn. Add a goal `G`, or a `step_reward`."
        return
    reached[mdp.next_state[possible & ending]] = True
    unreached = (world.acts | world.each(lambda cell: cell.kind.is_terminal)) & ~reached
    if unreached.any() and not world.imported:
        yield f"The agent can never reach {some_cells(world, unreached)}."
    best = best_policy(world, world.settings.gamma, 0.0)
    if (best.values[reached] == np.inf).any():
        yield "A loop earns reward for ever, so at γ = 1 values grow without bound. Lower γ."
        return
    is_bad = world.each(
        lambda cell: cell.kind is Kind.HOLE or (cell.kind is not Kind.GOAL and (cell.reward or 0) < 0)
    )
    ends_badly = ending & is_bad[mdp.next_state]
    if world.imported or not ends_badly.any():
        return
    # Paid 1 for each bad ending, a policy's value is the chance of one.
    chance = Chain(Model(replace(mdp, reward=ends_badly * 1.0)), chances(mdp, best.arrows)).values(1)
    if (share := chance[mdp.starts].mean()) > 0.5:
        met = mdp.next_state[outcomes_met(best.arrows)[1] & ends_badly]
        where = f"at {world.place(met[0])} ({meaning(world.cell(met[0]))})" + " or the like" * bool(
            np.ptp(met)
        )
        yield f"The optimal route ends {where}, {share:.0%} of the time: better endings cost or risk too much."
