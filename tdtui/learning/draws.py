"""A seed's endless row of random draws, readable from any place in it."""

import numpy as np
from numpy.typing import NDArray


class Draws:
    """Draw 2n is the low half of the generator's word n, and draw 2n + 1 its high half.

    NumPy promises to keep the raw words of a bit generator the same from release to release.
    """

    def __init__(self, seed: int) -> None:
        self._generator = np.random.PCG64(seed)
        self._origin = self._generator.state
        self._first = 0
        self._block: NDArray[np.uint32] = np.zeros(0, np.uint32)

    def read(self, first: int, at_least: int, block: int) -> NDArray[np.uint32]:
        """Draws from `first` on. When too few are at hand, `block` more are made."""
        if not self._first <= first <= self._first + len(self._block) - at_least:
            self._generator.state = self._origin
            self._generator.advance(first // 2)
            words = self._generator.random_raw((block + at_least) // 2 + 1)
            self._block = words.astype("<u8", copy=False).view("<u4")
            self._first = first - first % 2
        return self._block[first - self._first :]
