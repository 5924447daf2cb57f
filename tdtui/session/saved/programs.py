"""A watched program's recording as plain data, and back. Its source is kept as text, and is never run."""

from dataclasses import asdict
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tdtui.algorithms.catalogue import checkable
from tdtui.errors import printable
from tdtui.quantities import whole
from tdtui.runs.plain_data import packed, require, unpacked
from tdtui.runs.recording import STEP, WRITE, Piece, Recording, Stretch, not_kept
from tdtui.runs.step import Check, Why
from tdtui.session.saved.settings import settings_from, settings_record
from tdtui.session.saved.worlds import world_of, world_record
from tdtui.session.verdict import Finding, Level, Mark, Part, Summary, Verdict
from tdtui.session.watched import Statement, Watched
from tdtui.session.wording.comparison import FORMULAS
from tdtui.world.dynamics import mdp_of
from tdtui.world.model import World

MOST_ROWS = 30_000_000


def _rows_record(rows: NDArray[Any]) -> dict[str, Any]:
    """A column at a time, since that compresses far better."""
    return {"count": len(rows), "columns": {name: packed(rows[name]) for name in rows.dtype.names or ()}}


def _rows_from(record: Any, kind: np.dtype[Any]) -> NDArray[Any]:
    rows = np.zeros(whole(record["count"], "a count", 0, MOST_ROWS), kind)
    for name in kind.names or ():
        rows[name] = unpacked(record["columns"][name], rows[name])
    return rows


def _piece_record(piece: Piece) -> dict[str, Any]:
    steps, writes = piece.make()
    return {
        "count": piece.length,
        "steps": _rows_record(steps) if piece.is_kept else None,
        "writes": _rows_record(writes),
    }


def _stretch_from(record: Any, start: int) -> Stretch:
    steps = _rows_from(record["steps"], STEP) if record["steps"] else not_kept(record["count"], start)
    return Stretch(steps, _rows_from(record["writes"], WRITE))


def _check(piece: Piece, world: World) -> None:
    def is_within(column: NDArray[Any], least: int, below: int) -> bool:
        return bool(((column >= least) & (column < below)).all())

    steps, writes = piece.make()
    states, actions = len(world.layout), world.most_actions
    require(len(steps) == piece.length)
    require(is_within(writes["state"], 0, states) and is_within(writes["action"], 0, actions))
    require(np.isfinite(writes["value"]).all())
    if not piece.is_kept:
        return
    limits = {"s": (0, states), "s2": (0, states), "entry_s": (-1, states), "formula": (0, len(FORMULAS))}
    limits |= {"a": (0, actions), "a2": (-1, actions), "entry_a": (-1, actions), "check": (0, len(Check))}
    require(all(is_within(steps[name], *limit) for name, limit in limits.items()))
    require(np.isin(steps["why"], list(Why)).all())
    require(mdp_of(world).available[steps["s"], steps["a"]].all())


def _recording_from(record: Any) -> Recording:
    world, settings = world_of(record["world"]), settings_from(record["settings"])
    checkable(settings.algorithm)
    pieces: list[Piece] = []
    for each in record["pieces"]:
        first = pieces[-1].first + pieces[-1].length if pieces else 0
        make = partial(_stretch_from, each, int(world.starts[0]))
        pieces.append(Piece(first, whole(each["count"], "a count", 1, MOST_ROWS), make, bool(each["steps"])))
        _check(pieces[-1], world)
    states, actions = len(world.layout), world.most_actions
    table = unpacked(record["table"], np.zeros((states, actions if settings.learns_q else 1)))
    allowed = unpacked(record["allowed"], np.zeros((states, actions), bool))
    episodes = whole(record["episodes"], "a count", 0, MOST_ROWS)
    ends, returns = (
        unpacked(record["ends"], np.zeros(episodes, np.int64)),
        unpacked(record["returns"], np.zeros(episodes)),
    )
    recording = Recording(world, settings, table, allowed, pieces, ends, returns)
    require((np.diff(ends, prepend=0) > 0).all() and ends.max(initial=0) <= recording.steps)
    return recording


def _verdict_from(record: Any) -> Verdict:
    def number(name: str) -> float | None:
        return None if record[name] is None else float(record[name])

    def finding(each: Any) -> Finding:
        step = None if each["step"] is None else whole(each["step"], "a step", 1, record["steps"])
        line = None if each["line"] is None else whole(each["line"], "a line", 1)
        file = None if each["file"] is None else str(each["file"])
        return Finding(
            str(each["id"]),
            Part(each["part"]),
            Level(each["level"]),
            printable(each["text"]),
            step,
            file,
            line,
        )

    summaries = {part: record["summaries"][part] for part in Part}
    return Verdict(
        algorithm=None if record["algorithm"] is None else checkable(record["algorithm"]),
        alpha=number("alpha"),
        gamma=number("gamma"),
        steps=int(record["steps"]),
        checked=int(record["checked"]),
        wrong=int(record["wrong"]),
        findings=tuple(map(finding, record["findings"])),
        summaries={
            part: Summary(Mark(each["mark"]), printable(each["text"])) for part, each in summaries.items()
        },
    )


def _statement_from(file: Any, first: Any, last: Any, ahead_at: Any) -> Statement:
    require(0 <= last - first < 10_000)
    return Statement(str(file), int(first), int(last), int(ahead_at))


def program_record(watched: Watched) -> dict[str, Any]:
    recording = watched.recording
    return {
        "name": watched.name,
        "table": watched.table,
        "verdict": asdict(watched.verdict),
        "statements": [[site, *statement] for site, statement in watched.statements.items()],
        "sources": watched.sources,
        "exploring": watched.exploring,
        "why_no_target": watched.why_no_target,
        "is_world_known": watched.is_world_known,
        "output": watched.output,
        "marks": watched.marks,
        "recording": {
            "world": world_record(recording.world),
            "settings": settings_record(recording.settings),
            "table": packed(recording.table),
            "allowed": packed(recording.allowed),
            "episodes": len(recording.returns),
            "ends": packed(recording.episode_ends.astype(np.int64)),
            "returns": packed(recording.returns.astype(float)),
            "pieces": list(map(_piece_record, recording.pieces)),
        },
    }


def program_from(record: Any) -> Watched:
    recording, verdict = _recording_from(record["recording"]), _verdict_from(record["verdict"])
    require(verdict.steps == recording.steps)
    return Watched(
        name=printable(record["name"]),
        table=printable(record["table"]),
        recording=recording,
        verdict=verdict,
        statements={int(site): _statement_from(*rest) for site, *rest in record["statements"]},
        sources={file: str(text) for file, text in record["sources"].items()},
        exploring=None if record["exploring"] is None else float(record["exploring"]),
        why_no_target=printable(record["why_no_target"]),
        is_world_known=bool(record["is_world_known"]),
        output=str(record["output"]),
        marks=tuple(whole(step, "a step", 1, recording.steps) for step in record["marks"]),
    )
