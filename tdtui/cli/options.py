"""Flags that several subcommands share."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tdtui.errors import TdtuiError, at
from tdtui.quantities import whole
from tdtui.settings import SETTINGS, Settings

if TYPE_CHECKING:
    from tdtui.world.model import World

F = TypeVar("F", bound=Callable[..., Any])
Flags = dict[str, Any]


def together(options: Iterable[Callable[[F], F]]) -> Callable[[F], F]:
    listed = list(options)

    def decorate(function: F) -> F:
        for option in reversed(listed):
            function = option(function)
        return function

    return decorate


def world_options(function: F) -> F:
    return together(
        [
            click.option(
                "--cell", multiple=True, metavar="SYMBOL=KIND", help="What a symbol is: a kind, or a reward."
            ),
            click.option("--slip", metavar="P", help="Chance that a move slips."),
            click.option("--step-reward", metavar="R", help="Reward for a move."),
            click.option(
                "--env-arg", multiple=True, metavar="NAME=VALUE", help="An argument for a gym: env."
            ),
        ]
    )(function)


def _only_one(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    if len(set(values)) > 1:
        raise TdtuiError(
            f"{option.opts[-1]} is given twice. Give it once, or use `tdtui compare` or `tdtui experiment`."
        )
    return values[0] if values else None


def setting_options(multiple: bool = False) -> Callable[[F], F]:
    return together(
        click.option(
            *["-a"] * (setting.name == "algorithm"),
            f"--{setting.name}",
            setting.field,
            multiple=True,
            callback=None if multiple else _only_one,
            metavar="NAME" if setting.name in ("algorithm", "policy") else "X",
            help=f"{setting.help}.",
        )
        for setting in SETTINGS
    )


def ascii_option(function: F) -> F:
    return click.option("--ascii", is_flag=True, help="Draw with ASCII characters only.")(function)


def force_option(function: F) -> F:
    return click.option("--force", is_flag=True, help="Replace files that are there.")(function)


def look_options(function: F) -> F:
    themes = click.Choice(["dark", "light"], case_sensitive=False)
    return click.option("--theme", type=themes, default="dark")(ascii_option(function))


def view_options(function: F) -> F:
    view = click.option(
        "--view", metavar="NAME", help="v, q, arrows, visits, lookahead, traces, exact or error."
    )
    do = click.option(
        "--do", metavar="COMMANDS", default="", help='Commands to run, as in "episode 50; view q".'
    )
    return view(do(function))


def open_world(source: str, flags: Mapping[str, Any]) -> "World":
    from tdtui.world.load import cell_meanings, load_world

    cells = cell_meanings(flags["cell"])
    if flags["env_arg"] and not source.lower().startswith("gym:"):
        raise TdtuiError("--env-arg is for Gymnasium's envs. Name one, as in `gym:FrozenLake-v1`.")
    return load_world(
        ",".join([source, *flags["env_arg"]]),
        cells=cells,
        slip=flags["slip"],
        step_reward=flags["step_reward"],
    )


def settings_from(world: "World", flags: Mapping[str, Any]) -> Settings:
    given = {setting: flags[setting.field] for setting in SETTINGS if flags.get(setting.field) is not None}
    for setting, value in given.items():
        with at(f"--{setting.name}"):
            setting.parse(value)
    return world.settings.changed({setting.name: value for setting, value in given.items()})


def sides(text: str, most: int) -> tuple[int, int]:
    """`12x8`, or `8` for a square."""
    first, *others = (
        whole(side, "each side of --size", 1, most) for side in re.split("[xX×,]", text, maxsplit=1)
    )
    return first, (others or [first])[0]


def refuse_unused_policy(flags: Mapping[str, Any], settings: Iterable[Settings]) -> None:
    if flags["policy"] and all(each.algorithm.learns_q for each in settings):
        raise TdtuiError(
            "--policy is what TD(0) evaluates; the other algorithms learn their own. Add `-a td0`."
        )
