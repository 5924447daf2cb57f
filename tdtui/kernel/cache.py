"""Where compiled loops are kept: a folder for each, named after all that its code depends on.

Numba's own cache overlooks edits to the functions that an entry point calls, and trusts its files, although
damaged machine code would crash Python. So the name has a hash of the sources, and the folder a checksum.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from tdtui.kernel.data import Variant

T = TypeVar("T")
_PACKAGE = Path(__file__).parents[1]
_SOURCES = [*sorted(_PACKAGE.glob("algorithms/**/*.py")), *sorted(_PACKAGE.glob("kernel/**/*.py"))]
_SOURCES += [_PACKAGE / "world" / "events.py", _PACKAGE / "world" / "mdp.py"]


# Taken as the sources are imported, so that it describes the code in memory even if they are edited later.
_IN_MEMORY = sha256(b"".join(path.read_bytes() for path in _SOURCES)).hexdigest()


@cache
def _root() -> Path:
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(chosen).absolute()
    if os.access(_PACKAGE, os.W_OK):
        return _PACKAGE / "__pycache__"
    return Path(os.path.expanduser(os.environ.get("XDG_CACHE_HOME") or "~/.cache"), "tdtui")  # noqa: PTH111


def folder_of(entry: Callable[..., object], variant: Variant | None, arguments: tuple[object, ...]) -> Path:
    """The second of the loop's `arguments` is the memory."""
    numba = find_spec("numba")
    # Numba compiles again after it, or the file of the entry point, has been touched.
    source = _PACKAGE / "kernel" / "compiled.py" if variant else Path(entry.__code__.co_filename)
    files = [source, Path(numba.origin if numba and numba.origin else __file__)]
    stamps = [(str(path), path.stat().st_mtime_ns) for path in files]
    about = f"{_IN_MEMORY} {sys.version} {stamps} {variant} {arguments[1] is None}"
    return _root() / f"loop-{sha256(about.encode()).hexdigest()[:20]}"


def _checksum(folder: Path) -> bytes:
    return sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.nb[ic]")))).digest()


def is_whole(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / "checksum").read_bytes() == _checksum(folder)
    return False


def through_cache(folder: Path, build: Callable[[str | None], T]) -> T:
    """`build` loads from the folder that it is given, or compiles into it. A new folder appears whole."""
    if is_whole(folder):
        before, loop = _checksum(folder), build(str(folder))
        with suppress(OSError):
            if (after := _checksum(folder)) != before:  # Another processor shares the folder.
                (folder / "checksum").write_bytes(after)
        return loop
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "loop")
            loop = build(str(draft))
            (draft / "checksum").write_bytes(_checksum(draft))
            with suppress(OSError):  # Another process may have got there first.
                if not is_whole(folder):
                    shutil.rmtree(folder, ignore_errors=True)
                    draft.rename(folder)
            return loop
    except OSError:  # The cache is read-only or full.
        return build(None)
