from pathlib import Path

import pytest

from tdtui import Run, parse_world
from tdtui.testing import open_app
from tests.worlds import same_run, world_of


async def test_the_first_screen_says_what_this_is_and_what_to_press():
    async with open_app() as app:
        for words in (
            "Cliff walking",
            "runs along the edge",
            "Press space",
            "space step",
            "f fast",
            "q quit",
        ):
            assert words in app.text()
        assert (app.cell(0, 0), app.cell(3, 0), app.cell(3, 11)) == ("", "●", "GOAL r=-1")


async def test_a_step_is_explained_with_its_own_numbers():
    async with open_app(do="move up; move down") as app:
        await app.do("move up")
        text = " ".join(app.text().split())
        for words in (
            "Q(s,·) at (3, 0)",
            "↑ up",
            "by hand",
            "r = -1",
            "Q(s′,·) at (2, 0)",
            "target -1 ",
            "δ = -0.5",
        ):
            assert words in text
        assert "Q(s,a) ← Q(s,a) + α [ r + γ · max Q(s′,·) − Q(s,a) ]" in text
        assert "-0.75 ← -0.5 + 0.5 [ -1 + 1 · 0 − (-0.5) ]" in text
        assert (app.cell(3, 0), app.cell(2, 0)) == ("S Q↑ -0.75", "● ←↑→ 0")


async def test_space_steps_and_e_finishes_the_episode():
    async with open_app() as app:
        await app.press("space", "pagedown")
        assert "Step 2 " in app.text()
        assert " tie " in app.text()
        await app.press("e")
        assert "Terminal: the episode ends" in app.text()
        same_run(app.run, Run("cliff").learn(episodes=1))


@pytest.mark.parametrize(
    ("world", "commands", "said"),
    [
        ("cliff", "move right", "Fell off the cliff: back to the start, in the same episode."),
        ("cliff", "move left", "Bumped"),
        ("cliff", "until explore", " exploring "),
        ("windy", "place 3 6; move right", "Wind pushed ↑ 2."),
        ("cliff", "algorithm sarsa; step; view v", "Now bound to a′ ="),
        ("frozen-lake", "move right slip down", "Slipped ↓ down"),
        ("teleports", "place 0 1; move up", "Teleported."),
        ("teleports", "episode", "Time limit"),
    ],
)
async def test_what_happened_is_said(world, commands, said):
    async with open_app(world, do=commands) as app:
        assert said in app.text()


async def test_play_keeps_time_and_fast_forward_spreads_values():
    async with open_app(do="speed 1") as app:
        await app.press("p")
        await app.advance(3)
        assert "playing 1/s" in app.text()
        assert "step 4 " in app.lines()[0]
        await app.press("plus")
        assert "playing 2/s" in app.text()
        await app.press("f")
        await app.advance(9)
        assert "fast max" in app.text()
        await app.press("f")
        assert "paused" in app.text()
        assert (app.cell_data(3, 0).number, app.cell_data(3, 0).arrows) == (-13, {"up"})
        same_run(app.run, Run("cliff").learn(steps=app.run.steps))


async def test_views():
    async with open_app(do="move up; move down; move right; place 0 0; move up") as app:
        assert (app.cell_data(3, 0).number, app.cell_data(3, 0).arrows) == (0, {"left", "down"})
        await app.press("v")
        assert app.cell_data(3, 0).action_values == {"up": -0.5, "right": -50, "down": 0, "left": 0}
        await app.press("v")
        assert app.cell(3, 0) == "S ←↓"
        await app.press("v")
        assert "Visits" in app.text()
        assert app.cell_data(3, 0).number == 2


async def test_q_values_sit_in_compass_positions_where_there_is_room():
    async with open_app(size=(200, 60), do="move up; move down; move right; place 0 0; view q") as app:
        assert app.cell(3, 0).split() == ["S", "-0.5", "(0)", "┐", "-50.0", "(0)"]


async def test_td0_shows_pi_and_a_labelled_look_ahead():
    async with open_app("random-walk", do="move right; move right; move right; place 0 1") as app:
        assert "π's arrows" in app.text()
        assert (app.cell_data(0, 4).number, app.cell_data(0, 4).arrows) == (0.5, {"left", "right"})
        await app.press("v")
        assert "greedy look-ahead" in app.text()
        assert app.cell_data(0, 4).arrows == {"right"}


async def test_small_values_are_not_shown_as_zero():
    async with open_app(world_of("S +0.004"), do="move right") as app:
        assert "0.0004" in app.cell(0, 0)


async def test_a_big_terminal_adds_code_recent_steps_and_the_curve():
    async with open_app(size=(200, 60), do="episode 20") as app:
        for words in (
            "> Q[s, a] += alpha",
            "terminated, truncated, _ = env.step(a)",
            "Recent steps",
            "Return per episode",
        ):
            assert words in app.text()
        before = app.text()
        await app.resize(30, 9)
        await app.resize(200, 60)
        assert app.text() == before


async def test_a_large_world_scrolls_to_follow_the_agent():
    async with open_app(parse_world(("." * 200 + "\n") * 99 + "S" + "." * 198 + "G")) as app:
        assert app.cell(99, 0) == "●"
        await app.do("place 3 150")
        assert app.cell(3, 150) == "●"
        assert "part of 100×200" in app.text()


async def test_picking_an_algorithm_and_getting_the_old_run_back():
    async with open_app(do="step 2000") as app:
        await app.press("a", "up", "enter")
        assert "SARSA" in app.lines()[0]
        assert "Press u to get the old run back" in app.text()
        await app.press("r", "u")
        assert "Q-learning" in app.lines()[0]
        assert "step 2,000" in app.lines()[0]


async def test_picking_a_world_with_a_preview_or_a_file():
    Path("mine.txt").write_text("[/] not [b]bold\n\nS.G")
    async with open_app() as app:
        await app.press("w", "down", "down")
        assert "A small prize is one step away" in app.text()
        await app.press("enter")
        assert "Bridge" in app.lines()[0]
        await app.press("w")
        await app.type("mine")
        await app.press("enter")
        assert "`mine.txt`?" in app.text()
        await app.press("right", "enter")
        assert "not [b]bold" in app.lines()[0]


async def test_settings_change_in_mid_run_and_bad_ones_are_refused():
    async with open_app(do="step 50") as app:
        await app.press("s", "7", "enter")
        assert "alpha must be a number from 0 to 1" in app.text()
        await app.press("backspace", "1", "down", "down", "0", "enter")
        assert "α 1 γ 1 ε 0 " in app.lines()[0]
        assert "step 50" in app.lines()[0]
        await app.press("s", "down", "down", "down", "down", "9", "enter")
        assert "seed 9" in app.lines()[0]


async def test_help_palette_and_mouse():
    async with open_app(size=(100, 40)) as app:
        await app.press("question_mark")
        assert "fast-forward, or stop" in app.text()
        await app.press("escape", "escape")
        assert app.app.is_running
        await app.click_text("space step")
        assert "Step 1 " in app.text()
        entries = {entry.title: entry for entry in app.app.get_system_commands(app.app.screen)}
        entries["until fall"].callback()
        await app.settle()
        assert "Fell off the cliff" in app.text()
        await app.press("ctrl+p")
        assert "Search for commands" in app.text()


async def test_ascii_covers_dialogs_too():
    async with open_app(ascii=True, do="step 500") as app:
        for keys in (["space"], ["w"], ["escape", "s"], ["escape", "question_mark"], ["escape", "colon"]):
            await app.press(*keys)
            assert app.text().isascii()


async def test_no_color_and_the_light_theme(monkeypatch):
    def colours(app):
        return {segment.style.bgcolor for line in app.app.board.frame.lines() for segment in line}

    async with open_app(do="step 500") as app:
        dark, text = colours(app), app.cell(0, 1)
        await app.press("d")
        assert not dark & colours(app)
    monkeypatch.setenv("NO_COLOR", "1")
    async with open_app(do="step 500") as app:
        assert (colours(app), app.cell(0, 1)) == ({None}, text)
        await app.press("w")
        assert "four-rooms" in app.text()


async def test_a_palette_that_is_closed_twice_leaves_the_main_screen():
    async with open_app() as app:
        await app.press("ctrl+p")
        palette = app.app.screen
        palette.dismiss()
        palette.dismiss()
        await app.pilot.pause()
        await app.press("space")
        assert app.run.steps == 1
