"""The runs of a session: those on screen, those that wait for an evaluation, and those that were replaced."""

from collections.abc import Sequence
from dataclasses import replace

from tdtui.jobs import Job
from tdtui.runs.run import Run
from tdtui.session.document import Document
from tdtui.session.group import RunGroup, Unit
from tdtui.session.undo import UndoStack
from tdtui.settings import differences, label_among


class OpenRuns:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.group = RunGroup(tuple(runs), Document.of(runs[0].world))
        self.paused_learners: RunGroup | None = None  # while their greedy episodes are watched
        self.undo_stack = UndoStack()
        self.compile = runs[0].compile

    @property
    def learners(self) -> RunGroup:
        """The real runs, even while copies show greedy episodes."""
        return self.paused_learners or self.group

    @property
    def unsaved(self) -> list[RunGroup]:
        """For each document with unsaved edits, its latest runs. The one on screen comes first."""
        latest = {group.document: group for group in (*self.undo_stack.groups, self.learners)}
        found = [group for document, group in latest.items() if document.has_unsaved_edits]
        return sorted(found, key=lambda group: group is not self.learners)

    def learning_run(self, run: Run) -> Run:
        """The run itself, or while it shows greedy episodes, the one that they come from."""
        return self.learners.runs[self.group.runs.index(run)] if run in self.group.runs else run

    def label(self, run: Run) -> str:
        """What tells a run from the one beside it."""
        every = [each.now.settings for each in self.learners.runs]
        return label_among(self.learning_run(run).now.settings, differences(every))

    def show(self, group: RunGroup, paused_learners: RunGroup | None = None) -> None:
        self.group, self.paused_learners = group, paused_learners

    def stop_evaluating(self) -> None:
        self.show(self.learners)

    def keep_level_by(self, unit: Unit) -> Job[None]:
        self.group = replace(self.group, unit=unit)
        return self.group.following()
