"""One run as plain data, and back. All that is read is checked: the compiled loop trusts its indexes."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from tdtui.quantities import LARGEST_REWARD, whole
from tdtui.runs.changes import Change, Place, Rebuild, Retune
from tdtui.runs.forced import ANY_OUTCOME, ForcedTransition, forced_in
from tdtui.runs.opening import opening
from tdtui.runs.plain_data import packed, require, unpacked
from tdtui.runs.run import FOREVER, Compile, Run
from tdtui.runs.snapshot import restored, snapshot
from tdtui.runs.state import RunState
from tdtui.runs.step import NO_ACTION, UNDECIDED, Why
from tdtui.runs.transitions import MOST_ROWS
from tdtui.session.saved.settings import settings_from, settings_record
from tdtui.settings import Policy, Settings, find_setting
from tdtui.world import events
from tdtui.world.dynamics import mdp_of
from tdtui.world.edits import all_actions
from tdtui.world.mdp import Floats
from tdtui.world.model import World

# Besides the present, a file keeps this many bytes of checkpoints. Plots over time are drawn from them.
PAST_BYTES = 1_000_000


def _change_record(change: Change, number_of: Callable[[World], int]) -> dict[str, Any]:
    if isinstance(change, Retune):
        return {"set": {find_setting(name).name: str(value) for name, value in change.changes.items()}}
    return {"place": change.state} if isinstance(change, Place) else {"world": number_of(change.world)}


def _forced_record(table: Floats) -> dict[str, Any]:
    if len(table) == 1:
        return {"transition": list(forced_in(table, 0))}
    return {"count": len(table), "transitions": packed(table)}


def _start_record(first: RunState) -> dict[str, Any]:
    """Only what the world and the settings don't give."""
    is_frozen = first.settings.policy is Policy.FROZEN
    usual = opening(first.world, first.settings, first.arrows if is_frozen else None)
    record = {"policy": first.arrows.tolist()} if is_frozen else {}
    if not (np.array_equal(first.Q, usual.Q) and np.array_equal(first.V, usual.V)):
        record["table"] = np.nan_to_num(first.Q if first.learns_q else first.V, neginf=0).tolist()
    return record


def _state_records(run: Run, number_of: Callable[[World], int]) -> list[dict[str, Any]]:
    history = run.history
    past = history.copied(run.now, room=PAST_BYTES // run.now.size).checkpoints
    # With these two, `back` and `End` are quick.
    near = [history.latest(step, FOREVER) for step in (run.steps - 1, history.horizon)]
    by_step = {state.step: state for state in (*past, *near, run.arrival())}
    return [
        {
            "world": number_of(state.world),
            "earlier worlds": [[step, number_of(world)] for step, world in state.earlier],
            "settings": settings_record(state.settings),
            **snapshot(state, previous),
        }
        for previous, state in pairwise(by_step[step] for step in sorted(by_step))
    ]


def run_record(run: Run, number_of: Callable[[World], int]) -> dict[str, Any]:
    """`number_of` gives the place of a world in the file's list of them."""
    history, first = run.history, run.history.checkpoints[0]
    entries = [
        {"after": step, **_change_record(change, number_of)}
        for step, changes in history.changes.items()
        for change in changes
    ]
    entries += [{"after": step, **_forced_record(table)} for step, table in history.forced]
    entries.sort(key=lambda entry: entry["after"])
    return {
        "world": number_of(first.world),
        "settings": settings_record(first.settings),
        "start": _start_record(first),
        "step": run.steps,
        "furthest": history.horizon,
        "history": entries,
        "states": _state_records(run, number_of),
    }


def _first_state(world: World, settings: Settings, start: Any) -> RunState:
    policy = None
    if settings.policy is Policy.FROZEN:
        policy = np.array(start["policy"], np.int64).reshape(len(world.layout)) & all_actions(world)
        require(((policy > 0) == world.acts).all())
    table = None
    if "table" in start:
        shape = mdp_of(world).available.shape
        table = np.array(start["table"], float).reshape(shape if settings.learns_q else shape[0])
        require(np.isfinite(table).all())
    return opening(world, settings, policy, table)


def _forced_from(entry: Any, world: World, settings: Settings) -> Floats:
    width = len(ForcedTransition._fields)
    if "transition" in entry:
        table = np.array(entry["transition"], float).reshape(1, width)
    else:
        table = unpacked(
            entry["transitions"], np.empty((whole(entry["count"], "a count", 2, MOST_ROWS), width))
        )
    require((np.abs(table) <= LARGEST_REWARD).all())
    indexes = np.delete(table, ForcedTransition._fields.index("reward"), axis=1).T
    state, action, why, next_action, outcome, next_state, bits = indexes.astype(np.int64)
    counts, outcomes = mdp_of(world).action_count, mdp_of(world).reward.shape[2]
    is_recorded = why == Why.RECORDED
    goes_somewhere = world.acts[next_state] | (bits & events.TERMINATED > 0)
    for holds in (
        indexes % 1 == 0,
        (state >= 0) & (action >= 0) & (action < counts[state]),
        (outcome >= ANY_OUTCOME) & (outcome < outcomes) & (next_state >= 0) & (bits >= 0) & (bits < 128),
        (next_action == NO_ACTION) | settings.method.needs_next_action,
        next_action >= (UNDECIDED if len(table) == 1 else NO_ACTION),
        ~is_recorded | ((next_action < counts[next_state]) & goes_somewhere),
        is_recorded | ((why == Why.DRIVEN) & (next_action < 0)),
    ):
        require(holds.all())
    return table


def _add_state(run: Run, record: Any, worlds: Sequence[World]) -> None:
    history, step = run.history, record["progress"]["step"]
    first, world, settings = (
        history.checkpoints[0],
        worlds[record["world"]],
        settings_from(record["settings"]),
    )
    in_turn = [first.world, *(world for after, world in history.edits() if after < step)]
    require(history.checkpoints[-1].step < step <= history.horizon and world is in_turn[-1])
    require((settings.label, settings.exploration) == (first.settings.label, first.settings.exploration))
    earlier = tuple((int(last), worlds[place]) for last, place in record["earlier worlds"])
    blank = opening(world, settings, all_actions(world))
    history.checkpoints.append(restored(record, replace(blank, earlier=earlier), history.checkpoints[-1]))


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
            history.force(step, _forced_from(entry, world, settings))
    history.horizon = whole(record["furthest"], "the furthest step", step)
    # The history is the whole run, so a state that no run can be in costs only the time of a replay.
    with suppress(ValueError, LookupError):
        for state in record.get("states", ()):
            _add_state(run, state, worlds)
    run.replay_changes()
    return run
