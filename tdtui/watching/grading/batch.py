"""Grades many submissions, on all the cores."""

import os
import re
import signal
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from tdtui.errors import TdtuiError, printable
from tdtui.jobs import Job, awaited
from tdtui.watching.grading.submission import Grade, Rules, grade

_ENDINGS = (".py", ".ipynb")
_IMPORT = re.compile(r"^\W*(?:from|import) +(\w+)", re.M)


def _programs_in(folder: Path) -> list[Path]:
    def is_submission(path: Path) -> bool:
        is_hidden = any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
        return path.suffix.lower() in _ENDINGS and not is_hidden and not path.name.startswith("test_")

    found = sorted(path for path in folder.rglob("*") if path.is_file() and is_submission(path))
    # In a student's own folder, a module that another file imports is a part of that submission.
    imported = {
        path.with_name(f"{name}.py")
        for path in found
        for name in _IMPORT.findall(path.read_text("latin-1"))
        if name != path.stem
    }
    found = [path for path in found if path not in imported or path.parent == folder]
    if not found:
        raise TdtuiError(f"{printable(str(folder))} holds no .py or .ipynb file. Name the submissions.")
    return found


def folders_without_a_program(paths: Iterable[Path], submissions: Iterable[Path]) -> list[Path]:
    """Those directly inside these folders. They may belong to students who handed in another kind of file."""
    used = {folder for path in submissions for folder in path.parents}
    inside = (each for path in paths if path.is_dir() for each in sorted(path.iterdir()))
    return [
        each
        for each in inside
        if each.is_dir() and not each.name.startswith((".", "__")) and each.resolve() not in used
    ]


def submissions_in(paths: Iterable[Path]) -> dict[str, Path]:
    """By name. That is the part of the path that tells it from the others: `alice` for `week3/alice/td.py`."""
    files: dict[Path, None] = {}
    for path in paths:
        if not path.exists():
            raise TdtuiError(f"there is no {printable(str(path))}. Name the submissions, or their folder.")
        for each in _programs_in(path) if path.is_dir() else [path]:
            files[each.parent.resolve() / each.name] = None
    top = os.path.commonpath([path.parent for path in files])
    whole = [path.relative_to(top) for path in files]
    choices: list[Sequence[Path]] = [
        [path.parent for path in whole],
        [path.with_suffix("") for path in whole],
    ]
    for names in choices:
        if all(name.parts for name in names) and len({str(name).casefold() for name in names}) == len(files):
            return {name.as_posix(): path for name, path in zip(names, files, strict=True)}
    return {name.as_posix(): path for name, path in zip(whole, files, strict=True)}


def _ignore_interruptions() -> None:
    """The command itself stops on ctrl+c. A worker finishes its submission, and so leaves no process behind."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def grading(submissions: dict[str, Path], rules: Rules, grades: dict[str, Grade]) -> Job[None]:
    """Puts each result into `grades`, in order."""
    if len(submissions) == 1:
        grades |= {name: grade(path, rules) for name, path in submissions.items()}
        return
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    pool = ProcessPoolExecutor(min(cores, len(submissions), 32), get_context("spawn"), _ignore_interruptions)
    try:
        futures = {name: pool.submit(grade, path, rules) for name, path in submissions.items()}
        for name, future in futures.items():
            grades[name] = yield from awaited(future, 0.05)
    finally:
        pool.shutdown(cancel_futures=True)
