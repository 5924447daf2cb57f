"""Opening a world: by bundled name, by path, or from Gymnasium."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tdtui.errors import TdtuiError, at, quoted, suggestion
from tdtui.textfile import read_text, user_path
from tdtui.world.bundled import FOLDER, bundled_names
from tdtui.world.model import Overrides, World
from tdtui.world.parse import parse_world

if TYPE_CHECKING:
    import gymnasium

MOST_MEGABYTES = 10

WorldSource: TypeAlias = "World | str | os.PathLike[str] | gymnasium.Env[Any, Any]"


def load_world(
    source: str | os.PathLike[str],
    *,
    cells: Mapping[str, str | float] | None = None,
    slip: float | str | None = None,
    step_reward: float | str | None = None,
) -> World:
    """Open a bundled world, a file, or `gym:ID`. `./cliff` is a file even though `cliff` is bundled."""
    name = source.lower().replace("_", "-") if isinstance(source, str) else ""
    overrides = Overrides(dict(cells or {}), slip, step_reward)
    path = None
    if name.startswith("gym:"):
        from tdtui.world.gym import import_named

        with at(str(source)):
            imported = import_named(str(source)[4:])
            if imported.imported and overrides != Overrides():
                raise TdtuiError(
                    "this env has its own dynamics, which --cell, --slip and --step-reward can't change."
                )
        text = imported.text
        if imported.imported or overrides == Overrides():
            return replace(imported, source=str(source))
    elif name in bundled_names():
        text = (FOLDER / f"{name}.toml").read_text(encoding="utf-8")
    else:
        path = _existing(source)
        with at(str(source)):
            text = read_text(path, MOST_MEGABYTES)
    with at(str(source)):
        world = parse_world(text, path.stem if path and name != "-" else "World", **vars(overrides))
    return replace(world, path=path and path.absolute() if name != "-" else None, source=str(source))


def _existing(source: str | os.PathLike[str]) -> Path:
    path = user_path(source)
    if source != "-" and not os.path.lexists(path):
        try:
            neighbours = [
                str(file) for file in path.parent.iterdir() if file.stem.lower() == path.stem.lower()
            ]
        except (OSError, ValueError):
            neighbours = []
        names = [*filter(str.isprintable, neighbours), *bundled_names()]
        raise TdtuiError(
            f"{quoted(source)} is neither a file nor a bundled world. {suggestion(source, names)}"
        )
    return path


def as_world(source: WorldSource) -> World:
    if isinstance(source, World):
        return source
    if isinstance(source, str | os.PathLike):
        return load_world(source)
    from tdtui.world.gym import import_env

    return import_env(source)
