"""A run whose steps come from somewhere else than our loop."""

import pytest

from tdtui import Run, TdtuiError
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.lines import text_of
from tdtui.drawing.screen import draw_frame
from tdtui.drawing.theme import Theme
from tdtui.session.session import Session
from tdtui.teaching import commands


class Tape:
    """Plays back states that somebody else has made."""

    def __init__(self, states, step=0):
        self.states, self.now = states, states[step]

    def starting_from(self, state):
        return Tape(self.states, state.step)

    def advance(self, request):
        self.now = self.states[self.now.step + 1]
        return 0

    def apply(self, change):
        raise TdtuiError("a recording can't be changed.")


def test_a_session_steps_rewinds_and_draws_another_programs_table():
    theirs, states = Run("cliff"), []
    for step in range(101):
        states.append(theirs.now.copy())
        states[-1].V[0] = 700 + step  # No rule of ours gives that.
        states[-1].visits[0] = 1
        theirs.step()
    session = Session([Run.from_source(Tape(states))])
    commands.do(session, "step 100; back 77")
    assert session.run.V[0, 0] == 723
    assert "723" in "".join(map(text_of, draw_frame(session, 80, 24, Theme(), [Viewport()], []).lines()))
    with pytest.raises(TdtuiError, match="can't be changed"):
        session.run.set(alpha=0.1)
    assert session.run.go_to(step=100).V[0, 0] == 800
