"""A lesson, and where a lecturer is in it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tdtui.session.group import RunGroup
from tdtui.session.pace import Pace
from tdtui.session.view_state import ViewState


class Span(NamedTuple):
    text: str
    is_strong: bool = False


@dataclass
class Slide:
    line: int
    title: str = ""
    paragraphs: list[list[Span]] = field(default_factory=list)
    commands: list[tuple[int, str]] = field(default_factory=list)  # with their lines


@dataclass(frozen=True)
class Lesson:
    name: str
    folder: Path
    slides: list[Slide]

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


@dataclass(eq=False)
class Presenter:
    lesson: Lesson
    stages: list[Stage]
    index: int = 0
    is_off_script: bool = False

    @property
    def slide(self) -> Slide:
        return self.lesson.slides[self.index]
