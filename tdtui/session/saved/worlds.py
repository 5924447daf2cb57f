"""A world as plain data, and back. No text is kept to be read again, so a later reader can't change a saved run."""

from dataclasses import replace
from typing import Any

import numpy as np

from tdtui.quantities import whole
from tdtui.runs.plain_data import packed, require, unpacked
from tdtui.session.saved.settings import settings_from, settings_record
from tdtui.world.cells import cell_keys
from tdtui.world.edits import all_actions, rules_of
from tdtui.world.files.keys import WORLD_KEYS, Table
from tdtui.world.files.maptext import MOST_CELLS
from tdtui.world.files.parse import world_from
from tdtui.world.model import Overrides, World
from tdtui.world.table import own_numbering, table_world


def world_record(world: World) -> dict[str, Any]:
    if world.imported:
        table, starts = own_numbering(world.imported)
        is_taxi = bool(world.imported.slices)
        return {
            "name": world.name,
            "P": table,
            "starts": starts,
            "max_steps": world.max_steps,
            "taxi": is_taxi,
        }
    cells = {
        cell.symbol: {key: value for key, value in cell_keys(cell).items() if value is not None}
        for cell in world.cells_used
    }
    keys = {"name": world.name, "description": world.description, "number_cells": world.number_kind}
    return {
        "keys": keys | rules_of(world) | {"cells": cells},
        "shape": world.shape,
        "symbols": [cell.symbol for cell in world.legend],
        "layout": packed(world.layout),
        "policy": None if world.policy is None else packed(world.policy),
        "settings": settings_record(world.settings),
        "env_moves": list(map(str, world.env_moves)),
    }


def world_of(record: Any) -> World:
    if "P" in record:
        limit = whole(record["max_steps"], "max_steps", 1)
        return table_world(record["name"], record["P"], record["starts"], limit, bool(record["taxi"]))
    rows, columns = (whole(side, "a side", 1) for side in record["shape"])
    require(rows * columns <= MOST_CELLS)
    layout = unpacked(record["layout"], np.zeros((rows, columns), np.int32))
    keys = record["keys"] | {"map": np.array(record["symbols"], object)[layout].tolist()}
    world = world_from(Table(keys, WORLD_KEYS, ""), "World", Overrides())
    policy = None
    if record["policy"] is not None:
        policy = unpacked(record["policy"], np.zeros(rows * columns, np.int64)) & all_actions(world)
        require(((policy > 0) == world.acts).all())
    env_moves = tuple(
        move for name in dict.fromkeys(record["env_moves"]) for move in world.moves if str(move) == name
    )
    return replace(world, policy=policy, settings=settings_from(record["settings"]), env_moves=env_moves)
