"""The app under Pilot with its own clock, as users run it. The waits are long, and nothing is timed."""

import asyncio

from tdtui import Compile, Run
from tdtui.session.session import Session
from tdtui.teaching.lessons.parse import parse_lesson
from tdtui.teaching.lessons.rehearsal import rehearsed
from tdtui.testing import AppDriver
from tdtui.ui.app import TdtuiApp
from tests.worlds import same_run


async def shows(driver, words):
    async with asyncio.timeout(60):
        while words not in driver.text():
            await asyncio.sleep(0.02)


async def test_playing_learns_the_seeds_own_run_and_a_key_pauses_it():
    app = TdtuiApp(Session([Run("cliff", compile=Compile.NEVER)], blocking=False), do="speed 10000; play")
    async with app.run_test() as pilot:
        driver = AppDriver(app, pilot)
        await shows(driver, "▶━━━━━" * 9)
        await pilot.press("p")
        await shows(driver, "paused")
        steps = driver.run.steps
        await asyncio.sleep(0.2)
        same_run(driver.run, Run("cliff").learn(steps=steps))


async def test_the_first_slide_plays_its_animation_by_itself():
    lesson = parse_lesson("# One\n\n```tdtui\nanimate 0.3\nstep 9\n```\n")
    app = TdtuiApp(rehearsed(lesson, Compile.NEVER, blocking=False, animates=True))
    assert app.session.run.steps == 0
    async with app.run_test() as pilot:
        await shows(AppDriver(app, pilot), "step 9 ")
