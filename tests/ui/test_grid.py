"""What the grid shows of an update, at each size and in each theme."""

import re
from pathlib import Path

import numpy as np
import pytest

from tdtui import Run, bundled_names, parse_world
from tdtui.drawing.palette import Background
from tdtui.drawing.theme import Theme
from tdtui.session.scene import Scene
from tdtui.session.session import Session
from tdtui.session.update import values_ahead
from tdtui.testing import open_app
from tdtui.ui.help import FIRST_KEYS
from tdtui.ui.keys import KEYS
from tests.methods import METHODS

SIZES = [(80, 24), (120, 36), (200, 60)]
MAZE = parse_world(("." * 200 + "\n") * 99 + "S" + "." * 198 + "G\n", step_reward=-1)


def cells(app):
    rows, columns = app.run.world.shape
    return {(row, col): app.cell_data(row, col) for row in range(rows) for col in range(columns)}


def lit(app, paint):
    """The text in that colour under the grid."""
    frame = app.app.board.frame
    colour = frame.theme.palette.colour(paint)
    lines = frame.lines()[frame.layout.legend.y + 1 :]
    return [text for line in lines for text, style, _ in line if style.bgcolor.name == colour]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("view", ["v", "q", "arrows"])
async def test_every_update_is_seen_in_its_cell(view, size):
    async with open_app(size=size, do=f"view {view}") as app:
        for step in Run("cliff").trace(steps=30):
            await app.do("step")
            cell, name = app.cell_data(*step.cell), str(step.action)
            assert [place for place, each in cells(app).items() if each.is_updated] == [step.cell]
            assert (cell.action_values[name] if view == "q" else cell.number) == pytest.approx(
                step.new, rel=0.05
            )
            assert cell.updated_action == name
            assert app.cell_data(*step.next_cell).has_agent


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa"])
async def test_the_agents_arrows_say_where_it_goes_next_even_after_a_bump(algorithm):
    async with open_app(algorithm=algorithm) as app:
        for _ in range(60):
            await app.do("step")
            step = app.run.now.last
            row, col = step.next_cell
            expected = {str(step.next_action)} if step.next_action else set(app.run.policy[row][col])
            if step.next_action or app.run.now.visits[step.s2].any():
                assert app.cell_data(row, col).arrows == expected


@pytest.mark.parametrize("method", [each for each in METHODS if Run("cliff", **each).now.learns_q], ids=str)
def test_the_compasses_hold_the_table_as_it_was_or_say_otherwise(method):
    session = Session([Run("frozen-lake", initial_value=0.5, **method)])
    for _ in range(150):
        before = session.run.now.copy()
        step = session.run.step()
        row = values_ahead(Scene(session, session.run), step)
        state = session.run.now if row.when == "after" else before
        if not step.terminated:
            assert row.values == state.q_table(int(row.name[1:] or 0))[step.s2].tolist()
            assert row.lit or row.when == "after" or not step.has_update


async def test_an_n_step_update_shows_its_first_action_and_all_its_rewards():
    async with open_app(
        algorithm="sarsa", n_step=3, do="move up; move right; move right; move up; view v"
    ) as app:
        for words in ("Q(s₀,·) at (3, 0)", "↑ up", "3 steps", "Σ = -3", "Q(s′,·) at (2, 2)"):
            assert words in app.text()


async def test_a_cell_too_small_for_its_update_has_it_beside_it():
    async with open_app(MAZE, do="move up; move right") as app:
        (line,) = (line for line in app.lines() if "Q→ -0.1" in line)
        assert abs(app.lines().index(line) - app.app.board.frame.box_of((98, 0)).y) <= 1
        assert (app.cell_data(98, 0).number, app.cell(98, 1)) == (-0.1, "●")


async def test_an_n_step_update_is_shown_where_it_is_made():
    async with open_app(
        algorithm="monte-carlo", world="cross", do="place 1 0; move right; move right; move exit"
    ) as app:
        assert [place for place, each in cells(app).items() if each.is_updated] == [(1, 0)]
        assert app.cell_data(1, 0).number == 4  # Halfway to −1 − 1 + 10.
        assert "◆" in app.cell(1, 1)


async def test_in_play_an_update_fades():
    async with open_app(do="move up; move up; move up; move right; move right; goto 4; speed 1; play") as app:
        app.app.board.theme = Theme()  # Under test, Textual reports only 256 colours.
        await app.advance(0.1)
        frame = app.app.board.frame

        def redness(cell):
            return frame.drawn_cell(cell, 0).lines[1][0].style.bgcolor.triplet.red

        fading = [redness(cell) for cell in [(0, 1), (0, 0), (1, 0), (2, 0), (3, 0)]]
        assert fading == sorted(set(fading), reverse=True)


async def test_tried_and_untried_actions_differ():
    async with open_app(do="move up; move down; move right; place 0 0; view q") as app:
        assert app.cell(3, 0).replace("↓", "").replace("←", "").split() == ["-0.5", "-50.0", "(0)", "(0)"]


@pytest.mark.parametrize("view", ["v", "q"])
@pytest.mark.parametrize(
    ("world", "steps"), [("cliff", 2079), ("cliff", 0), ("four-rooms", 900), ("random-walk", 40)]
)
@pytest.mark.slow
async def test_each_phase_changes_the_grid(world, steps, view):
    async with open_app(world, do=f"step {steps}; view {view}") as app:
        for _ in range(12):
            before = app.app.board.frame.lines()[1 : app.app.board.frame.layout.legend.y]
            await app.press("full_stop")
            assert app.app.board.frame.lines()[1 : app.app.board.frame.layout.legend.y] != before


async def test_phases_show_the_arrow_the_reward_the_value_ahead_and_the_new_value():
    async with open_app(algorithm="sarsa", do="step 2079; phases") as app:
        seen = []
        for _ in range(4):
            await app.press("space")
            seen.append((app.cell(2, 0), app.cell(2, 1)))
        assert seen == [
            ("● → -10.0", "→ -9.3"),
            ("Q→ -10.0", "● → r=-1"),
            ("Q→ -10.0", "● ↓ -50.2"),
            ("Q→ -30.6", "● ↓ -9.3"),
        ]


@pytest.mark.parametrize(
    ("algorithm", "new", "ahead"),
    [("sarsa", "-25.5 →", ["↓ -50"]), ("q-learning", "-0.5 →", ["↑ (0)", "← (0)", "(0) →"])],
)
async def test_the_compasses_light_the_two_entries_of_the_formula(algorithm, new, ahead):
    rows = (
        "row,col,action,reward,next_row,next_col,next_action\n2,1,down,-100,3,0,up\n2,0,right,-1,2,1,down\n"
    )
    Path("two.csv").write_text(rows)
    async with open_app(algorithm=algorithm, do="transitions two.csv; pause") as app:
        await app.do("view v")
        assert (lit(app, Background.UPDATE), lit(app, Background.AGENT)) == ([new], ahead)


async def test_after_a_bump_the_compass_ahead_has_the_value_from_before_the_update():
    async with open_app(initial_value=-8, algorithm="q-learning", do="move left; move left") as app:
        assert lit(app, Background.UPDATE) == ["← -8.75"]
        assert "← -8.5" in app.text()


async def test_two_learners_work_the_same_transition_one_under_the_other():
    script = "compare q-learning; place 2 1; move down; place 2 0; move right; move down"
    async with open_app(algorithm="sarsa", do=f"{script}; view v") as app:
        text = " ".join(app.text().split())
        assert re.search(
            r"SARSA Q.* -25.5 ← 0 \+ 0.5 \[ -1 \+ 1 · \(-50\).*Q-learning Q.* -0.5 ← 0 \+ 0.5 \[ -1 \+ 1 · 0",
            text,
        )


@pytest.mark.parametrize(("world", "size", "title"), [
    ("exit-grid", (120, 36), "Q values"), ("exit-grid", (80, 24), "V = max Q"), ("cliff", (200, 60), "Q values"),
    ("small-grid", (200, 60), "V, with π's arrows"),
])  # fmt: skip
async def test_q_is_the_default_where_wedges_fit(world, size, title):
    async with open_app(world, size=size, do="step 50") as app:
        assert title in app.text()
        await app.press("t", "t", "t")
        assert title in app.text()
        await app.press("v")
        assert title not in app.text()


async def test_each_wedge_has_its_own_colour_and_number():
    exits = "rule slip 0; place 0 3; move exit; place 1 3; move exit"
    moves = "place 1 2; move right; place 0 2; move right; place 1 2; move up; place 2 0; move left"
    async with open_app("exit-grid", size=(120, 36), alpha=1, do=f"{exits}; {moves}") as app:
        assert app.cell_data(1, 2).action_values == {"up": 0.81, "right": -0.9, "down": 0, "left": 0}
        lines = app.app.board.frame.drawn_cell((1, 2), 0).lines
        paper = {text.strip(): style.bgcolor.triplet for line in lines for text, style, _ in line}
        assert (paper["0.81"].green > paper["0.81"].red, paper["-0.90"].green > paper["-0.90"].red) == (
            True,
            False,
        )


@pytest.mark.parametrize("name", bundled_names())
@pytest.mark.slow
async def test_numbers_share_a_format_and_touch_nothing(name):
    async with open_app(name, do="episode 60; step 3") as app:
        for size in SIZES:
            for view in ("v", "q"):
                await app.resize(*size)
                await app.do(f"view {view}")
                frame = app.app.board.frame
                box, plain = (
                    frame.layout.grids[0],
                    [each for each in frame.cells[0] if not each.content.spotlight],
                )
                texts = {text for each in plain for text in (each.number, *each.entries.values())}
                numbers = {text for text in texts if text[-1:].isdigit()}
                assert len({len(text.partition(".")[2]) for text in numbers}) <= 1
                grid = "\n".join(
                    line[box.x : box.x + box.width] for line in app.lines()[box.y + 1 : box.y + box.height]
                )
                assert not re.search(r"\d[←↑↓→↗↘↙↖▲▶▼◀~(]|[←↑↓→↗↘↙↖▲▶▼◀~)][-.\d]|\d-\d|\.\d+\.", grid)
                assert all(text in grid for text in numbers)


async def test_the_format_does_not_flicker_in_play():
    async with open_app(algorithm="sarsa", do="step 1500; speed 100; play") as app:
        decimals = []
        for _ in range(150):
            await app.advance(0.1)
            numbers = (each.number for each in app.app.board.frame.cells[0] if not each.content.spotlight)
            decimals.append(max(len(number.partition(".")[2]) for number in numbers))
        assert sum(map(bool, np.diff(decimals))) <= 1


async def test_the_route_is_a_line_that_appears_once_it_ends():
    async with open_app(do="step 4") as app:
        assert "route" not in app.text()
        assert not any(cell.is_on_route for cell in cells(app).values())
        await app.do("episode 500; step")
        assert "━━━━━▶" * 8 in app.text()
        on_route = {place for place, cell in cells(app).items() if cell.is_on_route}
        assert on_route == {(3, 0), (3, 11), *((2, col) for col in range(12))}


async def test_the_exact_view_shows_the_optimal_route_before_anything_is_learnt():
    async with open_app("windy", algorithm="q-learning", do="view exact") as app:
        assert sum(cell.is_on_route for cell in cells(app).values()) == 16
        assert "the optimal route ends at (3, 7) in 15 steps" in " ".join(app.text().split())
        assert "Error against" not in app.text()


async def test_the_legend_names_only_what_is_there():
    async with open_app("dyna-maze", do="episode 300; view v") as app:
        legend = app.lines()[app.app.board.frame.layout.legend.y]
        assert not re.search("wind|planned|wrong|part of|underlined", legend)
        await app.do("world blocking-maze")
        await app.do("step 50")
        assert "◆ planned" in app.text()


@pytest.mark.parametrize("size", [(80, 24), (200, 60)])
@pytest.mark.parametrize(
    "script", ["episode 100; step 3; view v", "episode 100; step 3; view q", "step 40; view error"]
)
async def test_ascii_and_no_color_show_the_same_data(script, size, monkeypatch):
    async def shown(**options):
        async with open_app(size=size, do=script, **options) as app:
            return cells(app)

    usual = await shown()
    assert await shown(ascii=True) == usual
    monkeypatch.setenv("NO_COLOR", "1")
    assert await shown() == usual


async def test_with_no_colour_a_cell_too_small_for_a_number_has_a_gauge(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with open_app("four-rooms", do="episode 3000; place 1 1") as app:
        near, far = (app.cell(*cell)[-1] for cell in [(5, 9), (11, 1)])
        assert "▁▂▃▄▅▆▇".index(near) > "▁▂▃▄▅▆▇".index(far)


@pytest.mark.parametrize("second", ["", "compare seed 1;"])
@pytest.mark.parametrize(("world", "cell"), [("windy-gusts", "3 0"), ("maximization-bias", "0 0")])
async def test_the_inspector_shows_every_action(world, cell, second):
    for size in [(80, 24), (80, 16), (120, 36)]:
        async with open_app(world, size=size, do=f"{second} episode 20; inspect {cell}") as app:
            panels = "\n".join(app.lines()[app.app.board.frame.layout.legend.y + 1 :])
            for action in app.run.world.actions(app.app.session.selected):
                assert len(re.findall(rf"{action.arrow}[* ] *-?[.\d]", panels)) >= 1 + bool(second)


async def test_a_tiny_td_error_and_the_other_target_are_shown_on_request():
    async with open_app(do="episode 300; goto 7128; until delta 0") as app:
        while not 0 < abs(app.run.now.last.td_error) < 1e-6:
            await app.do("until delta 0")
        await app.do("view v")
        assert ("δ ≈ 0" in app.text(), "SARSA's target" in app.text()) == (True, False)
        await app.press("x")
        assert ("δ ≈ 0" in app.text(), "SARSA's target" in app.text()) == (False, True)


async def test_a_one_row_world_has_its_values_plotted_against_the_exact_ones():
    async with open_app("random-walk", do="episode 5") as app:
        assert {"learnt", "exact"} <= set(app.text().split())
        assert app.lines()[-2].split() == ["A", "B", "C", "D", "E", "state"]


async def test_help_opens_on_ten_keys_that_all_work():
    async with open_app() as app:
        await app.press("question_mark")
        assert len(FIRST_KEYS) == 10
        assert all(about in app.text() for about in FIRST_KEYS.values())
        assert set(FIRST_KEYS) <= {key.shown for key in KEYS if key.when(app.app.session)}


async def test_the_agent_never_covers_a_minus_sign():
    world = parse_world(".....\n.#.#.\nSCCCG", step_reward=-1)
    async with open_app(world, algorithm="sarsa", alpha=0.5, do="view q; until fall") as app:
        for width in range(60, 130, 3):
            await app.resize(width, 24)
            shown = app.cell_data(2, 0).action_values.get("right")
            assert shown is None or "-50" in app.cell(2, 0)
