"""A program that the app watches: it is followed on a thread, and run again whenever it is saved."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from threading import Event, Thread
from time import monotonic

from tdtui.errors import TdtuiError, printable
from tdtui.jobs import finish
from tdtui.runs.run import Compile, Run
from tdtui.session.document import Stamp, stamp_of
from tdtui.session.group import RunGroup
from tdtui.session.session import Session
from tdtui.session.watched import Statement, Unseen
from tdtui.watching.crashes import crash_place
from tdtui.watching.following import Following
from tdtui.watching.intake.program import Told
from tdtui.watching.process import Launch, Process
from tdtui.watching.watcher import Depth

# Between two looks, the program gets at least this long, and this many times as long as a look takes.
LEAST_PAUSE_S = 0.5
PAUSE_A_LOOK = 5
RUNNING_AGAIN = "Running it again…"


class LiveProgram:
    def __init__(
        self, launch: Launch, told: Told, most_steps: int | None, process: Process | None = None
    ) -> None:
        """`process` is that of `launch`, if it has been started already."""
        self._launch, self._told, self._most_steps = launch, told, most_steps
        self._name = printable(launch.path.name)
        self.on_news: Callable[[], None] = lambda: None
        self._news: RunGroup | Unseen | None = None
        self._shown: RunGroup | Unseen | None = None
        self._step: int | None = None  # that the user has gone to
        self._mistake = 1  # the step of the last mistake that was found
        self._put_at = 1  # the step at which the last news was shown
        self._stamps: dict[Path, Stamp] = {}
        self._start(process)

    def new_session(self, blocking: bool) -> Session:
        """Its run is only a stand-in, until the program's first update."""
        session = Session([Run("small-grid", compile=Compile.WHEN_WORTH_IT)], blocking)
        session.unseen = self._waiting("")
        return session

    def _waiting(self, output: str) -> Unseen:
        return Unseen(self._name, "Waiting for its first update…", {}, None, output, is_running=True)

    def _start(self, process: Process | None = None) -> None:
        self._stamps = {path: stamp_of(path) for path in (self._launch.path, *self._stamps)}
        self._cancelled, self._following = Event(), None
        try:
            self._following = Following(self._launch, self._told, self._most_steps, process)
        except TdtuiError as error:
            self._news = Unseen(self._name, str(error), {}, None, "", is_running=False)
            return
        self._thread = Thread(target=self._follow, args=[self._following, self._cancelled], daemon=True)
        self._thread.start()

    def _look(self, following: Following, depth: Depth) -> RunGroup | Unseen:
        program, output = following.watcher.program, following.process.output
        for file in list(program.sources):
            self._stamps.setdefault(Path(file), stamp_of(Path(file)))
        try:
            group = RunGroup.of_program(replace(following.look(depth), is_live=True))
        except TdtuiError as error:
            if following.is_running:
                return self._waiting(output)
            place = crash_place(program)
            crashed_at = Statement(*place, place[1]) if place else None
            return Unseen(self._name, str(error), dict(program.sources), crashed_at, output, is_running=False)
        self._catch_up(group)
        return group

    def _catch_up(self, group: RunGroup) -> None:
        """Until the user goes somewhere, the first mistake is shown. After a correction, that step stays."""
        assert group.watched is not None
        step = self._step
        if step is None:
            self._mistake = group.watched.first_mistake_step or self._mistake
            step = self._mistake
        finish(group.leader.seeking(min(step, group.leader.history.horizon)))

    def _follow(self, following: Following, cancelled: Event) -> None:
        def tell(depth: Depth) -> bool:
            """Returns whether there was an update to show."""
            news = self._look(following, depth)
            if not cancelled.is_set():
                self._news = news
                self.on_news()
            return isinstance(news, RunGroup)

        job, has_shown, steps, due = following.job(), False, 0, monotonic() + LEAST_PAUSE_S
        for _ in job:
            if cancelled.is_set():
                job.close()
                return
            is_first = not has_shown and not steps and following.watcher.program.writes > 0
            if is_first or (monotonic() > due and (following.watcher.steps > steps or not has_shown)):
                began, steps = monotonic(), following.watcher.steps if following.watcher.program.writes else 0
                has_shown = tell(Depth.RESULT if has_shown else Depth.UPDATES)
                due = monotonic() + max(LEAST_PAUSE_S, PAUSE_A_LOOK * (monotonic() - began))
        for depth in (Depth.RESULT, Depth.ODDS) if has_shown else Depth:
            if cancelled.is_set() or not tell(depth):
                return

    def bring_up_to_date(self, session: Session) -> bool:
        """Returns whether the session has changed. A command that is under way is left to finish first."""
        news, watched = self._news, session.watched
        is_ours = session.unseen is not None or (watched is not None and watched.is_live)
        if watched and is_ours and session.run.steps != self._put_at:
            self._step = self._put_at = session.run.steps
        if news is None or news is self._shown or not is_ours or session.work.job is not None:
            return False
        if isinstance(news, RunGroup):
            self._catch_up(news)
            session.show_program(news)
            self._put_at = session.run.steps
        else:
            session.work.pause()
            session.unseen = news
        self._shown = news
        if session.notice and session.notice.text == RUNNING_AGAIN:
            session.notice = None
        return True

    def has_changed(self) -> bool:
        """An editor may remove a file for a moment as it saves, and that doesn't count."""
        return any(stamp_of(path) not in (stamp, None) for path, stamp in list(self._stamps.items()))

    def run_again(self, session: Session) -> None:
        session.say(RUNNING_AGAIN)
        self.stop()
        self._start()

    def wait(self) -> None:
        """Until the program has ended, and has its last verdict."""
        if self._following:
            self._thread.join()

    def stop(self) -> None:
        self._cancelled.set()
        if self._following:
            self._following.process.kill()
