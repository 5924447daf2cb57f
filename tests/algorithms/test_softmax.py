from collections import Counter
from math import log

import pytest

from tdtui import Compile, Run, TdtuiError
from tdtui.runs.opening import opening
from tdtui.runs.step import Why
from tdtui.testing import open_app
from tests.worlds import world_of


def standing(algorithm, alpha):
    """In one cell, with values whose weights at τ = 2 are 1, 2, 3 and 4. An offset changes no chance."""
    world = world_of("S", "step_reward = 0")
    changes = {"algorithm": algorithm, "exploration": "softmax", "temperature": 2, "alpha": alpha, "gamma": 1}
    table = [[5000 + 2 * log(weight) for weight in (1, 2, 3, 4)]]
    return Run.starting_at(opening(world, world.settings.changed(changes), table=table), Compile.NEVER)


def test_actions_come_in_proportion_to_their_weights():
    run = standing("q-learning", alpha=0)
    assert run.now.chances(0) == pytest.approx([0.1, 0.2, 0.3, 0.4])
    counts = Counter((step.a, step.why) for step in run.trace(steps=10_000))
    assert sorted(counts) == [(0, Why.EXPLORING), (1, Why.EXPLORING), (2, Why.EXPLORING), (3, Why.GREEDY)]
    assert [counts[key] for key in sorted(counts)] == pytest.approx([1000, 2000, 3000, 4000], abs=170)


def test_expected_sarsa_takes_the_mean_under_those_chances():
    ahead = standing("expected-sarsa", alpha=0.5).step().ahead
    assert ahead - 5000 == pytest.approx(2 * (0.2 * log(2) + 0.3 * log(3) + 0.4 * log(4)))


async def test_the_screen_speaks_of_softmax_and_says_when_there_is_no_target():
    async with open_app(
        algorithm="expected-sarsa", exploration="softmax", temperature=0.5, size=(140, 40)
    ) as app:
        await app.do("step 30")
        assert "τ 0.5" in app.lines()[0]
        assert "a = softmax(Q[s])" in app.text()
        assert "by its softmax" in app.text()
        for command in ("inspect 3 0", "view error", "view exact; panel truth"):
            await app.do(command)
            assert "no exact target" in app.text().lower()
            assert "ε" not in app.text()
        await app.do("set algorithm q-learning; step 30")
        assert "aims at Q*" in app.text()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("run cliff --steps 9 --temperature 2", "Use `--exploration softmax`"),
        ("run cliff --steps 9 --exploration softmax --epsilon 0.2", "explores by softmax"),
        ("run cliff --steps 9 --exploration softmax --temperature 0", "must be a number from"),
        ("run cliff --steps 9 -a td0 --exploration softmax", "follows a fixed policy"),
        ("experiment cliff -a sarsa --exploration softmax --metric error", "no exact target"),
    ],
)
def test_what_does_not_go_with_softmax_is_refused(cli, words, said):
    result = cli(*words.split())
    assert (result.exit_code != 0, said in result.output) == (True, True)


async def test_two_ways_of_exploring_are_told_apart_by_their_settings():
    async with open_app(algorithm="sarsa") as app:
        with pytest.raises(TdtuiError):
            await app.do("compare temperature 3")
        assert "does nothing here" in app.text()
        await app.do("compare exploration softmax temperature 3; step 9")
        assert ("SARSA ε 0.1" in app.text(), "SARSA τ 3" in app.text(), "ε" in app.lines()[0]) == (
            True,
            True,
            False,
        )
