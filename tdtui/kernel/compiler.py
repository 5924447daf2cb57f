"""Chooses between the plain loop and the compiled one. Both give the same bits."""

import warnings
from concurrent.futures import Future, wait
from enum import Enum, auto
from threading import Lock
from typing import Any

from tdtui.errors import printable
from tdtui.jobs import SCIPY_LOADING, in_background
from tdtui.kernel.data import Method

# The plain loop takes about this many steps in the time that it takes to load Numba.
WORTH_COMPILING = 100_000

_LOOPS: dict[tuple[Method, bool], Future[Any]] = {}
_STARTING = Lock()
_FAILURES: list[str] = []
_FIRST_TO_ASK = Lock()


class NotCompiled(RuntimeWarning):
    pass


class Compile(Enum):
    WHEN_WORTH_IT = auto()
    IN_BACKGROUND = auto()  # never wait: use the plain loop until the compiled one is there
    AT_ONCE = auto()
    NEVER = auto()


def prepare(method: Method, arguments: tuple[object, ...]) -> Future[Any]:
    """Start compiling the loop for these arguments, the last of which is the Watch."""

    def build() -> Any:
        try:
            with SCIPY_LOADING:
                import scipy.linalg  # noqa: F401 (Numba would import it later, without the lock)
            from tdtui.kernel.compiled import compile_loop

            return compile_loop(method, arguments)
        except Exception as error:  # Numba may be missing or broken in any way.
            cause = printable(str(error).strip().partition("\n")[0])[:100] or type(error).__name__
            _FAILURES.append(
                f"The loop could not be compiled ({cause}). The results are the same, but slower."
            )
            return None

    key = method, arguments[-1] is not None
    with _STARTING:
        if key not in _LOOPS:
            _LOOPS[key] = in_background(build)
    return _LOOPS[key]


def untold_failure() -> str | None:
    """Why compiling has failed, if it has. Only the first to ask is told."""
    return _FAILURES[0] if _FAILURES and _FIRST_TO_ASK.acquire(blocking=False) else None


def is_compiling() -> bool:
    return not all(loop.done() for loop in list(_LOOPS.values()))


def compiled_loop(mode: Compile, method: Method, arguments: tuple[object, ...], steps: int) -> Any:
    """The compiled loop, or None for now. `steps` is how many are known to be wanted in all."""
    if mode is Compile.NEVER:
        return None
    loop = _LOOPS.get((method, arguments[-1] is not None))
    if loop is None or not loop.done():
        if mode is not Compile.AT_ONCE and steps < (
            2_000 if mode is Compile.IN_BACKGROUND else WORTH_COMPILING
        ):
            return None
        loop = prepare(method, arguments)
        if mode is not Compile.IN_BACKGROUND:
            # Leave the compiler the interpreter, but come back now and then, so that ctrl+c is heard.
            wait([loop], timeout=None if mode is Compile.AT_ONCE else 0.05)
    if mode is not Compile.IN_BACKGROUND and (failure := untold_failure()):
        warnings.warn(failure, NotCompiled, stacklevel=2)
    return loop.result() if loop.done() else None
