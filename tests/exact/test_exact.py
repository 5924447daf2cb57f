"""The figures are published ones, or come from dynamic programming done apart from this project."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.linalg import splu

import tdtui
from tdtui import load_world, solve
from tests.worlds import world_of, worlds

N, INF = np.nan, np.inf


@pytest.mark.parametrize(
    ("name", "cell", "value"),
    [
        ("cliff", (3, 0), -13),
        ("windy", (3, 0), -15),
        ("windy-king", (3, 0), -7),
        ("windy-gusts", (3, 0), -10.9646),
        ("dyna-maze", (2, 0), 0.5133),
        ("dyna-maze", (2, 0), 0.95**13),
        ("bridge", (1, 1), -17.28),
        ("discount", (3, 0), 2.9289),
        ("frozen-lake", (0, 0), 0.5420),
        ("frozen-lake-8x8", (0, 0), 0.4146),
        ("four-rooms", (1, 1), 0.0931),
    ],
)
def test_optimal_values(name, cell, value):
    assert solve(name).V[cell] == pytest.approx(value, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "policy", "rows", "tolerance"),
    [
        (
            "four-by-three",
            None,
            [[0.8516, 0.9078, 0.9578, N], [0.8016, N, 0.7003, N], [0.7453, 0.6953, 0.6514, 0.4279]],
            5e-5,
        ),
        (
            "exit-grid",
            None,
            [[0.6450, 0.7444, 0.8478, 1], [0.5663, N, 0.5719, -1], [0.4907, 0.4308, 0.4755, 0.2773]],
            5e-5,
        ),
        (
            "small-grid",
            "random",
            [[N, -14, -20, -22], [-14, -18, -20, -20], [-20, -20, -18, -14], [-22, -20, -14, N]],
            1e-9,
        ),
        ("random-walk", "random", [[N, 1 / 6, 2 / 6, 3 / 6, 4 / 6, 5 / 6, N]], 1e-12),
        ("teleports", "random", [[3.3, 8.8, 4.4, 5.3, 1.5]], 0.05),
    ],
)
def test_whole_grids(name, policy, rows, tolerance):
    np.testing.assert_allclose(solve(name, policy=policy).V[: len(rows)], rows, atol=tolerance, rtol=0)


def test_four_rooms_has_its_104_cells():
    assert load_world("four-rooms").acts.sum() + 1 == 104


def test_the_cliff():
    assert solve("cliff").Q[3, 0].tolist() == [-13, -113, -14, -14]
    assert solve("cliff").policy[0][0] == ["right", "down"]
    assert solve("cliff", policy="optimal", epsilon=0.1).V[3, 0] == pytest.approx(-50.80, abs=0.005)
    careful = solve("cliff", epsilon=0.1)
    assert careful.V_following[3, 0] == pytest.approx(-20.708, abs=0.0005)
    assert careful.V[3, 0] == pytest.approx(-17.95, abs=0.005)
    assert [careful.policy[row][0] for row in (2, 1)] == [["up"], ["right"]]
    assert [solve("cliff", epsilon=0.2).policy[row][0] for row in (1, 0)] == [["up"], ["right"]]


@pytest.mark.parametrize(
    ("world", "policy", "values"),
    [
        # A sealed room that costs for ever, beside one with a way out.
        (world_of(". # S . G", "step_reward = -1"), None, [-INF, N, 0, 1, N]),
        (world_of(". # S . G", "step_reward = -1", ""), "optimal", [-INF, N, 0, 1, N]),
        # Bumping for nothing beats the only ending.
        (world_of("S . -1"), None, [0, 0, N]),
        # The cliff bars the way to the goal, and pacing is free.
        (world_of(".SC.G", "bump_reward = -1"), None, [0, 0, N, 1, N]),
        # Free moves must not tempt the policy into never collecting.
        (world_of("S . . G"), "optimal", [1, 1, 1, N]),
        # A loop through M pays 2 − 1 a lap; the room beyond the wall is untouched by it.
        (world_of("S M # . G", "step_reward = -1", "[cells.M]\nreward = 2"), None, [INF, INF, N, 1, N]),
        # Here a lap loses, so M is worth one visit.
        (world_of("S M . G", "step_reward = -3", "[cells.M]\nreward = 2"), None, [0, -2, 1, N]),
        # Rewards that cancel have no limit.
        (world_of("S M", 'step_reward = -1\npolicy = "><"', "[cells.M]\nreward = 1"), "world", [N, N]),
    ],
)
def test_undiscounted_worlds_that_never_end(world, policy, values):
    np.testing.assert_allclose(solve(world, policy=policy, gamma=1).V[0], values, atol=1e-9)


def test_states_that_never_end_are_told_apart():
    assert solve(world_of(". # S G"), gamma=1).ends[[0, 2]].tolist() == [False, True]


def iterate(world, gamma, epsilon, sweeps):
    """Value iteration over the env's P."""
    P, V = tdtui.make(world).P, np.zeros(len(world.layout))
    moves, pay = np.zeros((len(V), len(world.moves), len(V))), np.zeros((len(V), len(world.moves)))
    for s in np.flatnonzero(world.acts):
        for a, transitions in P[s].items():
            for chance, s2, r, terminated in transitions:
                pay[s, a] += chance * r
                moves[s, a, s2] += chance * (not terminated)
    for _ in range(sweeps):
        Q = pay + gamma * moves @ V
        V = (1 - epsilon) * Q.max(axis=1) + epsilon * Q.mean(axis=1)
    return V


@given(worlds(), st.sampled_from([0, 0.5, 0.9]), st.sampled_from([0, 0.3, 1]))
def test_solutions_match_value_iteration(world, gamma, epsilon):
    found = solve(world, gamma=gamma, epsilon=epsilon).following
    np.testing.assert_allclose(found, iterate(world, gamma, epsilon, 300), atol=1e-8)


@given(worlds())
def test_undiscounted_values_are_the_limit_of_discounted_ones(world):
    limit, near, nearer = (solve(world, gamma=gamma).values for gamma in (1, 1 - 1e-9, 1 - 1e-11))
    finite = np.isfinite(limit)
    assert (np.sign(nearer - near)[np.isinf(limit)] == np.sign(limit[np.isinf(limit)])).all()
    # With a loop whose rewards cancel, discounting averages over laps that an episode can't end on.
    if all(cell.symbol != "M" for cell in world.legend):
        np.testing.assert_allclose(limit[finite], nearer[finite], rtol=1e-3, atol=1e-3)


@settings(max_examples=max(settings().max_examples, 120))
@given(
    st.lists(st.sampled_from("....CCM#"), min_size=7, max_size=7),
    st.sampled_from([1, 2, 4]),
    st.sampled_from(["", "slip = 0.2", 'moves = "left-right"']),
)
@pytest.mark.slow
def test_free_moves_with_no_end_are_worth_what_they_are_as_gamma_nears_one(cells, rows, rule):
    cells.insert(1, "S")
    drawing = " / ".join("".join(row) for row in np.reshape(cells, (rows, -1)))
    world = world_of(drawing, f"bump_reward = -1\n{rule}", "[cells.M]\nreward = -2")
    sooner, later = (iterate(world, 1, 0, sweeps) for sweeps in (400, 800))
    settled = np.isclose(sooner, later, rtol=0, atol=1e-7)
    for gamma in (1, 1 - 1e-10):
        found = solve(world, gamma=gamma).values
        np.testing.assert_allclose(found[settled], later[settled], atol=1e-5)
    assert (found[~settled] < later[~settled]).all()


@given(worlds(), st.sampled_from([0, 0.5, 0.9]), st.sampled_from([0, 0.3]))
def test_the_method_for_large_worlds_matches_value_iteration(world, gamma, epsilon):
    with patch("tdtui.exact.chain.LARGE", 0):
        found = solve(world, gamma=gamma, epsilon=epsilon).following
    np.testing.assert_allclose(found, iterate(world, gamma, epsilon, 300), atol=1e-8)


@given(worlds())
def test_the_method_for_large_worlds_agrees_without_discounting(world):
    with patch("tdtui.exact.chain.LARGE", 0):
        found = solve(replace(world), gamma=1).values
    np.testing.assert_allclose(found, solve(world, gamma=1).values, atol=1e-7)


def test_a_corridor_whose_far_values_vanish_takes_few_solves():
    with patch("tdtui.exact.chain.splu", side_effect=splu) as solves:
        V = solve(tdtui.parse_world("S" + "." * 20_000 + "G")).V[0]
    assert V[[-2, -102, -10_002]] == pytest.approx([1, 0.95**100, 0.95**10_000], rel=1e-9, abs=0)
    assert solves.call_count < 5
