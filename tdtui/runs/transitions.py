"""Transitions as CSV: writing a trace, and reading one back to learn from."""

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tdtui.errors import TdtuiError, at, by_name, look_up, quoted, suggestion
from tdtui.kernel.data import LOG_LENGTH, NO_ACTION
from tdtui.quantities import number, whole
from tdtui.runs.forced import ForcedTransition
from tdtui.runs.run import Run
from tdtui.runs.step import Step, Why
from tdtui.textfile import as_pasted, read_text
from tdtui.world import events
from tdtui.world.actions import ARROWS, Action
from tdtui.world.cells import Kind
from tdtui.world.model import World

COLUMNS = (
    *("step", "episode", "row", "col", "action", "reward", "next_row", "next_col", "next_action"),
    *("terminated", "truncated", "old", "target", "td_error", "new"),
)
NEEDED = ("row", "col", "action", "reward", "next_row", "next_col")
MOST_MEGABYTES = 100

_TRUTHS = dict.fromkeys(("true", "1", "yes", "t", "y", "1.0"), True) | dict.fromkeys(
    ("false", "0", "no", "f", "n", "0.0"), False
)
_OTHER_NAMES = {"column": "col", "nextcolumn": "next_col", "done": "terminated"}
_COMPASS_POINTS = {"n": "up", "s": "down", "e": "right", "w": "left"}
_EMPTY = {"", "-", "na", "n/a", "nan", "none", "null"}


def trace_rows(run: Run) -> Iterator[list[tuple[Any, ...]]]:
    """Replay a copy of the run from its start, and yield its rows in batches."""
    replay = run.fork(checkpoints=2).go_to(step=0)
    written = 0
    while written < run.steps:
        replay.burst(min(written + LOG_LENGTH, run.steps))
        steps = replay.now.recent(replay.steps - written)
        # An update that SARSA has put off is written once it is made.
        if steps[-1].is_waiting and replay.steps < run.steps:
            steps.pop()
        if steps:
            written = steps[-1].number
            yield [_row(step) for step in steps]


def _row(step: Step) -> tuple[Any, ...]:
    update = (step.old, step.target, step.td_error, step.new) if step.has_update else ("",) * 4
    return (
        *(step.number, step.episode, *step.cell, step.action, step.reward, *step.next_cell),
        *(step.next_action or "", step.terminated, step.truncated, *update),
    )


@dataclass(frozen=True)
class _Line:
    number: int
    episode: str
    given: ForcedTransition


def read_transitions(path: Path, world: World, needs_next_action: bool) -> list[ForcedTransition]:
    """Rows need not chain. Where they do, SARSA's a′ can be left out: it is the next row's action."""
    with at(str(path)):
        lines = []
        for line, fields in _records(read_text(path, MOST_MEGABYTES)):
            with at(f"line {line}"):
                lines.append(_Line(line, fields.get("episode", ""), _transition(fields, world)))
        if not lines:
            raise TdtuiError("there are no transitions under the header. Add a row for each.")
        following = [*lines[1:], None]
        return [
            _completed(line, after, needs_next_action) for line, after in zip(lines, following, strict=True)
        ]


def _column(name: str) -> str:
    letters = re.sub(r"[\W_]", "", name.lower())
    return next(
        (column for column in COLUMNS if column.replace("_", "") == letters), _OTHER_NAMES.get(letters, name)
    )


def _records(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    lines = as_pasted(text).split("\n")
    # The header is the line, and the separator, that give the most of our column names.
    candidates = (
        (sum(_column(name) in COLUMNS for name in line.split(separator)), -index, separator)
        for index, line in enumerate(lines[:50])
        for separator in " |\t;,"
    )
    _, above, separator = max(candidates)
    reader = csv.reader(lines[-above:], delimiter=separator, skipinitialspace=True)
    try:
        header = [_column(name) for name in next(reader, [])]
        _check_header(header, 1 - above)
        for row in reader:
            line, fields = reader.line_num - above, [field.strip() for field in row]
            if not any(fields) or fields[0].startswith("#") or [*map(_column, fields[:3])] == header[:3]:
                continue
            if any(fields[len(header) :]):
                raise TdtuiError(
                    f"line {line}: there are more fields than column names. Write decimals as 0.5."
                )
            pairs = zip(header, fields, strict=False)
            yield line, {name: field for name, field in pairs if field.lower() not in _EMPTY}
    except csv.Error as error:
        raise TdtuiError(f"line {reader.line_num - above}: {error}. Save the file as CSV.") from None


def _check_header(header: list[str], line: int) -> None:
    for name in COLUMNS:
        if header.count(name) > 1:
            raise TdtuiError(f"line {line}: there are two columns `{name}`. Delete one.")
        if name in NEEDED and name not in header:
            raise TdtuiError(
                f"line {line}: there is no column `{name}`. The header needs {', '.join(NEEDED)}."
            )


def _transition(fields: Mapping[str, str], world: World) -> ForcedTransition:
    for name in NEEDED:
        exits = name.startswith("next") and fields.get("action", "").lower().startswith("exit")
        if name not in fields and not exits:
            raise TdtuiError(f"`{name}` is empty. Fill it in, or delete the row.")
    cell = whole(fields["row"], "row"), whole(fields["col"], "col")
    s = world.standing_state(*cell)
    a = _action(fields["action"], world, s)
    s2 = world.state(
        *(
            whole(fields.get(f"next_{n}", here), f"next_{n}")
            for n, here in zip(("row", "col"), cell, strict=True)
        )
    )
    ends = world.cell(s2).kind.is_terminal or world.cell(s).kind is Kind.EXIT
    terminated = look_up(fields.get("terminated", ends), _TRUTHS, "`terminated` value")
    truncated = look_up(fields.get("truncated", False), _TRUTHS, "`truncated` value")
    a2 = NO_ACTION
    if not terminated:
        if ends:
            raise TdtuiError("this transition ends an episode in this world. Set `terminated` to true.")
        world.standing_state(*world.position(s2))
        a2 = _action(fields["next_action"], world, s2) if "next_action" in fields else NO_ACTION
    bits = events.TERMINATED if terminated else events.TRUNCATED if truncated else 0
    return ForcedTransition(s, a, Why.RECORDED, a2, 0, _reward(fields["reward"]), s2, bits)


def _reward(text: str) -> float:
    if re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", text):
        raise TdtuiError(
            f"the reward {quoted(text)} could be thousands or a decimal. Write it without a comma."
        )
    return number(text.replace(",", "."), "reward")


def _unpointed(text: str) -> str:
    """`north` and `N` are `up`, `north-east` and `NE` are `up-right`, and so on."""
    letters = re.sub(r"[\W_]", "", text.lower())
    if re.fullmatch(r"(north|south)?(east|west)?|[ns]?[ew]?", letters):
        return (
            "-".join(_COMPASS_POINTS[word[0]] for word in re.findall(r"north|south|east|west|.", letters))
            or text
        )
    return text


def _action(text: str, world: World, state: int) -> int:
    actions: tuple[Action, ...] = world.actions(state)
    if text.isdigit() and not actions[0].name.isdigit():
        raise TdtuiError(f"actions go by name, not by number. {suggestion(text, map(str, actions))}")
    return actions.index(
        look_up(ARROWS.get(text) or _unpointed(text), by_name(actions), f"action at {world.place(state)},")
    )


def _completed(line: _Line, after: _Line | None, needs_next_action: bool) -> ForcedTransition:
    given = line.given
    if after and line.episode and after.episode and line.episode != after.episode and not given.events:
        given = given._replace(events=events.TRUNCATED)
    if not needs_next_action:
        return given._replace(next_action=NO_ACTION)
    if given.events & events.TERMINATED or given.next_action != NO_ACTION:
        return given
    if after is None or given.events or after.given.state != given.next_state:
        raise TdtuiError(
            f"line {line.number}: the update needs a′, and no next row goes on from this one. Fill in `next_action`."
        )
    return given._replace(next_action=after.given.action)
