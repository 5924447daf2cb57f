"""The line that `:` opens."""

from os.path import commonprefix
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Input, Static

from tdtui.drawing.theme import Theme
from tdtui.errors import TdtuiError
from tdtui.session.session import Session
from tdtui.teaching import commands
from tdtui.ui.dialog import Dialog, at_once


class CommandLine(Dialog):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = at_once(
        tab="complete", up="recall(-1)", down="recall(1)", enter="submit"
    )
    DEFAULT_CSS = """
    CommandLine { align: left bottom; }
    CommandLine > Vertical { width: 100%; }
    CommandLine #offers { height: auto; max-height: 4; color: $text-muted; }
    """

    def __init__(self, session: Session, theme: Theme, start: str, typed: list[str]) -> None:
        super().__init__(theme)
        self.start = start
        self.offers = commands.completions(session)
        self.typed = typed  # earlier lines, to which this one is added
        self.recalled = len(self.typed)

    def compose(self) -> ComposeResult:
        line = Input(self.start, compact=True, select_on_focus=False)
        yield self.box("Command", "tab completes, enter runs, esc closes", Static(id="offers"), line)

    def on_mount(self) -> None:
        self._offer(self.start)

    def _matches(self, text: str) -> list[str]:
        """The ways to finish the word being typed."""
        last = text.rpartition(";")[2].lstrip().lower()
        done = last.count(" ")
        return list(
            dict.fromkeys(
                offer.split()[done]
                for offer, _ in self.offers
                if offer.startswith(last) and len(offer.split()) > done
            )
        )

    def _offer(self, text: str) -> None:
        name = next(iter(text.rpartition(";")[2].lower().split()), "")
        matches = self._matches(text)
        known = commands.COMMANDS.get(name) or (
            commands.COMMANDS.get(matches[0]) if len(matches) == 1 else None
        )
        lines = [f"{known.usage}: {known.help}"] if known else []
        self.query_one("#offers", Static).update(self.plain("\n".join([*lines, "  ".join(matches)]).strip()))

    def on_input_changed(self, event: Input.Changed) -> None:
        self._offer(event.value)

    def _type(self, text: str) -> None:
        line = self.query_one(Input)
        line.value, line.cursor_position = text, len(text)

    def action_complete(self) -> None:
        text = self.query_one(Input).value
        if matches := self._matches(text):
            begun = len(text.replace(";", " ").rpartition(" ")[2])
            self._type(text + commonprefix(matches)[begun:] + (" " if len(matches) == 1 else ""))  # noqa: RUF071 (not paths)

    def action_recall(self, later: int) -> None:
        self.recalled = min(max(self.recalled + later, 0), len(self.typed))
        self._type([*self.typed, ""][self.recalled])

    def action_submit(self) -> None:
        text = self.query_one(Input).value
        try:
            commands.parse(text)
        except TdtuiError as error:
            self.query_one("#offers", Static).update(self.plain(str(error)))
            return
        if text.strip():
            self.typed.append(text)
        self.finish(text)
