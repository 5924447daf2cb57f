"""Random keys, clicks and resizes.

For a long run: MONKEY_EVENTS=100000 uv run pytest tests/ui/test_monkey.py -m slow
"""

import os
import random
from pathlib import Path

import pytest
from textual import events
from textual.geometry import Size

from tdtui import Compile
from tdtui.testing import open_app
from tdtui.ui.keys import KEYS

EVENTS = int(os.environ.get("MONKEY_EVENTS", "600"))
PROGRAMS = Path(__file__).parents[1] / "data/programs"
STARTS = [
    {},
    {"lesson": "td0"},
    {"world": "gym:Taxi-v4"},
    {"world": "windy-gusts", "ascii": True},
    {"world": "maximization-bias"},
    {"lesson": "sarsa", "light": True},
    {"watch": PROGRAMS / "max_in_sarsa.py", "algorithm": "sarsa"},
    {"watch": PROGRAMS / "own_grid.py"},
]
NAMES = sorted({name for key in KEYS for name in key.names}) + ["enter", "escape", "down", "f"] * 4


@pytest.mark.parametrize("seed", range(len(STARTS)))
@pytest.mark.slow
async def test_nothing_crashes(seed):
    rng = random.Random(seed)
    async with open_app(**STARTS[seed]) as driver:
        app = driver.app
        app.session.runs.compile = driver.run.compile = Compile.NEVER
        app.session.solver.blocking = False
        app.exit = lambda: None  # The monkey can click on quit.
        for _ in range(EVENTS // len(STARTS)):
            kind, (width, height) = rng.random(), app.size
            x, y = rng.randrange(width), rng.randrange(height)
            if kind < 0.78:
                app.post_message(events.Key(name := rng.choice(NAMES), name if len(name) == 1 else None))
            elif kind < 0.96:
                for mouse in rng.choice(
                    [(events.MouseDown, events.MouseUp), (events.MouseMove,), (events.MouseScrollDown,)]
                ):
                    app.post_message(mouse(None, x, y, 0, 0, 1, False, False, False, x, y))
            else:
                size = Size(*rng.choice([(20, 5), (80, 24), (rng.randint(20, 200), rng.randint(5, 60))]))
                app._driver._size = size
                app.post_message(events.Resize(size, size))
            await driver.pilot.pause(0)
            app.pump.work(0.3)
            app.board.redraw()
            assert app.is_running
        assert driver.text().strip()
