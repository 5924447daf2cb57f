import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from tdtui.cli import main

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=3000)
settings.load_profile("quick")


def pytest_sessionstart(session):
    """Compiles the two general loops first, or every worker would compile both for itself."""
    if hasattr(session.config, "workerinput"):
        return
    # Many tests start a Python of their own, which is much quicker with bytecode at hand.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    code = "from tdtui import *; Run('cliff', '{}', compile=Compile.AT_ONCE).step()"
    for process in [
        subprocess.Popen([sys.executable, "-c", code.format(name)]) for name in ("sarsa", "double-q")
    ]:
        process.wait()


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.delenv("NO_COLOR", raising=False)


@pytest.fixture
def cli():
    return lambda *words, **options: CliRunner().invoke(
        main, [*map(str, words)], catch_exceptions=False, **options
    )
