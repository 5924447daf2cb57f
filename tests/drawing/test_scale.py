import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.drawing.grid.scale import STEADY_FRAMES, NumberFormat, SteadyScale, scale_of, spotlight_text

POWERS = str.maketrans({"k": "e3", "M": "e6", "G": "e9", "T": "e12"})


def scale(values, room=6):
    return scale_of([np.array(values, float)], room)


@pytest.mark.parametrize(
    ("values", "room", "texts"),
    [
        ([-14, -13.1, -11.96, -10], 6, "-14 -13 -12 -10"),
        ([-14.04, -13.9, -13.72, -13.5], 6, "-14.0 -13.9 -13.7 -13.5"),
        ([0.64, 0.733, 0.87, 1], 6, "0.64 0.73 0.87 1.00"),
        ([0, -0.5, -1], 6, "0.0 -0.5 -1.0"),
        ([0, 0, 0.1], 6, "0.0 0.0 0.1"),
        ([6e-7, 1e-4, 0.12, 0.5, 0.9], 6, "~ ~ 0.12 0.50 0.90"),
        ([-0.87, -0.31, 0.44], 4, "-.87 -.31 .44"),
        ([-0.5, -1, -0.5, -1.5, -50], 5, "-0.5 -1.0 -0.5 -1.5 -50.0"),
        ([3, 41, 250], 5, "3 41 250"),
        ([300_000, 1_200_000, 4_500_000], 5, "0.3M 1.2M 4.5M"),
        ([1e-6, 2.4e-6, 5.1e-6], 6, "1.0e-6 2.4e-6 5.1e-6"),
        ([-np.inf, -3, 2], 5, "-∞ -3 2"),
    ],
)
def test_a_grid_has_one_format_with_few_digits(values, room, texts):
    assert " ".join(map(scale(values, room).format.text, values)) == texts


def test_numbers_that_cannot_fit_are_all_dropped():
    assert scale([-12345, -3], 3).format is None


@given(st.lists(st.floats(-1e14, 1e14), min_size=1, max_size=30), st.integers(3, 9))
def test_every_number_fits_and_is_its_value_rounded(values, room):
    number_format = scale(values, room).format
    if room >= 7:
        assert number_format is not None
    for value in values if number_format else ():
        text = number_format.text(value)
        unit = 10.0 ** (number_format.power - number_format.decimals)
        shown = 0 if text == "~" else float(text.translate(POWERS))
        assert len(text) <= room
        assert abs(shown - value) <= 0.5001 * unit
        assert (shown == 0 and text != "~") == (value == 0)


def test_good_and_bad_lie_on_either_side_of_a_neutral_zero():
    values = np.array([-10, -1, 0, 1e-9, 1, 10])
    assert scale([-10, -10, -8, 0.5, 1, 7, 10]).heats(values).tolist() == [-12, -2, 0, 1, 2, 12]


def test_one_outlier_does_not_wash_out_the_colours():
    values = np.array([-100, *np.arange(0.5, 12) / 12])
    assert scale(values).heats(values).tolist() == [-12, *range(1, 13)]


def test_in_play_a_format_changes_only_when_it_has_been_wanted_for_a_while():
    steady, fine, coarse = SteadyScale(), scale([-9.4, -5.2, -1.3]), scale([-11.4, -5.2, -1.3])

    def decimals(wanted, is_playing=True):
        return steady.settle(wanted, 6, "v", is_playing).format.decimals

    assert {decimals(each) for each in [fine, coarse] * 100} == {1}
    assert [decimals(coarse) for _ in range(STEADY_FRAMES)][-1] == 0
    assert decimals(fine, is_playing=False) == 1


@pytest.mark.parametrize(
    ("value", "room", "text"),
    [
        (-30.63, 5, "-30.6"),
        (1.75, 5, "1.75"),
        (0.4321, 5, "0.43"),
        (-0.4321, 4, "-.43"),
        (3.1e-9, 5, "3.1e-9"),
    ],
)
def test_an_updated_value_gets_more_digits_only_where_the_format_would_hide_it(value, room, text):
    assert spotlight_text(value, NumberFormat(1), room) == text
