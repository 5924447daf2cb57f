"""Every key, once. The bindings, the footer, the help and the palette are made from this table."""

from collections.abc import Callable
from dataclasses import dataclass

from tdtui.drawing.bars import Hint
from tdtui.teaching.session import Session
from tdtui.world.actions import Action

Condition = Callable[[Session], object]


@dataclass(frozen=True)
class Key:
    keys: str  # Textual's names, separated by commas
    shown: str
    label: str
    help: str
    # A command of the vocabulary, or with "@" in front, an action of the app.
    does: str
    rank: int | None = None  # in the footer
    when: Condition = lambda session: True

    @property
    def names(self) -> list[str]:
        return self.keys.split(",")


def _driving(session: Session) -> bool:
    return session.manual


def _at_exit(session: Session) -> bool:
    return session.manual and session.world.actions(session.run.now.position.state) == (Action.EXIT,)


def _offers(action: Action) -> Condition:
    return lambda session: session.manual and action in session.world.moves


_COMPASS = ("up", "right", "down", "left")
_KEYPAD = dict(zip("862493175", tuple(Action)[:9], strict=True))

# Where two entries share a key, the first whose condition holds is the one that acts.
GROUPS: dict[str, tuple[Key, ...]] = {
    "Run": (
        Key("space,pagedown", "space", "step", "one transition (also PageDown)", "step", 0),
        Key("b,pageup", "b", "back", "undo one transition (also PageUp)", "back", 4),
        Key("e", "e", "episode", "to the end of the episode", "episode", 6),
        Key("p", "p", "play", "play or pause", "play", 5),
        Key("plus,equals_sign", "+", "faster", "faster", "speed up", 3, lambda session: session.is_busy),
        Key("plus,equals_sign", "", "", "", "speed up"),
        Key("minus", "-", "slower", "slower", "speed down", 3, lambda session: session.is_busy),
        Key("minus", "", "", "", "speed down"),
        Key("f", "f", "fast", "fast-forward or stop", "fast", 1),
        Key("n", "n", "until", "run until something happens", "@pick('until')", 12),
        Key("g", "g", "go to", "go to a step or an episode", "@command_line('goto ')"),
        Key("home", "Home", "start", "back to step 0", "goto start"),
        Key("end", "End", "end", "on to the furthest step reached", "goto end"),
    ),
    "Drive": (
        Key(
            "m",
            "m",
            "manual",
            "choose the actions yourself, or hand back",
            "manual",
            14,
            lambda s: not s.manual,
        ),
        Key("m", "m", "hand back", "", "manual", 2),
        Key(",".join(("x", *_COMPASS)), "x", "exit", "take the exit", "move exit", 1, _at_exit),
        Key("up", "arrows", "drive", "move the agent; a click places it", "move up", 1, _driving),
        *(Key(way, "", "", "", f"move {way}", None, _driving) for way in _COMPASS[1:]),
        Key(
            "9",
            "1-9",
            "diagonals",
            "king's moves, as on a keypad; 5 stays",
            "move up-right",
            3,
            _offers(Action.UP_RIGHT),
        ),
        *(
            Key(digit, "", "", "", f"move {action}", None, _offers(action))
            for digit, action in _KEYPAD.items()
        ),
        Key(
            "exclamation_mark",
            "!",
            "slip",
            "make the next move slip",
            "slip",
            3,
            lambda s: s.manual and s.world.slip,
        ),
    ),
    "Look": (
        Key("v", "v", "view", "next view", "view", 7),
        Key("t", "t", "truth", "the error, then the exact values", "truth", 11),
        Key("tab", "tab", "panel", "next panel", "panel"),
        Key("o", "o", "route", "the greedy route, explained", "panel route"),
        Key("up", "arrows", "inspect", "pick a cell to inspect; so does a click", "inspect up"),
        *(Key(way, "", "", "", f"inspect {way}") for way in _COMPASS[1:]),
        Key(
            "enter",
            "enter",
            "last change",
            "the update that last changed the cell",
            "why",
            None,
            lambda s: s.selected is not None,
        ),
        Key("escape", "esc", "stop", "stop, and put the cell down", "pause; inspect off"),
        Key(
            "l",
            "l",
            "evaluate",
            "watch greedy episodes, learning off",
            "evaluate",
            None,
            lambda s: not s.learning,
        ),
        Key("l", "l", "learn", "", "evaluate off", 2),
        Key("d", "d", "theme", "dark or light", "@switch_theme"),
    ),
    "Change": (
        Key("a", "a", "algorithm", "choose the algorithm", "@pick('algorithm')", 8),
        Key("w", "w", "world", "choose the world", "@pick_world", 9),
        Key("s", "s", "settings", "α, γ, ε, schedules and seed", "@settings", 10),
        Key("c", "c", "compare", "a second learner, side by side", "@pick('compare')", 13),
        Key(
            "k",
            "k",
            "lockstep",
            "keep the two level by step or by episode",
            "lockstep",
            4,
            lambda s: len(s.lineup.runs) > 1,
        ),
        Key("r", "r", "restart", "start again", "restart", 15),
        Key("u", "u", "undo", "get back a run that was replaced", "undo"),
    ),
    "App": (
        Key("colon", ":", "command", "type a command", "@command_line('')", 16),
        Key("ctrl+p", "ctrl+p", "palette", "search all commands", "@command_palette"),
        Key("question_mark,f1", "?", "help", "this help", "@help", 0),
        Key("q,ctrl+c", "q", "quit", "quit", "@quit", 3),
    ),
}
KEYS = [key for group in GROUPS.values() for key in group]


def key_for(name: str, session: Session) -> Key | None:
    return next((key for key in KEYS if name in key.names and key.when(session)), None)


def hints(session: Session) -> list[Hint]:
    return [
        Hint(key.names[0], key.shown, key.label, key.rank)
        for key in KEYS
        if key.rank is not None and key_for(key.names[0], session) is key
    ]
