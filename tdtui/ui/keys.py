"""Every key, once. The bindings, the footer, the help and the palette are made from this table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

from tdtui.drawing.bars import Hint
from tdtui.drawing.panels.welcome import BRUSH_KEYS
from tdtui.session.session import Session
from tdtui.session.view_state import Panel
from tdtui.ui.actions import Action, AppAction, Open, Prompt, TypeAnswer
from tdtui.world.actions import KING, STAY

Condition = Callable[[Session], object]


@dataclass(frozen=True)
class Key:
    keys: str  # Textual's names, separated by commas
    shown: str
    label: str
    help: str
    does: Action
    rank: int | None = None  # in the footer
    when: Condition = lambda session: True

    @cached_property
    def names(self) -> list[str]:
        return self.keys.split(",")


def _unlisted(keys: str, does: Action, when: Condition = lambda session: True) -> Key:
    """Neither the footer nor the help shows it."""
    return Key(keys, "", "", "", does, when=when)


def _driving(session: Session) -> bool:
    return session.shown.manual


def _presenting(session: Session) -> bool:
    return session.is_presenting


def _watching(session: Session) -> bool:
    return bool(session.watched or session.unseen)


def _is_live(session: Session) -> bool:
    return bool(session.unseen or (session.watched and session.watched.is_live))


def _editing(session: Session) -> bool:
    return session.shown.editing


def _busy(session: Session) -> bool:
    return session.work.is_busy


def _by_phases(session: Session) -> bool:
    return session.shown.phases or session.shown.quiz or session.reveal is not None


def _asked(session: Session) -> bool:
    return session.reveal is not None and session.reveal.is_question


def _can(action: str) -> Condition:
    """Whether the user is driving, and can take this action now."""
    return lambda session: (
        session.shown.manual and action in map(str, session.world.actions(session.run.now.agent))
    )


_COMPASS = ("up", "right", "down", "left")
_NUMBER_KEYS = {digit: digit for digit in "0123456789e"} | {
    "minus,subtract": "-",
    "plus,add": "+",
    "slash,divide": "/",
}
# The second names are the keypad's, under the kitty keyboard protocol.
_NUMBER_KEYS |= {"full_stop,decimal": ".", "comma,separator": ".", "backspace": ""}
_MORE_EDITS = {
    "greater_than_sign": "paint right",
    "v": "paint down",
    "less_than_sign": "paint left",
    "asterisk,multiply": "paint any",
    "number_sign": "paint wall",
    "full_stop,decimal,backspace,delete": "paint floor",
    "left_square_bracket": "wind down",
}
_KEYPAD = dict(zip("862493175", (*KING, STAY), strict=True))

# Where two entries share a key, the first whose condition holds is the one that acts.
GROUPS: dict[str, tuple[Key, ...]] = {
    "In a lesson": (
        Key(
            "pagedown,space,right,down",
            "space",
            "next",
            "next slide (also PageDown)",
            "slide next",
            0,
            _presenting,
        ),
        Key("pageup,left,up", "PageUp", "back", "the slide before", "slide back", 1, _presenting),
        Key(
            "enter",
            "enter",
            "explore",
            "leave the script, and use the whole app",
            "slide leave",
            2,
            _presenting,
        ),
        # Clickers send these to blank the screen and to start the show.
        _unlisted("escape,full_stop,b,f5", "slide here", _presenting),
        Key(
            "escape,pagedown,pageup",
            "esc",
            "to the lesson",
            "return to the slide",
            "slide here",
            0,
            lambda s: s.presenter,
        ),
    ),
    "In a watched program": (
        Key("n", "n", "next wrong", "the next wrong update", "wrong", 1, _watching),
        Key("i", "i", "verdict", "the whole verdict, with the worked numbers", Open.VERDICT, 5, _watching),
        Key(
            "c",
            "c",
            "code",
            "its source",
            "panel code",
            9,
            lambda s: _watching(s) and s.shown.panel is not Panel.CODE,
        ),
        Key("c", "c", "close the code", "", "panel step", 2, _watching),
        Key("o", "o", "output", "what it printed, and its traceback", Open.OUTPUT, 7, _watching),
        Key("u", "u", "until", "run until something happens", Open.EVENTS, 12, _watching),
        Key(
            "r", "r", "run again", "run it again; so does saving the file", AppAction.RUN_AGAIN, 13, _is_live
        ),
        # The keys that would change the run. Each says that it can't.
        _unlisted("a,s,m,h,z,y,l,x,r,full_stop,decimal", "restart", _watching),
        _unlisted("w", Open.WORLDS, _watching),
    ),
    "In a quiz": (
        Key("enter", "enter", "answer", "give the number that you have typed", "answer", 0, _asked),
        *(_unlisted(name, TypeAnswer(char), _asked) for name, char in _NUMBER_KEYS.items()),
    ),
    "In the editor": (
        *(
            Key(key, key, brush, f"paint {brush}", f"paint {brush}", when=_editing)
            for brush, key in BRUSH_KEYS.items()
        ),
        Key("n", "n", "number", "paint a reward: +5, or floor:-3", Prompt("paint "), when=_editing),
        Key(
            "circumflex_accent",
            "^ > v <",
            "draw",
            "draw the policy that TD(0) evaluates",
            "paint up",
            when=_editing,
        ),
        *(_unlisted(name, does, _editing) for name, does in _MORE_EDITS.items()),
        Key(
            "right_square_bracket",
            "[ ]",
            "wind",
            "weaker or stronger wind in this column",
            "wind up",
            when=_editing,
        ),
        Key("z", "z", "size", "resize", Prompt("resize "), when=_editing),
        Key("r", "r", "rules", "rewards, slip, wind, moves, time limit", Open.RULES, when=_editing),
        Key(
            "space,enter",
            "space",
            "paint",
            "paint with the last brush, as the mouse does",
            AppAction.PAINT,
            1,
            _editing,
        ),
        Key("u,ctrl+z", "u", "undo", "undo an edit", "unedit", 2, _editing),
        Key("y,ctrl+y", "y", "redo", "redo it", "redo", 3, _editing),
        Key("ctrl+s", "ctrl+s", "save", "save the world", AppAction.WRITE, 1, _editing),
        Key("escape,i", "esc", "done", "back to learning", "edit off", 0, _editing),
    ),
    "Run": (
        Key("space,pagedown", "space", "next", "", "phase", 0, _by_phases),
        Key("b,pageup", "b", "back", "", "phase back", 4, lambda session: session.reveal),
        Key("space,pagedown", "space", "step", "one transition (also PageDown)", "step", 0),
        Key("b,pageup", "b", "back", "undo one transition (also PageUp)", "back", 4),
        Key("e", "e", "episode", "to the end of the episode", "episode", 6),
        Key("p", "p", "play", "play or pause", "play", 5),
        Key(
            "plus,equals_sign,add,equal",
            "+",
            "faster",
            "faster",
            "speed up",
            3,
            _busy,
        ),
        _unlisted("plus,equals_sign,add,equal", "speed up"),
        Key("minus,subtract", "-", "slower", "slower", "speed down", 3, _busy),
        _unlisted("minus,subtract", "speed down"),
        Key("f", "f", "fast", "fast-forward or stop", "fast", 1),
        Key("full_stop,decimal", ".", "phase", "one phase: choose, move, target, update", "phase"),
        Key("h", "h", "phases", "make space go a phase at a time", "phases"),
        Key("z", "z", "quiz", "be asked for each new value", "quiz"),
        Key("n", "n", "until", "run until something happens", Open.EVENTS, 12),
        Key("g", "g", "go to", "go to a step or an episode", Prompt("goto ")),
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
            lambda s: not _driving(s),
        ),
        Key("m", "m", "hand back", "", "manual", 2),
        *(
            _unlisted(str(n), f"move {prefix}{n}", _can(f"{prefix}{n}"))
            for n in range(10)
            for prefix in ("", "exit-")
        ),
        Key(
            "P,shift+p",
            "P D",
            "pick up, drop",
            "in Taxi, pick up and drop off",
            "move pickup",
            3,
            _can("pickup"),
        ),
        _unlisted("D,shift+d", "move dropoff", _can("dropoff")),
        Key(",".join(("x", *_COMPASS)), "x", "exit", "take the exit", "move exit", 1, _can("exit")),
        Key("up", "arrows", "drive", "move the agent; a click places it", "move up", 1, _driving),
        *(_unlisted(way, f"move {way}", _driving) for way in _COMPASS[1:]),
        Key(
            "9",
            "1-9",
            "diagonals",
            "king's moves, as on a keypad; 5 stays",
            "move up-right",
            3,
            _can("up-right"),
        ),
        *(_unlisted(digit, f"move {action}", _can(str(action))) for digit, action in _KEYPAD.items()),
        Key(
            "exclamation_mark",
            "!",
            "slip",
            "make the next move slip",
            "slip",
            3,
            lambda s: _driving(s) and s.world.slip,
        ),
    ),
    "Look": (
        Key("v", "v", "view", "next view", "view", 7),
        Key("t", "t", "truth", "the error, then the exact values", "truth", 11),
        Key("x", "x", "details", "more about each step, or less", "details"),
        Key("tab", "tab", "panel", "next panel", "panel"),
        Key("y", "y", "typical", "was this run typical? 100 other seeds", "typical"),
        Key("o", "o", "route", "the greedy route, explained", "panel route"),
        Key("up", "arrows", "inspect", "pick a cell to inspect; so does a click", "inspect up"),
        *(_unlisted(way, f"inspect {way}") for way in _COMPASS[1:]),
        Key(
            "enter",
            "enter",
            "last change",
            "the update that last changed the cell",
            "why",
            when=lambda s: s.selected is not None,
        ),
        Key("escape", "esc", "stop", "stop, and put the cell down", "pause; inspect off"),
        Key(
            "l",
            "l",
            "evaluate",
            "watch greedy episodes, learning off",
            "evaluate",
            when=lambda s: not s.is_evaluating,
        ),
        Key("l", "l", "learn", "", "evaluate off", 2),
        Key("d", "d", "theme", "dark or light", AppAction.SWITCH_THEME),
    ),
    "Change": (
        Key("a", "a", "algorithm", "choose the algorithm", Open.ALGORITHMS, 8),
        Key("w", "w", "world", "choose the world", Open.WORLDS, 9),
        Key("s", "s", "settings", "α, γ, ε, schedules and seed", Open.SETTINGS, 10),
        Key("c", "c", "compare", "a second learner, side by side", Open.COMPARISONS, 13),
        Key(
            "k",
            "k",
            "lockstep",
            "keep the two level by step or by episode",
            "lockstep",
            4,
            lambda s: len(s.group.runs) > 1,
        ),
        Key("i", "i", "edit", "edit the world, keeping what was learnt", "edit on", 15),
        Key("ctrl+s", "ctrl+s", "save", "save the run", Prompt("save ")),
        Key("r", "r", "restart", "start again", "restart", 15),
        Key("u", "u", "undo", "get back a run that was replaced", "undo"),
    ),
    "App": (
        Key("colon", ":", "command", "type a command", Prompt(""), 16),
        Key("ctrl+p", "ctrl+p", "palette", "search all commands", AppAction.PALETTE),
        Key("question_mark,f1", "?", "help", "this help", Open.HELP, 0),
        Key("q,ctrl+c", "q", "quit", "quit", AppAction.QUIT, 3),
    ),
}
_WITH_NOTHING_TO_SHOW = ("o", "r", "d", "q", "ctrl+c", "question_mark", "f1")
KEYS = [key for group in GROUPS.values() for key in group]


@cache
def _keys_named(name: str) -> list[Key]:
    return [key for key in KEYS if name in key.names]


def key_for(name: str, session: Session) -> Key | None:
    if session.unseen and name not in _WITH_NOTHING_TO_SHOW:
        return None
    return next((key for key in _keys_named(name) if key.when(session)), None)


def hints(session: Session) -> list[Hint]:
    """In a lesson and in the editor, only their own keys and the way out."""
    keys = (
        [*GROUPS["In a lesson"], *GROUPS["In the editor"], *GROUPS["App"][-2:]]
        if session.is_presenting or session.shown.editing
        else KEYS
    )
    if session.watched:  # Space and b come first, as everywhere else.
        keys = list(dict.fromkeys([*GROUPS["Run"], *KEYS]))
    return [
        Hint(key.names[0], key.shown, key.label, key.rank)
        for key in keys
        if key.rank is not None and key_for(key.names[0], session) is key
    ]
