"""The app: it wires keys and clicks to commands, and commands to the board."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.message_pump import MessagePump
from textual.screen import Screen

from tdtui.drawing.theme import Theme, palette_for
from tdtui.kernel.compiler import Compile
from tdtui.runs.run import Run
from tdtui.session.document import stamp_of
from tdtui.session.session import Session
from tdtui.ui.board import Board
from tdtui.ui.keys import KEYS, key_for
from tdtui.ui.pump import Pump, guarded
from tdtui.ui.themes import THEMES, AsciiOnly

# Loading the compiler slows the interpreter, so it starts once the first frame is out.
COMPILE_AFTER_S = 0.15
WATCH_FILE_S = 0.5


async def _caught_up(widget: MessagePump) -> None:
    handled = asyncio.Event()
    if widget.call_later(handled.set):
        with suppress(TimeoutError):  # It may close first.
            await asyncio.wait_for(handled.wait(), 0.2)


class MainScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(name, f"app.press({name!r})", show=False, priority=True)
        for name in dict.fromkeys(name for key in KEYS for name in key.names)
    ]

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.board = board

    def compose(self) -> ComposeResult:
        yield self.board


class TdtuiApp(App[None]):
    TITLE = "tdtui"

    def __init__(
        self,
        session: Session | None = None,
        *,
        do: str = "",
        light: bool = False,
        ascii: bool = False,
        has_own_clock: bool = True,
    ) -> None:
        """`do` is commands to start with. Without its own clock, the app works only when `pump` is called."""
        super().__init__()
        self.session = session or Session([Run("cliff", compile=Compile.IN_BACKGROUND)], blocking=False)
        self.discards_edits = False
        self._first_commands = do
        self._ascii_only = [AsciiOnly()] * ascii
        self.board = Board(self.session, self._board_theme(light, ascii))
        self.pump = Pump(self.session, self.board.redraw, has_own_clock)

    def _board_theme(self, light: bool, ascii: bool) -> Theme:
        return Theme(None if self.no_color else palette_for(light, self.console.color_system), ascii)

    def _theme_dialogs(self) -> None:
        """The board has its own colours, so this can wait until the first frame is out."""
        palette = self.board.theme.palette
        if palette:
            self.register_theme(THEMES[palette.is_light])
        self.theme = THEMES[palette.is_light].name if palette else "ansi-dark"

    def get_default_screen(self) -> Screen[None]:
        return MainScreen(self.board)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii_only]

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()

        def redraw_soon() -> None:
            with suppress(RuntimeError):  # The app has quit since it asked.
                loop.call_soon_threadsafe(self.call_later, self.board.redraw)

        self.session.solver.on_answer = redraw_soon
        self.run_worker(self.pump.run())
        self.send(self._first_commands)
        self.call_after_refresh(self._theme_dialogs)
        if not self.pump.has_own_clock:
            # A test of a bundled world should not depend on what its author once painted there.
            if self.session.document.path:
                self._offer_rescued_edits()
        else:
            self.call_after_refresh(self._offer_rescued_edits)
            self.set_timer(COMPILE_AFTER_S, lambda: self.session.run.learner.prepare())
            self.set_interval(WATCH_FILE_S, self.reload_if_changed)

    def _offer_rescued_edits(self) -> None:
        from tdtui.session.saved.autosave import rescued

        document = self.session.document
        if not (self.session.presenter or document.auto_save) and rescued(document):
            self.action_pick("recover")

    def reload_if_changed(self) -> None:
        document, stamp = self.session.document, stamp_of(self.session.document.path)
        if self.session.job is not None or stamp in (document.seen, None):
            return
        if document.has_unsaved_edits:
            document.seen = stamp
            self.session.say(
                "The file has changed. `:reload` takes it over your edits; `:write force` keeps yours."
            )
            self.board.redraw()
        else:
            self.send("reload")

    async def on_event(self, event: events.Event) -> None:
        await super().on_event(event)
        # Keys typed ahead must wait for the dialog that an earlier key opens, fills in or closes.
        if isinstance(event, events.Key) and not isinstance(self.screen, MainScreen):
            await _caught_up(self.screen)
            for widget in self.focused.ancestors_with_self[:-1] if self.focused else ():
                await _caught_up(widget)

    def send(self, text: str | None) -> None:
        """Run commands. Dialogs call this with None when they are cancelled."""
        if text and text.startswith("@"):
            self.call_later(self.perform, text)
        elif text and text.strip():
            from tdtui.teaching import commands  # Here, since the first frame needs none.

            guarded(self.session, lambda: commands.start(self.session, text))
        self.pump.nudge()

    async def action_press(self, name: str) -> None:
        if key := key_for(name, self.session):
            await self.perform(key.does)

    async def perform(self, does: str) -> None:
        if does.startswith("@"):
            await self.run_action(does[1:])
        else:
            self.send(does)

    async def on_board_pressed(self, message: Board.Pressed) -> None:
        await self.action_press(message.key)

    def on_board_commanded(self, message: Board.Commanded) -> None:
        self.send(message.text)

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        from tdtui.ui.palette import palette_entries

        return palette_entries(self) if isinstance(screen, MainScreen) else ()

    def action_switch_theme(self) -> None:
        theme = self.board.theme
        self.board.theme = self._board_theme(not (theme.palette and theme.palette.is_light), theme.ascii)
        self._theme_dialogs()
        self.board.redraw()

    async def action_quit(self) -> None:
        if self.session.unsaved:
            self.action_pick("quit")
        else:
            self.exit()

    def action_leave(self) -> None:
        self.discards_edits = True
        self.exit()

    def leave_soon(self) -> None:
        """Safe in a signal handler."""
        if self._loop is None:
            raise KeyboardInterrupt
        with suppress(RuntimeError):  # It has left already, and is saving.
            self._loop.call_soon_threadsafe(self.exit)

    def action_type(self, char: str) -> None:
        """Into the quiz's answer. No character is a backspace."""
        if reveal := self.session.reveal:
            self.session.held = replace(
                reveal, typed=(reveal.typed + char)[:20] if char else reveal.typed[:-1]
            )
            self.session.notice = None
            self.board.redraw()

    def action_paint(self) -> None:
        self.send(f"paint {self.session.document.brush}")

    def action_write(self) -> None:
        if self.session.document.path:
            self.send("write")
        else:
            self.action_command_line("write ")

    # Dialogs are imported on first use: their widgets would delay the first frame.

    def action_pick(self, what: str) -> None:
        from tdtui.ui.pickers import picker

        self.push_screen(picker(what, self.session, self.board.theme), self.send)

    def action_pick_world(self) -> None:
        from tdtui.ui.worlds import WorldPicker

        self.push_screen(WorldPicker(self.board.theme), self.send)

    def action_settings(self) -> None:
        from tdtui.ui.forms import settings_form

        self.push_screen(settings_form(self.session, self.board.theme), self.send)

    def action_rules(self) -> None:
        from tdtui.ui.forms import rules_form

        self.push_screen(rules_form(self.session, self.board.theme), self.send)

    def action_command_line(self, start: str) -> None:
        from tdtui.ui.commandline import CommandLine

        self.push_screen(CommandLine(self.session, self.board.theme, start), self.send)

    def action_help(self) -> None:
        from tdtui.ui.help import Help

        self.push_screen(Help(self.board.theme))
