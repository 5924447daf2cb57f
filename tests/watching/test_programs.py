"""Programs in the styles, and with the troubles, of tutorials and homework. Each runs in a process of its own."""

import json
import sys

import pytest

from tdtui.jobs import finish
from tdtui.watching.following import Following
from tdtui.watching.intake.program import Told
from tdtui.watching.process import Launch
from tdtui.watching.watcher import Depth
from tests.watching.running import PROGRAMS, mistakes

# Each with a note that it must get.
RIGHT = [
    ("own_class_named_actions", "q-learning", None),
    ("own_grid", "q-learning", None),
    ("bare_function", "expected-sarsa", None),
    ("old_gym_api", "td0", None),
    ("td0_fixed_policy", "td0", None),
    ("terminal_holds_the_reward", "td0", None),
    ("several_runs", "sarsa", None),
    ("actions_first_table", "q-learning", None),
    ("binned_in_the_loop", "q-learning", None),
    ("legal_actions_only", "q-learning", None),
    ("shaped_reward", "q-learning", "shaped-reward"),
    ("rounded_values", "q-learning", "rounded-values"),
    ("time_limit_as_terminal", "q-learning", "time-limit-as-terminal"),
    ("too_few_episodes", "q-learning", "too-short"),
    ("alpha_too_big", "q-learning", "alpha-too-large"),
    ("hidden_goal", "q-learning", "hidden-state"),
]
WRONG = [
    ("max_in_sarsa", "sarsa", "max-in-sarsa"),
    ("sarsa_draws_twice", "sarsa", "next-action-redrawn"),
    ("sarsa_action_not_advanced", "sarsa", "action-not-advanced"),
    ("max_over_one_action", "q-learning", "not-the-max"),
    ("gamma_unused", "sarsa", "no-discount"),
    ("state_not_advanced", "q-learning", "state-not-advanced"),
    ("state_advanced_early", "q-learning", "state-advanced-early"),
    ("state_array_shared", "q-learning", "shared-state"),
    ("blackjack_terminal", "q-learning", "terminal-bootstrapped"),
    ("bootstrap_across_reset", "q-learning", "across-reset"),
    ("last_update_skipped", "q-learning", "last-update-skipped"),
    ("integer_table", "q-learning", "integer-table"),
    ("aliased_rows", "q-learning", "shared-rows"),
    ("table_reset_each_episode", "q-learning", "table-reset"),
    ("argmax_ties", "q-learning", "first-tie"),
    ("epsilon_decays_per_step", "q-learning", "exploring-stops"),
    ("exploration_inverted", "q-learning", "exploration-inverted"),
    ("argmin_policy", "q-learning", "picks-worst"),
    ("sarsa_next_action_from_old_state", "sarsa", "action-for-old-state"),
    ("eval_state_not_advanced", "q-learning", "action-for-old-state"),
    ("done_not_cleared", "q-learning", "empty-episodes"),
    ("env_not_reset", "q-learning", "no-reset"),
]


def watched(name, algorithm=None, depth=Depth.RESULT):
    following = Following(Launch(PROGRAMS / f"{name}.py", sys.executable), Told(algorithm), 20_000)
    finish(following.job())
    return following.look(depth)


def test_every_program_is_listed():
    assert {name for name, *_ in RIGHT + WRONG} == {path.stem for path in PROGRAMS.glob("*.py")}


@pytest.mark.parametrize(("name", "algorithm", "note"), RIGHT)
@pytest.mark.slow
def test_a_right_program_is_not_accused(name, algorithm, note):
    verdict = watched(name, algorithm).verdict
    assert verdict.ok, str(verdict)
    assert note is None or note in [finding.id for finding in verdict.findings]


@pytest.mark.parametrize(("name", "algorithm", "cause"), WRONG)
@pytest.mark.slow
def test_a_wrong_program_gets_its_cause_first(name, algorithm, cause):
    verdict = watched(name, algorithm, Depth.UPDATES).verdict
    assert not verdict.ok
    assert mistakes(verdict)[0] == cause
    assert sum(finding.part == "updates" for finding in verdict.mistakes) <= 1


@pytest.mark.parametrize(("name", "shape"), [("own_class_named_actions", (3, 4)), ("own_grid", (3, 5))])
def test_their_own_gridworld_is_drawn_as_a_grid_with_arrows(name, shape):
    world = watched(name).recording.world
    assert (world.shape, {move.arrow for move in world.moves}) == (shape, set("↑→↓←"))


def test_the_route_is_held_against_the_best():
    summary = watched("own_grid").verdict.summaries["result"]
    assert "from (0, 0) takes 6 steps. That is the best." in summary.text


def test_the_json_has_the_line_the_step_and_the_worked_numbers(cli):
    result = cli("watch", PROGRAMS / "max_in_sarsa.py", "-a", "sarsa", "--json", "--steps", 500)
    data = json.loads(result.stdout)
    assert result.exit_code == 1
    assert [data[key] for key in ("ok", "algorithm", "alpha", "gamma", "steps")] == [
        False,
        "sarsa",
        0.5,
        1,
        500,
    ]
    finding = data["findings"][0]
    lines = (PROGRAMS / "max_in_sarsa.py").read_text().split("\n")
    assert "Q[s2].max()" in lines[finding["line"] - 1]
    assert (finding["id"], finding["part"], finding["level"], finding["step"]) == (
        "max-in-sarsa",
        "updates",
        "mistake",
        53,
    )
    # 0.5 × (−100 − 75.25), and 0.5 × (−100 − 1.1875)
    assert finding["working"][-2].endswith("= -87.625")
    assert finding["working"][-1].endswith("= -50.5938")


def test_without_being_told_it_says_what_a_program_is(cli):
    result = cli("watch", PROGRAMS / "max_in_sarsa.py", "--report", "--steps", 3000)
    assert "All 3,000 updates are right for Q-learning." in result.stdout
    assert result.exit_code == 0


@pytest.mark.slow
def test_an_episode_that_never_ends_is_stopped(cli):
    data = json.loads(cli("watch", PROGRAMS / "state_array_shared.py", "--json").stdout)
    assert [finding["id"] for finding in data["findings"]] == ["shared-state", "never-ends"]
