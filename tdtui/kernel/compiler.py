"""Chooses the loop for a job: plain Python, the general compiled loop, or one specialised for the run.

All three give the same bits. A faster one is loaded or compiled only when the job is long enough to gain.
Compiling happens in a process of its own, so that the slower loop and the screen go on at full speed.
"""

import os
import pickle
import subprocess
import sys
import warnings
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from enum import Enum, auto
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from tdtui.errors import printable
from tdtui.jobs import SCIPY_LOADING, in_background
from tdtui.kernel import cache
from tdtui.kernel.data import Variant, with_arrays

Loop = Callable[..., Any]


class Compile(Enum):
    WHEN_WORTH_IT = auto()
    IN_BACKGROUND = auto()  # never wait: use a slower loop until the faster one is there
    AT_ONCE = auto()
    NEVER = auto()


class NotCompiled(RuntimeWarning):
    pass


class Worth(NamedTuple):
    """From how many seconds in the slower loop it pays to load a loop, to compile it, and to wait for that."""

    loading: float
    compiling: float
    waiting: float
    usual_step: float  # seconds, in the slower loop


GENERAL = Worth(loading=0.6, compiling=0.6, waiting=20, usual_step=4e-6)
SPECIALISED = Worth(loading=0.05, compiling=10, waiting=float("inf"), usual_step=1e-8)
# Its steps are whole runs. It spares each of them the way through Python.
MANY_RUNS = Worth(loading=0.03, compiling=0.2, waiting=float("inf"), usual_step=1.5e-4)
PATIENCE_S = 0.05  # A wait comes back this often, so that ctrl+c is heard.


def _emptied(array: Any) -> Any:
    """Of the same type, with nothing in it."""
    return np.zeros((0,) * array.ndim, array.dtype)


class Build:
    """One compiled loop, on its way from the sources through the cache into this process."""

    def __init__(
        self, entry: Loop, variant: Variant | None, arguments: tuple[object, ...], worth: Worth
    ) -> None:
        self.loop: Any = None
        self.worth = worth
        self._spent, self._a_step = 0.0, self.worth.usual_step  # seconds, in the slower loop
        self._request = entry, variant, tuple(with_arrays(each, _emptied) for each in arguments)
        self._is_cached: bool | None = None
        self._compiling: Future[None] | None = None
        self._loading: Future[None] | None = None
        self._starting = Lock()

    @property
    def is_under_way(self) -> bool:
        return any(each and not each.done() for each in (self._compiling, self._loading))

    def missed(self, steps: int, seconds: float) -> None:
        """A slower loop has run in its place."""
        self._spent += seconds
        # A short burst is mostly overhead, and one slow burst may be chance.
        if seconds > 0.0005:
            self._a_step = min(seconds / steps, 2 * self._a_step)

    def pursue(self, wanted: float, mode: Compile) -> None:
        """Take the next step towards the loop, if `wanted` more steps make that worth while."""
        ahead = wanted * self._a_step
        # AT_ONCE ignores measured times, so that tests and benchmarks know which loop they get.
        total = wanted * self.worth.usual_step if mode is Compile.AT_ONCE else self._spent + ahead
        if total < self.worth.loading:
            return
        with self._starting:
            if self._is_cached is None:
                self._is_cached = cache.is_whole(cache.folder_of(*self._request))
            if self._is_cached or mode is Compile.AT_ONCE:
                self._loading = self._loading or in_background(self._load)
            elif total >= self.worth.compiling:
                # On one core, the app's keys come first, and so does a command that may end before the compiler.
                gives_way = mode is Compile.IN_BACKGROUND or ahead < GENERAL.waiting
                self._compiling = self._compiling or in_background(lambda: self._compile(gives_way))
        if mode is Compile.AT_ONCE and self._loading:
            wait([self._loading])
        elif mode is Compile.WHEN_WORTH_IT and (self._loading or ahead >= self.worth.waiting):
            wait([each for each in (self._compiling, self._loading) if each], timeout=PATIENCE_S)

    def _compile(self, gives_way: bool) -> None:
        """If the command ends first, the process still finishes, and the next command gains."""
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        with suppress(OSError):
            subprocess.run(
                [sys.executable, "-P", "-c", "import tdtui.kernel.compiled as c; c.compile_into_cache()"],
                input=pickle.dumps((self._request, gives_way)),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment,
                process_group=0,  # So that ctrl+c doesn't reach it.
            )
        # If that has failed, loading compiles it here, or finds out why it can't.
        self._is_cached, self._spent = True, 0.0

    def _load(self) -> None:
        try:
            with SCIPY_LOADING:
                import scipy.linalg  # noqa: F401 (Numba would import it later, without the lock)
            from tdtui.kernel.compiled import compile_loop

            self.loop = compile_loop(*self._request)
        except Exception as error:  # Numba may be missing or broken in any way.
            cause = printable(str(error).strip().partition("\n")[0])[:100] or type(error).__name__
            _FAILURES.append(
                f"The loop could not be compiled ({cause}). The results are the same, but slower."
            )


_BUILDS: dict[tuple[Loop, Variant | None, bool], Build] = {}
_FAILURES: list[str] = []
_FIRST_TO_ASK = Lock()


def _build(entry: Loop, variant: Variant | None, arguments: tuple[object, ...], worth: Worth) -> Build:
    key = entry, variant, arguments[1] is None
    return _BUILDS.get(key) or _BUILDS.setdefault(key, Build(entry, variant, arguments, worth))


def fastest_loop(
    entry: Loop, mode: Compile, variant: Variant | None, arguments: tuple[object, ...], wanted: float
) -> tuple[Any, Build | None]:
    """The fastest form of `entry` at hand, or None for the plain one. And the build that would be faster still.

    `wanted` is how many steps are known to follow. With no `variant`, only the general loop will do.
    """
    if mode is Compile.NEVER:
        return None, None
    general = _build(entry, None, arguments, GENERAL)
    if general.loop is None:
        general.pursue(float("inf") if mode is Compile.AT_ONCE else wanted, mode)
        if mode is not Compile.IN_BACKGROUND and (failure := untold_failure()):
            warnings.warn(failure, NotCompiled, stacklevel=2)
    if general.loop is None or variant is None:
        return general.loop, general
    specialised = _build(entry, variant, arguments, SPECIALISED)
    if specialised.loop is None:
        specialised.pursue(wanted, mode)
    return specialised.loop or general.loop, specialised


def loop_for_many_runs(entry: Loop, arguments: tuple[object, ...], runs: int) -> Build:
    """It is wanted only once the general loop is there: a job too short for that one is too short for this."""
    build = _build(entry, None, arguments, MANY_RUNS)
    if build.loop is None and any(each.loop for each in list(_BUILDS.values())):
        build.pursue(runs, Compile.WHEN_WORTH_IT)
    return build


def untold_failure() -> str | None:
    """Why compiling has failed, if it has. Only the first to ask is told."""
    return _FAILURES[0] if _FAILURES and _FIRST_TO_ASK.acquire(blocking=False) else None


def is_compiling() -> bool:
    return any(build.is_under_way for build in list(_BUILDS.values()))
