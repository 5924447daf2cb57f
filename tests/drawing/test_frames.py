import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui import Run, bundled_names
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.lines import text_of, width_of
from tdtui.drawing.palette import DARK
from tdtui.drawing.screen import draw_frame
from tdtui.drawing.theme import Theme
from tdtui.session.session import Session
from tdtui.session.view_state import Panel
from tdtui.session.views import VIEWS
from tdtui.teaching import commands
from tests.methods import METHODS
from tests.worlds import worlds


def frame_of(session, width, height, theme=None):
    return draw_frame(session, width, height, theme or Theme(), [Viewport(), Viewport()], [])


@pytest.mark.parametrize("name", bundled_names())
def test_every_world_is_whole_at_80x24_and_grows_with_the_terminal(name):
    session = Session([Run(name).learn(steps=300)])
    small, large = frame_of(session, 80, 24), frame_of(session, 200, 60)
    assert small.layout.geometry.is_whole
    assert small.layout.geometry.tile.height > 1 or name == "four-rooms"
    assert re.search("δ [=≈]", "".join(map(text_of, small.lines())))
    assert large.layout.geometry.size > small.layout.geometry.size


@given(
    st.one_of(worlds(), st.sampled_from(bundled_names())),
    st.sampled_from(METHODS),
    st.sampled_from(
        [
            "step 0",
            "step 60",
            "step 200; phase; phase; phase",
            "step 7; details; play",
            "step 40; compare seed 1",
            "step 9; evaluate; step",
            "manual; step 3",
        ]
    ),
    st.sampled_from([*VIEWS, "auto"]),
    st.sampled_from(list(Panel)),
    st.tuples(st.integers(20, 200), st.integers(5, 60)),
    st.sampled_from([Theme(), Theme(None), Theme(DARK, ascii=True)]),
)
def test_any_screen_fills_its_terminal_exactly(world, method, text, view, panel, size, theme):
    session = Session([Run(world, **method)])
    commands.do(session, f"{text}; view {view}; panel {panel}")
    before = dict(vars(session))
    lines = frame_of(session, *size, theme).lines()
    assert vars(session) == before
    assert [width_of(line) for line in lines] == [size[0]] * size[1]
    assert all(segment.style is not None for line in lines for segment in line)
    assert not theme.ascii or all(text_of(line).isascii() for line in lines)
