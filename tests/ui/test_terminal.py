import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tdtui import Compile
from tdtui.teaching.saved import read_saved
from tests.terminal import Terminal


def test_a_real_terminal_steps_fast_forwards_and_is_restored(tmp_path):
    with Terminal(NUMBA_CACHE_DIR=str(tmp_path)) as terminal:
        terminal.wait_for("Press space")
        terminal.child.send(" ")
        terminal.wait_for("Step 1 ")
        terminal.child.send(":speed max\rp")
        terminal.wait_for("route 13 steps")
        terminal.child.send("q")
        assert terminal.exit_status() == 0
        assert b"\x1b[?1049l" in terminal.output
        assert b"tdtui cliff --do 'step " in terminal.output


def test_ctrl_c_prints_the_result_so_far():
    with Terminal("run", "cliff", "--steps", "1e15", size=(100, 30)) as terminal:
        terminal.wait_for("ctrl+c stops")
        terminal.child.sendintr()
        assert terminal.exit_status() == 130
        assert b"Interrupted" in terminal.output
        assert b"episodes finished in" in terminal.output


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_restores_the_terminal_and_keeps_the_run(number, tmp_path):
    with Terminal("--do", "paint wall 0 0; step 7", NUMBA_CACHE_DIR=str(tmp_path)) as terminal:
        terminal.wait_for("Step 7 ")
        terminal.child.kill(number)
        assert terminal.exit_status() == 128 + number
        assert b"\x1b[?1049l" in terminal.output
    assert read_saved(tmp_path / "tdtui/last-run.tdtui", Compile.NEVER).steps == [7]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux")
def test_a_full_disk_for_the_output_gets_a_message():
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(
            [sys.executable, "-m", "tdtui", "worlds"], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert (ended.returncode, ended.stderr) == (
        1,
        "tdtui: cannot write the output: No space left on device.\n",
    )
