"""What all dialogs share."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget

from tdtui.drawing.lines import Line
from tdtui.drawing.theme import Theme
from tdtui.ui.actions import Action


def at_once(**actions: str) -> list[BindingType]:
    """Bindings that act before the next key is looked at, so that typing ahead keeps its order."""
    return [Binding(key, action, priority=True) for key, action in actions.items()]


class Dialog(ModalScreen[Action]):
    """Ends with what to do, or with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+c", "close", priority=True)]
    DEFAULT_CSS = """
    Dialog { align: center middle; background: transparent; }
    Dialog > Vertical {
        width: 80; max-width: 100%; height: auto; max-height: 100%; padding: 0 1;
        background: $background; border: round $primary; border-title-style: bold;
        border-subtitle-color: $foreground;
        &.ascii { border: ascii $primary; }
    }
    Dialog OptionList { background: $background; max-height: 100%; }
    Dialog OptionList:focus { background-tint: transparent; }
    Dialog:nocolor .option-list--option-highlighted { text-style: reverse bold; }
    Dialog .problem { color: $error; height: auto; }
    """

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme

    def box(self, title: str, keys: str, *children: Widget) -> Vertical:
        box = Vertical(*children, classes="ascii" if self.theme.ascii else "")
        box.border_title, box.border_subtitle = self.plain(title), self.plain(keys)
        return box

    def plain(self, text: str) -> Content:
        """Never read as markup."""
        return Content(self.theme.spelt(text))

    def finish(self, action: Action | None) -> None:
        # A second key or click can arrive before the dialog has gone.
        if self.is_active and self.app.screen is self:
            self.dismiss(action)

    def action_close(self) -> None:
        self.finish(None)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


def as_text(lines: Sequence[Line]) -> Text:
    rows = (Text.assemble(*((segment.text, segment.style or "") for segment in line)) for line in lines)
    return Text("\n", no_wrap=True, overflow="crop").join(rows)
