import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui.drawing.lines import text_of
from tdtui.drawing.plot import Series, draw_plot, smoothed, sparkline, value_range
from tdtui.drawing.theme import Theme
from tdtui.drawing.ticks import row_ticks


def line(x, y, label=""):
    return Series(np.array(x, float), np.array(y, float), label)


def plotted(*series, ascii=True, width=19, height=5, **options):
    lines = draw_plot(series, "step", width, height, Theme(ascii=ascii), **options)
    return [text_of(each).rstrip() for each in lines]


def test_a_rising_line_goes_from_bottom_left_to_top_right():
    assert plotted(line([0, 7], [10, 40])) == [
        "40 +      ..",
        "30 +    ..",
        "20 +  ..",
        "10 +..",
        "    0    5   step",
    ]


def test_braille_dots_are_level_with_the_ticks():
    rows = plotted(line([0, 1, 1.01, 2], [0, 0, 3, 3]), ascii=False)
    assert (rows[0][:3], rows[0][-3:], rows[3][:6]) == ("3 ┤", "⠒⠒⠒", "0 ┤⠒⠒⠒")


def test_a_band_fills_the_rows_between_its_edges():
    rows = plotted(line([0, 7], [0, 0]), band=[line([0, 7], [1, 1]), line([0, 7], [3, 3])])
    assert [row[3:] for row in rows[:4]] == [":::::::::"] * 3 + ["........."]


def test_a_band_starts_where_its_edges_do():
    rows = plotted(line([4, 8], [0, 0]), band=[line([4, 8], [1, 1]), line([4, 8], [3, 3])])
    assert rows[0][3:] == "    :::::"


def test_a_long_run_has_a_log_axis():
    rows = plotted(line([1, 10, 10**7], [0, 3, 3]), width=60)
    assert rows[0].index(".") == 3 + 6  # 10 is a seventh of the way, or 6.1 of the 43 gaps between columns.
    assert rows[4].split() == ["1", "100", "10k", "1M", "step", "(log)"]


def test_each_line_is_named_at_its_end_and_two_names_never_share_a_row():
    ends = {"high": 30, "low": 0, "lower": -0.1}
    rows = plotted(*(line([0, 9], [10, end], name) for name, end in ends.items()), width=40, height=9)
    named = {row.split()[-1]: index for index, row in enumerate(rows[:-1]) if row[-1] in "hwr"}
    assert named["high"] == 0
    assert named["lower"] == named["low"] + 1


@given(st.floats(-1e6, 1e6), st.floats(1e-3, 1e6), st.integers(3, 40))
def test_ticks_are_round_and_level_with_their_rows(low, span, rows):
    top, bottom, ticks = row_ticks(low, low + span, rows)
    assert top >= low + span * (1 - 1e-6)
    assert bottom <= low + span * 1e-6
    first, second, *_ = ticks.values()
    assert f"{first - second:.3e}"[:5] in ("1.000", "2.000", "5.000")
    for row, tick in ticks.items():
        assert tick == pytest.approx(top - (top - bottom) * row / (rows - 1), abs=span * 1e-5)
        assert tick / (first - second) == pytest.approx(round(tick / (first - second)))


def test_a_terrible_first_episode_does_not_flatten_the_rest():
    assert value_range([line(range(24), [-9000, *[-30] * 12, *[-10] * 11])]) == (-40, -10, True)


def test_smoothing_takes_means_of_equal_stretches():
    means = smoothed(np.arange(1, 7), np.array([1.0, 3, 5, 7, 0, 2]), 3, "")
    assert (means.x.tolist(), means.y.tolist()) == ([2, 4, 6], [2, 6, 1])


def test_a_sparkline_rises_with_its_values():
    assert sparkline([0, 6], [5, 11], 7) == "▁▂▃▄▅▆▇"
