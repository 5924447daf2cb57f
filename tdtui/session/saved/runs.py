"""One run as plain data, and back. All that is read is checked: the compiled loop trusts its indexes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tdtui.kernel.compiler import Compile
from tdtui.kernel.data import ANY_OUTCOME, DRIVEN, RECORDED, UNDECIDED, ForcedTransition
from tdtui.quantities import number, whole
from tdtui.runs.changes import Change, Place, Rebuild, Retune
from tdtui.runs.run import Run, opening
from tdtui.runs.state import RunState, starting_with
from tdtui.session.saved.shortcuts import add_shortcuts, shortcuts_of
from tdtui.session.saved.values import require, settings_from, settings_record
from tdtui.settings import Algorithm, Policy, Settings, find_setting
from tdtui.world import events
from tdtui.world.dynamics import mdp_of
from tdtui.world.edits import all_actions
from tdtui.world.model import World


def _change_record(change: Change, number_of: Callable[[World], int]) -> dict[str, Any]:
    if isinstance(change, Retune):
        return {"set": {find_setting(name).name: str(value) for name, value in change.changes.items()}}
    return {"place": change.state} if isinstance(change, Place) else {"world": number_of(change.world)}


def _start_record(first: RunState) -> dict[str, Any]:
    """Only what the world and the settings don't give."""
    world, tables = first.world, first.tables
    is_frozen = first.settings.policy is Policy.FROZEN
    usual = opening(world, first.settings, tables.greedy if is_frozen else None).tables
    record = {"policy": tables.greedy.tolist()} if is_frozen else {}
    if not (np.array_equal(tables.Q, usual.Q) and np.array_equal(tables.V, usual.V)):
        record["table"] = np.nan_to_num(tables.Q if first.learns_q else tables.V, neginf=0).tolist()
    return record


def run_record(run: Run, number_of: Callable[[World], int]) -> dict[str, Any]:
    """`number_of` gives the place of a world in the file's list of them."""
    history, first = run.history, run.history.checkpoints[0]
    entries: list[dict[str, Any]] = []
    for step in sorted({*history.changes, *history.given}):
        entries += [
            {"after": step, **_change_record(change, number_of)} for change in history.changes.get(step, ())
        ]
        entries += [{"after": step, "transition": list(history.given[step])}] if step in history.given else []
    return {
        "world": number_of(first.world),
        "settings": settings_record(first.settings),
        "start": _start_record(first),
        "step": run.steps,
        "furthest": history.horizon,
        "history": entries,
        "shortcuts": shortcuts_of(run),
    }


def _first_state(world: World, settings: Settings, start: Any) -> RunState:
    policy = None
    if settings.policy is Policy.FROZEN:
        policy = np.array(start["policy"], np.int64).reshape(len(world.layout)) & all_actions(world)
        require(((policy > 0) == world.acts).all())
    first = opening(world, settings, policy)
    if "table" not in start:
        return first
    table = np.array(start["table"], float).reshape(
        (first.tables.Q if first.learns_q else first.tables.V).shape
    )
    require(np.isfinite(table).all())
    return starting_with(first, table)


def _given_from(fields: Any, world: World, settings: Settings) -> ForcedTransition:
    given = ForcedTransition._make(
        number(x, "a reward") if i == 5 else whole(x, "an index", UNDECIDED) for i, x in enumerate(fields)
    )
    counts, outcomes = mdp_of(world).action_count, mdp_of(world).reward.shape[2]
    require(
        given.state >= 0
        and 0 <= given.action < counts[given.state]
        and ANY_OUTCOME <= given.outcome < outcomes
    )
    require(given.why in (DRIVEN, RECORDED) and given.next_state >= 0 and 0 <= given.events < 128)
    require(given.next_action == -1 or settings.algorithm is Algorithm.SARSA)
    if given.why == RECORDED:
        require(
            given.next_action < counts[given.next_state]
            and (world.acts[given.next_state] or given.events & events.TERMINATED)
        )
    else:
        require(given.next_action < 0)
    return given


def run_from(record: Any, worlds: Sequence[World], mode: Compile) -> Run:
    world, settings = worlds[record["world"]], settings_from(record["settings"])
    run = Run.starting_at(_first_state(world, settings, record["start"]), mode)
    history, step = run.history, 0
    for entry in record["history"]:
        step = whole(entry["after"], "a step", step)
        if "set" in entry:
            require(not any(find_setting(name).restarts for name in entry["set"]))
            settings = settings.changed(entry["set"])
            history.add(step, Retune(entry["set"]))
        elif "place" in entry:
            history.add(step, Place(world.standing_state(*world.position(whole(entry["place"], "a state")))))
        elif "world" in entry:
            world = worlds[entry["world"]]
            require(not world.imported and not run.world.imported)
            history.add(step, Rebuild(world))
        else:
            history.add(step, _given_from(entry["transition"], world, settings))
    history.horizon = whole(record["furthest"], "the furthest step", step)
    add_shortcuts(run, record.get("shortcuts"))
    run.replay_changes()
    return run
