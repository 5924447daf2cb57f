"""Choosing a world: a bundled one, with a preview, or a file."""

import re
import shlex
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.suggester import Suggester
from textual.widgets import Input, OptionList, Static

from tdtui.bundled import bundled_names
from tdtui.drawing.export.printout import preview
from tdtui.drawing.lines import wrap
from tdtui.drawing.palette import Foreground
from tdtui.drawing.theme import Theme
from tdtui.errors import TdtuiError
from tdtui.ui.dialog import Dialog, as_text, at_once
from tdtui.world.load import load_world, split_flags

PREVIEW_WIDTH, PREVIEW_HEIGHT = 56, 19


class PathSuggester(Suggester):
    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        folder, slash, start = value.rpartition("/")
        try:
            names = sorted(path.name for path in Path(folder + slash).expanduser().iterdir())
        except (OSError, RuntimeError, ValueError):
            return None
        return next(
            (folder + slash + name for name in names if name.startswith(start) and name.isprintable()), None
        )


class WorldPicker(Dialog):
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = at_once(up="move(-1)", down="move(1)", enter="open")
    DEFAULT_CSS = """
    WorldPicker Horizontal { height: 19; }
    WorldPicker OptionList { width: 19; height: 100%; margin-right: 1; }
    WorldPicker #preview { width: 1fr; }
    """

    def __init__(self, theme: Theme) -> None:
        super().__init__(theme)
        self.names = bundled_names()

    def compose(self) -> ComposeResult:
        options = OptionList(*map(self.plain, self.names), compact=True)
        options.can_focus = False
        typed = Input(
            placeholder="Type a name, or the path of a file", suggester=PathSuggester(), compact=True
        )
        body = Horizontal(options, Static(id="preview"))
        yield self.box("World", "arrows choose, enter opens, esc closes", typed, body)

    def action_move(self, down: int) -> None:
        options = self.query_one(OptionList)
        options.highlighted = (
            0 if options.highlighted is None else (options.highlighted + down) % len(self.names)
        )

    def on_input_changed(self, event: Input.Changed) -> None:
        found = (
            index for index, name in enumerate(self.names) if name.startswith(event.value.strip().lower())
        )
        index = self.query_one(OptionList).highlighted = next(found, None)
        if index is None:
            self._tell("Press enter to open this file. The right arrow completes its name.", Foreground.DIM)

    def _tell(self, text: str, foreground: Foreground) -> None:
        self.query_one("#preview", Static).update(
            as_text(wrap([self.theme(text, foreground)], PREVIEW_WIDTH))
        )

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        lines = preview(load_world(self.names[event.option_index]), PREVIEW_WIDTH, PREVIEW_HEIGHT, self.theme)
        self.query_one("#preview", Static).update(as_text(lines))

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.finish(f"world {self.names[event.option_index]}")

    def action_open(self) -> None:
        index = self.query_one(OptionList).highlighted
        typed, *flags = re.split(r"\s+(?=--)", self.query_one(Input).value.strip(), maxsplit=1)
        # Dragging a file onto a terminal types its path in quotes.
        words = [typed.strip("'\"") if index is None else self.names[index], *"".join(flags).split()]
        try:
            source, overrides = split_flags(words)
            if source != "-":
                load_world(source, **vars(overrides))
        except TdtuiError as error:
            self._tell(str(error), Foreground.BAD)
        else:
            self.finish(f"world {shlex.join(words)}")
