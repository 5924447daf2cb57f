"""Which states the agent can get to, and how soon."""

import numpy as np

from tdtui.world import events
from tdtui.world.mdp import Flags, Floats, Mdp


def fewest_steps(mdp: Mdp, taken: Flags) -> Floats:
    """For each state, the fewest steps from a start until the agent can act there. ∞ if it never can.

    `taken` says which [state, action] it may choose.
    """
    goes_on = taken[:, :, None] & (mdp.probability > 0) & (mdp.events & events.TERMINATED == 0)
    width = goes_on[0].size
    # An outcome that can't happen leads to a start, which has been reached already.
    landings = np.where(goes_on, mdp.next_state, mdp.starts[0]).ravel().data
    steps = dict.fromkeys(mdp.starts.tolist(), 0)
    queue = list(steps)
    for state in queue:
        for landing in landings[state * width : (state + 1) * width]:
            if landing not in steps:
                steps[landing] = steps[state] + 1
                queue.append(landing)
    found = np.full(len(taken), np.inf)
    found[queue] = list(steps.values())
    return found


def possible_outcomes(mdp: Mdp, taken: Flags, states: Flags) -> Flags:
    """[state, action, course]: what can happen in these states."""
    return (taken & states[:, None])[:, :, None] & (mdp.probability > 0)


def with_endings(mdp: Mdp, states: Flags) -> tuple[Flags, bool]:
    """These states and the terminals next to them, and whether an episode can end in any of them."""
    endings = possible_outcomes(mdp, mdp.available, states) & (mdp.events & events.TERMINATED > 0)
    reached = states.copy()
    reached[mdp.next_state[endings]] = True
    return reached, bool(endings.any())
