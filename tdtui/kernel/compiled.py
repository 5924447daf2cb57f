"""Compiles the kernel's own functions with Numba. No other module imports Numba."""

import inspect
import sys
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import overload, register_jitable

from tdtui import kernel
from tdtui.algorithms import rules, variant_rules
from tdtui.kernel import choice, loop, remember, watch
from tdtui.kernel import tables as learn
from tdtui.kernel.data import Method

# The kernel allocates nothing, so it can do without reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INLINED = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
_FINGERPRINT = sha256(kernel.FINGERPRINT.encode() + Path(__file__).read_bytes()).hexdigest()[:16]

# Single instructions, which Python has no way to spell.
_INSTRUCTIONS: dict[object, Callable[..., Any]] = {
    choice.lowest_bit: lambda bits: lambda bits: trailing_zeros(bits),
    choice.remainder: lambda draw, count: lambda draw, count: np.int64(np.uint32(draw) % np.uint32(count)),
}

for _module in (rules, variant_rules, choice, learn, remember, watch, loop):
    for _, _function in inspect.getmembers(_module, inspect.isfunction):
        if _function.__module__ != _module.__name__:
            continue
        if _function in _INSTRUCTIONS:
            overload(_function, jit_options=_INLINED, strict=False)(_INSTRUCTIONS[_function])
        else:
            register_jitable(**_INLINED)(_function)


def compile_loop(method: Method, arguments: tuple[object, ...]) -> Any:
    """`take_steps` for this method, and for arguments of the same types as these."""
    constants: Any = tuple(method)

    def entry(*arguments: Any) -> Any:
        return loop.take_steps(Method(*constants), *arguments, None)  # type: ignore[call-arg]

    signature = (numba.typeof(arguments),)
    # Numba's cache overlooks edits to the functions that `entry` calls, but it files code under this name.
    # A name for each variant also keeps two processes from writing different code to one file.
    variant = sha256(f"{constants} {signature}".encode()).hexdigest()[:16]
    entry.__qualname__ = f"loop_{_FINGERPRINT}_{variant}"
    try:
        return _cached(entry, signature)
    except Exception:  # The cache may be read-only or full. A real fault raises again below.
        return numba.njit([signature], nogil=True, **_OPTIONS)(entry)


def _cached(entry: Callable[..., Any], signature: tuple[object, ...]) -> Any:
    """Numba trusts its cache, and damaged machine code would crash Python. So a checksum is kept beside it."""
    loop = numba.njit(cache=True, nogil=True, **_OPTIONS)(entry)
    folder, tag = Path(loop.stats.cache_path), "py{}{}".format(*sys.version_info)
    seal = folder / f"{entry.__qualname__}.{tag}.sha256"

    def files() -> list[Path]:
        return sorted(folder.glob(f"*{entry.__qualname__}*.{tag}*.nb[ic]"))

    def checksum() -> bytes:
        return sha256(b"".join(path.read_bytes() for path in files())).digest()

    if not seal.exists() or seal.read_bytes() != checksum():
        for path in files():
            path.unlink(missing_ok=True)
    loop.compile(signature)
    loop.disable_compile()
    if loop.stats.cache_misses:
        seal.write_bytes(checksum())
    return loop
