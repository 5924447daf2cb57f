"""Settings as plain data, and back."""

from dataclasses import replace
from typing import Any

from tdtui.quantities import fraction
from tdtui.settings import SETTINGS, Policy, Settings


def settings_record(settings: Settings) -> dict[str, str]:
    return {each.name: each.shown(settings) for each in SETTINGS} | {
        "control-epsilon": str(settings.control_epsilon)
    }


def settings_from(record: Any) -> Settings:
    given = {name: value for name, value in record.items() if name not in ("policy", "control-epsilon")}
    return replace(
        Settings().changed(given),
        policy=Policy(record["policy"]),
        control_epsilon=fraction(record["control-epsilon"], "epsilon"),
    )
