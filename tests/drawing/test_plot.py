import numpy as np

from tdtui.drawing.lines import text_of
from tdtui.drawing.plot import Series, draw_plot, smoothed, sparkline, value_range
from tdtui.drawing.theme import Theme


def line(x, y, label=""):
    return Series(np.array(x, float), np.array(y, float), label)


def plotted(*series, ascii=True, **options):
    return [
        text_of(each).rstrip() for each in draw_plot(series, "step", 16, 5, Theme(ascii=ascii), **options)
    ]


def test_a_rising_line_goes_from_bottom_left_to_top_right():
    assert plotted(line([0, 7], [10, 40])) == [
        "    40 |      ..",
        "       |    ..",
        "       |  ..",
        "    10 |..",
        "        0  step 7",
    ]


def test_braille_dots_rise_within_a_character_too():
    rows = [row[8:] for row in plotted(line([0, 15], [0, 15]), ascii=False)[:4]]
    assert rows == ["      ⡠⠊", "    ⡠⠊", "  ⡠⠊", "⡠⠊"]


def test_a_band_fills_the_rows_between_its_edges():
    rows = plotted(line([0, 7], [0, 0]), band=[line([0, 7], [1, 1]), line([0, 7], [3, 3])])
    assert [row[8:] for row in rows[:4]] == ["::::::::"] * 3 + ["........"]


def test_a_long_run_has_a_log_axis():
    rows = plotted(line([1, 10, 10**7], [0, 3, 3]))
    assert (rows[0][8:], rows[3][8:]) == (" .......", ".")
    assert "log scale" in rows[4]


def test_a_terrible_first_episode_does_not_flatten_the_rest():
    assert value_range([line(range(24), [-9000, *[-30] * 12, *[-10] * 11])]) == (-40, -10, True)


def test_smoothing_takes_means_of_equal_stretches():
    means = smoothed(np.arange(1, 7), np.array([1.0, 3, 5, 7, 0, 2]), 3, "")
    assert (means.x.tolist(), means.y.tolist()) == ([2, 4, 6], [2, 6, 1])


def test_a_sparkline_rises_with_its_values():
    assert sparkline([0, 6], [5, 11], 7) == "▁▂▃▄▅▆▇"
