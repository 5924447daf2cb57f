"""The learning curve. Full speed ends millions of episodes a second, so later ones are kept in buckets."""

from dataclasses import dataclass

import numpy as np

from tdtui.kernel.data import Episode, Log
from tdtui.world.mdp import Floats, Ints

# Episodes stand alone up to twice this number; from there on, each doubling gets this many buckets.
BUCKETS_A_DOUBLING = 1024
BUCKET_ENDS = np.concatenate(
    [
        np.arange(1, BUCKETS_A_DOUBLING + 1),
        (np.arange(BUCKETS_A_DOUBLING + 1, 2 * BUCKETS_A_DOUBLING + 1) << np.arange(40)[:, None]).ravel(),
    ]
)


@dataclass(frozen=True, eq=False)
class Curve:
    """For each bucket of episodes: its last episode, and its mean undiscounted return and length."""

    episodes: Ints
    returns: Floats
    lengths: Floats


def curve_of(log: Log, episode: Episode) -> Curve:
    full = episode.bucket
    ends, returns, steps = log.bucket_ends[:full], log.bucket_returns[:full], log.bucket_steps[:full]
    if full and ends[-1] < episode.finished:
        ends = np.append(ends, episode.finished)
        returns = np.append(returns, episode.bucket_return)
        steps = np.append(steps, episode.began)
    sizes = np.diff(ends, prepend=0)
    return Curve(ends, returns / sizes, np.diff(steps, prepend=0) / sizes)
