"""A pencil-and-paper exercise, and its answer key, in Markdown."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from tdtui.algorithms.mistakes import CHECKABLE
from tdtui.errors import TdtuiError
from tdtui.number_format import formatted
from tdtui.runs.forced import repeated
from tdtui.runs.opening import opening
from tdtui.runs.run import Compile, Run
from tdtui.runs.state import RunState
from tdtui.runs.step import Step
from tdtui.session.wording.formula import rule_text
from tdtui.settings import ONE_OVER_N, Settings
from tdtui.world.cells import meaning
from tdtui.world.model import World

LONGEST_WARM_UP = 20_000_000
MOST_CELLS = 900


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&~!$])", r"\\\1", text)


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(
        "| " + " | ".join(map(str, row)) + " |" for row in (header, ["---"] * len(header), *rows)
    )


def _exercise(world: World, settings: Settings, count: int, warm_up: int) -> tuple[RunState, list[Step], Run]:
    """The last transitions of an episode, from a table that has learnt a little and is then rounded."""
    source = Run.starting_at(opening(world, settings), Compile.WHEN_WORTH_IT)
    if source.learn(episodes=warm_up + 1, steps=LONGEST_WARM_UP).episodes <= warm_up:
        raise TdtuiError(f"the warm-up would take over {LONGEST_WARM_UP:,} steps. Lower --warm-up.")
    source.back(count)
    learnt = source.now.Q if source.now.learns_q else source.now.V
    table = np.where(np.abs(learnt) < 1, learnt.round(2), learnt.round(1)) + 0.0
    first = opening(world, settings, table=table)
    run = Run.starting_at(first.copy(), Compile.NEVER)
    steps = []
    for step in source.trace(steps=count):
        reward = step.reward if first.mdp.reward_sd is None else round(step.reward, 2)
        steps.append(
            run.feed(repeated(step, settings)._replace(next_action=step.a2, outcome=0, reward=reward))
        )
    return first, steps, run


def _values(now: RunState, states: Sequence[int]) -> str:
    world = now.world
    if not now.learns_q:
        return _table(["s", "V(s)"], [[world.place(s), formatted(now.V[s], 6)] for s in states])
    actions = list(dict.fromkeys(action for s in states for action in world.actions(s)))
    rows = [dict(zip(world.actions(s), now.Q[s], strict=False)) for s in states]
    body = [
        [world.place(s), *(formatted(row[a], 6) if a in row else "" for a in actions)]
        for s, row in zip(states, rows, strict=True)
    ]
    return _table(["s", *map(str, actions)], body)


def _map(world: World) -> str:
    if world.imported:
        return ""
    symbols = world.each(lambda cell: _plain(cell.symbol or "."), object).reshape(world.shape)
    meanings = "; ".join(_plain(f"{cell.symbol or '.'} {meaning(cell)}") for cell in world.cells_used)
    grid = _table(
        ["", *map(str, range(world.shape[1]))], [[f"**{row}**", *cells] for row, cells in enumerate(symbols)]
    )
    return f"## Map\n\n{grid}\n\nCells are (row, column). {meanings}."


def worksheet(world: World, settings: Settings, count: int, warm_up: int) -> tuple[str, str]:
    if settings.algorithm not in CHECKABLE or settings.memory or settings.alpha == ONE_OVER_N:
        raise TdtuiError("a worksheet is for one-step td0, sarsa or q-learning, with a number for α.")
    if len(world.layout) > MOST_CELLS:
        raise TdtuiError(
            f"a map of more than {MOST_CELLS} cells doesn't fit on a page. Choose a smaller world."
        )
    settings = settings.changed({"alpha-decay": 1})
    first, steps, run = _exercise(world, settings, count, warm_up)
    states = sorted({state for step in steps for state in (step.s, step.s2) if world.acts[state]})
    has_next = any(step.next_action for step in steps)
    header = ["#", "s", "a", "r", "s′"]
    if has_next:
        header.append("a′")

    def facts(step: Step) -> list[object]:
        reached = "" if step.action.is_exit else world.place(step.s2)
        if step.ended:
            reached += " terminal" if step.terminated else " time limit"
        move = [step.number, world.place(step.s), step.action, formatted(step.reward, 6), reached.strip()]
        return [*move, step.next_action or ""][: len(header)]

    def working(step: Step) -> list[str]:
        r, ahead, target, old, td_error, new = (
            formatted(x, 6) for x in (step.reward, step.ahead, step.target, step.old, step.td_error, step.new)
        )
        return [
            f"{r} + {settings.gamma:g} × ({ahead}) = {target}",
            f"{target} − ({old}) = {td_error}",
            f"{old} + {settings.alpha:g} × ({td_error}) = **{new}**",
        ]

    title = f"{settings.label} on {_plain(world.name)}"
    given = f"α = {settings.alpha:g}, γ = {settings.gamma:g}, seed {settings.seed}."
    blanks = ["target", "δ", "new value"]
    sheet = [
        f"# {title}",
        f"{given} Apply this update to each transition in turn. Later ones use the values that earlier ones leave.",
        f"    {rule_text(settings)}",
        _map(world),
        f"## Starting table\n\nThese are the states that you need.\n\n{_values(first, states)}",
        f"## Transitions\n\n{_table(header + blanks, [[*facts(step), *['______'] * 3] for step in steps])}",
    ]
    key = [
        f"# Answers: {title}",
        f"{given} The value ahead is 0 after a terminal, but not after a time limit.",
        _table(header + blanks, [[*facts(step), *working(step)] for step in steps]),
        f"## Final table\n\n{_values(run.now, states)}",
    ]
    return "\n\n".join(filter(None, sheet)) + "\n", "\n\n".join(key) + "\n"
