import copy
import pickle
from collections import Counter, defaultdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui import Compile, Run, TdtuiError, WrongUpdate, solve
from tdtui.exact.truth import target_of
from tdtui.kernel import compiler
from tdtui.kernel.loop import take_steps
from tdtui.runs.loop_source import learner_of
from tdtui.runs.step import Why
from tests.worlds import outcomes, same_run, world_of, worlds

ALGORITHMS = ["td0", "sarsa", "q-learning"]


@given(worlds(), st.sampled_from(ALGORITHMS), st.integers(0, 99), st.sampled_from([0.3, "1/N"]))
def test_the_loop_matches_the_three_updates_written_with_dicts(world, algorithm, seed, alpha):
    run = Run(world, algorithm, alpha=alpha, gamma=0.9, epsilon=0.3, initial_value=0.5, seed=seed)
    table, counts = defaultdict(lambda: 0.5), Counter()
    for t in run.trace(steps=200):
        assert (*t.next_cell, t.reward, t.terminated) in outcomes(world, t.cell, str(t.action))
        key = t.cell if algorithm == "td0" else (t.cell, t.action)
        if t.terminated:
            ahead = 0
        elif algorithm == "td0":
            ahead = table[t.next_cell]
        elif algorithm == "sarsa":
            ahead = table[t.next_cell, t.next_action]
        else:
            ahead = max(table[t.next_cell, action] for action in world.actions(t.s2))
        if algorithm == "q-learning" and t.why is not Why.EXPLORING:
            assert table[key] == max(table[t.cell, action] for action in world.actions(t.s))
        counts[key] += 1
        table[key] += (1 / counts[key] if alpha == "1/N" else alpha) * (t.reward + 0.9 * ahead - table[key])
        assert t.new == table[key]
    for key, value in table.items():
        learnt = (
            run.V[key]
            if algorithm == "td0"
            else run.Q[key[0]][world.actions(world.state(*key[0])).index(key[1])]
        )
        assert learnt == value


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "world", ["cliff", "exit-grid", "windy-gusts", world_of("S.C / .S. / C.G", "max_steps = 9")]
)
def test_compiled_equals_plain_bit_for_bit_in_any_chunks(world, algorithm):
    settings = {"seed": 7, "epsilon": 0.1, "epsilon_decay": 0.99, "epsilon_min": 0.02}
    plain = Run(world, algorithm, compile=Compile.NEVER, **settings).learn(steps=5000)
    compiled = Run(world, algorithm, compile=Compile.AT_ONCE, **settings)
    for chunk in np.diff(np.sort([0, *np.random.default_rng(1).integers(0, 5000, 30), 5000])):
        compiled.learn(steps=chunk)
    same_run(plain, compiled)


@given(worlds(), st.sampled_from(ALGORITHMS), st.lists(st.integers(0, 60), max_size=6))
def test_chunks_never_change_a_run(world, algorithm, chunks):
    chunked = Run(world, algorithm)
    for chunk in chunks:
        chunked.learn(steps=chunk)
    same_run(chunked, Run(world, algorithm).learn(steps=sum(chunks)))


@pytest.mark.parametrize(
    ("world", "settings"), [("frozen-lake-8x8", {}), ("windy-gusts", {"algorithm": "sarsa"})]
)
@pytest.mark.slow
def test_a_specialised_loop_equals_the_general_one(world, settings):
    general = Run(world, compile=Compile.AT_ONCE, **settings).learn(steps=3_000_000).learn(steps=3_000_000)
    same_run(general, Run(world, compile=Compile.AT_ONCE, **settings).learn(steps=6_000_000))
    assert compiler._BUILDS[take_steps, learner_of(general.now).variant, True].loop is not None


def test_a_run_is_the_same_across_blocks_of_draws():
    whole = Run("frozen-lake", compile=Compile.AT_ONCE).learn(steps=150_000)
    same_run(whole, Run("frozen-lake", compile=Compile.NEVER).learn(steps=150_000))


def test_sarsa_executes_the_action_it_bootstrapped_from():
    steps = list(Run("cliff", "sarsa", epsilon=0.5).trace(steps=2000))
    assert all(b.action == a.next_action and b.why == a.why2 for a, b in pairwise(steps) if not a.ended)


def test_sarsa_stays_bound_when_epsilon_changes():
    run = Run("cliff", "sarsa", epsilon=1)
    for _ in range(20):
        bound = run.set(epsilon=1).step().next_action
        assert run.set(epsilon=0).step().action == bound


def test_a_time_limit_bootstraps_from_where_the_agent_is_and_not_from_the_next_start():
    world = world_of("S M", 'max_steps = 1\nmoves = "left-right"', "[cells.M]\nvalue = 8")
    step = Run(world, "q-learning", alpha=0.5, gamma=1).move("right")
    assert (step.truncated, step.terminated, step.ahead, step.new) == (True, False, 8, 4)


def test_after_a_slip_the_chosen_action_is_updated():
    run = Run("four-by-three", alpha=1)
    assert run.move("up", slip="right").next_cell == (2, 1)
    assert run.Q[2, 0].tolist() == [-0.04, 0, 0, 0]


def test_ties_break_evenly_and_exploring_includes_the_greedy_action():
    ties = Counter(step.a for step in Run(world_of("S"), epsilon=0).trace(steps=4000))
    assert list(ties.values()) == pytest.approx([1000] * 4, abs=110)
    steps = list(Run(world_of("SG"), epsilon=0.4).learn(steps=50).trace(steps=10_000))
    assert np.mean([step.why is Why.EXPLORING for step in steps]) == pytest.approx(0.4, abs=0.02)
    assert np.mean([str(step.action) == "right" for step in steps]) == pytest.approx(0.6 + 0.1, abs=0.02)


def test_slips_and_starts_come_as_often_as_they_should():
    steps = list(Run(world_of("... / ...", "slip = 0.3\nmax_steps = 1"), "td0").trace(steps=12_000))
    outcomes, starts = Counter(step.outcome for step in steps), Counter(step.s for step in steps)
    assert [outcomes[k] / 12_000 for k in range(3)] == pytest.approx([0.7, 0.15, 0.15], abs=0.017)
    assert list(starts.values()) == pytest.approx([2000] * 6, abs=165)


def test_the_cross_by_hand():
    run = Run("cross")
    for start, moves in [((1, 0), "right right")] * 2 + [((2, 1), "up right"), ((2, 1), "up up")]:
        run.place(*start)
        for move in [*moves.split(), "exit"]:
            run.move(move)
    assert [run.V[cell] for cell in [(0, 1), (1, 0), (1, 1), (1, 2), (2, 1)]] == [-5, -1, 1.5625, 8.75, 1.75]


def test_one_episode_of_the_random_walk_by_hand():
    run = Run("random-walk")
    for move in ["left", "right", "right", "right", "right"]:
        run.move(move)
    assert run.V[0, 1:6].tolist() == [0.5, 0.5, 0.5, 0.5, 0.55]


@pytest.mark.parametrize(("algorithm", "reference"), [("sarsa", -26.90), ("q-learning", -50.06)])
def test_cliff_returns_match_the_many_seed_reference(algorithm, reference):
    runs = (Run("cliff", algorithm, seed=seed, compile=Compile.AT_ONCE) for seed in range(150))
    means = [run.learn(episodes=500).curve.returns[400:].mean() for run in runs]
    assert abs(np.mean(means) - reference) < 4 * np.hypot(np.std(means) / np.sqrt(150), 0.07)


def test_schedules_decay_after_each_episode_down_to_the_floor():
    run = Run(
        "random-walk", "sarsa", alpha=0.8, alpha_decay=0.5, epsilon=0.4, epsilon_decay=0.5, epsilon_min=0.15
    )
    assert (run.learn(episodes=1).settings.alpha, run.settings.epsilon) == (0.4, 0.2)
    assert (run.learn(episodes=2).settings.alpha, run.settings.epsilon) == (0.1, 0.15)
    assert run.step().alpha == 0.1


def test_buckets_keep_the_totals_of_any_number_of_episodes():
    run = Run(world_of("SG"), compile=Compile.AT_ONCE).learn(episodes=100_001)
    sizes = np.diff(run.curve.episodes, prepend=0)
    assert len(sizes) < 8000
    assert (run.curve.returns @ sizes, run.curve.lengths @ sizes) == pytest.approx((100_001, run.steps))


@pytest.mark.parametrize("settings", [{"alpha": 2}, {"gamma": float("nan")}, {"seed": -1}, {"epsilom": 0}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(TdtuiError):
        Run("cliff", **settings)


def test_td0_with_an_epsilon_learns_what_solve_gives_for_it():
    exact = solve("cliff", policy="optimal", epsilon=0.133).V[3, 0]
    run = Run("cliff", "td0", policy="optimal", epsilon=0.133, alpha=0.0002).learn(steps=20_000_000)
    assert exact == pytest.approx(-67.4, abs=0.05)
    assert run.V[3, 0] == pytest.approx(exact, abs=3)
    assert target_of(run.world, run.settings, run.now.arrows).solve().exact.V[3, 0] == exact
    assert Run("cliff", "td0", policy="optimal").learn(episodes=200).V[3, 0] == pytest.approx(-13)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_worlds_runs_and_errors_survive_copying(copied):
    world = world_of("S.. / .CG", 'moves = "king-stay"\nslip = 0.4\nbump_reward = -2')
    same_run(Run(copied(world)).learn(steps=500), Run(world).learn(steps=500))
    run = Run(world, "sarsa", n_step=2).learn(steps=300).set(alpha=0.7).learn(steps=50)
    other = copied(run)
    for each in (run, other):
        each.move("right", slip="down")
        each.learn(steps=99).back(200)
    same_run(run, other)
    assert copied(solve(world)).policy == solve(world).policy
    error = copied(WrongUpdate("wrong", ["γ missing"]))
    assert (str(error), error.causes) == ("wrong", ["γ missing"])
