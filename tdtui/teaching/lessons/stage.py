"""Keeping a session as a slide leaves it, and bringing that back."""

from collections.abc import Iterator
from copy import copy
from dataclasses import replace

from tdtui.errors import TdtuiError
from tdtui.runs.run import Compile
from tdtui.session.animation import Animation, Playback, animation_of
from tdtui.session.document import Document
from tdtui.session.group import RunGroup
from tdtui.session.presenter import Stage
from tdtui.session.session import Session
from tdtui.session.view_state import Staging


def check_animation(session: Session) -> None:
    began = session.shown.staging.animate_from
    if began and began[0] is not session.run:
        raise TdtuiError("this command starts another run. Put `animate` after that command.")


def _animation(session: Session) -> Animation | None:
    if session.shown.staging.animate_from is None:
        return None
    run, first, seconds = session.shown.staging.animate_from
    if run.steps <= first or session.reveal:
        raise TdtuiError("`animate` needs whole steps to play. Follow it with a command such as `step 20`.")
    return animation_of(first, run.steps, seconds)


def stage_of(session: Session, last: Stage | None) -> Stage:
    """It shares the runs of the `last` stage, if nothing has happened to them since."""
    runs, shown = session.runs, session.shown
    paused = runs.paused_learners and _copied(runs.paused_learners, runs.compile)
    group = last.group if last and _is_at(last.group, runs.group) else _copied(runs.group, runs.compile)
    shown = replace(shown, staging=replace(shown.staging, animate_from=None))
    return Stage(shown, group, paused, copy(session.work.pace), _animation(session))


def _is_at(kept: RunGroup, group: RunGroup) -> bool:
    if kept.unit != group.unit or len(kept.runs) != len(group.runs):
        return False
    if kept.document.world != group.document.world:
        return False
    return all(first.now.is_at(second.now) for first, second in zip(kept.runs, group.runs, strict=True))


def memory_of(stage: Stage) -> dict[int, int]:
    """The bytes of each copy of the tables that it keeps, by their identity, since stages share some."""
    runs = [run for group in (stage.group, stage.paused_learners) if group for run in group.runs]
    return {id(state.Q): state.size for run in runs for state in (run.now, *run.history.checkpoints)}


def show_slide(session: Session, index: int, animates: bool = False) -> None:
    presenter, runs = session.presenter, session.runs
    assert presenter is not None
    if session.document.has_unsaved_edits:
        runs.undo_stack.put(runs.learners)
    stage = presenter.stages[index]
    paused = stage.paused_learners and _copied(stage.paused_learners, runs.compile)
    runs.show(_copied(stage.group, runs.compile), paused)
    session.shown, session.work.pace, session.notice = stage.shown, copy(stage.pace), None
    session.work.playback = Playback(stage.animation, runs.group) if animates and stage.animation else None
    presenter.index, presenter.is_off_script = index, False


def played(session: Session, index: int) -> Iterator[None]:
    """Shows a slide, and yields at each frame of its animation. One with none yields once."""
    assert session.presenter is not None
    show_slide(session, index, animates=True)
    animation, work = session.presenter.stages[index].animation, session.work
    yield
    while work.playback and animation:
        work.carry_on(animation.seconds)
        while work.playback and work.carry_on(0):
            pass
        yield


def leave_the_script(session: Session) -> None:
    assert session.presenter is not None
    if session.is_presenting:
        session.work.interrupt()
        session.show(staging=Staging())
    session.presenter.is_off_script = True


def _copied(group: RunGroup, mode: Compile) -> RunGroup:
    group = group.forked(checkpoints=200)
    for run in group.runs:
        run.compile = mode
    # Without its path, the world can neither reload under the lecturer nor be saved over.
    return replace(group, document=Document(group.document.world, group.document.world))
