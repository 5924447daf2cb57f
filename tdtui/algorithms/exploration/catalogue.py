"""Every way of exploring: the `EXPLORATION` of each file in this folder."""

from importlib import import_module
from pathlib import Path
from typing import Any

from tdtui.algorithms.exploration.record import Behaviour, Exploration, Table


def records_in(folder: Path, package: str, variable: str) -> dict[str, Any]:
    """By name, the value of `variable` in each file that sets it."""
    files = (path for path in sorted(folder.glob("*.py")) if f"\n{variable} = " in path.read_text("utf-8"))
    records = (getattr(import_module(f"{package}.{path.stem}"), variable) for path in files)
    return {record.name: record for record in sorted(records, key=lambda record: record.order)}


EXPLORATIONS: dict[str, Exploration] = records_in(
    Path(__file__).parent, "tdtui.algorithms.exploration", "EXPLORATION"
)
WAYS = tuple(EXPLORATIONS.values())


def choose(behaviour: Behaviour, Q: Table, s: int, greedy: int, actions: int, draw: int) -> tuple[int, int]:
    return WAYS[behaviour.way].choose(behaviour.level, Q, s, greedy, actions, draw)


def mean_value(behaviour: Behaviour, Q: Table, s: int) -> float:
    """The mean of Q(s,·), with each action weighted by the chance that the agent takes it."""
    return WAYS[behaviour.way].mean_value(behaviour.level, Q, s)
