"""Reading a user's text file."""

from pathlib import Path

from tdtui.errors import TdtuiError


def read_text(path: Path, most_megabytes: int) -> str:
    """The file's text, with `\\n` line ends."""
    from charset_normalizer import from_bytes

    limit = most_megabytes * 1_000_000
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise TdtuiError(f"cannot read it: {error.strerror}. Give the path of a text file.") from None
    if len(data) > limit:
        raise TdtuiError(f"the file is over the limit of {most_megabytes} MB. Use a smaller one.")
    # Maps are short and mostly punctuation, so how much a reading looks like language says nothing.
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    text = max(readings, key=lambda reading: reading.encoding, default=None)  # UTF before cp1252
    if text is None or "\0" in str(text):
        raise TdtuiError("this is not a text file. Save it as plain text or CSV, in UTF-8.")
    return str(text).replace("\r\n", "\n").replace("\r", "\n")
