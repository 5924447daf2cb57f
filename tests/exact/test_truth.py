from collections import defaultdict

import gymnasium
import numpy as np
import pytest

from tdtui import Run, load_world, solve
from tdtui.exact import episodes
from tdtui.exact.route import Ending, greedy_route, worth
from tdtui.exact.truth import target_of
from tests.worlds import world_of


def target(now):
    return target_of(now.world, now.settings, now.arrows)


def route_of(now):
    return greedy_route(now.mdp, now.start, now.greedy, now.V, 100)


@pytest.mark.parametrize(
    ("world", "algorithm", "name", "value", "is_noisy"),
    [
        ("cliff", "q-learning", "Q*", -13, False),
        ("cliff", "sarsa", "the best ε-greedy Q at ε = 0.1", -17.95, True),
        ("four-by-three", "q-learning", "Q*", 0.7453, True),
        ("random-walk", "td0", "V of π", 0.5, True),
        ("cross", "td0", "V of π", 8, False),
    ],
)
def test_each_algorithm_is_held_to_its_own_target(world, algorithm, name, value, is_noisy):
    run = Run(world, algorithm)
    truth = target(run.now).solve()
    assert (truth.target.name, truth.is_noisy) == (name, is_noisy)
    assert truth.exact.values[run.world.starts[0]] == pytest.approx(value, abs=0.005)


def test_error_is_the_rms_over_states():
    now = Run("random-walk").now
    assert target(now).solve().error(now.V) == pytest.approx((2 * (1 / 9 + 1 / 36) / 5) ** 0.5)


def test_cells_that_cannot_be_reached_are_not_judged():
    run = Run(world_of("S G ."), alpha=1, epsilon=1).learn(steps=500)
    assert target(run.now).solve().error(run.now.V) == pytest.approx(0)


def test_the_learnt_route_on_the_cliff():
    now = Run("cliff").learn(episodes=500).now
    route = route_of(now)
    assert (route.ending, len(route.moves), route.last) == (Ending.ENDS, 13, 47)
    found = worth(now.world, now.greedy().tobytes(), 36, 1)
    assert (found.expected_return, found.expected_steps) == (-13, 13)


def test_an_unlearnt_route_is_undecided_and_a_circular_one_loops():
    run = Run(world_of("S . . G"), alpha=1, gamma=1, initial_value=-1)
    assert route_of(run.now).ending is Ending.UNDECIDED
    run.now.arrows[:2] = [0b0010, 0b1000]
    route = route_of(run.now)
    assert (route.ending, route.moves, route.last) == (Ending.LOOPS, {0: 1, 1: 3}, 0)


def test_the_routes_figures_count_the_time_limit():
    env, arrows = gymnasium.make("FrozenLake-v1"), solve("frozen-lake").arrows
    # Step the distribution over Gymnasium's own table, whose actions are ours in reverse.
    here, steps, returns = {0: 1.0}, 0, 0
    for t in range(100):
        steps, following = steps + sum(here.values()), defaultdict(float)
        for s, chance in here.items():
            chosen = [3 - a for a in range(4) if arrows[s] >> a & 1]
            for p, s2, r, terminated in (each for a in chosen for each in env.unwrapped.P[s][a]):
                returns += 0.99**t * r * chance * p / len(chosen)
                following[s2] += 0 if terminated else chance * p / len(chosen)
        here = following
    found = worth(load_world("frozen-lake"), arrows.tobytes(), 0, 0.99)
    assert (found.expected_steps, found.expected_return) == pytest.approx((steps, returns))
    assert steps == pytest.approx(44.65, abs=0.3)


@pytest.mark.parametrize("most_dense", [0, 400])
def test_a_time_limit_bounds_a_loop_through_several_starts(monkeypatch, most_dense):
    monkeypatch.setattr(episodes, "MOST_DENSE_STATES", most_dense)
    found = worth(world_of("SCS", "max_steps = 3"), np.array([0b0010, 0, 0b1000]).tobytes(), 0, 0.5)
    assert (found.expected_steps, found.expected_return, found.may_loop) == (3, -175, True)


def test_cells_past_the_time_limit_are_not_judged():
    assert target(Run(world_of("S....G", "max_steps = 3")).now).solve().judged.tolist() == [0, 1, 2]
