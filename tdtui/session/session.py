"""Everything that commands act on and screens show. The app itself holds none of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from tdtui.errors import TdtuiError
from tdtui.quantities import counted
from tdtui.runs.forced import ForcedTransition
from tdtui.runs.run import Run
from tdtui.session.document import Document
from tdtui.session.group import RunGroup, Unit
from tdtui.session.open_runs import OpenRuns
from tdtui.session.presenter import Presenter
from tdtui.session.solver import BackgroundSolver
from tdtui.session.view_state import HeldStep, ViewState
from tdtui.session.watched import Unseen, Watched
from tdtui.session.work import Work
from tdtui.world.model import World


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False


class Session:
    def __init__(self, runs: Sequence[Run], blocking: bool = True) -> None:
        """A blocking session waits for exact values; the app's doesn't."""
        self.shown = ViewState()
        self.runs = OpenRuns(runs)
        self.work = Work(self.runs)
        self.solver = BackgroundSolver(blocking)
        self.presenter: Presenter | None = None
        self.is_rehearsing = False  # a lesson
        self.unseen: Unseen | None = None  # It is shown in place of the runs
        self.notice: Notice | None = None
        self.drawn_view = "v"  # The screen tells it, since the `auto` view depends on its size.
        self.score = (0, 0)  # in the quiz: right, and asked

    @classmethod
    def of_program(cls, watched: Watched) -> "Session":
        group = RunGroup.of_program(watched)
        session = cls(group.runs)
        session.runs.show(group)
        return session

    @property
    def group(self) -> RunGroup:
        return self.runs.group

    @property
    def run(self) -> Run:
        return self.group.leader

    @property
    def world(self) -> World:
        return self.run.world

    @property
    def document(self) -> Document:
        return self.group.document

    @property
    def watched(self) -> Watched | None:
        return self.group.watched

    @property
    def is_evaluating(self) -> bool:
        return self.runs.paused_learners is not None

    @property
    def is_presenting(self) -> bool:
        return self.presenter is not None and not self.presenter.is_off_script

    @property
    def shown_world(self) -> World:
        """The editor shows the document, even when the run has been rewound to before an edit."""
        return self.document.world if self.shown.editing and not self.is_evaluating else self.world

    @property
    def selected(self) -> int | None:
        """A rewind across a resize can leave the picked cell off the grid."""
        state = self.shown.selected
        return None if state is None else min(state, len(self.shown_world.layout) - 1)

    @property
    def reveal(self) -> HeldStep | None:
        """The step being held back, unless the run has changed since."""
        held = self.shown.held
        return held if held and held.before.is_at(self.run.now) and len(self.group.runs) == 1 else None

    def show(self, **changes: Any) -> None:
        """Change these fields of the view state."""
        self.shown = replace(self.shown, **changes)

    def say(self, text: str) -> None:
        self.notice = Notice(text)

    def show_program(self, group: RunGroup) -> None:
        """Show a newer recording of the watched program. Playing goes on."""
        if group.leader.world.shape != self.world.shape:
            self.show(selected=None)
        self.work.interrupt()
        self.unseen = None
        self.runs.show(group)

    # Replacing runs, with a way back

    def replace(self, runs: Sequence[Run], news: str, document: Document | None = None) -> None:
        """With a document, the runs are of another world."""
        self.runs.stop_evaluating()
        self._keep_for_undo(news, document is not None and self.document.has_unsaved_edits)
        unit = self.group.unit if len(runs) > 1 else Unit.STEP
        self._switch_to(RunGroup(tuple(runs), document or self.document, unit))

    def _switch_to(self, group: RunGroup) -> None:
        if group.document is not self.document or group.leader.world.shape != self.world.shape:
            self.show(selected=None, editing=False, staging=replace(self.shown.staging, highlights=()))
        self.runs.show(group)
        self.work.pause()

    def _keep_for_undo(self, news: str, has_edits: bool = False) -> None:
        horizon = self.run.history.horizon
        if (horizon or has_edits) and not self.is_evaluating:
            self.runs.undo_stack.put(self.group)
            news += f" Press u to get the old run back, with its {'edits' if has_edits else counted(horizon, 'step')}."
        self.say(news)

    def before_changing(self) -> None:
        if self.run.history.has_future(self.run.steps):
            self._keep_for_undo("A new future starts here.")

    def drive(self, forced: ForcedTransition) -> None:
        if self.run.history.forced.get(self.run.steps) != forced:
            self.before_changing()
        self.group.drive(forced)

    def undo(self, to_edits: bool = False) -> None:
        self.runs.stop_evaluating()
        wanted = None
        if to_edits:
            wanted = next((each for each in self.runs.unsaved if each is not self.group), None)
            if wanted is None:
                raise TdtuiError("no other world has unsaved edits.")
        is_worth_keeping = self.run.history.horizon or self.document.has_unsaved_edits
        self._switch_to(self.runs.undo_stack.swap(self.group if is_worth_keeping else None, wanted))
        self.say(f"Back to the earlier run, at step {self.run.steps:,}.")
