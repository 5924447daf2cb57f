import json
import os
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

from tdtui import Compile, Run, TdtuiError
from tdtui.drawing.panels.inspector import value_history
from tdtui.runs.plain_data import packed
from tdtui.runs.run import FOREVER
from tdtui.session.saved.file import checksum, read_saved
from tdtui.session.scene import Scene
from tdtui.session.session import Session
from tdtui.teaching import commands
from tests.worlds import same_run

DATA = Path(__file__).parents[1] / "data" / "format-1"
SAMPLE = (
    "world four-by-three; set algorithm sarsa seed 4; step 300; set alpha 0.3 epsilon-decay 0.99; place 0 0; "
    "move right slip down; move up; step 100; paint wall 2 2; resize 4 4; step 200; back 50"
)


def session(text):
    made = Session([Run("cliff")])
    commands.do(made, text)
    return made


@pytest.mark.parametrize(
    "text",
    [
        SAMPLE,
        "step 0",
        "set alpha 0.2; step 3000000; set gamma 0.9; step 5; back 2",
        "episode 30; freeze; step 500",
        "set planning 3; step 200",
        "world gym:Taxi-v4; step 500",
        "compare sarsa; lockstep episode; step 9; back 2",
        "algorithm sarsa; move up",
        "set algorithm td0 policy optimal epsilon 0.3; step 99",
        "world gym:FrozenLake-v1; step 99",
    ],
)
def test_a_saved_run_resumes_exactly_with_its_past_and_future(text):
    original = session(f"{text}; save run")
    resumed = session("open run.tdtui")
    for then in ("pause", "goto end", "step 50", "goto 3"):
        commands.do(original, then)
        commands.do(resumed, then)
        for ours, theirs in zip(original.group.runs, resumed.group.runs, strict=True):
            same_run(ours, theirs)
            assert ours.action_names == theirs.action_names


def test_the_sample_of_format_1_still_opens():
    same_run(session(f"open '{DATA / 'sample.tdtui'}'; goto end").run, session(f"{SAMPLE}; goto end").run)


@pytest.mark.parametrize(("name", "ends"), json.loads((DATA / "ends.json").read_text()).items())
def test_format_1_keeps_its_meaning_where_the_reader_has_changed(name, ends):
    """`ends` is where the release that wrote each file was, 25 steps later."""
    runs = session(f"open '{DATA / name}.tdtui'; step 25").group.runs
    assert [[list(run.world.shape), run.steps, run.episodes, run.now.V.tolist()] for run in runs] == ends


@pytest.mark.parametrize(
    "golden", json.loads((DATA.parent / "golden-runs.json").read_text()), ids=lambda golden: golden["do"]
)
def test_a_seeds_run_never_changes(golden):
    run = session(golden["do"]).run
    assert [run.episodes, run.now.agent, run.now.V.tolist()] == golden["ends"]


def test_a_file_is_never_replaced_without_asking():
    Path("mine.tdtui").write_text("mine")
    with pytest.raises(TdtuiError, match="exists"):
        session("save mine")
    assert Path("mine.tdtui").read_text() == "mine"
    session("save mine force")
    assert Path("mine.tdtui").read_text() != "mine"


def test_a_full_disk_leaves_the_old_file_whole(monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("mine.tdtui").write_text("mine")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TdtuiError, match="No space left"):
        session("save mine force")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("mine.tdtui", "mine")]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda text: text[:-40], "cut short"),
        (lambda text: text.replace('"seed": "4"', '"seed": "5"'), "changed"),
        (lambda text: text.replace('"version": 1', '"version": 99'), "Upgrade"),
        (lambda text: "[]", "not a saved run"),
    ],
)
def test_a_damaged_or_newer_file_gets_a_clear_message(change, said):
    Path("bad.tdtui").write_text(change((DATA / "sample.tdtui").read_text()))
    with pytest.raises(TdtuiError, match=said):
        session("open bad.tdtui")


@pytest.mark.parametrize(
    ("name", "ends"), json.loads((DATA.parent / "format-2/ends.json").read_text()).items()
)
def test_format_2_opens_at_its_step_with_no_replay(name, ends):
    """`ends` is where the run that was saved went on to, 25 steps later."""
    saved = read_saved(DATA.parent / f"format-2/{name}.tdtui", Compile.NEVER)
    (run,), (step,) = saved.group.runs, saved.steps
    assert run.history.latest(step, FOREVER).step == step
    assert run.go_to(step=step + 25).now.V.tolist() == ends


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("progress.state", 4000),
        ("progress.action", 9),
        ("progress.episode.bucket", 10**6),
        ("tables.greedy", packed(np.full(48, 64))),
        ("tables.Q", "cut short"),
        ("recent.s2", packed(np.full(128, -7))),
        ("memory.traces.held", packed(np.array([10**6]))),
        ("memory.traces.entries", packed(np.full(192, 192))),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_state_that_no_run_can_be_in_is_replayed_instead(path, value):
    original = session("set lambda 0.5; step 300; save run")
    file = json.loads(Path("run.tdtui").read_text())
    *names, last = path.split(".")
    reduce(dict.get, names, file["content"]["runs"][0]["states"][-1])[last] = value
    Path("run.tdtui").write_text(json.dumps(file | {"checksum": checksum(file["content"])}))
    same_run(session("open run.tdtui").run, original.run)


def test_a_reopened_run_can_plot_its_past():
    original = session("world random-walk; step 200000; save run")
    resumed = session("open run.tdtui")
    past = value_history(Scene(resumed, resumed.run), 3)
    steps, values = past.x[past.x < 199_000], past.y[past.x < 199_000]
    assert len(steps) > 30
    assert values.tolist() == [original.run.go_to(step=int(step)).V[0, 3] for step in steps]
