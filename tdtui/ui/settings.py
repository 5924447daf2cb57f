"""The settings dialog."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Static

from tdtui.drawing.look import Look
from tdtui.errors import TdtuiError
from tdtui.settings import SETTINGS
from tdtui.teaching.session import Session
from tdtui.ui.dialog import Dialog, at_once


class SettingsDialog(Dialog):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = at_once(
        up="app.focus_previous", down="app.focus_next", tab="app.focus_next", enter="apply"
    )
    DEFAULT_CSS = """
    SettingsDialog Horizontal { height: 1; }
    SettingsDialog .name { width: 15; }
    SettingsDialog Input { width: 12; margin-right: 1; }
    SettingsDialog .about { width: 1fr; color: $text-muted; }
    """

    def __init__(self, session: Session, look: Look) -> None:
        super().__init__(look)
        settings = (session.learning or session.lineup).leader.settings
        skipped = ("algorithm", "policy") if settings.algorithm.learns_q else ("algorithm",)
        self.before = {
            setting: setting.shown(settings) for setting in SETTINGS if setting.name not in skipped
        }

    def compose(self) -> ComposeResult:
        rows = [
            Horizontal(
                Static(self.plain(setting.name), classes="name"),
                Input(value, name=setting.name, compact=True),
                Static(self.plain(setting.help + " (restarts)" * setting.restarts), classes="about"),
            )
            for setting, value in self.before.items()
        ]
        yield self.box("Settings", "arrows move, enter applies, esc closes", *rows, Static(classes="problem"))

    def action_apply(self) -> None:
        changes = []
        for (setting, before), field in zip(self.before.items(), self.query(Input), strict=True):
            if field.value.strip() == before:
                continue
            try:
                changes.append(f"{setting.name} {setting.parse(field.value.strip())}")
            except TdtuiError as error:
                self.query_one(".problem", Static).update(self.plain(str(error)))
                field.focus()
                return
        self.finish(f"set {' '.join(changes)}" if changes else None)
