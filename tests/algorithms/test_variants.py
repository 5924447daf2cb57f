"""Each relative of the three rules, against hand-worked numbers and the book's pseudocode."""

from collections import defaultdict
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui import Compile, Run, TdtuiError
from tdtui.runs.forced import repeated
from tests.worlds import world_of, worlds

ALPHA, GAMMA = 0.2, 0.9
CORRIDOR = world_of("S . . +8", 'moves = "left-right"\nstep_reward = -1')


def walked(**settings):
    run = Run(CORRIDOR, alpha=0.5, gamma=0.5, **settings)
    for _ in range(3):
        run.move("right")
    return (run.V if run.Q is None else run.Q[:, :, 0])[0, :3].tolist()


def test_by_hand():
    # The returns are −1 − ½ + 8/4 = 0.5, −1 + 8/2 = 3 and 8.
    assert walked(algorithm="monte-carlo") == [0.25, 1.5, 4]
    # With two rewards, the first return is −1 − ½ + ¼·0.
    assert walked(algorithm="td0", n_step=2) == walked(algorithm="sarsa", n_step=2) == [-0.75, 1.5, 4]
    # The δs are −1, −1 and 8, and traces fade by ¼: the first state gets ½(−1 − ¼ + 8/16).
    assert walked(algorithm="td0", lambda_=0.5) == walked(algorithm="sarsa", lambda_=0.5) == [-0.375, 0.5, 4]


def test_expected_sarsa_by_hand():
    run = Run(CORRIDOR, "expected-sarsa", alpha=0.5, gamma=1, epsilon=0.2).place(0, 2)
    run.move("right")
    # Q(s′,·) = (4, 0), so the value ahead is 0.9·4 + 0.1·0.
    assert run.place(0, 1).move("right").target == pytest.approx(-1 + 3.6)


def test_double_q_by_hand():
    run = Run(CORRIDOR, "double-q", alpha=0.5, gamma=1).place(0, 1)
    run.now.memory.two_tables.first[2], run.now.memory.two_tables.second[2] = (4, 1), (2, 6)
    step = run.move("right")
    # Table 1 picks the first action, which table 2 values at 2; table 2 picks the second, worth 1 to table 1.
    assert (step.detail.table, step.new) in [(1, 0.5), (2, 0)]
    assert run.Q[0, 1, 0] == step.new / 2


def test_planning_by_hand():
    run = Run(CORRIDOR, alpha=0.5, planning=2).place(0, 2)
    run.move("right")
    # One remembered transition, learnt from three times: 4, 6, 7.
    assert run.Q[0, 2, 0] == 7


def taken(world, **settings):
    run = Run(world, alpha=ALPHA, gamma=GAMMA, epsilon=0.3, initial_value=0.5, **settings)
    return run, list(run.trace(steps=150))


def assert_learnt(run, table):
    for key, value in table.items():
        learnt = run.now.Q[key] if isinstance(key, tuple) else run.now.V[key]
        assert learnt == pytest.approx(value, abs=1e-9)


@given(worlds(), st.sampled_from([("td0", 2), ("td0", 5), ("sarsa", 3), ("monte-carlo", 1)]))
def test_n_step_methods_follow_the_book(world, method):
    algorithm, n = method
    run, steps = taken(world, algorithm=algorithm, n_step=n)
    n, table = 10**9 if algorithm == "monte-carlo" else n, defaultdict(lambda: 0.5)
    for _, episode in groupby(steps, lambda step: step.episode):
        e = list(episode)
        keys = (
            [(t.s, t.a) for t in e] + [(e[-1].s2, e[-1].a2)]
            if algorithm == "sarsa"
            else [*(t.s for t in e), e[-1].s2]
        )
        T, at_the_end = len(e), None
        for tau in range(T if e[-1].ended else T - n + 1):
            end = min(tau + n, T)
            G = sum(GAMMA ** (i - tau) * e[i].reward for i in range(tau, end))
            if end < T or not e[-1].terminated:
                # The value at a time limit is read once, for all the updates that it releases.
                at_the_end = table[keys[end]] if end < T or at_the_end is None else at_the_end
                G += GAMMA ** (end - tau) * at_the_end
                at_the_end = at_the_end if end == T else None
            table[keys[tau]] += ALPHA * (G - table[keys[tau]])
    assert_learnt(run, table)


@given(
    worlds(), st.sampled_from(["td0", "sarsa", "q-learning"]), st.sampled_from(["accumulating", "replacing"])
)
def test_traces_follow_the_book(world, algorithm, traces):
    run, steps = taken(world, algorithm=algorithm, lambda_=0.7, traces=traces)
    table, z = defaultdict(lambda: 0.5), defaultdict(float)
    for t in steps:
        key = t.s if algorithm == "td0" else (t.s, t.a)
        if algorithm == "q-learning":
            best, ahead = (
                max((table[s, a] for a in range(len(world.actions(s)))), default=0) for s in (t.s, t.s2)
            )
            if table[key] < best - 1e-11:
                z.clear()
            elif t.detail.were_cut:
                return  # A tie that only rounding breaks.
        else:
            ahead = 0 if t.terminated else table[t.s2 if algorithm == "td0" else (t.s2, t.a2)]
        delta = t.reward + GAMMA * (0 if t.terminated else ahead) - table[key]
        z[key] = 1 if traces == "replacing" else z[key] + 1
        for each in z:
            table[each] += ALPHA * delta * z[each]
            z[each] *= 0 if t.ended else GAMMA * 0.7
    assert_learnt(run, table)


@given(worlds())
def test_expected_sarsa_follows_the_book(world):
    run, steps = taken(world, algorithm="expected-sarsa")
    Q = defaultdict(lambda: 0.5)
    for t in steps:
        row = [0] if t.terminated else [Q[t.s2, a] for a in range(len(world.actions(t.s2)))]
        pi = [0.3 / len(row) + 0.7 * (q == max(row)) / row.count(max(row)) for q in row]
        Q[t.s, t.a] += ALPHA * (t.reward + GAMMA * np.dot(pi, row) - Q[t.s, t.a])
    assert_learnt(run, Q)


@given(worlds())
def test_double_q_follows_the_book(world):
    run, steps = taken(world, algorithm="double-q")
    tables = {1: defaultdict(lambda: 0.5), 2: defaultdict(lambda: 0.5)}
    for t in steps:
        mine, other, best = tables[t.detail.table], tables[3 - t.detail.table], t.detail.best_action
        assert t.terminated or mine[t.s2, best] == max(mine[t.s2, a] for a in range(len(world.actions(t.s2))))
        mine[t.s, t.a] += ALPHA * (
            t.reward + GAMMA * (0 if t.terminated else other[t.s2, best]) - mine[t.s, t.a]
        )
    assert 45 < sum(t.detail.table == 1 for t in steps) < 105
    assert_learnt(run, {(t.s, t.a): (tables[1][t.s, t.a] + tables[2][t.s, t.a]) / 2 for t in steps})


def test_dyna_q_follows_the_book():
    run, Q, model = Run("four-by-three", alpha=ALPHA, gamma=GAMMA, planning=3), defaultdict(float), {}
    draws = np.random.PCG64(0).random_raw(2000).view("<u4").tolist()

    def learn(s, a, r, s2, terminated):
        Q[s, a] += ALPHA * (r + GAMMA * (0 if terminated else max(Q[s2, b] for b in range(4))) - Q[s, a])

    for _ in range(300):
        t = run.step()
        learn(t.s, t.a, t.reward, t.s2, t.terminated)
        model.setdefault(t.s, {})[t.a] = t.reward, t.s2, t.terminated
        used = run.now.progress.draws
        for state_draw, action_draw in np.reshape(draws[used - 6 : used], (3, 2)).tolist():
            s = list(model)[state_draw % len(model)]
            a = sorted(model[s])[action_draw % len(model[s])]
            learn(s, a, *model[s][a])
    assert_learnt(run, Q)


@pytest.mark.parametrize("algorithm", ["td0", "sarsa", "q-learning"])
@pytest.mark.parametrize("extension", [{"lambda_": 0}, {"lambda_": 1e-30}, {"n_step": 1}])
def test_no_trace_and_one_step_are_the_plain_method(algorithm, extension):
    plain, extended = (
        Run("frozen-lake", algorithm, initial_value=1, **more).learn(steps=2000) for more in ({}, extension)
    )
    np.testing.assert_array_equal(plain.V, extended.V)


def test_expected_sarsa_with_a_greedy_target_is_q_learning():
    q_learning, expected = Run("cliff"), Run("cliff", "expected-sarsa", epsilon=0)
    for t in q_learning.trace(steps=1500):
        expected.feed(repeated(t, expected.settings))
    np.testing.assert_array_equal(q_learning.Q, expected.Q)


def test_placing_the_agent_does_not_splice_two_returns():
    run = Run(CORRIDOR, "monte-carlo", alpha=1, gamma=1)
    run.move("right")
    run.place(0, 2).move("right")
    assert run.V[0, :3].tolist() == [-1, 0, 8]


def test_noisy_rewards_have_their_mean_and_spread():
    rewards = [t.reward for t in Run("maximization-bias", epsilon=1).trace(steps=30_000) if t.action.is_exit]
    assert (np.mean(rewards), np.std(rewards)) == pytest.approx((-0.1, 1), abs=0.04)


def test_divergence_is_reported_and_the_values_stay_finite():
    run = Run("cliff", "td0", alpha=1, lambda_=1)
    with pytest.raises(TdtuiError, match="diverged"):
        run.learn(steps=50_000)
    assert np.isfinite(run.now.V).all()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"algorithm": "q-learning", "n_step": 2}, "off-policy corrections"),
        ({"algorithm": "sarsa", "planning": 2}, "needs q-learning"),
        ({"algorithm": "double-q", "lambda_": 0.5}, "needs td0 or sarsa or q-learning"),
        ({"algorithm": "sarsa", "n_step": 2, "lambda_": 0.5}, "Choose one"),
        ({"planning": 2, "alpha": "1/N"}, "Give α a number"),
    ],
)
def test_a_combination_that_makes_no_sense_is_refused(settings, said):
    with pytest.raises(TdtuiError, match=said):
        Run("cliff", **settings)


@pytest.mark.parametrize("batch", [False, True])
def test_monte_carlo_stops_at_its_longest_episode_with_the_reason(batch, monkeypatch):
    for name in ("LONGEST_EPISODE", "LONGEST_IN_A_BATCH"):
        monkeypatch.setattr(f"tdtui.runs.loop_source.{name}", 5000)
    run = Run(world_of("S.."), "monte-carlo", batch=batch)
    with pytest.raises(TdtuiError, match="limit of 5,000 steps"):
        run.learn(steps=6000)
    assert (run.steps, run.back(10).steps) == (5000, 4990)


def test_monte_carlo_gives_its_room_back_after_a_long_episode(monkeypatch):
    monkeypatch.setattr("tdtui.runs.loop_source.COMPILED_BURST", 2048)
    world = world_of("S", "step_reward = -1\nmax_steps = 20000")
    run = Run(world, "monte-carlo", gamma=1, alpha="1/N", compile=Compile.NEVER).learn(steps=19_999)
    largest = run.now.size
    # The returns are −20,000 to −1, and the time limit bootstraps from V = 0.
    assert run.learn(steps=600).V[0, 0] == pytest.approx(-10_000.5)
    assert run.now.size < largest / 3
