"""Keeping a session as a slide leaves it, and bringing that back."""

from copy import copy
from dataclasses import replace
from typing import Any

from tdtui.kernel.compiler import Compile
from tdtui.session.document import Document
from tdtui.session.session import Session

_RUNS = ("group", "paused_learners")
_SHOWN = ("pace", "view", "panel", "selected", "manual", "editing", "phases", "quiz", "held")


def stage_of(session: Session) -> dict[str, Any]:
    return _copied({name: getattr(session, name) for name in (*_RUNS, *_SHOWN)}, session.mode)


def show_slide(session: Session, index: int) -> None:
    presenter = session.presenter
    assert presenter is not None
    if session.document.has_unsaved_edits:
        session.undo_stack.put(session.learners)
    vars(session).update(_copied(presenter.stages[index], session.mode))
    presenter.index, presenter.is_off_script, session.notice = index, False, None


def _copied(stage: dict[str, Any], mode: Compile) -> dict[str, Any]:
    copies = {"pace": copy(stage["pace"])}
    for name in filter(stage.get, _RUNS):
        group = stage[name].forked(checkpoints=200)
        # Without its path, the world can neither reload under the lecturer nor be saved over.
        copies[name] = replace(group, document=Document(group.document.world, group.document.world))
        for run in group.runs:
            run.learner.mode = mode
    return stage | copies
