"""Small pieces of a saved run."""

import zlib
from base64 import b64decode, b64encode
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdtui.quantities import fraction
from tdtui.settings import SETTINGS, Policy, Settings


def require(condition: object) -> None:
    if not condition:
        raise ValueError("a saved run holds something that no run can")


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


def packed(array: NDArray[Any]) -> str:
    return b64encode(zlib.compress(array.astype(array.dtype.newbyteorder("<")).tobytes(), 1)).decode()


def unpacked(text: str, like: NDArray[Any]) -> NDArray[Any]:
    try:
        data = zlib.decompressobj().decompress(b64decode(text), like.nbytes + 1)
    except zlib.error:
        data = b""
    return np.frombuffer(data, like.dtype.newbyteorder("<")).astype(like.dtype).reshape(like.shape)
