"""The help screen, made from the keys and the commands."""

from tdtui.drawing.lines import Line, wrap
from tdtui.drawing.palette import Foreground
from tdtui.drawing.theme import Theme
from tdtui.session.session import Session
from tdtui.teaching.commands import COMMANDS
from tdtui.ui.keys import GROUPS
from tdtui.ui.pages import WIDTH, Page

# In the words of someone who has never seen the app.
FIRST_KEYS = {
    "space": "take one step, and see its update",
    "b": "go one step back",
    "e": "finish this episode",
    "p": "play, or pause; + and - change the speed",
    "f": "fast-forward, or stop",
    "v": "change what the cells show",
    "arrows": "pick a cell, and see all its numbers",
    "a": "choose the algorithm",
    "w": "choose the world",
    "q": "quit",
}
_SIGNS = {
    "●": "the agent, in blue. It has just arrived: this is s′",
    "Q↓ -0.5": "in amber, the value that the last step updated, and its action",
    "↑ →": "the best actions so far; for TD(0), π's. Faint ones are not tried yet",
    "━━▶": "the greedy route from the start, once it reaches an end",
    "colours": "green is above 0, and purple is below 0",
    "(0.5)": "not tried yet, so it still has its initial value",
    "~": "too small for the digits shown. Pick the cell to see it",
    "r = -100": "a reward, never a learnt value",
    "┼ ├ └ ✳": "a tie in a small cell: a spoke for each action",
    "✗": "where the agent fell; in the error view, a wrong arrow",
    "◆": "also updated in this step, by planning, a trace or a return",
}


def help_lines(theme: Theme, session: Session) -> list[Line]:
    def section(title: str, rows: list[tuple[str, str]], room: int) -> list[Line]:
        lines = [[theme(title, Foreground.STRONG)]]
        for name, about in rows:
            if len(name) >= room:
                lines.append([theme(f" {name}", Foreground.KEY)])
                name = ""
            for line in wrap([theme(about)], WIDTH - room - 1):
                lines.append([theme(f" {name:<{room}}", Foreground.KEY), *line])
                name = ""
        return [*lines, []]

    groups = (
        section(title, [(key.shown, key.help) for key in keys if key.help], 9)
        for title, keys in sorted(GROUPS.items(), key=lambda group: group[0].startswith("In "))
    )
    first = FIRST_KEYS
    if session.is_presenting:
        first = {key.shown: key.help for key in GROUPS["In a lesson"] if key.help} | {"q": "quit"}
    elif session.watched or session.unseen:
        first = {key: does for key, does in FIRST_KEYS.items() if key not in ("a", "w")}
        first |= {key.shown: key.help for key in GROUPS["In a watched program"] if key.help}
    return [
        *section("Start with these keys", list(first.items()), 9),
        *section("In the grid", list(_SIGNS.items()), 9),
        *(line for group in groups for line in group),
        *section("Commands, after :", [(command.usage, command.help) for command in COMMANDS.values()], 22),
    ]


class Help(Page):
    def __init__(self, theme: Theme, session: Session) -> None:
        keys = "arrows scroll to all keys and commands, esc closes"
        super().__init__(theme, "Help", help_lines(theme, session), keys)
