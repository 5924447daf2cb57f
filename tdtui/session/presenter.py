"""A lesson, and where a lecturer is in it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tdtui.session.animation import Animation
from tdtui.session.captions import Block
from tdtui.session.document import Stamp
from tdtui.session.group import RunGroup
from tdtui.session.pace import Pace
from tdtui.session.view_state import ViewState


@dataclass
class Slide:
    line: int
    title: str = ""
    caption: list[Block] = field(default_factory=list)
    commands: list[tuple[int, str]] = field(default_factory=list)  # with their lines
    notes: list[str] = field(default_factory=list)  # for the speaker alone


class Problem(NamedTuple):
    """Something in a lesson that can't be shown."""

    line: int
    text: str
    shows_on_the_page: bool = False  # Only a terminal has the problem


@dataclass(frozen=True)
class Lesson:
    name: str
    folder: Path
    slides: list[Slide]
    problems: list[Problem] = field(default_factory=list)
    path: Path | None = None  # of a user's own file
    stamp: Stamp = None  # of that file, when it was read

    @property
    def title(self) -> str:
        return self.slides[0].title or self.name


@dataclass(frozen=True)
class Stage:
    """The session as a slide leaves it."""

    shown: ViewState
    group: RunGroup
    paused_learners: RunGroup | None
    pace: Pace
    animation: Animation | None = None  # that leads up to it


@dataclass(eq=False)
class Presenter:
    lesson: Lesson
    stages: list[Stage]
    index: int = 0
    is_off_script: bool = False
    seen: Stamp = None  # of the lesson's file when it was last looked at, even if it was broken then

    @property
    def slide(self) -> Slide:
        return self.lesson.slides[self.index]
