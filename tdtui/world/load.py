"""Opening a world by bundled name or by path."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tdtui.errors import TdtuiError, at, quoted, suggestion
from tdtui.textfile import read_text
from tdtui.world.bundled import FOLDER, bundled_names
from tdtui.world.model import World
from tdtui.world.parse import parse_world

MOST_MEGABYTES = 10

WorldSource = World | str | os.PathLike[str]


def load_world(
    source: str | os.PathLike[str],
    *,
    cells: Mapping[str, str | float] | None = None,
    slip: float | str | None = None,
    step_reward: float | str | None = None,
) -> World:
    """Open a bundled world or a file. `./cliff` is a file even though `cliff` is bundled."""
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    name = source.lower().replace("_", "-") if isinstance(source, str) else None
    if name not in bundled_names() and not os.path.lexists(path):
        neighbours = [str(file) for file in path.parent.glob("*") if file.stem[:40] == path.stem]
        raise TdtuiError(
            f"{quoted(source)} is neither a file nor a bundled world. "
            + suggestion(source, [*filter(str.isprintable, neighbours), *bundled_names()])
        )
    with at(str(source)):
        if name in bundled_names():
            text = (FOLDER / f"{name}.toml").read_text(encoding="utf-8")
        else:
            text = read_text(path, MOST_MEGABYTES)
        world = parse_world(text, path.stem, cells=cells, slip=slip, step_reward=step_reward)
    flags = [f"--cell={symbol}={meaning}" for symbol, meaning in (cells or {}).items()]
    flags += [f"--{flag}={x}" for flag, x in (("slip", slip), ("step-reward", step_reward)) if x is not None]
    return replace(world, opened_as=(str(source), *flags))


def as_world(source: WorldSource) -> World:
    return source if isinstance(source, World) else load_world(source)
