import numpy as np

from tdtui.drawing.panels.inspector import value_history
from tdtui.session.scene import Scene
from tdtui.teaching import commands
from tdtui.testing import open_app


async def test_back_restores_the_screen_and_the_timeline_can_be_clicked():
    async with open_app(do="step 1000; back") as app:
        before = app.text()
        await app.press("space", "b")
        assert app.text() == before
        track = app.app.board.frame.track
        await app.click(track.x, track.y)
        assert "step 0" in app.lines()[0]
        await app.press("end")
        assert "step 1,000" in app.lines()[0]


async def test_until_is_picked_from_a_list_and_says_why_it_stopped():
    async with open_app() as app:
        await app.press("n", "down", "down", "enter")
        assert "on a fall." in app.text()


async def test_an_until_that_never_comes_can_be_interrupted():
    async with open_app() as app:
        commands.start(app.app.session, "until delta 1e9")
        app.app.pump.nudge()
        assert "until delta" in app.lines()[0]
        await app.press("escape")
        assert "paused" in app.lines()[0]


async def test_driving_by_keys_and_mouse():
    async with open_app("exit-grid", alpha=0.5) as app:
        await app.press("m")
        await app.click_cell(0, 2)
        await app.press("exclamation_mark", "up")
        assert "Slipped → right" in app.text()
        await app.press("x")
        assert "0.5" in app.cell(0, 3)


async def test_kings_moves_are_on_the_keypad_and_sarsa_waits():
    async with open_app("windy-king") as app:
        await app.press("m", "9")
        assert "↗ up-right" in app.text()
        assert "waits for a′" in app.text()
        await app.press("3")
        assert "-0.5 ← 0 + 0.5" in " ".join(app.text().split())


async def test_inspecting_a_cell():
    async with open_app("four-by-three", alpha=0.5, do="move up slip right; move left slip down") as app:
        await app.click_cell(2, 0)
        text = " ".join(app.text().split())
        assert "exact 0.7453 (Q*) 1 visit" in text
        assert "↑ -0.02 0.7453 2.5% 1 80% (1,0) 10% (2,1) 10% (2,0)" in text
        await app.press("enter")
        assert "Step 1 " in app.text()
        await app.press("up", "right")
        assert "(1, 1): wall" in app.text()


async def test_the_truth_is_named_and_wrong_arrows_are_marked():
    async with open_app(algorithm="sarsa", do="move up; move down; move up") as app:
        await app.press("t")
        assert "SARSA aims at the best ε-greedy Q at ε = 0.1" in app.text()
        assert "at a constant α the error levels off above 0" in app.text()
        assert "✗" in app.cell(3, 0)
        await app.press("t")
        assert "-18" in app.cell(3, 0)
        await app.do("set alpha 1/N")
        assert "constant α" not in app.text()


async def test_the_route_is_drawn_and_a_loop_is_explained():
    async with open_app(do="move up") as app:
        await app.press("o")
        assert "route loops at (3, 0)" in app.text()
        assert "only as fresh as its last update" in " ".join(app.text().split())
        await app.do("episode 500")
        assert "route 13 steps, return -13" in app.text()
        assert all(app.cell_data(2, col).is_on_route for col in range(11))
        await app.press("l", "escape", "e")
        assert "learning off" in app.lines()[0]
        assert "step 13" in app.lines()[0]


async def test_the_other_algorithms_target_is_shown():
    async with open_app(do="place 2 1; move down; place 2 0; move right; details") as app:
        assert "SARSA's target: -1 with a greedy a′, -51 if it explored ↓." in app.text()


async def test_two_learners_fit_the_cliff_at_80x24():
    async with open_app() as app:
        await app.press("c", "enter", "k")
        await app.do("step 300")
        assert app.text().count("route") == 2
        await app.press("tab")
        assert "Return per episode" in app.text()
        assert "-13" in app.cell(3, 0, learner=0)
        assert "-13" not in app.cell(3, 0, learner=1)


async def test_live_schedule_values_are_shown():
    async with open_app(epsilon=0.4, epsilon_decay=0.5, do="episode 2") as app:
        assert "ε 0.1↓" in app.lines()[0]


async def test_the_command_line_completes_recalls_and_explains():
    async with open_app() as app:
        await app.press("colon", "u", "n", "t", "tab", "f", "a", "tab", "enter")
        assert "Fell off the cliff" in app.text()
        await app.press("colon", "up")
        assert "until fall" in app.text()
        await app.press("ctrl+u", "z", "enter")
        assert "unknown command `z`" in app.text()


async def test_learners_keep_their_names_and_targets_side_by_side():
    async with open_app(algorithm="sarsa", do="episode 20; compare q-learning; view exact") as app:
        assert "SARSA  episode 20  Exact: max of the best ε-greedy Q" in app.text()
        assert "Exact: max of Q*" in app.text()
        await app.do("view v; evaluate; step")
        assert "SARSA  episode 1" in app.text()


async def test_a_long_runs_curve_keeps_its_beginning():
    async with open_app(do="episode 50000; panel curve") as app:
        assert app.lines()[-2].split() == ["1", "10", "100", "1,000", "10k", "episode", "(log)"]


async def test_a_values_history_jumps_where_the_update_was():
    async with open_app("cross", do="place 1 0; move right; move right; move exit; step 2") as app:
        history = value_history(Scene(app.app.session, app.run), 5)
        assert np.interp([2, 2.9, 3, 5], history.x, history.y).tolist() == [0, 0, 5, 5]
