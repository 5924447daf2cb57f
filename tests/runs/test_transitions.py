from pathlib import Path

import pytest

from tdtui import Compile, Run, TdtuiError, load_world
from tdtui.jobs import finish
from tdtui.runs.forced import forced_in
from tdtui.runs.transitions import reading_transitions
from tdtui.session.session import Session
from tdtui.teaching import commands

CLEAN = "row,col,action,reward,next_row,next_col\n3,0,up,-1.5,2,0\n2,11,down,-1,3,11\n"


def read(text, sarsa=False, world="cliff"):
    table = finish(reading_transitions(text, load_world(world), sarsa, lambda line: None))
    return [forced_in(table, row) for row in range(len(table))]


def test_rows_need_not_chain_and_terminals_are_known_from_the_world():
    found = [(g.state, g.action, g.reward, g.next_state, g.events) for g in read(CLEAN)]
    assert found == [(36, 0, -1.5, 24, 0), (35, 2, -1, 47, 1)]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").upper(),
        "My transitions\n\n" + CLEAN.replace("\n", "\n\n") + ",,,,,\n",
        CLEAN.replace("next_row", "Next Row").replace(",", ", ").replace("up", "↑"),
        'note,action,row,col,next_row,next_col,reward,done\n"a, b",up,3.0,0,2,0,−1.5,FALSE\n,down,2,11,3,11,-1,1',
    ],
)
def test_ordinary_forms_read_the_same(text):
    assert read(text) == read(CLEAN)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (CLEAN.replace("reward", "prize"), "line 1: there is no column `reward`"),
        (CLEAN.replace("up", "upp"), "line 2: unknown action"),
        (CLEAN.replace("up", "0"), "by name, not by number"),
        (CLEAN.replace("3,0,", "3,4,"), "line 2: the agent never acts at"),
        (CLEAN.replace("-1.5", "nan"), "`reward` is empty"),
        (CLEAN.replace("-1.5", "-1,5"), "more fields than column names"),
        (CLEAN.splitlines()[0], "no transitions"),
    ],
)
def test_a_bad_row_gets_its_line(text, said):
    with pytest.raises(TdtuiError, match=said):
        read(text)


def test_sarsa_takes_its_next_action_from_a_row_that_chains():
    assert read(CLEAN.replace("2,0\n", "2,11\n"), sarsa=True)[0].next_action == 2
    with pytest.raises(TdtuiError, match="line 2: the update needs a′"):
        read(CLEAN, sarsa=True)


def test_actions_can_be_points_of_the_compass():
    assert read(CLEAN.replace("up", "North").replace("down", "S")) == read(CLEAN)
    text = CLEAN.splitlines()[0] + "\n3,0,south-east,-1,4,1\n3,0,west,-1,3,0\n3,0,east,-1,3,1"
    found = [str(load_world("windy-king").moves[each.action]) for each in read(text, world="windy-king")]
    assert found == ["down-right", "left", "right"]


def session_of(method, mode=Compile.NEVER):
    return Session([Run("windy-gusts", compile=mode, **method)])


@pytest.mark.parametrize("mode", [Compile.NEVER, pytest.param(Compile.AT_ONCE, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    "method", [{"algorithm": "sarsa"}, {"algorithm": "td0"}, {"algorithm": "monte-carlo"}]
)
def test_a_runs_own_trace_teaches_the_same_table_and_can_be_rewound_and_saved(cli, method, mode):
    cli("run", "windy-gusts", "-a", method["algorithm"], "--steps", 3000, "--trace", "t.csv")
    own, session = Run("windy-gusts", **method), session_of(method, mode)
    commands.do(session, "transitions t.csv; save r; open r.tdtui")
    for step in (3000, 1234, 2999):
        commands.do(session, f"goto {step}")
        own.go_to(step=step)
        assert session.run.now.Q.tolist() == own.now.Q.tolist()
        assert session.run.now.V.tolist() == own.now.V.tolist()


@pytest.mark.parametrize("activity", ["reading transitions", "learning from transitions"])
def test_an_interruption_keeps_what_was_learnt_and_drops_the_rest_of_the_file(activity):
    Path("t.csv").write_text(CLEAN + "3,0,up,7,2,0\n" * 5000)
    session = Session([Run("cliff", compile=Compile.NEVER)])
    commands.start(session, "transitions t.csv")
    while session.work.activity != activity or (session.work.progress or 0) < 0.2:
        session.work.carry_on(0)
    commands.do(session, "pause")
    assert 1000 <= session.run.steps < 2000 if activity.startswith("learning") else session.run.steps == 0
    assert session.run.step().reward in (-1, -100)


def test_moves_that_the_world_cannot_make_are_counted(cli):
    Path("t.csv").write_text(CLEAN + "3,0,right,-100,3,0\n3,0,up,-1,0,5\n")
    assert (
        "Learnt from 4 transitions. 1 of them can't" in cli("run", "cliff", "--transitions", "t.csv").stdout
    )
