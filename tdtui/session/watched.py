"""A watched program, as the screen shows it and a saved file keeps it."""

from dataclasses import dataclass
from typing import NamedTuple

from tdtui.runs.recorded_source import RecordedSource
from tdtui.runs.recording import Recording
from tdtui.runs.run import Run
from tdtui.session.verdict import Finding, Verdict


class Statement(NamedTuple):
    file: str
    first: int  # line
    last: int
    ahead_at: int = 0  # the line that reads the value ahead

    @property
    def lines(self) -> list[int]:
        own = range(self.first, self.last + 1)
        return [self.ahead_at, *own] if 0 < self.ahead_at < self.first else list(own)


@dataclass(frozen=True, eq=False)
class Watched:
    name: str  # of the program
    table: str  # as the program spells it
    recording: Recording
    verdict: Verdict
    statements: dict[int, Statement]  # by the `site` of a step
    sources: dict[str, str]
    exploring: float | None  # how often it chose at random, as measured
    why_no_target: str  # Empty if the exact values are known
    is_world_known: bool  # and not only what has been seen of it
    output: str = ""
    is_running: bool = False
    is_live: bool = False  # The app can run it again
    marks: tuple[int, ...] = ()  # some of the wrong steps, from all over the recording

    def new_run(self) -> Run:
        """At step 0, with the whole recording ahead of it."""
        run = Run.from_source(RecordedSource(self.recording))
        run.history.horizon = self.recording.steps
        return run

    @property
    def first_mistake_step(self) -> int | None:
        return next((finding.step for finding in self.verdict.mistakes if finding.step), None)

    def statement_of(self, finding: Finding) -> Statement | None:
        if finding.file not in self.sources or not finding.line:
            return None
        place = finding.file, finding.line
        known = (
            each
            for each in self.statements.values()
            if each.file == finding.file and finding.line in (each.first, each.ahead_at)
        )
        return next(known, Statement(*place, finding.line))


@dataclass(frozen=True, eq=False)
class Unseen:
    """A program of which there is nothing to show: it has made no update yet, or it ended without one."""

    name: str
    why: str
    sources: dict[str, str]
    crashed_at: Statement | None
    output: str
    is_running: bool
