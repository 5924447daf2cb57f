import pytest

from tdtui import Compile, Run, TdtuiError
from tdtui.runs import history
from tests.worlds import same_run, world_of


def test_back_undoes_the_random_state_too():
    run = Run("frozen-lake", "sarsa").learn(steps=700)
    ahead = list(run.trace(steps=50))
    same_run(run.back(50), Run("frozen-lake", "sarsa").learn(steps=700))
    assert list(run.trace(steps=50)) == ahead


@pytest.mark.slow
def test_back_after_millions_of_compiled_steps():
    run = Run("cliff", compile=Compile.AT_ONCE).learn(steps=5_000_000).back()
    same_run(run, Run("cliff", compile=Compile.AT_ONCE).learn(steps=4_999_999))


def test_changes_are_undone_and_repeated():
    run = Run("cliff").learn(steps=100).set(alpha=0.9).learn(steps=100)
    before = run.fork()
    assert run.go_to(step=99).settings.alpha == 0.5
    same_run(run.learn(steps=101), before)


def test_a_change_in_the_past_starts_a_new_future():
    run = Run("cliff").learn(steps=100).set(alpha=0.9).learn(steps=900)
    run.go_to(step=50).set(epsilon=0.5).go_to(step=1000)
    same_run(run, Run("cliff").learn(steps=50).set(epsilon=0.5).learn(steps=950))


def test_going_to_an_episode_stops_at_its_end():
    run = Run("cliff").learn(episodes=60).go_to(episode=20)
    same_run(run, Run("cliff").learn(episodes=20))


def test_checkpoints_stay_within_their_memory(monkeypatch):
    monkeypatch.setattr(history, "MEMORY", 300_000)
    run = Run("cliff").learn(steps=20_000)
    assert 4 < len(run.history.checkpoints) <= 300_000 // 21_000
    same_run(run.go_to(step=12_345), Run("cliff").learn(steps=12_345))


def test_driven_sarsa_waits_for_the_next_action():
    run = Run(world_of("S M G", "step_reward = -1", "[cells.M]\nvalue = 4"), "sarsa", alpha=0.5, gamma=1)
    assert run.move("right").is_waiting
    assert run.Q[0, 0, 1] == 0
    run.move("right")
    # Q(S,→) = 0 + 0.5 (−1 + 4 − 0), then Q(M,→) = 4 + 0.5 (1 − 4)
    assert (run.Q[0, 0, 1], run.Q[0, 1, 1]) == (1.5, 2.5)
    assert run.back().Q[0, 0, 1] == 0


def test_a_waiting_update_is_made_when_sarsa_takes_over():
    run = Run("cliff", "sarsa")
    run.move("up")
    taken = run.step()
    assert run.Q[3, 0, 0] == -0.5
    assert run.now.recent(2)[0].next_action == taken.action


def test_what_cannot_be_driven_is_refused():
    run = Run("cliff")
    for mistake, said in [
        (lambda: run.move("exit"), "Choose from: up, right, down, left"),
        (lambda: run.move("up", slip="left"), "never slips"),
        (lambda: run.place(3, 4), "a cliff"),
        (lambda: run.place(9, 0), "off the grid"),
        (lambda: run.set(seed=3), "can't change in mid-run"),
    ]:
        with pytest.raises(TdtuiError, match=said):
            mistake()
    assert run.steps == 0
