import json
import os
from pathlib import Path

import pytest

from tdtui import TdtuiError
from tdtui.session.saved.file import checksum
from tdtui.session.view_state import Panel
from tdtui.session.views import VIEWS
from tdtui.testing import open_app
from tests.watching.running import PROGRAMS

WRONG = (PROGRAMS / "max_in_sarsa.py").read_text().replace("range(500)", "range(20)")


def written(code, name="mine.py"):
    path = Path(name)
    before = path.stat().st_mtime if path.exists() else 0
    path.write_text(code)
    os.utime(path, (before + 1, before + 1))
    return path


@pytest.mark.parametrize("size", [(80, 24), (120, 36)])
async def test_it_opens_on_the_first_wrong_update_and_shows_both_sums_the_line_and_the_cause(size):
    async with open_app(watch=written(WRONG), algorithm="sarsa", size=size) as app:
        assert app.run.steps == 53
        await app.press("home", "n")
        text = app.text()
        assert "SARSA  0 + 0.5 [ -100 + 1 · (-75.25) − 0 ] = -87.62" in text
        assert "yours  0 + 0.5 [ -100 + 1 · (-1.188) − 0 ] = -50.59 ✗" in text
        assert "ahead = 0 if done else Q[s2].max()" in text
        assert "Line 21 learns from max Q(s′,·)" in text
        assert app.cell_data(2, 2).is_updated
        assert not {"ε", "seed"} & set(app.lines()[0].split())


async def test_moving_through_time_works_as_ever():
    async with open_app(watch=written(WRONG)) as app:
        await app.do("until fall")
        fall, before = app.run.steps, app.run.Q.copy()
        assert app.run.now.last.reward == -100
        await app.press("f")
        await app.advance(6)
        assert "The recording ends here" in app.text()
        assert app.run.episodes == 20
        await app.do(f"goto {fall + 1}; back")
        assert str(app.run.Q) == str(before)
        await app.press("t")
        assert "Q-learning aims at Q*" in app.text()


async def test_saving_the_file_runs_it_again_and_stays_at_the_step():
    async with open_app(watch=written(WRONG), algorithm="sarsa") as app:
        written(WRONG.replace("Q[s2].max()", "Q[s2, a2]"))
        await app.advance(0.5)
        assert app.run.steps == 53
        assert "updates are right for SARSA" in app.text()
        assert "= -87.62 ✓" in app.text()


async def test_a_program_that_crashes_at_once_is_explained_until_it_is_mended():
    async with open_app(watch=written("print('[/b] hello')\nundefined\n" + WRONG)) as app:
        assert "It stopped in line 2 with NameError" in app.text()
        await app.press("space", "v", "o")
        assert "[/b] hello" in app.text()
        assert "Traceback" in app.text()
        await app.press("escape")
        written(WRONG)
        await app.advance(0.5)
        assert app.cell_data(3, 0).is_updated


async def test_a_recording_cannot_be_changed():
    async with open_app(watch=written(WRONG)) as app:
        for key in "asmz":
            await app.press(key)
            assert "can only be replayed" in app.text()
        with pytest.raises(TdtuiError):
            await app.do("set alpha 0.1")
        assert "can only be replayed" in app.text()
        assert app.run.steps == 1


@pytest.mark.parametrize(
    "name",
    ["own_class_named_actions", "bare_function", "binned_in_the_loop", "old_gym_api", "blackjack_terminal"],
)
@pytest.mark.slow
async def test_every_view_and_panel_looks_the_same_from_a_saved_recording_without_the_program(name):
    async def screens(app):
        found = []
        for command in [
            *(f"view {view}" for view in VIEWS),
            "view v",
            *(f"panel {panel}" for panel in Panel),
        ]:
            await app.do(command)
            found.append([line for line in app.lines()[:-1] if not line.startswith("─ mine.py")])
        return found

    path = written((PROGRAMS / f"{name}.py").read_text())
    async with open_app(watch=path, do="goto 200; save mine.tdtui") as app:
        live = await screens(app)
    path.unlink()
    async with open_app(do="open mine.tdtui") as app:
        assert await screens(app) == live


async def test_a_world_that_was_only_partly_seen_has_no_exact_values():
    async with open_app(watch=PROGRAMS / "binned_in_the_loop.py", do="view error") as app:
        assert "There are no exact values" in app.text()


@pytest.mark.parametrize("size", [(20, 6), (40, 12), (60, 40), (200, 60)])
@pytest.mark.slow
async def test_it_draws_at_any_size_in_ascii(size):
    async with open_app(watch=written(WRONG), algorithm="sarsa", size=size, ascii=True) as app:
        await app.press("n", "c", "i")
        assert app.text().isascii()
        await app.press("escape", "c")
        assert app.text().isascii()


def test_a_recording_with_a_step_off_the_grid_is_refused(cli):
    assert cli("watch", written(WRONG), "--json", "--save", "mine.tdtui").exit_code == 0
    assert "mine.py: Q-learning on CliffWalking-v1" in cli("run", "mine.tdtui").stdout
    file = json.loads(Path("mine.tdtui").read_text())
    columns = file["content"]["program"]["recording"]["pieces"][0]["steps"]["columns"]
    columns["a"] = columns["s"]
    Path("mine.tdtui").write_text(json.dumps(file | {"checksum": checksum(file["content"])}))
    assert "cut short or changed" in cli("run", "mine.tdtui").stderr
