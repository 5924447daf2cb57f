"""Small pieces of a saved run."""

from dataclasses import replace
from typing import Any

from tdtui.settings import SETTINGS, Policy, Settings


def require(condition: object) -> None:
    if not condition:
        raise ValueError("a saved run holds something that no run can")


def settings_record(settings: Settings) -> dict[str, str]:
    return {each.name: each.shown(settings) for each in SETTINGS}


def settings_from(record: Any) -> Settings:
    return replace(Settings().changed({**record, "policy": None}), policy=Policy(record["policy"]))
