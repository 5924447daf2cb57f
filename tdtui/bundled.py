"""The worlds that ship with tdtui."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the worlds inside the package; a checkout keeps them beside it.
FOLDER = _PACKAGE / "worlds" if (_PACKAGE / "worlds").is_dir() else _PACKAGE.parent / "worlds"


def bundled_names() -> list[str]:
    return sorted((path.stem for path in FOLDER.glob("*.toml")), key=lambda name: (name != "cliff", name))


def lesson_names() -> list[str]:
    """In the order to give them."""
    first = ["td0", "sarsa", "q-learning", "cliff"]
    return first + sorted({path.stem for path in (FOLDER / "lessons").glob("*.md")} - set(first))
