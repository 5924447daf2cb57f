from pathlib import Path

import pytest

from tdtui import Compile, Run, TdtuiError, load_world, solve
from tdtui.runs.step import Why
from tdtui.session.session import Session
from tdtui.teaching import commands
from tdtui.world import events
from tests.worlds import same_run, world_of


def session(text, world="cliff", **settings):
    made = Session([Run(world, **settings)])
    commands.do(made, text)
    return made


@pytest.mark.parametrize("mode", [Compile.NEVER, Compile.AT_ONCE])
@pytest.mark.parametrize(
    ("world", "event", "is_it"),
    [
        ("dyna-maze", "reward", lambda step: step.reward == 1),
        ("cliff", "end", lambda step: step.ended),
        ("cliff", "fall", lambda step: step.reward == -100),
        ("cliff", "explore", lambda step: step.why is Why.EXPLORING),
        ("frozen-lake", "slip", lambda step: step.events & events.SLIPPED),
        ("cliff", "delta 30", lambda step: abs(step.td_error) > 30),
        ("cliff", "cell 0 11", lambda step: step.next_cell == (0, 11)),
        ("cliff", "cell (3, 5)", lambda step: step.cell == (2, 5) and str(step.action) == "down"),
        ("cliff", "step 77", lambda step: step.number == 77),
        ("cliff", "episode 3", lambda step: step.episode == 3 and step.ended),
    ],
)
def test_until_stops_on_the_very_transition(world, event, is_it, mode):
    stopped = session(f"until {event}", world, compile=mode)
    assert stopped.run.steps == next(filter(is_it, Run(world).trace(steps=9999))).number
    assert "Stopped at" in stopped.notice.text


@pytest.mark.parametrize("mode", [Compile.NEVER, Compile.AT_ONCE])
@pytest.mark.parametrize(
    ("world", "algorithm"), [("dyna-maze", "sarsa"), ("cliff", "td0"), ("four-by-three", "td0")]
)
def test_until_flip_stops_when_the_shown_arrows_first_change(world, algorithm, mode):
    run = Run(world, algorithm).learn(steps=900)
    arrows = run.now.greedy().copy()
    while (run.now.greedy() == arrows).all():
        run.step()
    assert session("step 900; until flip", world, algorithm=algorithm, compile=mode).run.steps == run.steps


@pytest.mark.parametrize("mode", [Compile.NEVER, Compile.AT_ONCE])
def test_until_optimal_stops_when_the_route_first_is(mode):
    def is_optimal(policy):
        return policy[3][0] == ["up"] and policy[2] == [["right"]] * 11 + [["down"]]

    run = Run("cliff")
    while not is_optimal(run.policy):
        run.step()
    assert session("until optimal", compile=mode).run.steps == run.steps


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("stp", "Did you mean `step`"),
        ("step 1 2", "Write `step [N]`"),
        ("step -1", "whole number"),
        ("until slip", "no slip"),
        ("set epsilon 0; until explore", "ε above 0"),
        ("until delta", "threshold must be a number"),
        ("step 9; until step 2", "goto step 2"),
        ("set alpha 7", "from 0 to 1"),
        ("set policy world algorithm td0", "no `policy` map"),
        ("view w", "Choose from: v,"),
        ("inspect 4 0", "off the grid"),
        ("why 0 0", "no update has changed"),
        ("undo", "no earlier run"),
        ('world "x', "quote"),
    ],
)
def test_a_bad_command_says_why(text, said):
    with pytest.raises(TdtuiError) as error:
        session(text)
    assert said in str(error.value)


def test_why_goes_to_the_update_that_last_changed_a_cell():
    changes = [s.number for s in Run("cliff").trace(steps=3000) if s.cell == (0, 3) and s.new != s.old]
    assert session("step 3000; why 0 3").run.steps == changes[-1]


@pytest.mark.parametrize(
    "loss", ["restart", "algorithm sarsa", "world windy", "set seed 2", "freeze", "restart; restart"]
)
def test_a_replaced_run_comes_back(loss):
    same_run(session(f"step 500; {loss}; undo; back 100").run, Run("cliff").learn(steps=400))


def test_a_discarded_future_comes_back():
    restored = session("episode 40; goto 10; set alpha 1; episode 90; undo; goto end")
    same_run(restored.run, Run("cliff").learn(episodes=40))


def test_evaluating_leaves_the_run_untouched():
    evaluated = session("episode 500; evaluate 3")
    assert "return -13 in 13 steps" in evaluated.notice.text
    commands.do(evaluated, "evaluate; step 40; evaluate off; step 5")
    same_run(evaluated.run, Run("cliff").learn(episodes=500).learn(steps=5))


def test_td0_evaluates_a_frozen_policy():
    frozen = session("episode 500; freeze; set alpha 1; episode 13")
    assert (frozen.run.settings.algorithm, frozen.run.V[3, 0]) == ("td0", -13)


def test_the_optimal_policy_follows_gamma():
    world = world_of("+1 S . . +2")
    run = session("set gamma 0.1; step 3; set gamma 1", world, algorithm="td0", policy="optimal").run
    assert run.policy == solve(world, gamma=1).policy
    assert run.back().policy[0][1] == ["left"]


def test_two_learners_are_the_runs_that_they_would_be_alone():
    both = session("step 300; compare sarsa; step 700; back 50")
    same_run(both.group.runs[0], Run("cliff").learn(steps=950))
    same_run(both.group.runs[1], Run("cliff", "sarsa").learn(steps=950))
    commands.do(both, "lockstep episode; goto episode 30; step; back 2")
    assert [run.episodes for run in both.group.runs] == [29, 29]


def test_until_stops_for_whichever_learner_is_first():
    firsts = [session("until end", seed=seed).run.steps for seed in (0, 1)]
    for first, second in [(0, 1), (1, 0)]:
        both = session(f"compare seed {second}; until end", seed=first)
        assert [run.steps for run in both.group.runs] == [min(firsts)] * 2


def test_driving_two_learners_gives_both_the_same_transitions():
    both = session("compare alpha 1; move up; move right", "frozen-lake")
    first, second = ([(s.s, s.a, s.s2) for s in run.now.recent(2)] for run in both.group.runs)
    assert first == second


def test_a_world_takes_its_flags_as_a_command_too():
    Path("m.txt").write_text("S.T")
    world = session("world m.txt --cell T=+4 --slip=0.5 --step-reward -1").world
    assert (world.cell(2).reward, world.slip, world.step_reward) == (4, 0.5, -1)


@pytest.mark.parametrize("event", ["cell 0 11", "delta 60", "flip", "optimal"])
def test_until_keeps_up_with_an_edit_that_it_replays(event):
    edit = "step 1; resize 4 13; rule moves king"
    replayed, straight = session(f"{edit}; step 5; goto 0"), session(edit)
    commands.do(replayed, f"until {event}" + "; until flip" * (event == "flip"))
    commands.do(straight, f"until {event}")
    assert replayed.run.steps == straight.run.steps


def test_an_edit_reaches_two_learners_at_the_same_step():
    both = session(
        "compare sarsa; lockstep episode; episode 3; resize 8 14; place 7 13; move up; save two; open two.tdtui"
    )
    assert [run.now.last.cell for run in both.group.runs] == [(7, 13)] * 2
    with pytest.raises(TdtuiError, match="Restart first"):
        commands.do(both, "lockstep episode")


@pytest.mark.parametrize(
    ("then", "walls"),
    [
        ("back 20; paint wall 0 5", [5, 13]),
        ("goto 0; set alpha 1; step 50; undo", [13]),
        ("goto 0; restart; paint wall 0 5; unedit", [13]),
        ("goto 0; save run; world windy; open run.tdtui", [13]),
    ],
)
def test_rewinding_never_changes_what_is_written(then, walls):
    session(f"step 30; paint wall 1 1; step 9; {then}; write w.toml")
    assert load_world("w.toml").find("#").tolist() == walls


@pytest.mark.parametrize(
    ("limit", "ending"),
    [
        (1000, "tdtui cut off {lost} that had not ended after 200 steps."),
        (5, "{lost} reached the time limit of 5 steps. Counting those: mean undiscounted return {mean:.4g}"),
    ],
)
def test_evaluating_reports_finished_and_cut_off_episodes_apart(limit, ending):
    # One start is walled in. From the other, the only way that isn't a bump is into the goal.
    world = world_of("S # S G", f"step_reward = -1\nmax_steps = {limit}")
    said = session("place 0 2; move right; evaluate 40", world).notice.text
    finished = int(said.split("off: ")[1].split()[0])
    assert 5 < finished < 35
    assert f"{finished} finished, with mean undiscounted return 1 in 1 steps." in said
    assert ending.format(lost=40 - finished, mean=(finished - 5 * (40 - finished)) / 40) in said


def test_epsilon_reaches_td0_only_when_it_is_given_there():
    assert session("set epsilon 0.3; algorithm td0").run.settings.epsilon == 0
    assert session("set epsilon 0.3; algorithm td0; algorithm sarsa").run.settings.epsilon == 0.3
    assert session("algorithm td0; set epsilon 0.2; restart").run.settings.epsilon == 0.2


def test_a_setting_that_does_nothing_says_so():
    assert "no traces while λ is 0" in session("set traces replacing").notice.text
    with pytest.warns(UserWarning, match="policy does nothing"):
        Run("cliff", "sarsa", policy="optimal")


def test_one_over_n_counts_the_updates_made_before_it_was_chosen():
    run = Run("random-walk", "monte-carlo", alpha=0.05).learn(episodes=300).set(alpha="1/N").learn(episodes=1)
    assert run.now.last.alpha < 1 / 300


def test_a_diverged_comparison_stays_in_step_and_can_be_resumed():
    both = session("compare alpha 1", "random-walk-19", lambda_=1)
    with pytest.raises(TdtuiError, match="diverged"):
        commands.do(both, "step 5000")
    steps = [run.steps for run in both.group.runs]
    commands.do(both, "save run; open run.tdtui")
    assert [run.steps for run in both.group.runs] == steps == [steps[0]] * 2
