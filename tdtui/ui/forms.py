"""Dialogs with a field for each value: the run's settings, and the world's rules."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Static

from tdtui.drawing.theme import Theme
from tdtui.errors import TdtuiError
from tdtui.session.session import Session
from tdtui.settings import PLAIN, SETTINGS
from tdtui.ui.dialog import Dialog, at_once
from tdtui.world.edits import rules_of, with_rule


class Field(NamedTuple):
    name: str
    value: str
    about: str
    check: Callable[[str], object]


class Form(Dialog):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = at_once(
        up="app.focus_previous", down="app.focus_next", tab="app.focus_next", enter="apply"
    )
    DEFAULT_CSS = """
    Form Horizontal { height: 1; }
    Form .name { width: 14; }
    Form Input { width: 14; margin-right: 1; }
    Form .about { width: 1fr; color: $text-muted; }
    """

    def __init__(
        self, title: str, fields: list[Field], as_commands: Callable[[list[str]], str], theme: Theme
    ) -> None:
        super().__init__(theme)
        self.heading, self.fields, self.as_commands = title, fields, as_commands

    def compose(self) -> ComposeResult:
        rows = [
            Horizontal(
                Static(self.plain(name), classes="name"),
                Input(value, compact=True),
                Static(self.plain(about), classes="about"),
            )
            for name, value, about, _ in self.fields
        ]
        yield self.box(
            self.heading, "arrows move, enter applies, esc closes", *rows, Static(classes="problem")
        )

    def action_apply(self) -> None:
        changes = []
        for field, typed in zip(self.fields, self.query(Input), strict=True):
            if (value := typed.value.strip()) == field.value:
                continue
            try:
                field.check(value)
            except TdtuiError as error:
                self.query_one(".problem", Static).update(self.plain(str(error)))
                typed.focus()
                return
            changes.append(f"{field.name} {value.replace(' /', '/').replace('/ ', '/')}")
        self.finish(self.as_commands(changes) if changes else None)


def settings_form(session: Session, theme: Theme) -> Form:
    settings = session.runs.learners.leader.settings
    skipped = {"algorithm", *(name for name in PLAIN if name not in settings.method.extensions)}
    if "lambda" in skipped:
        skipped.add("traces")
    fields = [
        Field(
            each.name,
            each.shown(settings),
            f"{each.help} (restarts)" if each.restarts else each.help,
            each.parse,
        )
        for each in SETTINGS
        if each.name not in skipped and not settings.why_absent(each.name)
    ]
    return Form("Settings", fields, lambda changes: f"set {' '.join(changes)}", theme)


_RULES = {
    "step-reward": "paid for a move",
    "bump-reward": "paid for a move that goes nowhere",
    "slip": "the chance of another move: 0.2, or 2/3",
    "slip-to": "sides, or any",
    "wind": "an upward push for each column",
    "gusts": "true or false",
    "moves": "compass, left-right, king or king-stay",
    "max-steps": "the time limit of an episode",
}


def rules_form(session: Session, theme: Theme) -> Form:
    def shown(value: object) -> str:
        return " ".join(map(str, value)) if isinstance(value, list) else str(value).lower().removesuffix(".0")

    rules = rules_of(session.document.world).items()
    fields = [
        Field(name, shown(value), _RULES[name], partial(with_rule, session.document.world, name))
        for name, value in rules
    ]
    return Form(
        "The world's rules", fields, lambda changes: "; ".join(f"rule {each}" for each in changes), theme
    )
