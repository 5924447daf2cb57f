"""Opening a world: by bundled name, by path, or from Gymnasium."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from tdtui.bundled import FOLDER, bundled_names
from tdtui.errors import TdtuiError, at, look_up, quoted, suggestion
from tdtui.textfile import read_text, user_path
from tdtui.world.files.parse import parse_world
from tdtui.world.model import Overrides, World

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
        from tdtui.world.gym.importing import import_named

        with at(str(source)):
            imported = import_named(str(source)[4:])
            if imported.imported and overrides != Overrides():
                raise TdtuiError(
                    "this env has its own dynamics, which --cell, --slip and --step-reward can't change."
                )
            if overrides != Overrides():
                changed = parse_world(imported.text, **vars(overrides))
                imported = replace(changed, env_moves=imported.env_moves, max_steps=imported.max_steps)
        return replace(imported, source=str(source))
    if name in bundled_names():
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
    from tdtui.world.gym.importing import import_env

    return import_env(source)


def split_flags(words: Sequence[str]) -> tuple[str, Overrides]:
    """The words of a `world` command: a name or a path, then any of --cell, --slip and --step-reward."""
    first = next((index for index, word in enumerate(words) if word.startswith("--")), len(words))
    parts = [
        part for word in words[first:] for part in (word.split("=", 1) if word.startswith("--") else [word])
    ]
    if len(parts) % 2:
        raise TdtuiError("give each flag a value, as in `--slip 0.2` or `--cell T=hole`.")
    given: dict[str, list[str]] = {"--cell": [], "--slip": [], "--step-reward": []}
    for flag, value in zip(parts[::2], parts[1::2], strict=True):
        look_up(flag, given, "flag").append(value)
    slip, step_reward = (next(reversed(given[flag]), None) for flag in ("--slip", "--step-reward"))
    return " ".join(words[:first]), Overrides(cell_meanings(given["--cell"]), slip, step_reward)


def cell_meanings(flags: Sequence[str]) -> dict[str, str | float]:
    for flag in flags:
        if "=" not in flag[1:]:
            raise TdtuiError(f"--cell {quoted(flag)} needs a symbol and its meaning, as in `--cell T=hole`.")
    return {symbol: meaning for symbol, _, meaning in (flag.rpartition("=") for flag in flags)}
