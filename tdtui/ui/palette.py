"""What the command palette offers: every key that works now, and every command."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from textual.app import SystemCommand

from tdtui.teaching import commands
from tdtui.ui.keys import KEYS, key_for

if TYPE_CHECKING:
    from tdtui.ui.app import TdtuiApp


def _plain(text: str) -> str:
    """The palette reads its help lines as markup."""
    return text.replace("[", "(").replace("]", ")")


def palette_entries(app: "TdtuiApp") -> Iterator[SystemCommand]:
    spelt = app.board.theme.spelt
    offers = commands.completions(app.session)
    texts = {text for text, _ in offers}
    keys = {key.does: key for key in KEYS if key.help and key_for(key.names[0], app.session) is key}
    for key in keys.values():
        if key.does not in texts and key.label != "palette":
            yield SystemCommand(
                key.label + "..." * key.does.startswith("@pick"),
                spelt(f"{key.help} (key {key.shown})"),
                partial(app.perform, key.does),
            )
    for text, command in offers:
        words = text.split()[1:]
        is_whole = (
            command.accepts(words)
            and words[-1:] not in (["delta"], ["step"], ["episode"])
            and text not in ("set", "world")
        )
        run = (
            partial(app.send, text)
            if is_whole or command.name in ("lockstep", "panel")
            else partial(app.action_command_line, text + " ")
        )
        key_note = f" (key {keys[text].shown})" if text in keys else ""
        yield SystemCommand(text, _plain(spelt(command.help + key_note)), run, discover=not words)
