"""The `policy` key: a second map, of arrows."""

import numpy as np
from numpy.typing import NDArray

from tdtui.errors import TdtuiError, quoted
from tdtui.world.actions import ARROWS
from tdtui.world.files.maptext import MapText
from tdtui.world.model import World


def read_policy(text: MapText, world: World) -> NDArray[np.int64]:
    """One bit for each arrow. Several arrows in a cell are equally likely."""
    if text.shape != world.shape:
        raise TdtuiError(
            "line {}: the policy is {}×{} and the map {}×{}. Give it a symbol for each cell.".format(
                text.rows[0].line, *text.shape, *world.shape
            )
        )
    policy = np.zeros(len(world.layout), np.int64)
    for state in np.flatnonzero(world.acts).tolist():
        row, col = world.position(state)
        actions, arrows = world.actions(state), text.rows[row].cells[col]
        drawn = set(actions) if actions[0].is_exit else {ARROWS.get(arrow) for arrow in arrows}
        if not drawn or not drawn <= set(actions):
            raise TdtuiError(
                f"{text.rows[row].place(col)}: the policy needs an arrow for cell ({row}, {col}), "
                f"not {quoted(arrows)}. Use {' '.join(action.arrow for action in actions)}, or ^ > v <."
            )
        policy[state] = sum(1 << index for index, action in enumerate(actions) if action in drawn)
    return policy
