"""For tests: `assert_correct` checks a student's function, and `open_app` drives the real app headless.

async with open_app("cliff", seed=1) as app:
    await app.press("space")
    assert "Step 1" in app.text()
"""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from textual import events
from textual.pilot import Pilot

from tdtui.algorithms.catalogue import checkable
from tdtui.drawing.grid.picture import QUARTERS
from tdtui.drawing.lines import Box
from tdtui.drawing.palette import Background
from tdtui.errors import TdtuiError, quoted
from tdtui.number_format import SUFFIXES
from tdtui.quantities import whole
from tdtui.runs.run import Run
from tdtui.session.session import Session
from tdtui.teaching.lessons.parse import load_lesson
from tdtui.teaching.lessons.rehearsal import rehearsed
from tdtui.textfile import user_path
from tdtui.ui.app import TdtuiApp
from tdtui.ui.pump import FRAME_S
from tdtui.watching.grading.assertion import assert_correct
from tdtui.watching.intake.program import Told
from tdtui.watching.live import LiveProgram
from tdtui.watching.process import Launch, code_of
from tdtui.world.load import WorldSource

__all__ = ["AppDriver", "CellData", "assert_correct", "open_app"]

_NO_PICTURE = dict.fromkeys(map(ord, QUARTERS + "▔┊┈"), " ")


@dataclass(frozen=True)
class CellData:
    """What a cell shows. Actions go by their names. A number that is not on screen is None."""

    number: float | None  # as it is rounded there
    arrows: frozenset[str]
    action_values: dict[str, float | None]  # in the Q view
    has_agent: bool
    is_on_route: bool
    is_updated: bool  # Outside the Q view, its number is then that of the updated entry
    updated_action: str | None


def _number(text: str) -> float | None:
    digits = text.strip("()").replace("∞", "inf")
    for power, suffix in SUFFIXES.items():
        digits = digits.replace(suffix, f"e{power}")
    try:
        return float(digits)
    except ValueError:
        return None


class AppDriver:
    """Time stands still for the app until `advance` is called. Commands and solves finish at once."""

    def __init__(self, app: TdtuiApp, pilot: Pilot[None]) -> None:
        self.app = app
        self.pilot = pilot

    @property
    def run(self) -> Run:
        return self.app.session.run

    async def settle(self) -> None:
        """Finish any command that is under way."""
        await self.pilot.pause(0)
        if self.app.program:
            self.app.program.wait()
            self.app.show_news()
        while self.app.session.work.job is not None:
            self.app.pump.work(0)
        self.app.board.redraw()
        await self.pilot.pause(0)

    async def press(self, *keys: str) -> None:
        """Keys have Textual's names: "space", "pagedown", "left", "ctrl+p", "f"."""
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text: str) -> None:
        await self.pilot.press(*text)
        await self.settle()

    async def do(self, commands: str) -> None:
        """Run commands, as if typed after `:`. If one fails, its message is on the screen, and is raised too."""
        self.app.send(commands)
        await self.settle()
        if (notice := self.app.session.notice) and notice.is_error:
            raise TdtuiError(notice.text)

    async def advance(self, seconds: float) -> None:
        """Let the app's clock run on. At full speed, that is a burst of steps for each frame."""
        self.app.reload_if_changed()
        frames = max(round(seconds / FRAME_S), 1)
        for _ in range(frames):
            self.app.pump.work(seconds / frames)
        await self.settle()

    async def drag(self, *cells: tuple[int, int]) -> None:
        """Press the mouse on the first cell, and move it over the others."""
        for index, cell in enumerate(cells):
            box, kind = self._box(*cell, 0), events.MouseMove if index else events.MouseDown
            self.app.post_message(kind(None, box.x, box.y, 0, 0, 1, False, False, False, box.x, box.y))
            await self.pilot.pause()
        await self.settle()

    async def resize(self, width: int, height: int) -> None:
        await self.pilot.resize_terminal(width, height)
        await self.settle()

    async def click(self, x: int, y: int) -> None:
        await self.pilot.click(offset=(x, y))
        await self.settle()

    async def click_cell(self, row: int, col: int) -> None:
        box = self._box(row, col, 0)
        await self.click(box.x + box.width // 2, box.y + box.height // 2)

    async def click_text(self, text: str) -> None:
        """Click the last place where `text` is on the screen."""
        found = [(y, line) for y, line in enumerate(self.lines()) if text in line]
        if not found:
            raise TdtuiError(f"{quoted(text)} is not on the screen:\n{self.text()}")
        y, line = found[-1]
        await self.click(line.rindex(text), y)

    def lines(self) -> list[str]:
        """The screen, dialogs included."""
        with self.app._context():
            return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def text(self) -> str:
        return "\n".join(line.rstrip() for line in self.lines())

    def cell(self, row: int, col: int, learner: int = 0) -> str:
        """What the screen shows in a cell, top line first, such as "→ -7.6". Its signs depend on the size."""
        box = self._box(row, col, learner)
        inside = (line[box.x : box.x + box.width] for line in self.lines()[box.y : box.y + box.height])
        return " ".join(" ".join(inside).translate(_NO_PICTURE).split())

    def cell_data(self, row: int, col: int, learner: int = 0) -> CellData:
        """What a cell shows, read from the drawn frame. It is the same in every theme."""
        self._box(row, col, learner)
        frame, world = self.app.board.frame, self.app.session.shown_world
        assert frame is not None
        drawn = frame.drawn_cell((row, col), learner)
        names = {action.arrow: action.name for action in world.actions(world.state(row, col))}
        spotlight = drawn.content.spotlight
        update = spotlight if spotlight and spotlight.paint == Background.UPDATE else None
        return CellData(
            _number(drawn.number),
            frozenset(names[arrow] for arrow in drawn.arrows),
            {names[arrow]: _number(text) for arrow, text in drawn.entries.items()},
            drawn.content.has_agent,
            drawn.content.is_on_route,
            update is not None,
            names.get(update.arrow) if update else None,
        )

    def _box(self, row: int, col: int, learner: int) -> Box:
        session, frame = self.app.session, self.app.board.frame
        session.shown_world.state(row, col)  # This refuses a cell that is off the grid.
        whole(learner, "learner", 0, len(session.group.runs) - 1)
        box = frame.box_of((row, col), learner) if frame else None
        if box is None:
            raise TdtuiError(
                f"cell ({row}, {col}) is not on the screen. Use a larger size, or inspect it first."
            )
        return box


@asynccontextmanager
async def open_app(
    world: WorldSource = "cliff",
    *,
    lesson: str | os.PathLike[str] | None = None,
    watch: str | os.PathLike[str] | None = None,
    size: tuple[int, int] = (80, 24),
    do: str = "",
    light: bool = False,
    ascii: bool = False,
    **settings: float | str,
) -> AsyncIterator[AppDriver]:
    """Start the app on a world, a lesson or a program to watch. `settings` are those of Run, such as algorithm."""
    program = None
    unused = [name for name in settings if lesson or (watch and name != "algorithm")]
    if unused or ((lesson or watch) and world != "cliff") or (lesson and watch):
        raise TdtuiError(
            "a lesson or a watched program has its own world and settings. Leave the others out."
        )
    if watch:
        code_of(user_path(watch))  # The app would only show that it can't be read.
        told = Told(checkable(str(settings["algorithm"])) if "algorithm" in settings else None)
        program = LiveProgram(Launch(user_path(watch), sys.executable), told, None)
        session = program.new_session(blocking=True)
    elif lesson:
        session = rehearsed(load_lesson(str(lesson)), animates=True)
    else:
        session = Session([Run(world, **settings)])  # type: ignore[arg-type]
    app = TdtuiApp(session, light=light, ascii=ascii, has_own_clock=False, program=program)
    try:
        async with app.run_test(size=size) as pilot:
            driver = AppDriver(app, pilot)
            await driver.settle()
            if do:
                await driver.do(do)
            yield driver
    finally:
        if program:
            program.stop()
