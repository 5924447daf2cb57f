"""`tdtui [WORLD]`, `tdtui compare` and `tdtui edit`: the app."""

import os
from dataclasses import replace
from typing import Any

import click

from tdtui.cli import options
from tdtui.errors import TdtuiError
from tdtui.settings import SETTINGS

_start_options = options.together(
    click.option("--speed", metavar="N|max", help="Steps a second for play."),
    options.view_options,
    options.theme_options,
)


@click.command()
@options.world_argument("cliff")
@options.setting_options()
@options.world_options
@_start_options
def app(world: str, **flags: Any) -> None:
    """Open the app on a world or a saved run. The word `app` can be left out."""
    from tdtui.cli.launch import launch
    from tdtui.cli.opening import open_session
    from tdtui.runs.run import Compile

    launch(*open_session(world, flags, Compile.IN_BACKGROUND), flags)


@click.command()
@options.world_argument("cliff")
@options.setting_options(multiple=True)
@options.world_options
@_start_options
def compare(world: str, **flags: Any) -> None:
    """Open the app with two learners side by side.

    A setting given twice tells them apart: `-a sarsa -a q-learning`, which is the default,
    or `--alpha 0.1 --alpha 0.5`.
    """
    from tdtui.cli.launch import launch
    from tdtui.cli.opening import first_commands, session_of
    from tdtui.runs.run import Compile

    opened = options.open_world(world, flags)
    for setting in SETTINGS:
        if len(flags[setting.field]) > 2:
            raise TdtuiError(
                f"--{setting.name} is given more than twice, and there are two learners. Drop one."
            )
    if all(len(flags[setting.field]) < 2 for setting in SETTINGS):
        if flags["algorithm"]:
            raise TdtuiError(
                "nothing tells the two learners apart. Give one setting twice: `-a sarsa -a q-learning`."
            )
        flags["algorithm"] = ("sarsa", "q-learning")
    sides = [{s.field: flags[s.field][end] for s in SETTINGS if flags[s.field]} for end in (0, -1)]
    learners = [options.settings_from(opened, side) for side in sides]
    launch(session_of(opened, learners, flags, Compile.IN_BACKGROUND), first_commands(flags), flags)


@click.command()
@click.argument("file", required=False)
@options.setting_options()
@options.world_options
@options.theme_options
def edit(file: str | None, **flags: Any) -> None:
    """Draw a world. FILE is made when you first save, if it isn't there yet."""
    from tdtui.bundled import bundled_names
    from tdtui.cli.launch import launch
    from tdtui.cli.opening import session_of
    from tdtui.runs.run import Compile
    from tdtui.textfile import check_format, check_writable, user_path
    from tdtui.world.edits import check_editable
    from tdtui.world.files.parse import parse_world
    from tdtui.world.generate import STARTER
    from tdtui.world.load import cell_meanings

    if file and (
        file.lower() in bundled_names() or file.startswith("gym:") or os.path.lexists(user_path(file))
    ):
        world = options.open_world(file, flags)
        check_editable(world)
    else:
        path = user_path(file).absolute() if file else None
        if path:
            check_format(path, "toml")
            check_writable(path, overwrite=False)
        options.refuse_flags(["env_arg"], "in a new world. Leave it out.")
        cells = cell_meanings(flags["cell"])
        world = parse_world(STARTER, cells=cells, slip=flags["slip"], step_reward=flags["step_reward"])
        world = replace(world, path=path)
    launch(
        session_of(world, [options.settings_from(world, flags)], flags, Compile.IN_BACKGROUND),
        ["edit on"],
        flags,
    )
