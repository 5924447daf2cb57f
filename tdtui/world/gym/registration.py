"""Registers `tdtui/NAME-v0` with Gymnasium, whichever of the two is imported first.

Importing Gymnasium here would slow the start of every command, and Gymnasium 1.x has no plugins.
"""

import re
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

from tdtui.bundled import FOLDER, bundled_names
from tdtui.quantities import USUAL_TIME_LIMIT


def _register(gymnasium: ModuleType) -> None:
    entry_point = "tdtui.world.gym.env:GridEnv"
    gymnasium.register("tdtui/world-v0", entry_point)
    for name in bundled_names():
        # Gymnasium's own wrapper keeps the time limit, so that `max_episode_steps=` can raise it.
        found = re.search(r"(?m)^max_steps = (\d+)", (FOLDER / f"{name}.toml").read_text("utf-8"))
        gymnasium.register(
            f"tdtui/{name}-v0",
            entry_point,
            max_episode_steps=int(found[1]) if found else USUAL_TIME_LIMIT,
            kwargs={"world": name, "truncates": False},
        )


class _AfterImport:
    """An import finder that lets the usual finders load Gymnasium, and then registers."""

    searching = False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != "gymnasium" or self.searching:
            return None
        self.searching = True
        try:
            spec = find_spec(name)
        finally:
            self.searching = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                _register(module)

            spec.loader.exec_module = execute_and_register  # type: ignore[method-assign]
        return spec


def register_envs() -> None:
    if "gymnasium" in sys.modules:
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _AfterImport())
