"""A simulator for temporal-difference learning on gridworlds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tdtui.errors import TdtuiError
from tdtui.world.bundled import bundled_names
from tdtui.world.registration import register_envs

if TYPE_CHECKING:
    from tdtui.learning.engine import Compile
    from tdtui.learning.exact import Solution, solve
    from tdtui.learning.experiment import Result, experiment
    from tdtui.learning.run import Run
    from tdtui.learning.step import Step
    from tdtui.teaching.checker.env import CheckedEnv, WrongUpdate
    from tdtui.world.env import make
    from tdtui.world.load import load_world
    from tdtui.world.model import World
    from tdtui.world.parse import parse_world

__all__ = [
    "CheckedEnv",
    "Compile",
    "Result",
    "Run",
    "Solution",
    "Step",
    "TdtuiError",
    "World",
    "WrongUpdate",
    "bundled_names",
    "experiment",
    "load_world",
    "make",
    "parse_world",
    "solve",
]

# Imported on first use, so that each command loads only what it needs.
_HOMES = {
    "CheckedEnv": "teaching.checker.env",
    "WrongUpdate": "teaching.checker.env",
    "Result": "learning.experiment",
    "experiment": "learning.experiment",
    "Compile": "learning.engine",
    "Run": "learning.run",
    "Solution": "learning.exact",
    "Step": "learning.step",
    "World": "world.model",
    "load_world": "world.load",
    "make": "world.env",
    "parse_world": "world.parse",
    "solve": "learning.exact",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tdtui' has no attribute {name!r}")
    return getattr(import_module(f"tdtui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


register_envs()
