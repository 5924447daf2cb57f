from collections import Counter
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from tdtui import Run, TdtuiError, load_world, make, solve
from tdtui.testing import open_app


class BigPrize(gymnasium.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation, 10 * reward, *rest


class Chain(gymnasium.Env):
    """Action 1 goes on and pays 1 at the end; action 0 goes back."""

    observation_space, action_space = gymnasium.spaces.Discrete(4), gymnasium.spaces.Discrete(2)

    def __init__(self):
        self.P = self.rules = {
            s: {0: [(1.0, 0, 0, False)], 1: [(1.0, min(s + 1, 3), s == 2, s >= 2)]} for s in range(4)
        }

    def reset(self, *, seed=None, options=None):
        self.s = 0
        return self.s, {}

    def step(self, action):
        _, self.s, reward, terminated = self.rules[self.s][action][0]
        return self.s, reward, terminated, False, {}


@pytest.mark.parametrize(
    ("name", "options", "is_grid"),
    [
        ("FrozenLake-v1", {}, True),
        ("FrozenLake8x8-v1", {"success_rate": 0.8, "reward_schedule": (5, -2, -0.1)}, True),
        ("FrozenLake-v1", {"desc": ["SFH", "SFG"], "is_slippery": False}, True),
        ("CliffWalking-v1", {}, True),
        ("CliffWalkingSlippery-v1", {}, True),
        ("Taxi-v4", {}, False),
        ("Taxi-v4", {"is_rainy": True}, False),
    ],
)
def test_sampled_transitions_are_those_of_the_real_env(name, options, is_grid):
    env = gymnasium.make(name, **options)
    world = load_world(",".join([f"gym:{name}", *(f"{key}={value!r}" for key, value in options.items())]))
    assert (world.imported is None, world.max_steps) == (is_grid, env.spec.max_episode_steps or 1_000_000)
    number = world.imported.observations if world.imported else range(len(world.layout))
    order, real, ours, theirs = world.action_names, env.unwrapped, Counter(), Counter()
    assert {number[s] for s in world.starts} == set(np.flatnonzero(real.initial_state_distrib))
    env.reset(seed=0)
    for t in Run(world, "td0").trace(steps=6000):
        real.s, a = number[t.s], order.index(str(t.action))
        assert (number[t.s2], t.reward, t.terminated) in [
            outcome[1:] for outcome in real.P[real.s][a] if outcome[0]
        ]
        ours[a, number[t.s2] - number[t.s]] += 1
        theirs[a, real.step(a)[0] - number[t.s]] += 1
    assert all(abs(ours[key] - theirs[key]) <= 5 * np.sqrt(ours[key] + theirs[key]) for key in ours | theirs)


def test_taxi_is_drawn_where_the_env_has_it():
    real, world = gymnasium.make("Taxi-v4").unwrapped, load_world("gym:taxi-v4")
    for state, observation in enumerate(world.imported.observations):
        row, col, passenger, destination = real.decode(observation)
        assert world.place(state) == str((row, col))
        assert world.imported.slices[state // 25].endswith("RGYB"[destination])
        assert (":P" in world.cell(state).label) == (
            passenger not in (4, destination) and real.locs[passenger] == (row, col)
        )
        assert (state % 25 in world.imported.walls_on_right) == (
            col < 4 and real.desc[row + 1, 2 * col + 2] == b"|"
        )


async def test_any_other_env_with_p_is_a_table_of_states():
    np.testing.assert_allclose(solve(Chain(), gamma=0.5).V, [[0.25, 0.5, 1, np.nan]])
    async with open_app(Chain(), do="episode 200; view q; inspect 2") as app:
        assert "¹ 0.95" in app.cell(0, 1)
        assert "Cell #2" in app.text()


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("gym:CartPole-v1", "Discrete"),
        ("gym:Blackjack-v1", "Discrete"),
        ("gym:Taxi-v4,fickle_passenger=True", "fickle passenger"),
        ("gym:Taxi-v3", "Taxi-v4"),
        ("gym:FrozenLak-v1", "FrozenLake"),
        ("gym:FrozenLake-v1,slippery=False", "unexpected keyword"),
        ("gym:FrozenLake-v1,is_slippery=no", "True or False"),
    ],
)
def test_what_cannot_be_simulated_is_refused_with_the_reason(source, said):
    with pytest.raises(TdtuiError, match=said):
        load_world(source)


def test_an_env_that_strays_from_its_p_or_has_none_is_refused():
    with pytest.raises(TdtuiError, match="doesn't do what `P` says"):
        Run(BigPrize(gymnasium.make("FrozenLake8x8-v1")))
    with pytest.raises(TdtuiError, match="changes its rewards"):
        Run(gymnasium.wrappers.TransformReward(gymnasium.make("CliffWalking-v1"), lambda reward: reward / 2))
    env = Chain()
    del env.P
    with pytest.raises(TdtuiError, match="no transition table"):
        Run(env)


def test_our_own_env_comes_back_with_its_settings():
    assert solve(gymnasium.make("tdtui/cliff-v0")).V[3, 0] == solve("gym:tdtui/cliff-v0").V[3, 0] == -13


@pytest.mark.parametrize(
    ("name", "options", "prize"), [("FrozenLake-v1", {"is_slippery": False}, 1), ("Taxi-v4", {}, 20)]
)
def test_arrays_and_our_env_use_the_envs_own_numbers(name, options, prize):
    env = gymnasium.make(name, **options)
    learnt = Run(env, alpha=1, epsilon=1).learn(steps=3_000_000)
    for each in (env, make(env)):
        for Q in (solve(env).Q, learnt.Q):
            s, terminated, truncated = each.reset(seed=1)[0], False, False
            while not (terminated or truncated):
                s, r, terminated, truncated, _ = each.step(Q.reshape(-1, env.action_space.n)[s].argmax())
            assert r == prize
    assert learnt.action_names == solve(env).action_names == make(env).action_names


def test_the_envs_order_leaves_a_seeds_run_as_it_is():
    ours, theirs = (Run(name).learn(steps=5000) for name in ("frozen-lake", "gym:FrozenLake-v1"))
    assert theirs.action_names == ["left", "down", "right", "up"] == ours.action_names[::-1]
    np.testing.assert_array_equal(ours.Q, theirs.Q[:, :, ::-1])


class OldChain(Chain):
    def reset(self):
        return super().reset()[0]

    def step(self, action):
        observation, reward, terminated, _, info = super().step(action)
        return observation, reward, terminated, info


class HastyChain(Chain):
    def reset(self, **_):
        self.left = 150
        return super().reset()

    def step(self, action):
        self.left -= 1
        return *super().step(action)[:3], not self.left, {}


def test_envs_as_courses_write_them():
    empty, wrapped = Chain(), gymnasium.Wrapper(Chain())
    empty.P[3] = {0: [], 1: []}
    wrapped.P = vars(wrapped.env).pop("P")
    old = gymnasium.wrappers.OrderEnforcing(OldChain())
    for env in (empty, wrapped, old, HastyChain()):
        assert solve(env, gamma=0.5).V[0, 0] == 0.25
    assert Run(HastyChain()).world.max_steps == 150


def test_a_module_in_the_working_folder_is_found_and_an_env_needs_reset(cli):
    Path("my_envs.py").write_text(
        "import gymnasium as g\nclass Plan(g.Env):\n observation_space = action_space = g.spaces.Discrete(1)\n"
        " P = [[[(1, 0, 0, True)]]]\ng.register('Plan-v0', Plan)"
    )
    assert "it needs `reset()`" in cli("solve", "gym:my_envs:Plan-v0").stderr
