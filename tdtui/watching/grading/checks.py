"""Judges one call of a student's function on one of the exercise's worlds."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose
from typing import Any

import numpy as np

from tdtui.algorithms.catalogue import checkable
from tdtui.errors import TdtuiError
from tdtui.session.verdict import Finding
from tdtui.session.wording.report import working
from tdtui.watching.crashes import crash_place, crash_text
from tdtui.watching.diagnosis.learner import Learner
from tdtui.watching.findings import worded
from tdtui.watching.intake.program import Event, Facts, Told
from tdtui.watching.recorder.exercise import POLICY, Trial
from tdtui.watching.watcher import Depth, Watcher

# `watch` lets these pass with a note. The exercise asks for them, so here they cost marks.
_REQUIRED = {
    "time-limit-as-terminal": "{Line} treats a time limit as a terminal state. When `truncated` is true, the episode "
    "is only cut short, so the value ahead still counts. It is 0 only when `terminated` is true.",
    "first-tie": "Ties always go to the same action, as `argmax` and `max` take the first. Break ties at random.",
}
_OWN_ENV = "It must learn in the `env` that it is given, and not in one of its own."
_NOT_WRITTEN = "It is not written yet."


@dataclass(frozen=True)
class Check:
    """One mark of a submission."""

    algorithm: str
    name: str
    about: str
    problem: str = ""  # Empty if it has passed
    working: tuple[str, ...] = ()  # the line and the numbers that show the problem

    @property
    def has_passed(self) -> bool:
        return not self.problem


def _returns_its_table(learner: Learner, returned: dict[Any, float]) -> bool:
    evidence = learner.evidence
    for s, a in zip(*np.nonzero(np.nan_to_num(evidence.table)), strict=True):
        state, action = evidence.states[s], evidence.actions[a] if evidence.layout.learns_q else ()
        key = action + state if evidence.layout.is_action_first else state + action
        if not isclose(returned.get(key, np.nan), evidence.table[s, a], rel_tol=1e-5):
            return False
    return True


def _against_the_task(learner: Learner, trial: Trial, returned: dict[Any, float]) -> str:
    """What a function with right updates may still have left undone."""
    evidence = learner.evidence
    if not evidence.layout.has_env or evidence.env.get("class") != "Corridor":
        return _OWN_ENV
    if np.nan_to_num(evidence.first_table).any() or evidence.default != 0:
        return "Its values don't start at 0."
    if not evidence.layout.learns_q and {action for (action,) in evidence.actions} != set(POLICY):
        return "It doesn't take the actions that `policy(s)` gives."
    if trial.time_limit and evidence.column("age").max() >= trial.time_limit:
        return "It goes on with an episode after `truncated` is true. The episode is over then."
    epsilons = evidence.column("epsilon")
    if len(np.unique(epsilons[~np.isnan(epsilons)])) > 1:
        return "It changes `epsilon`. Use the one that it is given."
    ended = evidence.column("terminated") | evidence.column("truncated")
    if (episodes := int((ended & evidence.is_learning).sum())) != trial.episodes:
        return f"It was asked for {trial.episodes} episodes, and it learnt from {episodes} to their end."
    if (skipped := int(((evidence.column("site") < 0) & evidence.is_learning).sum())) > trial.episodes:
        return f"It made no update on {skipped:,} of its steps."
    rate = learner.behaviour.exploring()
    if rate is not None and abs(rate - trial.epsilon) > 0.03 + 3.5 * np.sqrt(
        trial.epsilon / learner.behaviour.decisions
    ):
        return (
            f"It was given ε = {trial.epsilon:g}, but its choices look like ε = {min(rate, 1):.2f}. "
            "It must explore when the random number is below ε, and then take each action equally often."
        )
    if not _returns_its_table(learner, returned):
        return f"It doesn't return the table that it has learnt, `{evidence.name}`."
    return ""


def _required(watcher: Watcher, notes: Sequence[Finding], trial: Trial) -> tuple[str, Finding | None]:
    wanted = {"time limit": "time-limit-as-terminal", "ties": "first-tie"}.get(trial.name)
    for note in notes:
        if note.id == wanted:
            place = (note.file, note.line) if note.file and note.line else None
            return worded(_REQUIRED[note.id], place, watcher.program), note
    return "", None


def _problem(watcher: Watcher, trial: Trial, called: Facts) -> tuple[str, Finding | None]:
    program, crash = watcher.program, called["crash"]
    if crash and crash["kind"] == "NotImplementedError":
        return _NOT_WRITTEN, None
    program.crash = crash
    try:
        learner, verdict = watcher.judge(is_finished=not crash)
    except TdtuiError as error:
        return str(error), None
    if mistakes := verdict.mistakes:
        return mistakes[0].text, mistakes[0]
    if crash:
        return worded(crash_text(program), crash_place(program), program), None
    if not verdict.ok or any(each.id == "some-unchecked" for each in verdict.findings):
        return " ".join(each.text for each in verdict.findings) or "No update could be checked.", None
    problem, note = _required(watcher, verdict.findings, trial)
    return problem or _against_the_task(learner, trial, called["returned"]), note


def checked(
    events: Sequence[Event], trial: Trial, called: Facts, source: tuple[str, str] | None = None
) -> Check:
    """`events` are those of the call, and `source` is the submission's path and text."""
    algorithm = checkable(called["function"])
    watcher = Watcher(Told(algorithm, alpha=trial.alpha, gamma=trial.gamma), source[0] if source else "")
    watcher.program.sources |= [source] if source else []
    watcher.take(events)
    problem, finding = _problem(watcher, trial, called)
    shown = working(watcher.look(not called["crash"], Depth.UPDATES), finding) if finding else []
    if finding and finding.id == "time-limit-as-terminal":
        shown.append(
            "The 0 after γ is the mistake. It should be the value ahead, from your table's entry for s′."
        )
    return Check(algorithm, trial.name, trial.about, problem, tuple(shown))
