"""A painted world reuses the tables of the one before it. It must come to the same as one that is new."""

from unittest.mock import patch

from hypothesis import assume, given
from hypothesis import strategies as st

from tdtui import Run, TdtuiError
from tdtui.runs import carry
from tdtui.world import dynamics
from tdtui.world.edits import painted, resized
from tests.worlds import worlds

BRUSHES = st.sampled_from(["wall", "floor", "start", "goal", "hole", "cliff", "+5", "floor:-3", "exit:1"])


@given(worlds(), st.lists(st.tuples(BRUSHES, st.integers(0, 59)), min_size=1, max_size=4), st.booleans())
def test_painting_gives_what_working_everything_out_again_gives(world, strokes, learns_q):
    now = Run(resized(world, 12, 5), "sarsa" if learns_q else "td0").learn(steps=200).now
    for brush, state in strokes:
        try:
            world = painted(now.world, brush, [state])
        except TdtuiError:
            assume(False)
        quick, carried = dynamics.mdp_of(world), carry.carried_over(now, world)
        with patch.object(dynamics, "_LATEST", []), patch.object(carry, "repainted_states", lambda *_: None):
            whole, expected = dynamics.mdp_of.__wrapped__(world), carry.carried_over(now, world)
        for name in ("next_state", "reward", "events", "probability", "action_count", "starts"):
            assert getattr(quick, name).tolist() == getattr(whole, name).tolist(), name
        assert [table.tolist() for table in carried.tables] == [table.tolist() for table in expected.tables]
        now = carried
