"""Everything that commands act on and screens show. The app itself holds none of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from tdtui.errors import TdtuiError
from tdtui.exact.solver import best_policy
from tdtui.jobs import Job, finish
from tdtui.kernel.data import ForcedTransition
from tdtui.quantities import counted
from tdtui.runs.run import Run, opening
from tdtui.session.document import Document
from tdtui.session.group import RunGroup, Unit
from tdtui.session.pace import Mode, Pace
from tdtui.session.presenter import Presenter
from tdtui.session.reveal import HeldStep
from tdtui.session.solver import BackgroundSolver
from tdtui.session.undo import UndoStack
from tdtui.settings import Policy, Settings, differences, label_among
from tdtui.world.edits import carried_policy
from tdtui.world.mdp import Ints
from tdtui.world.model import World

# An episode is worth about this many steps, to a viewer's eye.
STEPS_AN_EPISODE = 20


class Panel(StrEnum):
    STEP = "step"
    CURVE = "curve"
    ROUTE = "route"
    TRUTH = "truth"
    CELL = "cell"
    CODE = "code"
    RECENT = "recent"
    TYPICAL = "typical"


@dataclass(frozen=True)
class Notice:
    text: str
    is_error: bool = False


class Session:
    def __init__(self, runs: Sequence[Run], blocking: bool = True) -> None:
        """A patient session waits for exact values; the app's doesn't."""
        self.group = RunGroup(tuple(runs), Document.of(runs[0].world))
        self.mode = runs[0].learner.mode
        self.paused_learners: RunGroup | None = None  # the learners, while their greedy episodes are watched
        self.solver = BackgroundSolver(blocking)
        self.pace = Pace()
        self.view = "v"
        self.panel = Panel.STEP
        self.selected: int | None = None
        self.manual = False
        self.shows_agent = True
        self.slip_next = False
        self.editing = False
        self.phases = False
        self.quiz = False
        self.score = (0, 0)
        self.held: HeldStep | None = None
        self.presenter: Presenter | None = None
        self.notice: Notice | None = None
        self.job: Job[None] | None = None
        self.activity = ""
        self.typed: list[str] = []
        self.progress: float | None = None
        self._playing: Job[None] | None = None
        self.undo_stack = UndoStack()

    @property
    def run(self) -> Run:
        return self.group.leader

    @property
    def world(self) -> World:
        return self.run.world

    @property
    def learners(self) -> RunGroup:
        """The real runs, even while copies show greedy episodes."""
        return self.paused_learners or self.group

    @property
    def document(self) -> Document:
        return self.group.document

    @property
    def shown_world(self) -> World:
        """The editor shows the document, even when the run has been rewound to before an edit."""
        return self.document.world if self.editing and not self.paused_learners else self.world

    @property
    def reveal(self) -> HeldStep | None:
        """The step being held back, unless the run has changed since."""
        is_current = self.held and self.held.before is self.run.now.position and len(self.group.runs) == 1
        return self.held if is_current else None

    @property
    def is_presenting(self) -> bool:
        return self.presenter is not None and not self.presenter.is_off_script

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

    def say(self, text: str) -> None:
        self.notice = Notice(text)

    # Work in progress

    @property
    def is_busy(self) -> bool:
        return self.job is not None or self.pace.mode is not Mode.PAUSED

    def work(self, seconds: float) -> bool:
        """Do a millisecond's work, `seconds` after the last call. Returns whether more is due at once."""
        try:
            if self.job is None:
                return self.pace.mode is not Mode.PAUSED and self._play(seconds)
            next(self.job)
        except StopIteration:
            self._end_job()
        except TdtuiError:
            if self.job is None:
                self.pause()
            self._end_job()
            self._playing = None
            finish(self.group.regrouping())
            raise
        return True

    def _end_job(self) -> None:
        self.job, self.activity, self.progress = None, "", None

    def _play(self, seconds: float) -> bool:
        group = self.group
        in_a_hurry = group.unit is Unit.EPISODE and self.pace.mode is Mode.FAST
        due = self.pace.due(seconds, STEPS_AN_EPISODE if in_a_hurry else 1)
        if self._playing is None and due:
            self._playing = self._playing_on(due)
        if self._playing is not None and next(self._playing, True):
            self._playing = None
        return due > 0

    def _playing_on(self, due: int) -> Job[None]:
        group = self.group
        before = group.count(self.run)
        self.run.burst(*group.limits(before + due))
        self.pace.pay(group.count(self.run) - before)
        if len(group.runs) > 1:
            # Catch up before yielding where that is quick, so that no frame shows the two apart.
            following = group.following()
            for _ in range(4):
                if next(following, True):
                    return
            yield from following

    def interrupt(self) -> None:
        """Drop the work in progress, leaving the runs in step."""
        if self.job is not None or self._playing is not None:
            self._end_job()
            self._playing = None
            finish(self.group.regrouping())

    def pause(self) -> None:
        self.pace.start(Mode.PAUSED)

    # Replacing runs, with a way back

    def new_runs(
        self, world: World, settings: Sequence[Settings], frozen: Ints | None = None
    ) -> Job[list[Run]]:
        if world.policy is None and self.world.policy is not None:  # The drawn policy has been undone.
            settings = [
                replace(each, policy=Policy.RANDOM) if each.policy is Policy.WORLD else each
                for each in settings
            ]
        for each in settings:
            yield from self.solving_policy(world, each)
        return [Run.starting_at(opening(world, each, frozen), self.mode) for each in settings]

    def solving_policy(self, world: World, settings: Settings) -> Job[None]:
        if not settings.algorithm.learns_q and settings.policy is Policy.OPTIMAL:
            self.activity = "solving"
            yield from self.solver.waiting_for(best_policy, world, settings.gamma, 0.0)

    def thawed(self, settings: Settings) -> Settings:
        return (
            replace(settings, policy=self.world.settings.policy)
            if settings.policy is Policy.FROZEN
            else settings
        )

    def restarting(self, changes: Mapping[str, object]) -> Job[None]:
        self.stop_evaluating()
        settings = [run.now.settings.changed(changes) for run in self.group.runs]
        settings = [self.thawed(each) if each.algorithm.learns_q else each for each in settings]
        world, frozen = self.document.world, None
        if settings[0].policy is Policy.FROZEN:
            frozen = carried_policy(self.world, world, self.run.now.tables.greedy)
        self.replace((yield from self.new_runs(world, settings, frozen)), "Restarted.")

    def replace(self, runs: Sequence[Run], news: str, document: Document | None = None) -> None:
        """With a document, the runs are of another world."""
        self.stop_evaluating()
        self.keep_for_undo(news, document is not None and self.document.has_unsaved_edits)
        unit = self.group.unit if len(runs) > 1 else Unit.STEP
        self._show(RunGroup(tuple(runs), document or self.document, unit))

    def _show(self, group: RunGroup) -> None:
        if group.document is not self.document or group.leader.world.shape != self.world.shape:
            self.selected, self.editing = None, False
        self.group = group
        self.pause()

    def keep_for_undo(self, news: str, has_edits: bool = False) -> None:
        horizon = self.run.history.horizon
        if (horizon or has_edits) and not self.paused_learners:
            self.undo_stack.put(self.group)
            news += f" Press u to get the old run back, with its {'edits' if has_edits else counted(horizon, 'step')}."
        self.say(news)

    def levelling(self) -> Job[None]:
        """Bring two learners to the same step, for a change that must reach both there."""
        self.group = replace(self.group, unit=Unit.STEP)
        return self.group.following()

    def before_changing(self) -> None:
        if self.run.history.has_future(self.run.steps):
            self.keep_for_undo("A new future starts here.")

    def drive(self, given: ForcedTransition) -> None:
        if self.run.history.given.get(self.run.steps) != given:
            self.before_changing()
        self.group.drive(given)

    def undo(self, to_edits: bool = False) -> None:
        self.stop_evaluating()
        is_worth_keeping = self.run.history.horizon or self.document.has_unsaved_edits
        wanted = next((each for each in self.unsaved if each is not self.group), None) if to_edits else None
        if to_edits and wanted is None:
            raise TdtuiError("no other world has unsaved edits.")
        self._show(self.undo_stack.swap(self.group if is_worth_keeping else None, wanted))
        self.say(f"Back to the earlier run, at step {self.run.steps:,}.")

    def stop_evaluating(self) -> None:
        if self.paused_learners:
            self.group, self.paused_learners = self.paused_learners, None
