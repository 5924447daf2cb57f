"""A seed's endless row of random draws, readable from any place in it."""

from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray


def _halves(words: NDArray[np.uint64]) -> NDArray[np.uint32]:
    return words.astype("<u8", copy=False).view("<u4")


def first_draws(seeds: Sequence[int], count: int) -> NDArray[np.uint32]:
    """A row for each seed, with at least `count` of the first draws of its RandomStream."""
    words = np.empty((len(seeds), count // 2 + 1), np.uint64)
    for row, seed in zip(words, seeds, strict=True):
        row[:] = np.random.PCG64(seed).random_raw(len(row))
    return _halves(words)


class RandomStream:
    """Draw 2n is the low half of the generator's word n, and draw 2n + 1 its high half.

    NumPy promises to keep the raw words of a bit generator the same from release to release.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._first = 0
        self._block: NDArray[np.uint32] = np.zeros(0, np.uint32)

    @cached_property
    def _generator(self) -> tuple["np.random.PCG64", Any]:
        """Made on first use: numpy.random takes a while to import."""
        generator = np.random.PCG64(self._seed)
        return generator, generator.state

    def read(self, first: int, at_least: int, block: int) -> NDArray[np.uint32]:
        """Draws from `first` on. When too few are at hand, `block` more are made."""
        if not self._first <= first <= self._first + len(self._block) - at_least:
            generator, origin = self._generator
            generator.state = origin
            words = generator.advance(first // 2).random_raw((block + at_least) // 2 + 1)
            self._block = _halves(words)
            self._first = first - first % 2
        return self._block[first - self._first :]


@cache
def normal_quantiles() -> NDArray[np.float64]:
    """A draw's high 16 bits pick one. A table gives the same bits compiled or not, which log and cos might not."""
    from statistics import NormalDist

    return np.array([NormalDist().inv_cdf((index + 0.5) / 2**16) for index in range(2**16)]).round(9)
