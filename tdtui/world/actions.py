"""The actions, and the sets of moves that a world can offer."""

from enum import Enum


class Action(Enum):
    UP = (-1, 0, "↑")
    RIGHT = (0, 1, "→")
    DOWN = (1, 0, "↓")
    LEFT = (0, -1, "←")
    UP_RIGHT = (-1, 1, "↗")
    DOWN_RIGHT = (1, 1, "↘")
    DOWN_LEFT = (1, -1, "↙")
    UP_LEFT = (-1, -1, "↖")
    STAY = (0, 0, "○")
    EXIT = (0, 0, "×")

    def __init__(self, down: int, across: int, arrow: str) -> None:
        self.down = down
        self.across = across
        self.arrow = arrow

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")

    @property
    def sides(self) -> tuple["Action", ...]:
        """The two moves at right angles to this one."""
        return tuple(move for move in _KING if move.down * self.down + move.across * self.across == 0)


_KING = tuple(Action)[:8]
MOVE_SETS = {
    "compass": _KING[:4],
    "left-right": (Action.RIGHT, Action.LEFT),
    "king": _KING,
    "king-stay": (*_KING, Action.STAY),
}
ARROWS = {action.arrow: action for action in Action} | {
    "^": Action.UP,
    ">": Action.RIGHT,
    "v": Action.DOWN,
    "V": Action.DOWN,
    "<": Action.LEFT,
    "o": Action.STAY,
}
