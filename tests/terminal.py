"""The installed program in a real pseudo-terminal."""

import os
import sys
import time

import pexpect
import pyte


class Terminal:
    def __init__(self, *words, size=(80, 24), program=("-m", "tdtui"), **environment):
        self.screen = pyte.Screen(*size)
        self.stream = pyte.ByteStream(self.screen)
        environment = {**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", **environment}
        self.child = pexpect.spawn(sys.executable, [*program, *words], dimensions=size[::-1], env=environment)
        self.child.delaybeforesend = None
        self.output = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.close(force=True)

    def read(self, timeout):
        try:
            data = self.child.read_nonblocking(1 << 20, timeout)
        except pexpect.TIMEOUT:
            return b""
        self.output += data
        return data

    def text(self):
        return "\n".join(self.screen.display)

    def wait_for(self, words, timeout=60):
        deadline = time.monotonic() + timeout
        while words not in self.text():
            assert time.monotonic() < deadline, self.text()
            self.stream.feed(self.read(0.05))

    def exit_status(self):
        self.child.expect(pexpect.EOF, timeout=60)
        self.output += self.child.before
        self.child.close()
        return self.child.exitstatus
