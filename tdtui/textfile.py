"""Reading and writing users' text files."""

import os
import re
import shlex
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from tdtui.bundled import FOLDER
from tdtui.errors import TdtuiError, at, printable

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch


# What the end of a name promises. Any other ending, such as `.txt`, promises nothing.
_FORMATS = {
    ending: name
    for name, endings in {
        "CSV": "csv",
        "TOML": "toml",
        "Markdown": "md markdown",
        "SVG": "svg",
        "PNG": "png",
        "PDF": "pdf",
        "GIF": "gif",
        "HTML": "html htm",
        "JSON": "json",
        "a saved run": "tdtui",
        "another format": "doc docx odt rtf tex xml xls xlsx ods tsv npy npz mat h5 pkl parquet yaml yml "
        "ipynb py jpg jpeg eps pptx zip gz",
    }.items()
    for ending in endings.split()
}


def _decoded(path: Path, most_megabytes: int) -> "CharsetMatch":
    from charset_normalizer import from_bytes

    limit = most_megabytes * 1_000_000
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise TdtuiError(f"cannot read it: {_cause(error)}. Give the path of a text file.") from None
    if len(data) > limit:
        raise TdtuiError(f"the file is over the limit of {most_megabytes} MB. Use a smaller one.")
    # Maps are short and mostly punctuation, so how much a reading looks like language says nothing.
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    text = max(readings, key=lambda reading: reading.encoding, default=None)  # UTF before cp1252
    if text is None or "\0" in str(text):
        raise TdtuiError("this is not a text file. Save it as plain text or CSV, in UTF-8.")
    return text


def read_text(path: Path, most_megabytes: int) -> str:
    """The file's text, with `\\n` line ends. The path `-` is standard input."""
    return str(_decoded(path, most_megabytes)).replace("\r\n", "\n").replace("\r", "\n")


def encoded_like(path: Path, text: str, most_megabytes: int) -> bytes:
    """`text` with the line ends of the file at `path`, and in its encoding if that has the characters."""
    with suppress(TdtuiError, UnicodeEncodeError):
        old = _decoded(path, most_megabytes)
        if line_end := re.search(r"\r\n?|\n", str(old)):
            text = text.replace("\n", line_end[0])
        return text.encode("utf_8_sig" if old.bom and old.encoding == "utf_8" else old.encoding)
    return text.encode()


def as_pasted(text: str) -> str:
    """Without what copying from a web page adds: no-break spaces, and a Markdown fence around it."""
    if "```" in text:
        text = re.sub(r"(?m)^```\w*[ \t]*$", "", text)
    return text.replace("\xa0", " ")


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


def user_path(name: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def is_same_file(first: Path, second: Path) -> bool:
    with suppress(OSError, ValueError):
        return first.samefile(second)
    # Windows and macOS don't tell capitals from small letters.
    return os.path.realpath(first).casefold() == os.path.realpath(second).casefold()


def is_read_only(path: Path) -> bool:
    return path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222)


def check_format(path: Path, ending: str, *also: str) -> None:
    """Refuse a name that promises another format than that of `ending`."""
    promised = _FORMATS.get(path.suffix[1:].lower())
    if promised and promised not in map(_FORMATS.get, (ending, *also)):
        what = _FORMATS.get(ending, "plain text")
        raise TdtuiError(
            f"{printable(str(path))}: this would be {what}, not {printable(path.suffix)}. End the name with .{ending}."
        )


def command_to_open(path: Path) -> str:
    """As the user's shell needs it. A bare name could be taken for a subcommand or a bundled world."""
    name = str(path) if path.suffix and not str(path).startswith("-") else os.path.join(os.curdir, path)  # noqa: PTH118 (Path drops the dot)
    if sys.platform != "win32":
        return f"tdtui {shlex.quote(name)}"
    return f"tdtui {name}" if re.fullmatch(r"[\w.:/\\-]+", name) else f'tdtui "{name}"'


def check_writable(path: Path, overwrite: bool, how_to_overwrite: str = "add --force") -> None:
    """Call before long work, so that its result has somewhere to go."""
    with at(str(path)):
        if "\0" in str(path) or os.path.isdir(path) or not os.path.isdir(path.parent):  # noqa: PTH112 (never raises)
            raise TdtuiError("cannot write it. Name a file in a folder that exists.")
        if FOLDER.resolve() in Path(os.path.realpath(path)).parents:
            raise TdtuiError("bundled worlds are never changed. Choose a path of your own.")
        if os.path.isfile(path) and not overwrite:  # noqa: PTH113 (never raises)
            raise TdtuiError(f"this file exists. Choose another name, or {how_to_overwrite} to replace it.")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        raise TdtuiError(
            f"{printable(str(path))}: cannot make this folder: {_cause(error)}. Choose another."
        ) from None


@contextmanager
def writing(
    path: Path, overwrite: bool, how_to_overwrite: str = "add --force", binary: bool = False
) -> Iterator[IO[Any]]:
    """The file appears whole or not at all: it is written beside its place, and then moved there."""
    check_writable(path, overwrite, how_to_overwrite)
    options: dict[str, Any] = {"mode": "wb"} if binary else {"mode": "w", "encoding": "utf-8", "newline": ""}
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():  # A pipe or a device, such as /dev/stdout.
            with path.open(**options) as file:
                yield file
            return
        with draft.open(**options) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
            if sys.platform == "win32":  # It won't replace a read-only file.
                target.chmod(stat.S_IWRITE)
        draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise TdtuiError(
            f"{path}: cannot write it: {_cause(error)}. Nothing was changed; choose another path."
        ) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str, overwrite: bool, how_to_overwrite: str = "add --force") -> None:
    with writing(path, overwrite, how_to_overwrite) as file:
        file.write(text)
