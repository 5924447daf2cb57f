import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tdtui import Compile
from tdtui.session.saved.file import read_saved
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
    (saved,) = tmp_path.glob("tdtui/*.tdtui")
    assert f"tdtui {saved}".encode() in terminal.output


def test_ctrl_c_prints_the_result_so_far():
    with Terminal("run", "cliff", "--steps", "1e15", size=(100, 30)) as terminal:
        terminal.wait_for("ctrl+c stops")
        terminal.child.sendintr()
        assert terminal.exit_status() == 130
        assert b"Interrupted" in terminal.output
        assert b" finished in " in terminal.output


def test_ctrl_c_leaves_a_large_solve_cleanly(cli):
    cli("new", "big.toml", "--lake", "--size", "600x600")
    with Terminal("solve", "big.toml") as terminal:
        terminal.wait_for("ctrl+c stops")
        terminal.child.sendintr()
        assert terminal.exit_status() == 130
        assert terminal.output.rstrip().endswith(b"Interrupted before the solution was found.")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_restores_the_terminal_and_keeps_the_run(number, tmp_path):
    with Terminal("--do", "paint wall 0 0; world windy; step 7") as terminal:
        terminal.wait_for("Step 7 ")
        terminal.child.kill(number)
        assert terminal.exit_status() == 128 + number
        assert b"\x1b[?1049l" in terminal.output
    kept = [
        read_saved(path, Compile.NEVER)
        for path in sorted(tmp_path.glob("tdtui/*"), key=lambda p: "windy" in p.name)
    ]
    assert [(each.steps, each.group.document.world.cell(0).kind) for each in kept] == [
        ([0], "wall"),
        ([7], "floor"),
    ]


def test_the_keypad_types_a_number_under_the_kitty_protocol():
    with Terminal("--do", "quiz; phase") as terminal:
        terminal.wait_for("What is the new")
        terminal.child.send("".join(f"\x1b[{code}u" for code in (57412, 57399, 57409, 57404, 57414)))
        terminal.wait_for("Right: -0.5")


def test_textual_serve_needs_no_terminal():
    environment = os.environ | {"TEXTUAL_DRIVER": "textual.drivers.web_driver:WebDriver"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "tdtui"], env=environment, **pipes) as served:
        first = served.stdout.readline()
        served.kill()
    assert first == b"__GANGLION__\n"


def test_help_is_spelt_out_where_the_encoding_has_no_greek():
    command = [sys.executable, "-m", "tdtui", "run", "--help"]
    printed = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert b"step size alpha" in printed.stdout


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


def test_a_terminal_that_closes_while_the_app_draws_costs_no_run(tmp_path):
    """The hang-up comes late, as it does through `uv run` or ssh, so many writes fail first."""
    program = ("-c", "import signal, tdtui.cli as c; signal.pthread_sigmask(signal.SIG_BLOCK, [1]); c.main()")
    with Terminal("--speed", "100", "--do", "play", program=program) as terminal:
        terminal.wait_for("Step ")
        terminal.child.ptyproc.fileobj.close()
        deadline = time.monotonic() + 30
        while terminal.child.isalive():
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert len(list(tmp_path.glob("tdtui/*.tdtui"))) == 1
