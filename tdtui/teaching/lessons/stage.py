"""Keeping a session as a slide leaves it, and bringing that back."""

from copy import copy
from dataclasses import replace

from tdtui.runs.run import Compile
from tdtui.session.document import Document
from tdtui.session.group import RunGroup
from tdtui.session.presenter import Stage
from tdtui.session.session import Session


def stage_of(session: Session) -> Stage:
    runs = session.runs
    paused = runs.paused_learners and _copied(runs.paused_learners, runs.compile)
    return Stage(session.shown, _copied(runs.group, runs.compile), paused, copy(session.work.pace))


def show_slide(session: Session, index: int) -> None:
    presenter, runs = session.presenter, session.runs
    assert presenter is not None
    if session.document.has_unsaved_edits:
        runs.undo_stack.put(runs.learners)
    stage = presenter.stages[index]
    paused = stage.paused_learners and _copied(stage.paused_learners, runs.compile)
    runs.show(_copied(stage.group, runs.compile), paused)
    session.shown, session.work.pace, session.notice = stage.shown, copy(stage.pace), None
    presenter.index, presenter.is_off_script = index, False


def _copied(group: RunGroup, mode: Compile) -> RunGroup:
    group = group.forked(checkpoints=200)
    for run in group.runs:
        run.compile = mode
    # Without its path, the world can neither reload under the lecturer nor be saved over.
    return replace(group, document=Document(group.document.world, group.document.world))
