"""The help screen, made from the keys and the commands."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import Static

from tdtui.drawing.lines import Line, wrap
from tdtui.drawing.theme import Foreground, Theme
from tdtui.teaching.commands import COMMANDS
from tdtui.ui.dialog import Dialog, as_text
from tdtui.ui.keys import GROUPS

WIDTH = 74
_SIGNS = (
    ("●", "the agent; s and s′ are the two ends of the last step, • its trail"),
    ("↑→", "the greedy actions, all of them if they tie; for TD(0), π's"),
    ("┼ ├ └", "a tie in a small cell: a spoke for each action; ✳ with diagonals"),
    ("⇒", "the greedy route from the start"),
    ("· (0.5)", "never visited, with its initial value"),
    ("r=-100", "a reward, never a learnt value"),
    ("✗", "where the agent fell; in the error view, a wrong arrow"),
)


def help_lines(theme: Theme) -> list[Line]:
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
    return [
        *(line for group in groups for line in group),
        *section("In the grid", list(_SIGNS), 9),
        *section("Commands, after :", [(command.usage, command.help) for command in COMMANDS.values()], 22),
    ]


class Help(Dialog):
    BINDINGS: ClassVar[list[BindingType]] = [("question_mark,q,f1", "close")]
    DEFAULT_CSS = "Help > Vertical { height: 100%; } Help VerticalScroll { scrollbar-size-vertical: 1; }"

    def compose(self) -> ComposeResult:
        yield self.box(
            "Help", "arrows scroll, esc closes", VerticalScroll(Static(as_text(help_lines(self.theme))))
        )
