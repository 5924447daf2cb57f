"""Whatever was written or painted is in the file, in an auto-save, or was discarded at a prompt."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tdtui import Compile, Run, TdtuiError, load_world
from tdtui.session.saved import autosave
from tdtui.session.saved.file import read_saved
from tdtui.session.session import Session
from tdtui.teaching import commands


def opened(text="", name="m.txt", **flags):
    session = Session([Run(load_world(name, **flags), compile=Compile.NEVER)])
    commands.do(session, text)
    return session


def walls(world):
    return set(world.find("#").tolist())


def test_flags_stay_out_of_the_file_and_an_edited_rule_goes_in():
    text = "slip = 0.1  # ice\nstep_reward = -1\nmap = 'S.TG'\n"
    Path("m.txt").write_text(text)
    session = opened("paint wall 0 1; write", slip=0.5, step_reward=-3, cells={"T": "hole"})
    assert Path("m.txt").read_text() == text.replace("S.", "S#")
    commands.do(session, "rule slip 0.3; write; write copy.toml; write")
    assert Path("m.txt").read_text() == text.replace("S.", "S#").replace("0.1", "0.3")
    assert (load_world("copy.toml").step_reward, load_world("copy.toml").cell(2).kind) == (-3, "hole")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_keeps_its_encoding_and_line_ends(encoding):
    Path("m.txt").write_bytes("Café olé\r\n\r\nS..\r\n..G".encode(encoding))
    opened("paint wall 0 1; write")
    assert Path("m.txt").read_bytes() == "Café olé\r\n\r\nS#.\r\n..G".encode(encoding)


def test_a_read_only_file_needs_force():
    Path("m.txt").write_text("S..G")
    Path("m.txt").chmod(0o444)
    with pytest.raises(TdtuiError, match="read-only"):
        opened("paint hole 0 1; write")
    assert Path("m.txt").read_text() == "S..G"
    opened("paint hole 0 1; write force")
    assert Path("m.txt").read_text() == "SH.G"


def test_a_name_gets_the_format_that_it_promises():
    Path("m.csv").write_text("S,.,G")
    with pytest.raises(TdtuiError, match="would be TOML"):
        opened("rule slip 0.2; write", "m.csv")
    opened("write w.toml", "m.csv")
    assert Path("w.toml").read_text().startswith("map = ")


def test_the_last_20_auto_saves_stay_and_all_with_unsaved_edits():
    Path("m.txt").write_text("S..G")
    autosave.keep_on_leaving(opened("paint hole 0 1"), discards_edits=False)
    (autosave.folder() / "mine.tdtui").write_text("not an auto-save")
    for steps in range(1, 24):
        (said,) = autosave.keep_on_leaving(opened(f"step {steps}"), discards_edits=False)
        os.utime(said.split()[-1], (steps, steps))
    (autosave.folder() / "mine.tdtui").unlink()
    kept = sorted(read_saved(path, Compile.NEVER).steps[0] for path in autosave.folder().iterdir())
    assert kept == [0, *range(4, 24)]


def test_a_saved_run_from_elsewhere_cannot_name_a_file_to_write():
    Path("m.txt").write_text("S..G")
    autosave.keep_on_leaving(opened("paint hole 0 1"), discards_edits=False)
    (rescue,) = autosave.folder().iterdir()
    with pytest.raises(TdtuiError, match="no file of your own"):
        opened(f"open {shutil.copy(rescue, '.')}; write")


class Editing(RuleBasedStateMachine):
    """Each wall goes on a cell of its own, so it can be told where each has got to."""

    @initialize()
    def begin(self):
        shutil.rmtree(autosave.folder(), ignore_errors=True)
        Path("m.txt").write_text("S" + "." * 60 + "G")
        self.free = list(range(1, 61))
        self.painted, self.written = set(), set()
        self.session = opened()

    @rule()
    def paint(self):
        if self.session.document.path:
            self.painted.add(cell := self.free.pop())
            commands.do(self.session, f"paint wall 0 {cell}")

    @rule(
        text=st.sampled_from(
            ["step 3", "back", "goto start", "goto end", "restart", "undo", "set alpha 0.3", "algorithm sarsa",
             "world cliff", "world m.txt", "recover", "edit", "compare sarsa", "evaluate", "undo edits"]
        )
    )  # fmt: skip
    def do(self, text):
        with suppress(TdtuiError):
            commands.do(self.session, text)

    @rule()
    def write(self):
        with suppress(TdtuiError):
            commands.do(self.session, "write")
            assert walls(load_world("m.txt")) == walls(self.session.document.world)
            self.written |= walls(self.session.document.world)

    @rule(is_noticed=st.booleans())
    def change_outside(self, is_noticed):
        self.written.add(cell := self.free.pop())
        text = Path("m.txt").read_text()
        Path("m.txt").write_text(text[:cell] + "#" + text[cell + 1 :])
        if is_noticed and self.session.document.path and not self.session.document.has_unsaved_edits:
            commands.do(self.session, "reload")

    @rule(is_asked=st.booleans())
    def stop_and_start_again(self, is_asked):
        if is_asked:
            self.painted -= {
                cell for group in self.session.runs.unsaved for cell in walls(group.document.world)
            }
        autosave.keep_on_leaving(self.session, discards_edits=is_asked)
        self.session = opened()

    @invariant()
    def nothing_is_lost(self):
        in_file = walls(load_world("m.txt"))
        assert self.written <= in_file
        documents = [group.document for group in self.session.runs.unsaved]
        documents += [read_saved(path, Compile.NEVER).edits for path in autosave.folder().glob("*.unsaved-*")]
        assert self.painted <= in_file.union(*(walls(document.world) for document in documents))


TestEditing = Editing.TestCase
TestEditing.settings = settings(stateful_step_count=30)


def test_a_note_added_to_the_file_meanwhile_is_kept_by_write():
    Path("m.txt").write_text("S..\n..G\n")
    session = Session([Run("m.txt")])
    commands.do(session, "paint wall 0 1")
    Path("m.txt").write_text("Week three\n\nS..\n..G\n")
    commands.do(session, "write")
    assert Path("m.txt").read_text() == "Week three\n\nS#.\n..G\n"
