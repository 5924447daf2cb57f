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
