"""How many steps are due, while playing or fast-forwarding."""

import math
from dataclasses import dataclass
from enum import StrEnum

from tdtui.errors import TdtuiError, quoted
from tdtui.quantities import number

SPEEDS = (1, 2, 5, 10, 20, 50, 100, 300, 1e3, 1e4, 1e5, 1e6, 1e7, math.inf)
# Steps that the machine couldn't keep up with are owed for no longer than this.
LONGEST_DEBT_S = 0.1
_FASTER_THAN_ANY_MACHINE = 1e10


class Mode(StrEnum):
    PAUSED = "paused"
    PLAYING = "playing"
    FAST = "fast"


def parse_speed(text: object) -> float:
    if str(text).lower() == "max":
        return math.inf
    try:
        return number(text, "speed", 1)
    except TdtuiError:
        raise TdtuiError(f"speed must be `max` or steps a second, from 1 up, not {quoted(text)}.") from None


@dataclass
class Pace:
    mode: Mode = Mode.PAUSED
    speed: float = 5
    _elapsed: float = 0
    _owed: float = 0

    def start(self, mode: Mode) -> None:
        self.mode, self._elapsed, self._owed = mode, 0, 1

    def toggle(self, mode: Mode) -> None:
        self.start(Mode.PAUSED if self.mode is mode or (self.mode is Mode.FAST) else mode)

    def shift(self, notches: int) -> None:
        """From fast-forward, this settles into play near the rate that it had reached."""
        rate = self.rate
        if notches > 0:
            self.speed = next((speed for speed in SPEEDS if speed > rate), math.inf)
        else:
            self.speed = next((speed for speed in reversed(SPEEDS) if speed < rate), 1)
        if self.mode is Mode.FAST:
            self.mode = Mode.PLAYING

    @property
    def rate(self) -> float:
        if self.mode is not Mode.FAST:
            return self.speed
        # Gentle at first, when there is most to see: 3,000 a second after 3 s, and flat out after 8.
        decades = 2 + 0.35 * self._elapsed + 0.05 * self._elapsed**2
        return math.inf if decades > 8 else 10.0**decades

    def due(self, seconds: float, slowed: float = 1) -> int:
        """Let time pass, and return how many steps are owed."""
        self._elapsed += seconds
        rate = min(self.rate, _FASTER_THAN_ANY_MACHINE) / slowed
        self._owed = min(self._owed + rate * seconds, 1 + rate * LONGEST_DEBT_S)
        return int(self._owed + 1e-9)

    def pay(self, steps: int) -> None:
        self._owed = max(self._owed - steps, 0)
