"""What the command palette offers: every key that works now, and every command."""

from collections.abc import Callable, Iterator
from functools import partial

from textual.app import SystemCommand
from textual.await_complete import AwaitComplete
from textual.command import CommandPalette

from tdtui.drawing.theme import Theme
from tdtui.session.session import Session
from tdtui.teaching import commands
from tdtui.ui.actions import Action, AppAction, Open, Prompt
from tdtui.ui.keys import KEYS, key_for

# These look whole, but need another word.
_UNFINISHED = ("set", "world", "until delta", "until step", "until episode", "goto step", "goto episode")


class Palette(CommandPalette):
    def dismiss(self, result: None = None) -> AwaitComplete:
        # A click or a key can arrive after another has closed it. Textual would then close the main screen too.
        return super().dismiss(result) if self.app.screen is self else AwaitComplete()


def palette_entries(
    session: Session, theme: Theme, perform: Callable[[Action], None]
) -> Iterator[SystemCommand]:
    offers = commands.completions(session)
    texts = {text for text, _ in offers}
    keys = {key.does: key for key in KEYS if key.help and key_for(key.names[0], session) is key}
    for key in keys.values():
        if key.does not in texts and key.does is not AppAction.PALETTE:
            title = f"{key.label}..." if isinstance(key.does, Open) else key.label
            yield SystemCommand(
                title, theme.spelt(f"{key.help} (key {key.shown})"), partial(perform, key.does)
            )
    for text, command in offers:
        words = text.split()[1:]
        does = text if command.accepts(words) and text not in _UNFINISHED else Prompt(text + " ")
        about = theme.spelt(f"{command.help} (key {keys[text].shown})" if text in keys else command.help)
        # The palette reads its help lines as markup.
        about = about.replace("[", "(").replace("]", ")")
        yield SystemCommand(text, about, partial(perform, does), discover=not words)
