import csv
import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from tdtui import Run, bundled_names, textfile


def test_run_prints_the_grid(cli):
    result = cli("run", "cliff", "--episodes", 500)
    assert "500 episodes finished" in result.stdout
    assert "route 13 steps, return -13" in result.stdout
    assert cli("run", "cliff", "--episodes", 5, "--ascii").stdout.isascii()


def test_json_is_the_run_that_python_gives(cli):
    found = json.loads(cli("run", "exit-grid", "-a", "sarsa", "--seed", 3, "--steps", 400, "--json").stdout)
    run = Run("exit-grid", "sarsa", seed=3).learn(steps=400)
    assert (found["steps"], found["episodes"], found["policy"]) == (400, run.episodes, run.policy)
    assert found["Q"][2][0] == dict(zip(["up", "right", "down", "left"], run.Q[2, 0], strict=True))
    assert list(found["Q"][0][3]) == ["exit"]
    assert (found["V"][1][1], found["Q"][1][1], found["V"][2][0]) == (None, None, run.V[2, 0])


def test_td0_has_no_q_and_its_policy_is_pi(cli):
    found = json.loads(cli("run", "random-walk", "--steps", 5, "--json").stdout)
    assert (found["Q"], found["policy"][0][:2]) == (None, [None, ["right", "left"]])


def test_do_takes_the_apps_commands(cli):
    result = cli("run", "cliff", "--do", "episode 50; back 3; until end; view q")
    assert "50 episodes finished" in result.stdout
    assert "Q values" in result.stdout


@pytest.mark.parametrize("algorithm", ["td0", "sarsa", "q-learning"])
def test_a_trace_can_be_learnt_from_again(cli, algorithm):
    words = ["run", "frozen-lake", "-a", algorithm, "--initial-value", 1, "--json"]
    first = json.loads(
        cli(*words, "--do", "step 300; back 9; place 0 1; move up; step 200", "--trace", "t.csv").stdout
    )
    with Path("t.csv").open() as file:
        rows = list(csv.DictReader(file))
    header = "step,episode,row,col,action,reward,next_row,next_col,next_action,"
    header += "terminated,truncated,old,target,td_error,new"
    assert list(rows[0]) == header.split(",")
    assert [int(row["step"]) for row in rows] == list(range(1, 493))
    again = json.loads(cli(*words, "--seed", 5, "--transitions", "t.csv").stdout)
    assert [again[key] for key in ("V", "Q", "episodes")] == [first[key] for key in ("V", "Q", "episodes")]


def test_a_trace_never_overwrites_another_kind_of_file(cli):
    Path("notes.csv").write_text("mine")
    assert cli("run", "cliff", "--steps", 1, "--trace", "notes.csv").exit_code == 2
    assert Path("notes.csv").read_text() == "mine"


def test_solve(cli):
    assert json.loads(cli("solve", "cliff", "--json").stdout)["Q"][3][0] == {
        "up": -13,
        "right": -113,
        "down": -14,
        "left": -14,
    }
    assert (
        "Following that policy, exploring included, earns -20.7077"
        in cli("solve", "cliff", "--epsilon", 0.1).stdout
    )
    assert "Earn without bound" in cli("solve", "teleports", "--gamma", 1).stdout
    assert json.loads(cli("solve", "teleports", "--gamma", 1, "--json").stdout)["V"][0][0] == "inf"


def test_check_goes_on_after_a_bad_file(cli):
    Path("odd.txt").write_text("S.T#G")
    result = cli("check", "odd.txt", "cliff")
    assert result.exit_code == 2
    assert "odd.txt: line 1, column 3" in result.stderr
    assert "C  cliff, pays -100 (10 cells)" in result.stdout
    assert "never reach (0, 4)" in cli("check", "odd.txt", "--cell", "T=-1").stdout


def test_worlds_and_version(cli):
    assert [line.split()[0] for line in cli("worlds").stdout.splitlines()] == bundled_names()
    assert cli("--version").stdout.startswith("tdtui 0.")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("clif", "Did you mean `cliff`"),
        ("slove cliff", "Did you mean `solve`"),
        ("cliff", "needs a terminal"),
        ("cliff --alpah 1", "--alpha"),
        ("cliff --speed 0", "--speed"),
        ("cliff --view w", "--view"),
        ("run cliff", "--episodes N"),
        ("run cliff --steps 1.5", "whole number"),
        ("run cliff --steps 1 --alpha nan", "--alpha"),
        ("run cliff --steps 1 --initial-value inf", "--initial-value"),
        ("run cliff --steps 1 -a sarsaa", "Did you mean `sarsa`"),
        ("run cliff --steps 1 --policy optimal", "-a td0"),
        ("run cliff --steps 1 --trace no/such/t.csv", "cannot write"),
        ("run cliff --steps 1 --traces replacing", "--traces does nothing"),
        ("run cliff --steps 1 --epsilon-min 0.01", "--epsilon-min does nothing"),
        ("run cliff --steps 1 -a td0 --epsilon-decay 0.9", "--epsilon-decay does nothing"),
        ("run cliff --steps 1 --alpha 1/N --alpha-decay 0.9", "--alpha-decay does nothing"),
        ("run cliff --steps 1 --json --view q", "--view does nothing"),
        ("run cliff --do step --do back", "--do is given twice"),
        ("run cliff --steps 1 --alpha 0.1 --alpha 0.2", "tdtui compare"),
        ("solve cliff --slip 0.1 --slip 0.2", "--slip is given twice"),
        ("solve gym:Taxi-v4 --env-arg render_mode=human", "does nothing"),
        ("shot cliff --seconds 2", "--seconds does nothing"),
        ("shot cliff --theme light -o s.txt", "--theme does nothing"),
        ("worksheet cliff --policy optimal", "--policy does nothing"),
        ("worksheet cliff --alpha-decay 0.9", "--alpha-decay does nothing"),
        ("worksheet cliff -o x.pdf", "would be Markdown, not .pdf"),
        ("run cliff --steps 1 --values v.xlsx", "would be CSV"),
        ("run cliff --steps 1 --save r.csv", "would be a saved run"),
        ("new w.png", "would be TOML"),
        ("run cliff --steps 1 --save y.txt --trace ./././y.txt --force", "the same file as --trace"),
        ("run cliff --do play", "need the app"),
        ("solve cliff --gamma 1.01", "from 0 to 1"),
        ("solve cliff --policy world", "no `policy` map"),
        ("compare cliff -a sarsa", "tells the two learners apart"),
    ],
)
def test_bad_input_exits_2_with_the_cause(cli, words, said):
    result = cli(*words.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert said in result.stderr


@pytest.mark.parametrize("words", ["run --steps 1", "solve", "experiment --runs 2 --episodes 1"])
def test_checks_notes_go_to_standard_error(cli, words):
    Path("m.txt").write_text("My maze\n\nS.G.")
    result = cli(*words.split(), "m.txt", "--cell", "T=hole")
    assert (result.exit_code, "note:" in result.stdout) == (0, False)
    for note in ("Line 1 is not part of the map", "never reach (0, 3)", "declares `T`, but the map has none"):
        assert note in result.stderr


def test_no_output_replaces_an_input_or_another_output(cli):
    Path("here").mkdir()
    Path("m.txt").write_text("S.G")
    assert "same file" in cli("run", "m.txt", "--steps", 1, "--trace", "here/../m.txt", "--force").stderr
    assert (
        "same file"
        in cli("run", "m.txt", "--steps", 1, "--curve", "y", "--trace", "here/../y", "--force").stderr
    )
    assert (Path("m.txt").read_text(), Path("y").exists()) == ("S.G", False)


@pytest.mark.parametrize(
    ("platform", "name", "command"),
    [("linux", "my world.toml", "tdtui 'my world.toml'"), ("win32", "my world.toml", 'tdtui "my world.toml"'),
     ("linux", "run", "tdtui ./run")],
)  # fmt: skip
def test_a_printed_command_is_quoted_for_the_shell(cli, monkeypatch, platform, name, command):
    monkeypatch.setattr(textfile, "sys", SimpleNamespace(platform=platform))
    assert cli("new", name).stdout.endswith(f"{command}\n")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("", "solve"), ("so", "solve"), ("win", "windy"), ("run cl", "cliff"), ("cliff --al", "--alpha")],
)
def test_the_shell_completes_commands_worlds_and_flags(cli, typed, offered):
    asking = {
        "_MAIN_COMPLETE": "bash_complete",
        "COMP_WORDS": f"main {typed}",
        "COMP_CWORD": str(typed.count(" ") + 1),
    }
    assert f"plain,{offered}" in cli(env=asking).stdout.split()
