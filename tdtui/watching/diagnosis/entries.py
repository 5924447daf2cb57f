"""Mistakes in which entry is updated, and in which steps get an update at all. They need no arithmetic."""

from typing import NamedTuple

import numpy as np

from tdtui.watching.diagnosis.causes import Cause
from tdtui.watching.intake.chunk import NONE
from tdtui.watching.intake.evidence import Evidence
from tdtui.world.mdp import Flags

NEARLY_ALL = 0.95


class WrongSteps(NamedTuple):
    cause: Cause
    steps: Flags  # over the steps that are kept


_STUCK = Cause(
    "state-not-advanced",
    "s never advanced: {line} keeps changing the value of the episode's first state, wherever the agent is. "
    "At the end of each step, set s to s′.",
)
_EARLY = Cause(
    "state-advanced-early",
    "Wrong entry: {line} changes the value of s′, the state that was reached, in place of s, the state that was left. "
    "Set s to s′ only after the update.",
)
_SHARED = Cause(
    "shared-state",
    "The env changes one array in place, so s and s′ are the same object, "
    "and {line} changes the value of s′ in place of s. "
    "Make the env return a copy, or a tuple.",
)
_OLD_START = Cause(
    "start-not-taken",
    "Each episode's first update is for the state where the last episode ended. Set s to what `reset` returns.",
)
_NEXT_ACTION = Cause(
    "action-advanced-early",
    "Wrong entry: {line} changes the value of the next action, a′, in place of the one that was taken. "
    "Set a to a′ only after the update.",
)
_ELSEWHERE = Cause(
    "wrong-entry",
    "Wrong entry: {line} must change only the entry of the state that was left, and the action taken there.",
)
_SHARED_ROWS = Cause(
    "shared-rows",
    "The table's rows are all one object, so each update changes every state. `[row] * S` and `dict.fromkeys` "
    "do that. Make a new row for each state, as in `[[0.0] * A for _ in range(S)]`.",
)
_LAST_SKIPPED = Cause(
    "last-update-skipped",
    "The step that reaches a terminal gets no update, so its reward is never learnt. "
    "Update before any `break`, with 0 as the value ahead.",
)
_FIRST_SKIPPED = Cause(
    "first-update-skipped",
    "The first step of each episode gets no update, so its start learns nothing from it. Update on every step.",
)
_OUTSIDE = Cause(
    "update-outside-loop",
    "Only the last step of each episode gets an update. Indent {line}, so that it runs on every step.",
)
_EXTRA_STEP = Cause(
    "extra-step",
    "It calls `step` twice for each update, so the agent moves on without s following. Call it once, "
    "and keep its results.",
)


def _wrong_state(evidence: Evidence, is_strict: bool) -> WrongSteps | None:
    s, s2, entry, age = (evidence.column(name) for name in ("s", "s2", "entry_s", "age"))
    start = s[np.flatnonzero(age == 0)][evidence.episode] if age[0] == 0 else s
    if evidence.layout.is_stuck:
        # While the agent is still in its first state, the entry is the right one.
        has_left = (entry != NONE) & (s != start)
        return WrongSteps(_STUCK, has_left if has_left.any() else (entry != NONE) & (age > 0))
    wrong = (entry != NONE) & (entry != s)
    # At the start, a program may put the agent where it likes.
    later, first = wrong & (age > 0), wrong & (age == 0)
    if later.sum() > (0 if is_strict else 0.01 * len(s)) or (is_strict and first.any()):
        for cause, state in ((_EARLY, s2), (_STUCK, start)):
            if (entry == state)[wrong].mean() >= NEARLY_ALL:
                is_shared = cause is _EARLY and evidence.env.get("shares_state")
                return WrongSteps(_SHARED if is_shared else cause, wrong)
        if later.any():
            return WrongSteps(_ELSEWHERE, wrong)
    if first.sum() >= (1 if is_strict else 3) and (entry == np.roll(s2, 1))[first].mean() >= NEARLY_ALL:
        return WrongSteps(_OLD_START, first)
    return WrongSteps(_ELSEWHERE, first) if is_strict and first.any() else None


def _wrong_action(evidence: Evidence, is_strict: bool) -> WrongSteps | None:
    a, a2, entry = (evidence.column(name) for name in ("a", "a2", "entry_a"))
    wrong = (entry != NONE) & (entry != a) & evidence.layout.learns_q
    told = wrong & (a2 != NONE)
    if told.sum() >= (1 if is_strict else 3) and (entry == a2)[told].mean() >= NEARLY_ALL:
        return WrongSteps(_NEXT_ACTION, wrong)
    return WrongSteps(_ELSEWHERE, wrong) if is_strict and wrong.any() else None


def skipped_steps(evidence: Evidence) -> Flags:
    """Those with no update, in episodes that have others. The latest may still get theirs."""
    skipped: Flags = (evidence.column("site") == NONE) & evidence.is_learning
    waiting = evidence.layout.delay + 1 if evidence.layout.delay < 2 else int(evidence.chunks[-1].age[-1]) + 1
    skipped[len(skipped) - (0 if evidence.is_finished else waiting) :] = False
    return skipped


def _skipped(evidence: Evidence) -> WrongSteps | None:
    skipped, ended = skipped_steps(evidence), evidence.column("ended")
    has_update = evidence.column("site") != NONE
    if evidence.layout.delay > 1 or not skipped.any():
        return None
    if has_update.sum() >= 3 and ended[has_update].all() and (skipped & ~ended).sum() > has_update.sum():
        return None if evidence.extra_updates else WrongSteps(_OUTSIDE, skipped & ~ended)
    first = (evidence.column("age") == 0) & evidence.is_learning
    is_only_first = first.sum() >= 10 and skipped[first].mean() >= NEARLY_ALL and not skipped[~first].any()
    if is_only_first and evidence.layout.same_states:
        return WrongSteps(_FIRST_SKIPPED, skipped & first)
    terminal = np.concatenate([evidence.is_terminal(chunk) for chunk in evidence.chunks])
    if not evidence.says_done and not evidence.layout.same_states:  # Then the last s′ is never seen.
        terminal = ended & (evidence.column("age").astype(int) + 1 != (evidence.time_limit or 0))
    # Skipping does no harm where the value is its target already.
    value = np.concatenate(
        [
            chunk.own_row[np.arange(len(chunk)), chunk.a if evidence.layout.learns_q else 0]
            for chunk in evidence.chunks
        ]
    )
    matters = skipped & terminal & ~np.isclose(np.nan_to_num(value), evidence.column("reward"))
    is_usual = (skipped & terminal).sum() > (has_update & terminal).sum()
    return WrongSteps(_LAST_SKIPPED, matters) if matters.any() and is_usual else None


def wrong_entries(evidence: Evidence, is_strict: bool) -> WrongSteps | None:
    """`is_strict` says that the keys must be the env's own states and actions, so that one wrong entry is proof."""
    if evidence.table_facts.get("shares_rows"):
        return WrongSteps(_SHARED_ROWS, evidence.column("site") != NONE)
    if evidence.layout.steps_twice:
        return WrongSteps(_EXTRA_STEP, (evidence.column("site") == NONE) & evidence.is_learning)
    return _wrong_state(evidence, is_strict) or _wrong_action(evidence, is_strict) or _skipped(evidence)
