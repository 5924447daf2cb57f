"""Flags that several subcommands share."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import click

from tdtui.errors import TdtuiError, at, quoted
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
        ]
    )(function)


def setting_options(multiple: bool = False) -> Callable[[F], F]:
    return together(
        click.option(
            *["-a"] * (setting.name == "algorithm"),
            f"--{setting.name}",
            multiple=multiple,
            metavar="NAME" if setting.name in ("algorithm", "policy") else "X",
            help=f"{setting.help}.",
        )
        for setting in SETTINGS
    )


def ascii_option(function: F) -> F:
    return click.option("--ascii", is_flag=True, help="Draw with ASCII characters only.")(function)


def open_world(source: str, flags: Mapping[str, Any]) -> "World":
    from tdtui.world.load import load_world

    cells = {}
    for given in flags["cell"]:
        symbol, equals, meaning = given.rpartition("=")
        if not (equals and symbol):
            raise TdtuiError(f"--cell {quoted(given)} needs a symbol and its meaning, as in `--cell T=hole`.")
        cells[symbol] = meaning
    return load_world(source, cells=cells, slip=flags["slip"], step_reward=flags["step_reward"])


def settings_from(world: "World", flags: Mapping[str, Any]) -> Settings:
    settings = world.settings
    for setting in SETTINGS:
        with at(f"--{setting.name}"):
            settings = settings.changed({setting.name: flags.get(setting.field)})
    return settings


def refuse_unused_policy(flags: Mapping[str, Any], settings: Iterable[Settings]) -> None:
    if flags["policy"] and all(each.algorithm.learns_q for each in settings):
        raise TdtuiError(
            "--policy is what TD(0) evaluates; the other algorithms learn their own. Add `-a td0`."
        )
