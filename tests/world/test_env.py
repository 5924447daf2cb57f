from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import tdtui


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", tdtui.bundled_names())
def test_every_world_passes_gymnasiums_checker(name):
    check_env(tdtui.make(name))
    check_env(gymnasium.make(f"tdtui/{name}-v0").unwrapped)


def merged(transitions):
    total = Counter()
    for chance, next_state, reward, terminated in transitions:
        total[int(next_state), float(reward), bool(terminated)] += chance
    return {key: round(chance, 9) for key, chance in total.items() if chance}


@pytest.mark.parametrize(
    ("ours", "theirs", "order"),
    [
        ("cliff", "CliffWalking-v1", ["up", "right", "down", "left"]),
        ("frozen-lake", "FrozenLake-v1", ["left", "down", "right", "up"]),
        ("frozen-lake-8x8", "FrozenLake8x8-v1", ["left", "down", "right", "up"]),
    ],
)
def test_dynamics_equal_gymnasiums_own(ours, theirs, order):
    env, reference = tdtui.make(ours), gymnasium.make(theirs)
    assert env.observation_space == reference.observation_space
    assert env.world.max_steps == (reference.spec.max_episode_steps or 1_000_000)
    for state in np.flatnonzero(env.world.acts):
        for action, name in enumerate(env.action_names):
            assert merged(env.P[state][action]) == merged(reference.unwrapped.P[state][order.index(name)])


def test_a_time_limit_truncates_and_does_not_terminate():
    env = tdtui.make("teleports")
    env.reset(seed=0)
    assert [env.step(0)[2:4] for _ in range(100)] == [(False, False)] * 99 + [(False, True)]


def test_any_action_exits():
    assert list(tdtui.make("exit-grid").P[3].values()) == [[(1, 3, 1, True)]] * 4


def test_steps_follow_p():
    env, landed = tdtui.make("four-by-three"), Counter()
    env.reset(seed=0)
    for _ in range(4000):
        env.reset()
        landed[env.step(0)[0]] += 1 / 4000
    assert landed == pytest.approx({4: 0.8, 8: 0.1, 9: 0.1}, abs=0.02)


def test_ansi_rendering_shows_the_agent():
    env = tdtui.make("frozen-lake", render_mode="ansi")
    env.reset()
    assert env.render() == "@ F F F\nF H F H\nF F F H\nH F F G\n"


def test_misuse_is_refused():
    env = tdtui.make("cliff")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset()
    with pytest.raises(gymnasium.error.InvalidAction):
        env.step(4)


def test_a_large_worlds_p_is_a_mapping_too():
    P = tdtui.make(tdtui.parse_world(("." * 100 + "\n") * 99 + "." * 99 + "G")).P
    assert (len(P), 10_000 in P, P[9998][1]) == (10_000, False, [(1, 9999, 1, True)])
