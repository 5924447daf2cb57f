"""What the user has chosen to look at. It is frozen: `Session.show` replaces it, and drawing only reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import TYPE_CHECKING, NamedTuple

from tdtui.runs.forced import ForcedTransition
from tdtui.runs.run import Run
from tdtui.runs.state import RunState
from tdtui.runs.step import Step

if TYPE_CHECKING:
    from tdtui.experiments.result import Result

# In place of a view: Q where the cells are big enough for wedges, and V elsewhere.
AUTO = "auto"


class Panel(StrEnum):
    STEP = "step"
    CURVE = "curve"
    VALUES = "values"
    ROUTE = "route"
    TRUTH = "truth"
    CELL = "cell"
    CODE = "code"
    RECENT = "recent"
    TYPICAL = "typical"
    VERDICT = "verdict"


class Phase(IntEnum):
    CHOOSE = 1
    MOVE = 2
    TARGET = 3
    UPDATE = 4


@dataclass(frozen=True)
class HeldStep:
    """A step shown a phase at a time. The run stays where it is until the last, so nothing can show early."""

    before: RunState
    step: Step  # taken by a copy of the run
    forced: ForcedTransition | None
    phase: Phase
    is_question: bool = False
    typed: str = ""


class Plot(NamedTuple):
    """Of an experiment."""

    results: "Sequence[Result]"
    metric: str


@dataclass(frozen=True)
class Staging:
    """What one slide adds to the screen, or takes from it. The next slide starts without it."""

    highlights: tuple[tuple[int, int | None], ...] = ()  # states, each with an action or without
    hides_grid: bool = False
    hides_panel: bool = False
    plot: Plot | None = None  # in place of the grid
    animate_from: tuple[Run, int, float | None] | None = None  # the run, its step, and the seconds asked for

    @property
    def is_text_alone(self) -> bool:
        return self.hides_grid and not self.plot


@dataclass(frozen=True)
class ViewState:
    view: str = AUTO
    panel: Panel = Panel.STEP
    selected: int | None = None  # read it through `Session.selected`
    manual: bool = False
    slip_next: bool = False
    editing: bool = False
    phases: bool = False
    quiz: bool = False
    details: bool = False
    held: HeldStep | None = None  # read it through `Session.reveal`
    staging: Staging = Staging()
