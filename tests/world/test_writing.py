from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui import TdtuiError, bundled_names, load_world, parse_world, solve
from tdtui.exact.checkup import oddities
from tdtui.world import edits, generate
from tdtui.world.dynamics import mdp_of
from tdtui.world.files.writer import world_text
from tests.worlds import worlds

BRUSHES = ["wall", "floor", "start", "goal", "hole", "cliff", "+5", "-0.25", "floor:-3", "exit:2", "0"]
RULES = [
    ("slip", "1/3"),
    ("step-reward", "-2"),
    ("bump-reward", "0"),
    ("moves", "king"),
    ("moves", "left-right"),
]
EDITS = st.one_of(
    st.tuples(st.just(edits.painted), st.sampled_from(BRUSHES), st.integers(0, 200)),
    st.tuples(st.just(edits.with_arrow), st.sampled_from(["right", "left", "any"]), st.integers(0, 200)),
    st.tuples(st.just(edits.resized), st.integers(1, 5), st.integers(1, 5)),
    st.sampled_from([(edits.with_rule, *rule) for rule in RULES]),
)
BARE = ["S..\n.#G", "Title words\n\nS,,#\n,,G", "2 2\ns-\n-g", "#####\n#S G#\n#####", "S 0 3 -1"]


@given(
    st.one_of(
        worlds(), st.sampled_from(bundled_names()).map(load_world), st.sampled_from(BARE).map(parse_world)
    ),
    st.lists(EDITS, max_size=6),
)
def test_what_is_saved_loads_back_as_the_same_world(world, changes):
    for edit, first, second in changes:
        with suppress(TdtuiError):
            is_brush = edit in (edits.painted, edits.with_arrow)
            world = edit(world, first, [second % len(world.layout)] if is_brush else second)
    loaded = parse_world(world_text(world))
    assert (loaded.shape, loaded.max_steps) == (world.shape, world.max_steps)
    np.testing.assert_array_equal(loaded.policy, world.policy)
    for name in ("next_state", "reward", "events", "probability", "action_count", "starts"):
        np.testing.assert_array_equal(getattr(mdp_of(loaded), name), getattr(mdp_of(world), name))


def test_a_bare_map_stays_bare_and_keeps_its_words():
    world = edits.painted(parse_world("My little maze\n\nS;.;.\n.;.;G\n\nby the window"), "wall", [1])
    assert world_text(world) == "My little maze\n\nS;#;.\n.;.;G\n\nby the window"
    assert world_text(edits.with_rule(world, "slip", "0.5")).startswith("# My little maze\n# by the window\n")


def test_a_painted_goal_keeps_the_worlds_own_reward():
    assert edits.painted(load_world("cliff"), "goal", [0]).cell(0).reward == -1


@given(
    st.sampled_from([generate.maze, generate.lake]),
    st.integers(2, 12),
    st.integers(2, 12),
    st.integers(0, 99),
)
def test_random_worlds_can_be_solved(make, rows, columns, seed):
    world = parse_world(make(rows, columns, seed))
    value = solve(world).V[0, 0]
    assert world.shape == (rows, columns)
    assert value > 0 if make is generate.lake else np.isfinite(value) and not oddities(world)


def test_deep_nesting_is_refused_at_once():
    for text in ("wind = " + "[" * 5000, "a." * 5000 + "a = 1"):
        with pytest.raises(TdtuiError, match="nested more than 20"):
            parse_world(f'map = "S"\n{text}')


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("From [1], week 3\n\n  S..\n  ..G\n\nsee [this]\n", "From [1], week 3\n\n  S#.\n  ..G\n\nsee [this]\n"),
        ("2 3\ns,,\n,,g", "2 3\ns,#,\n,,g"),
        (",0,1,2\n0,S,0,0\n1,0,0,G", ",0,1,2\n0,S,#,0\n1,0,0,G"),
        ('MAPS = [\n  "SFF",  # S is here\n  "FFG"]', 'MAPS = [\n  "S#F",  # S is here\n  "FFG"]'),
        ("S  0.0  -1\n0  0    +1", "S    #  -1\n0  0    +1"),
        ("S  X\nXXXG", "SX X\nXXXG"),
        ("map = [\n 'S..', # a\n # b\n '..G',\n] # c\nslip = '2/3'",
         "map = [\n 'S#.', # a\n # b\n '..G',\n] # c\nslip = '2/3'"),
        ('map = [["S", ".", 5], # a\n [".", ".", -1]]', 'map = [["S", "#", 5], # a\n [".", ".", -1]]'),
    ],
)  # fmt: skip
def test_painting_changes_that_cell_and_nothing_else(before, after):
    assert world_text(edits.painted(parse_world(before), "wall", [1])) == after


@pytest.mark.parametrize(
    "text",
    [
        "# one\nmap = [\n 'S..', # two\n # three\n '..G',\n] # four\nwind = [\n 0, # five\n 1, # six\n 0]",
        'one [a]\n\n[\n "S..",  # two\n # three\n "..G",\n]\nfour five six',
    ],
)
@pytest.mark.parametrize(("rows", "columns"), [(2, 3), (3, 4)])
def test_every_note_survives_a_new_size_and_new_rules(text, rows, columns):
    world = edits.resized(edits.with_rule(parse_world(text), "wind", "2 0 1"), rows, columns)
    written = world_text(edits.painted(world, "+5", [1]))
    assert [word for word in ("one", "two", "three", "four", "five", "six") if word not in written] == []
