import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tdtui
from tdtui.exact.checkup import oddities
from tdtui.number_format import fitted, formatted
from tdtui.session.pace import Mode, Pace
from tests.worlds import world_of


@pytest.mark.parametrize(
    ("value", "width", "shown"),
    [(0.0004, 6, "0.0004"), (0.0004, 4, "4e-4"), (-0.0004, 4, "<0"), (-7.6049, 5, "-7.60"), (-13, 5, "-13"),
     (-12.9999, 5, "-13.0"), (123456, 4, "123k"), (-9.97, 3, "-10"), (0.5133, 3, ".51"), (-np.inf, 4, "-∞")],
)  # fmt: skip
def test_numbers_fit_their_cell(value, width, shown):
    assert fitted(value, width) == shown


@given(st.floats(-1e15, 1e15, allow_subnormal=False).filter(bool), st.integers(4, 9))
def test_a_number_keeps_its_meaning(value, width):
    text = fitted(value, width)
    assert len(text) <= width
    assert float(formatted(value)) == pytest.approx(value, rel=1e-3, abs=0)
    if text in ("<0", ">0"):
        assert (text == ">0") == (value > 0)
    else:
        read = float(text.translate(str.maketrans({"k": "e3", "M": "e6", "G": "e9", "T": "e12"})))
        assert read == pytest.approx(value, rel=0.34, abs=0)


def test_fast_forward_starts_near_100_a_second_and_ends_flat_out():
    pace = Pace()
    pace.toggle(Mode.FAST)
    rates = [(pace.due(1), pace.rate)[1] for _ in range(10)]
    assert 100 < rates[0] < 300
    assert rates == sorted(rates)
    assert rates[-1] == np.inf


@pytest.mark.parametrize(
    ("world", "said"),
    [
        (world_of("S.#G"), "No terminal can be reached"),
        (
            world_of("S....G", "max_steps = 3"),
            "Every terminal is out of reach within the time limit of 3 steps",
        ),
        (
            world_of("GS....G", "max_steps = 3"),
            "Out of reach within the time limit of 3 steps: (0, 5), (0, 6)",
        ),
        (world_of("S,,G, / ,#,,"), "The last column has only empty cells"),
        (world_of("S.H"), "No reward can be reached"),
        (world_of("SG.."), "never reach (0, 2), (0, 3)"),
        (world_of("SMG", "", "[cells.M]\nreward = 1\n[learning]\ngamma = 1"), "A loop earns reward"),
        (world_of("HS...G", "step_reward = -1"), "optimal route ends at (0, 0) (hole"),
        (world_of("HS.G / ....", "step_reward = -2\nslip = 0.2"), "optimal route ends at (0, 0) (hole"),
        (world_of("-1 S . . . +1", "step_reward = -2"), "optimal route ends at (0, 0)"),
    ],
)
def test_what_will_puzzle_a_learner_is_pointed_out(world, said):
    assert said in " ".join(oddities(world))


@pytest.mark.parametrize(
    "name", sorted(set(tdtui.bundled_names()) - {"teleports", "windy", "windy-king", "windy-gusts"})
)
def test_ordinary_worlds_have_nothing_odd(name):
    assert list(oddities(tdtui.load_world(name))) == []
