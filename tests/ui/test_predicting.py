import pytest

from tdtui import Run
from tdtui.testing import open_app
from tests.worlds import same_run, world_of

# The next step goes right from Q = −10.02 to a state with Q = (−9.385, −9.292, −50.25, −10.04), and a′ is down.
AT_THE_EDGE = {"algorithm": "sarsa", "do": "step 2079; quiz"}


async def test_phases_give_nothing_away_early():
    async with open_app(algorithm="sarsa", size=(120, 36), do="step 2079; view q; phases") as app:
        secrets = ["Q(s′,·) at (2, 1)", "target -51.25", "-30.6"]
        for shown, line in enumerate(["> if a is None", "> s2, r,", "> target =", "> Q[s, a] +="]):
            await app.press("space")
            assert line in app.text()
            assert [secret in app.text() for secret in secrets] == [index < shown for index in range(3)]
            assert (app.cell_data(2, 1).has_agent, "a′ = ↓" in app.text()) == (shown > 0, shown > 1)
        same_run(app.run, Run("cliff", "sarsa").learn(steps=2080))
        await app.press("space", "space", "b")
        assert "Step 2,081: choose" in app.text()


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("-30.6", "Right: -30.63. Score 1 of 1."),
        ("-31", "Right"),
        ("-30", "Not -30"),
        ("-10.16", "max in SARSA"),
        ("-3", "Not -3, but -30.63. Score 0 of 1."),
    ],
)
async def test_the_quiz_asks_and_explains(typed, said):
    async with open_app(**AT_THE_EDGE) as app:
        await app.press("space")
        assert "What is the new Q(s,a)?" in app.text()
        assert "-30.6" not in app.text()
        await app.type(typed + "7")
        await app.press("backspace", "enter")
        assert said in app.text()
        assert "-30.63 ← -10.02" in app.text()


@pytest.mark.parametrize(
    ("moves", "answer", "said"),
    [("move right", "0.5", "γ missing"), ("place 0 5; move right", "0.875", "bootstrapping from a terminal")],
)
async def test_the_quiz_knows_other_slips(moves, answer, said):
    async with open_app("random-walk", alpha=0.5, gamma=0.5, do=f"quiz; {moves}; answer {answer}") as app:
        assert said in app.text()


async def test_one_key_sets_a_run_among_other_seeds():
    async with open_app(do="episode 60") as app:
        await app.press("y")
        own = Run("cliff").learn(episodes=60).curve.returns.sum()
        beaten = sum(
            Run("cliff", seed=seed).learn(episodes=60).curve.returns.sum() < own for seed in range(1, 101)
        )
        assert f"return beats that of {beaten} of 100 other seeds" in app.text()
        assert "░░" in app.text()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"algorithm": "expected-sarsa"}, "Σ π Q(s′,·)"),
        ({"algorithm": "double-q"}, "A coin chose Q"),
        ({"algorithm": "monte-carlo"}, "No update yet: 9 steps gathered"),
        ({"algorithm": "sarsa", "n_step": 3}, "learns from the 3 rewards since"),
        ({"algorithm": "td0", "lambda_": 0.5}, "Here z = "),
        ({"planning": 5}, "Then 5 replays from the model ◆"),
    ],
)
async def test_each_variant_is_explained(settings, said):
    async with open_app(do="step 9", **settings) as app:
        assert said in " ".join(app.text().split())


async def test_traces_have_a_view():
    async with open_app("random-walk", lambda_=0.5, do="move right; move right; view traces") as app:
        assert ["0.5" in app.cell(0, 3), "1" in app.cell(0, 4), "◆" in app.cell(0, 3)] == [True] * 3


@pytest.mark.parametrize(
    ("new", "answer", "verdict"),
    [(-106.3, "-110", "Right"), (-106.3, "-100", "Not"), (0.52, "0.5", "Not"), (9.96, "10", "Right"),
     (0.001049, "0.0010", "Right"), (123456, "1.2e5", "Right")],
)  # fmt: skip
async def test_two_significant_digits_always_count(new, answer, verdict):
    async with open_app(world_of(f"S {new:+}"), alpha=1, do=f"quiz; move right; answer {answer}") as app:
        assert app.app.session.notice.text.startswith(verdict)


async def test_seeds_that_tie_are_not_counted_as_better():
    async with open_app("frozen-lake-8x8", do="episode 100; typical") as app:
        sums = [
            Run("frozen-lake-8x8", seed=seed).learn(episodes=100).curve.returns.sum() for seed in range(101)
        ]
        assert f"ties with {sums[1:].count(sums[0])} and loses to 21" in " ".join(app.text().split())


@pytest.mark.parametrize(
    ("world", "view", "size"),
    [
        ("cliff", "q", (80, 24)),
        ("frozen-lake-8x8", "v", (80, 24)),
        ("windy-gusts", "v", (80, 24)),
        ("cliff", "v", (40, 12)),
    ],
)
async def test_the_question_is_on_screen_however_little_room_the_grid_leaves(world, view, size):
    async with open_app(world, size=size, do=f"view {view}; quiz") as app:
        for _ in range(8):
            await app.press("space")
            assert "What is the new Q(s,a)? _" in app.text()
            assert size[1] < 24 or "α = " in app.text()
            assert world != "windy-gusts" or "a′ =" in app.text()
            await app.press("space")


async def test_an_update_that_waited_is_explained_when_the_next_move_ends_the_episode():
    script = "place 1 2; move exit; place 1 1; move right; move exit"
    async with open_app("cross", algorithm="sarsa", do=f"{script}; view v") as app:
        assert "also took Q((1, 1),→) ◆ from 0 to 2." in " ".join(app.text().split())  # Halfway to −1 + 5.
        assert "◆" in app.cell(1, 1)


async def test_a_value_ahead_that_planning_has_changed_is_given_as_it_was():
    async with open_app("dyna-maze", planning=10, do="episode 2; back 2") as app:
        assert f"it was {app.run.now.last.ahead:.4f}" in app.text()
