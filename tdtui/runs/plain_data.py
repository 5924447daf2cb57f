"""Arrays and tuples as JSON's own types, and back."""

import zlib
from base64 import b64decode, b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray


def require(condition: object) -> None:
    if not condition:
        raise ValueError("a saved run holds something that no run can")


def packed(array: NDArray[Any]) -> str:
    return b64encode(zlib.compress(array.astype(array.dtype.newbyteorder("<")).tobytes(), 1)).decode()


def unpacked(text: str, like: NDArray[Any]) -> NDArray[Any]:
    try:
        data = zlib.decompressobj().decompress(b64decode(text), like.nbytes + 1)
    except zlib.error:
        data = b""
    return np.frombuffer(data, like.dtype.newbyteorder("<")).astype(like.dtype).reshape(like.shape)


def as_data(value: Any) -> Any:
    """A named tuple keeps its names, so that the file doesn't depend on their order."""
    if isinstance(value, tuple):
        return {name: as_data(each) for name, each in value._asdict().items()}  # type: ignore[attr-defined]
    if isinstance(value, np.ndarray):
        return packed(value)
    return value.item() if isinstance(value, np.generic) else value


def from_data(data: Any, like: Any) -> Any:
    """The reverse of `as_data`, with the types and shapes of `like`."""
    if isinstance(like, tuple):
        return like._make(from_data(data[name], each) for name, each in like._asdict().items())  # type: ignore[attr-defined]
    return unpacked(data, like) if isinstance(like, np.ndarray) else type(like)(data)
