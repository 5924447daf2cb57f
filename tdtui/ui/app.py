"""The app: it wires keys and clicks to commands, and commands to the board."""

import asyncio
import gc
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.message_pump import MessagePump
from textual.screen import Screen

from tdtui.drawing.palette import palette_for
from tdtui.drawing.theme import Theme
from tdtui.runs.run import Compile, Run
from tdtui.session.document import stamp_of
from tdtui.session.session import Session
from tdtui.ui.actions import Action, AppAction, Open, Prompt, TypeAnswer
from tdtui.ui.board import Board
from tdtui.ui.keys import KEYS, key_for
from tdtui.ui.pump import Pump, guarded
from tdtui.ui.themes import THEMES, AsciiOnly

if TYPE_CHECKING:
    from tdtui.watching.live import LiveProgram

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
        program: "LiveProgram | None" = None,
    ) -> None:
        """`do` is commands to start with. Without its own clock, the app works only when `pump` is called."""
        super().__init__()
        self.session = session or Session([Run("cliff", compile=Compile.IN_BACKGROUND)], blocking=False)
        self.program = program
        self.discards_edits = False
        self._first_commands = do
        self._ascii_only = [AsciiOnly()] if ascii else []
        self._typed: list[str] = []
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

        def soon(callback: Callable[[], None]) -> None:
            with suppress(RuntimeError):  # The app has quit since it asked.
                loop.call_soon_threadsafe(self.call_later, callback)

        self.session.solver.on_answer = lambda: soon(self.board.redraw)
        self.run_worker(self.pump.run())
        if self.program:
            self.program.on_news = lambda: soon(self.show_news)
            self.show_news()
        else:
            self.send(self._first_commands)
        self.call_after_refresh(self._theme_dialogs)
        if not self.pump.has_own_clock:
            # A test of a bundled world should not depend on what its author once painted there.
            if self.session.document.path:
                self._offer_rescued_edits()
        else:
            self.call_after_refresh(self._offer_rescued_edits)
            # Drawing makes garbage all the time. Collected often, it never holds a frame up for long.
            self.call_after_refresh(lambda: gc.set_threshold(2000, 1, 1000))
            if not self.program:
                self.set_timer(COMPILE_AFTER_S, lambda: self.session.run.prepare())
            self.set_interval(WATCH_FILE_S, self.reload_if_changed)

    def _offer_rescued_edits(self) -> None:
        from tdtui.session.saved.autosave import rescued

        document = self.session.document
        if not (self.session.presenter or document.auto_save or self.program) and rescued(document):
            self.perform(Open.RECOVERING)

    def show_news(self) -> None:
        """Of the watched program. The first commands wait for its end, so that all its steps are there."""
        if self.program and self.program.bring_up_to_date(self.session):
            self.board.redraw()
            if self._first_commands and self.session.watched and not self.session.watched.is_running:
                commands, self._first_commands = self._first_commands, ""
                self.send(commands)

    def _reload_lesson_if_changed(self) -> None:
        presenter, work = self.session.presenter, self.session.work
        if (
            presenter
            and work.job is None
            and (stamp := stamp_of(presenter.lesson.path)) not in (presenter.seen, None)
        ):
            from tdtui.teaching.lessons.rehearsal import reloading

            presenter.seen, self.session.notice = stamp, None
            work.interrupt()
            work.job = reloading(self.session)
            self.pump.nudge()

    def reload_if_changed(self) -> None:
        if self.program and self.program.has_changed():
            self.perform(AppAction.RUN_AGAIN)
        self.show_news()
        self._reload_lesson_if_changed()
        document, stamp = self.session.document, stamp_of(self.session.document.path)
        if self.session.work.job is not None or stamp in (document.seen, None):
            return
        if document.has_unsaved_edits:
            document.seen = stamp
            self.session.say(
                "The file has changed. `:reload` takes it and drops your edits; `:write force` replaces it with them."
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

    def send(self, text: str) -> None:
        """Run commands."""
        if text.strip():
            from tdtui.teaching import commands  # Here, since the first frame needs none.

            guarded(self.session, lambda: commands.start(self.session, text))
        self.pump.nudge()

    def perform(self, action: Action | None) -> None:
        """A dialog that is cancelled gives None."""
        match action:
            case str() | None:
                self.send(action or "")
            case Open() | Prompt():
                self.push_screen(self._dialog(action), self.perform)
            case TypeAnswer(char):
                self._type_answer(char)
            case AppAction.PAINT:
                self.send(f"paint {self.session.document.brush}")
            case AppAction.WRITE:
                self.perform("write" if self.session.document.path else Prompt("write "))
            case AppAction.SWITCH_THEME:
                self._switch_theme()
            case AppAction.RUN_AGAIN if self.program:
                self.program.run_again(self.session)
                self.board.redraw()
            case AppAction.PALETTE:
                self.action_command_palette()
            case AppAction.QUIT if self.session.runs.unsaved:
                self.perform(Open.QUITTING)
            case AppAction.QUIT | AppAction.QUIT_WITHOUT_EDITS:
                self.discards_edits = action is AppAction.QUIT_WITHOUT_EDITS
                self.exit()

    def action_press(self, name: str) -> None:
        if key := key_for(name, self.session):
            self.perform(key.does)

    def on_board_pressed(self, message: Board.Pressed) -> None:
        self.action_press(message.key)

    def on_board_commanded(self, message: Board.Commanded) -> None:
        self.send(message.text)

    def action_command_palette(self) -> None:
        from tdtui.ui.palette import Palette

        if not isinstance(self.screen, Palette):
            self.push_screen(Palette(id="--command-palette"))

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        from tdtui.ui.palette import palette_entries

        return (
            palette_entries(self.session, self.board.theme, self.perform)
            if isinstance(screen, MainScreen)
            else ()
        )

    def _switch_theme(self) -> None:
        theme = self.board.theme
        self.board.theme = self._board_theme(not (theme.palette and theme.palette.is_light), theme.ascii)
        self._theme_dialogs()
        self.board.redraw()

    async def action_quit(self) -> None:
        self.perform(AppAction.QUIT)

    def leave_soon(self) -> None:
        """Safe in a signal handler."""
        if self._loop is None:
            raise KeyboardInterrupt
        with suppress(RuntimeError):  # It has left already, and is saving.
            self._loop.call_soon_threadsafe(self.exit)

    def _type_answer(self, char: str) -> None:
        if reveal := self.session.reveal:
            typed = (reveal.typed + char)[:20] if char else reveal.typed[:-1]
            self.session.show(held=replace(reveal, typed=typed))
            self.session.notice = None
            self.board.redraw()

    def _dialog(self, wanted: Open | Prompt) -> Screen[Action]:
        # Imported on first use: their widgets would delay the first frame.
        from tdtui.ui import commandline, forms, help, pages, pickers, worlds

        session, theme = self.session, self.board.theme
        match wanted:
            case Prompt(start):
                return commandline.CommandLine(session, theme, start, self._typed)
            case Open.WORLDS:
                return worlds.WorldPicker(theme)
            case Open.SETTINGS:
                return forms.settings_form(session, theme)
            case Open.RULES:
                return forms.rules_form(session, theme)
            case Open.HELP:
                return help.Help(theme, session)
            case Open.VERDICT if session.watched:
                return pages.verdict_page(session.watched, theme)
            case Open.OUTPUT if program := session.unseen or session.watched:
                return pages.output_page(program.output, theme)
        return pickers.picker(wanted, session, theme)
