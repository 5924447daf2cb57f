"""A step shown a phase at a time. The run stays where it is until the last, so nothing can show early."""

from dataclasses import dataclass
from enum import IntEnum

from tdtui.kernel.data import ForcedTransition, Position
from tdtui.runs.step import Step


class Phase(IntEnum):
    CHOOSE = 1
    MOVE = 2
    TARGET = 3
    UPDATE = 4


@dataclass(frozen=True)
class HeldStep:
    before: Position
    step: Step  # taken by a copy of the run
    given: ForcedTransition | None
    phase: Phase
    is_question: bool = False
    typed: str = ""
