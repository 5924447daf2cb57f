"""The actions, and the sets of moves that a world can offer."""

from functools import cache
from string import ascii_letters
from typing import NamedTuple


class Action(NamedTuple):
    name: str
    arrow: str
    down: int = 0
    across: int = 0

    def __str__(self) -> str:
        return self.name

    @property
    def is_exit(self) -> bool:
        return self.name.startswith("exit")

    @property
    def sides(self) -> tuple["Action", ...]:
        """The two moves at right angles to this one."""
        return tuple(move for move in KING if move.down * self.down + move.across * self.across == 0)


KING = (
    UP := Action("up", "↑", -1, 0),
    RIGHT := Action("right", "→", 0, 1),
    DOWN := Action("down", "↓", 1, 0),
    LEFT := Action("left", "←", 0, -1),
    UP_RIGHT := Action("up-right", "↗", -1, 1),
    Action("down-right", "↘", 1, 1),
    Action("down-left", "↙", 1, -1),
    Action("up-left", "↖", -1, -1),
)
STAY = Action("stay", "○")
EXIT = Action("exit", "×")

MOVE_SETS = {"compass": KING[:4], "left-right": (RIGHT, LEFT), "king": KING, "king-stay": (*KING, STAY)}
ARROWS = {action.arrow: action for action in (*KING, STAY, EXIT)}
ARROWS |= {"^": UP, ">": RIGHT, "v": DOWN, "V": DOWN, "<": LEFT, "o": STAY}

# One character for each action that has only a number. A set of actions must fit in the bits of an int64.
_NUMERALS = "⁰¹²³⁴⁵⁶⁷⁸⁹" + ascii_letters
MOST_ACTIONS = len(_NUMERALS)


@cache
def numbered(count: int, prefix: str = "") -> tuple[Action, ...]:
    return tuple(Action(f"{prefix}{index}", _NUMERALS[index]) for index in range(count))


def exits(count: int) -> tuple[Action, ...]:
    return (EXIT,) if count == 1 else numbered(count, "exit-")
