"""Worlds for tests: short ways to write one, and a generator."""

from hypothesis import strategies as st

from tdtui import parse_world
from tdtui.world.dynamics import mdp_of


def world_of(rows, keys="", tables=""):
    drawing = "\n".join(rows.split(" / "))
    return parse_world(f'{keys}\nmap = """\n{drawing}\n"""\n{tables}')


def outcomes(world, cell, action):
    """{(row, col, reward, terminated): probability}"""
    state = world.state(*cell)
    index = [str(each) for each in world.actions(state)].index(action)
    return {
        (*world.position(o.next_state), o.reward, bool(o.events & 1)): round(o.probability, 9)
        for o in mdp_of(world).outcomes(state, index)
    }


@st.composite
def world_texts(draw, moves=("compass", "left-right", "king", "king-stay")):
    rows, columns = draw(st.integers(1, 4)), draw(st.integers(2, 4))
    symbols = st.sampled_from([".", ".", ".", ".", "#", "G", "H", "C", "S", "+2", "-3", "M"])
    cells = draw(st.lists(symbols, min_size=rows * columns, max_size=rows * columns))
    cells[draw(st.integers(0, len(cells) - 1))] = "S"
    drawing = "\n".join(" ".join(cells[row * columns : (row + 1) * columns]) for row in range(rows))
    wind = draw(
        st.one_of(st.just([0] * columns), st.lists(st.integers(-1, 2), min_size=columns, max_size=columns))
    )
    return f'''
step_reward = {draw(st.sampled_from([0, -1, -0.04]))}
moves = "{draw(st.sampled_from(moves))}"
slip = {draw(st.sampled_from([0, 0, 0.2, 1]))}
slip_to = "{draw(st.sampled_from(["sides", "any"]))}"
wind = {wind}
gusts = {draw(st.sampled_from(["false", "true"]))}
number_cells = "{draw(st.sampled_from(["terminal", "exit"]))}"
max_steps = {draw(st.sampled_from([3, 20, 1000]))}
map = """
{drawing}
"""
[cells.M]
reward = {draw(st.sampled_from([-2, 0.5]))}
on = "{draw(st.sampled_from(["enter", "leave"]))}"
'''


def worlds(**options):
    return world_texts(**options).map(parse_world)


def same_run(first, second):
    a, b = first.now, second.now
    assert a.progress == b.progress
    assert a.live_settings == b.live_settings
    for name, table in a.tables._asdict().items():
        assert table.tobytes() == getattr(b.tables, name).tobytes(), name
    assert a.recent(128) == b.recent(128)
    assert a.curve.returns.tolist() == b.curve.returns.tolist()
    assert a.curve.lengths.tolist() == b.curve.lengths.tolist()
