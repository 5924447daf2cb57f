"""A simulator for temporal-difference learning on gridworlds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tdtui.bundled import bundled_names
from tdtui.errors import TdtuiError
from tdtui.world.gym.registration import register_envs

if TYPE_CHECKING:
    from tdtui.drawing.export.table_picture import show
    from tdtui.exact.solver import Solution, solve
    from tdtui.experiments.experiment import experiment
    from tdtui.experiments.result import Result
    from tdtui.runs.run import Compile, Run
    from tdtui.runs.step import Step
    from tdtui.watching.block import watch
    from tdtui.watching.polling.checker import WrongUpdate
    from tdtui.watching.polling.env import CheckedEnv
    from tdtui.world.files.parse import parse_world
    from tdtui.world.gym.env import make
    from tdtui.world.load import load_world
    from tdtui.world.model import World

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
    "show",
    "solve",
    "watch",
]

# Imported on first use, so that each command loads only what it needs.
_HOMES = {
    "CheckedEnv": "watching.polling.env",
    "WrongUpdate": "watching.polling.checker",
    "watch": "watching.block",
    "Result": "experiments.result",
    "experiment": "experiments.experiment",
    "Compile": "runs.run",
    "Run": "runs.run",
    "Solution": "exact.solver",
    "Step": "runs.step",
    "World": "world.model",
    "load_world": "world.load",
    "make": "world.gym.env",
    "parse_world": "world.files.parse",
    "show": "drawing.export.table_picture",
    "solve": "exact.solver",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tdtui' has no attribute {name!r}")
    return getattr(import_module(f"tdtui.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


register_envs()
