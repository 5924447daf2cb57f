"""The learning loop and all that it calls: plain Python, in the subset that Numba can compile."""

from importlib.util import source_hash
from pathlib import Path

_HERE = Path(__file__).parent
SOURCES = [
    *sorted(_HERE.glob("*.py")),
    *sorted(_HERE.parent.glob("algorithms/*rules.py")),
    _HERE.parent / "world" / "events.py",
]
# Taken as the sources are imported, so that it describes the code in memory even if they are edited later.
FINGERPRINT = source_hash(b"".join(path.read_bytes() for path in SOURCES)).hex()
