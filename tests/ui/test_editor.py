import os
from pathlib import Path

import numpy as np
import pytest

from tdtui import Run, TdtuiError, load_world
from tdtui.bundled import FOLDER
from tdtui.session.saved.autosave import keep_on_leaving
from tdtui.testing import open_app
from tests.worlds import same_run

MINE = '# my notes\nstep_reward = -1  # a cost\nmap = """\nS...\n....\n...G\n"""\n'


def write(text):
    Path("mine.toml").write_text(text)
    # Two writes can fall within one tick of the file system's clock.
    os.utime("mine.toml", ns=(0, len(text)))


async def test_painting_by_keys_and_mouse_shows_the_optimal_policy_and_saves():
    write(MINE)
    async with open_app("mine.toml") as app:
        await app.press("i")
        assert "↓→" in app.cell(0, 0)
        await app.press("right", "w")
        assert "→" not in app.cell(0, 0)
        await app.press("down", "h")
        await app.drag((0, 2), (0, 3), (1, 3))
        await app.press("u", "u", "y", "right_square_bracket", "ctrl+s")
        assert "Saved mine.toml" in app.text()
    assert Path("mine.toml").read_text() == MINE.replace("S...\n....", "S#HH\n.H..") + "wind = [0, 0, 0, 1]\n"


async def test_rules_size_rewards_and_policy():
    write(MINE)
    async with open_app("mine.toml", algorithm="td0", do="edit") as app:
        await app.press(
            "r",
            "down",
            "down",
            "1",
            "enter",
            "greater_than_sign",
            "z",
            "2",
            "space",
            "5",
            "enter",
            "right",
            "n",
        )
        await app.type("+7")
        await app.press("enter", "ctrl+s", "escape")
        assert "π world" in app.lines()[0]
    world = load_world("mine.toml")
    assert (world.shape, world.slip, world.cell(1).reward, world.policy[0]) == ((2, 5), 1, 7, 0b0010)


async def test_an_edit_keeps_what_was_learnt_and_rewind_crosses_it():
    async with open_app(do="episode 300") as app:
        learnt = app.run.Q
        await app.do("paint wall 2 5; paint wall 2 6; unedit")
        learnt[2, 5] = np.nan
        np.testing.assert_array_equal(app.run.Q, learnt)
        await app.do("episode 300")
        assert "route 15 steps" in app.text()
        adapted = app.run.fork()
        await app.do("goto episode 299")
        same_run(app.run, Run("cliff").learn(episodes=299))
        await app.press("end")
        same_run(app.run, adapted)


async def test_quitting_with_unsaved_edits_asks_and_a_bundled_world_is_never_written():
    async with open_app(do="edit; paint wall 0 0") as app:
        await app.press("q")
        assert "unsaved edits" in app.text()
        await app.press("escape")
        with pytest.raises(TdtuiError):
            await app.do(f"write '{FOLDER / 'cliff.toml'}' force")
        assert "never changed" in " ".join(app.text().split())
        await app.press("ctrl+s")
        await app.type("c.toml")
        await app.press("enter")
        assert not app.app.session.runs.unsaved
    assert (load_world("c.toml").cell(0).kind, load_world("cliff").cell(0).kind) == ("wall", "floor")


async def test_a_changed_file_reloads_and_a_broken_one_keeps_the_run():
    write(MINE)
    async with open_app("mine.toml", do="step 200") as app:
        write(MINE.replace("....", "..?"))
        await app.advance(1)
        assert "line 5 has 3 cells" in " ".join(app.text().split())
        with pytest.raises(TdtuiError):
            await app.do("paint wall 1 0; write")
        assert "add the word `force`" in " ".join(app.text().split())
        write(MINE.replace("....", ".H..") + "[learning]\nalpha = 0.7")
        await app.advance(1)
        assert "`:reload` takes it and drops your edits" in app.text()
        await app.do("unedit")
        write(MINE.replace("....", ".H..") + "[learning]\nalpha = 0.70")
        await app.advance(1)
        assert "HOLE" in app.cell(1, 1)
        assert "α 0.7" in app.lines()[0]
        assert "step 200" in app.lines()[0]


async def test_loading_points_out_what_will_puzzle():
    Path("shut.txt").write_text("S.#G")
    async with open_app("shut.txt") as app:
        assert "No terminal can be reached" in app.text()
        assert "S start; . floor; # wall; G goal, pays +1" in app.text()


async def test_taxi_shows_its_walls_and_its_slice():
    async with open_app("gym:Taxi-v4") as app:
        assert "passenger at" in app.text()
        assert "║" in app.cell(*divmod(app.run.now.agent // 25 * 25 + 1, 5))
        row, col = next(
            app.run.world.position(s)
            for s in range(500)
            if s // 25 == app.run.now.agent // 25 and ":P" in app.run.world.cell(s).label
        )
        await app.do(f"place {row % 5} {col}; manual")
        await app.press("P")
        assert "passenger aboard" in app.text()


async def test_the_editor_shows_the_document_while_the_run_is_rewound():
    write(MINE)
    async with open_app("mine.toml", size=(120, 36), do="step 5; resize 5 6; paint hole 4 5; goto 0") as app:
        await app.press("i")
        assert "HOLE" in app.cell(4, 5)
        await app.press("escape")
        assert (app.run.world.shape, app.run.history.horizon) == ((3, 4), 5)
        assert "earlier version of the world" in app.text()


@pytest.mark.parametrize(
    ("start", "keys"),
    [
        ({}, ["space", "r", "i", "up", "w", "escape", "u"]),
        ({"do": "paint wall 1 1; world cliff" + "; step; restart" * 25}, []),
        ({"world": "cliff", "lesson": "td0", "do": "world mine.toml; paint wall 1 1"}, []),
        (
            {"world": "cliff", "lesson": "td0", "do": "world mine.toml; paint wall 1 1"},
            ["pagedown", "pagedown"],
        ),
    ],
)
async def test_quitting_always_asks_about_unsaved_edits_and_leads_back_to_them(start, keys):
    write(MINE.replace("S...\n....", "....\nS..."))
    async with open_app(**{"world": "mine.toml"} | start) as app:
        await app.press(*keys, "q")
        assert "lose the edits of mine.toml" in app.text()
        await app.press("enter", "ctrl+s")
    assert len(load_world("mine.toml").find("#")) == 1


async def test_opening_a_file_offers_its_rescued_edits():
    write(MINE)
    async with open_app("mine.toml", do="paint wall 1 1") as app:
        keep_on_leaving(app.app.session, discards_edits=False)
    async with open_app("mine.toml") as app:
        assert "not saved last time" in app.text()
        await app.press("enter")
        await app.do("write")
    assert Path("mine.toml").read_text() == MINE.replace("S...\n....", "S...\n.#..")
    async with open_app("mine.toml") as app:
        assert "Press space" in app.text()
        assert "not saved" not in app.text()
