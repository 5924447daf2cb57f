"""Saved runs: one JSON file that holds the world, the settings and all that the user did."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from tdtui.errors import TdtuiError, at, printable
from tdtui.learning.engine import Compile
from tdtui.quantities import whole
from tdtui.teaching.lineup import Lineup, Unit
from tdtui.teaching.saved.runs import run_from, run_record
from tdtui.teaching.views import VIEWS
from tdtui.textfile import read_text

SUFFIX = ".tdtui"
FORMAT = "tdtui run"
VERSION = 1
MOST_MEGABYTES = 500


@dataclass(frozen=True)
class Saved:
    lineup: Lineup  # at step 0, with the history ahead of it
    steps: list[int]
    view: str
    note: str


def checksum(content: object) -> str:
    return sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def saved_text(lineup: Lineup, view: str = "v", note: str = "") -> str:
    content = {
        "view": view,
        "note": note,
        "lockstep": str(lineup.unit),
        "runs": list(map(run_record, lineup.runs)),
    }
    head = f'{{"format": "{FORMAT}", "version": {VERSION}, "checksum": "{checksum(content)}", "content":\n'
    return head + json.dumps(content, separators=(", ", ": ")).replace('}, {"', '},\n{"') + "\n}\n"


def read_saved(path: Path, mode: Compile) -> Saved:
    with at(str(path)):
        text = read_text(path, MOST_MEGABYTES)
        try:
            return _read(json.loads(text), mode)
        except TdtuiError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError):
            raise TdtuiError(_DAMAGED) from None


_DAMAGED = "this is not a saved run, or it has been cut short or changed. Use another copy of it."


def _read(file: Any, mode: Compile) -> Saved:
    if file["format"] == FORMAT and file["version"] > VERSION:
        raise TdtuiError(
            f"it has format version {int(file['version'])}, and this tdtui reads up to {VERSION}. Upgrade tdtui."
        )
    content = file["content"]
    if (
        file["format"] != FORMAT
        or file["checksum"] != checksum(content)
        or len(content["runs"]) not in (1, 2)
    ):
        raise TdtuiError(_DAMAGED)
    runs = tuple(run_from(record, mode) for record in content["runs"])
    shapes = {
        (run.world.shape, *((step, world.shape) for step, world in run.history.edits())) for run in runs
    }
    if len(shapes) > 1 or (content["lockstep"] != Unit.STEP and runs[0].history.edits()):
        raise TdtuiError(_DAMAGED)
    steps = [
        whole(record["step"], "the step", 0, run.history.horizon)
        for record, run in zip(content["runs"], runs, strict=True)
    ]
    view = content["view"] if content["view"] in VIEWS else "v"
    return Saved(Lineup(runs, Unit(content["lockstep"])), steps, view, printable(content["note"]))
