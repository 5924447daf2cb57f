"""Reading recorded transitions, to learn from."""

import re
from array import array
from collections.abc import Callable
from functools import cache, lru_cache
from struct import Struct

import numpy as np

from tdtui.errors import TdtuiError, by_name, look_up, quoted, suggestion
from tdtui.jobs import Job
from tdtui.quantities import LARGEST_REWARD, number, whole
from tdtui.runs.forced import ForcedTransition
from tdtui.runs.step import NO_ACTION, Why
from tdtui.runs.transition_rows import numbered_rows
from tdtui.world.actions import ARROWS, Action
from tdtui.world.cells import Kind
from tdtui.world.dynamics import mdp_of
from tdtui.world.events import FELL, TERMINATED, TRUNCATED
from tdtui.world.mdp import Floats
from tdtui.world.model import World

MOST_MEGABYTES = 200
MOST_ROWS = 5_000_000
ROWS_A_BURST = 500

_TRUTHS = dict.fromkeys(("true", "1", "yes", "t", "y", "1.0"), True) | dict.fromkeys(
    ("false", "0", "no", "f", "n", "0.0"), False
)
_ROW = Struct("d" * len(ForcedTransition._fields))
_RECORDED = int(Why.RECORDED)
_COMPASS_POINTS = {"n": "up", "s": "down", "e": "right", "w": "left"}
_EMPTY = {"", "-", "na", "n/a", "nan", "none", "null"}


def _columns(table: Floats) -> dict[str, Floats]:
    """Views by name, so that writing to one changes the table."""
    return dict(zip(ForcedTransition._fields, table.T, strict=True))


def reading_transitions(
    text: str, world: World, needs_next_action: bool, report: Callable[[int], None]
) -> Job[Floats]:
    """A table with a ForcedTransition in each row. `report` is told which line has been reached."""
    # A long file says the same things again and again, so each is worked out once.
    read_move = lru_cache(maxsize=100_000)(_Reader(world).move)
    moves, rewards, lines = bytearray(), array("d"), array("q")
    episode_ends, last_episode = [], ""
    for count, (line, move, reward, episode) in enumerate(numbered_rows(text), 1):
        try:
            moves += read_move(move)
            rewards.append(_reward(reward))
        except TdtuiError as error:
            raise TdtuiError(f"line {line}: {error}") from None
        if episode != last_episode:
            before, after = _given(last_episode), _given(episode)
            if before and after and before != after:
                episode_ends.append(len(lines) - 1)
            last_episode = episode
        lines.append(line)
        if count % ROWS_A_BURST == 0:
            report(line)
            yield
        if count > MOST_ROWS:
            raise TdtuiError(f"there are over {MOST_ROWS:,} transitions, which is the limit. Split the file.")
    if not lines:
        raise TdtuiError("there are no transitions under the header. Add a row for each.")
    table = np.frombuffer(moves).reshape(len(lines), -1)
    columns = _columns(table)
    columns["reward"][:], events = rewards, columns["events"]
    events[episode_ends] = np.where(events[episode_ends], events[episode_ends], TRUNCATED)
    if not needs_next_action:
        columns["next_action"][:] = NO_ACTION
    elif (row := _fill_in_next_actions(columns)) is not None:
        raise TdtuiError(
            f"line {lines[row]}: the update needs a′, and no next row goes on from this one. Fill in `next_action`."
        )
    return table


def impossible_moves(table: Floats, world: World) -> int:
    """How many rows reach a cell that their action can't reach in this world."""
    columns, mdp = _columns(table), mdp_of(world)
    s, a, s2 = (columns[name].astype(int) for name in ("state", "action", "next_state"))
    is_start, possible = np.isin(s2, mdp.starts), np.zeros(len(table), bool)
    for k in range(mdp.reward.shape[2]):
        lands = (mdp.next_state[s, a, k] == s2) | (is_start & (mdp.events[s, a, k] & FELL > 0))
        possible |= lands & (mdp.probability[s, a, k] > 0)
    return int((~possible).sum())


def _fill_in_next_actions(columns: dict[str, Floats]) -> int | None:
    """Where the next row goes on from this one, its action is a′. Returns the first row that is left without."""
    events, next_action = columns["events"], columns["next_action"]
    is_missing = (next_action == NO_ACTION) & (events != TERMINATED)
    chains = (events == 0) & np.append(columns["state"][1:] == columns["next_state"][:-1], False)
    next_action[is_missing] = np.roll(columns["action"], -1)[is_missing]
    left = np.flatnonzero(is_missing & ~chains)
    return int(left[0]) if len(left) else None


def _given(field: str) -> str:
    return "" if field.strip().lower() in _EMPTY else field.strip()


def _needed(field: str, name: str) -> str:
    if not _given(field):
        raise TdtuiError(f"`{name}` is empty. Fill it in, or delete the row.")
    return field.strip()


class _Reader:
    def __init__(self, world: World) -> None:
        self._world = world
        self._kinds, self._acts = world.layout.tolist(), world.acts.tolist()
        self._is_terminal = world.each(lambda cell: cell.kind.is_terminal).tolist()
        self._is_exit = world.each(lambda cell: cell.kind is Kind.EXIT).tolist()
        self._actions: dict[tuple[int, str], int] = {}  # by the kind of cell, and the field
        self._coordinate = cache(lambda field, name: whole(_needed(field, name), name))
        self._truth = cache(_truth)

    def move(self, fields: tuple[str, ...]) -> bytes:
        """A row of the table, with a reward of 0."""
        row, col, action, next_row, next_col, next_action, terminated, truncated = fields
        world, coordinate = self._world, self._coordinate
        s = world.state(coordinate(row, "row"), coordinate(col, "col"))
        if not self._acts[s]:
            world.standing_state(*world.position(s))  # This says why it is wrong.
        a = self._action(action, s)
        if a == NO_ACTION:
            _needed(action, "action")
        if self._is_exit[s]:  # An exit leads nowhere, so the next cell can be left out.
            next_row, next_col = _given(next_row) or row, _given(next_col) or col
        s2 = world.state(coordinate(next_row, "next_row"), coordinate(next_col, "next_col"))
        ends = self._is_terminal[s2] or self._is_exit[s]
        a2, events = NO_ACTION, TRUNCATED if self._truth(truncated, False, "truncated") else 0
        if self._truth(terminated, ends, "terminated"):
            events = TERMINATED
        elif ends:
            raise TdtuiError("this transition ends an episode in this world. Set `terminated` to true.")
        elif self._acts[s2]:
            a2 = self._action(next_action, s2)
        else:
            world.standing_state(*world.position(s2))
        return _ROW.pack(s, a, _RECORDED, a2, 0, 0.0, s2, events)

    def _action(self, field: str, state: int) -> int:
        key = self._kinds[state], field
        found = self._actions.get(key)
        if found is None:
            found = _action(field.strip(), self._world, state) if _given(field) else NO_ACTION
            self._actions[key] = found
        return found


def _truth(field: str, usual: bool, name: str) -> bool:
    return look_up(_given(field) or usual, _TRUTHS, f"`{name}` value")


def _reward(field: str) -> float:
    try:  # Nearly every field is a plain number.
        if -LARGEST_REWARD <= (reward := float(field)) <= LARGEST_REWARD:
            return reward + 0.0
    except ValueError:
        pass
    text = _needed(field, "reward")
    if "," in text and re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", text):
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
