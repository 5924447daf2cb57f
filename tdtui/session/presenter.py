"""Where a lecturer is in a lesson."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tdtui.teaching.lessons.parse import Lesson, Slide


@dataclass(eq=False)
class Presenter:
    lesson: "Lesson"
    stages: list[dict[str, Any]]  # the session as each slide leaves it
    index: int = 0
    is_off_script: bool = False

    @property
    def slide(self) -> "Slide":
        return self.lesson.slides[self.index]
