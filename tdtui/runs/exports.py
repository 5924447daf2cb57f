"""Rows for CSV files. They hold numbers and tdtui's own words, never text from a world's file."""

import csv
from collections.abc import Callable, Iterator, Sequence
from typing import IO

import numpy as np

from tdtui.runs.run import Run

Row = dict[str, object]


def _values(run: Run) -> Iterator[Row]:
    world, tables = run.world, run.now.tables
    for state in np.flatnonzero(world.acts).tolist():
        row: Row = dict(zip(("row", "col"), world.position(state), strict=True))
        if world.imported:
            row["observation"] = world.imported.observations[state]
        row["V"], row["visits"] = float(tables.V[state]), int(tables.visits[state].sum())
        row["policy"] = " ".join(map(str, world.chosen(state, int(tables.greedy[state]))))
        if run.now.learns_q:
            row |= {f"Q_{a}": q for a, q in zip(world.actions(state), tables.Q[state].tolist(), strict=False)}
        yield row


def _curve(run: Run) -> Iterator[Row]:
    curve = run.curve
    columns = curve.episodes, np.diff(curve.episodes, prepend=0), curve.returns, curve.lengths
    for row in zip(*(column.tolist() for column in columns), strict=True):
        yield dict(zip(("episode", "episodes_averaged", "return", "length"), row, strict=True))


EXPORTS: dict[str, Callable[[Run], Iterator[Row]]] = {"values": _values, "curve": _curve}


def write_rows(file: IO[str], rows: Sequence[Row]) -> None:
    names = dict.fromkeys(name for row in rows for name in row) or dict.fromkeys(("learner", "episode"))
    writer = csv.DictWriter(file, list(names), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
