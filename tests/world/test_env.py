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


def test_max_episode_steps_raises_lowers_or_keeps_the_time_limit():
    for given, limit in [(None, 100), (7, 7), (250, 250)]:
        env = gymnasium.make("tdtui/teleports-v0", max_episode_steps=given)
        env.reset(seed=0)
        assert [env.step(0)[3] for _ in range(limit)] == [False] * (limit - 1) + [True]
        assert tdtui.Run(env).world.max_steps == limit


@pytest.mark.parametrize("name", tdtui.bundled_names())
def test_a_registered_env_has_its_worlds_time_limit(name):
    assert gymnasium.spec(f"tdtui/{name}-v0").max_episode_steps == tdtui.load_world(name).max_steps


def test_the_picture_shows_where_the_agent_is():
    env = tdtui.make("cliff", render_mode="rgb_array")
    env.reset()
    before = env.render()
    env.step(0)
    changed = (env.render() != before).any(axis=2).reshape(4, 42, 12, 42).any(axis=(1, 3))
    assert (before.dtype, np.argwhere(changed).tolist()) == (np.uint8, [[2, 0], [3, 0]])
