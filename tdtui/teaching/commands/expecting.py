"""`expect`: a lesson's way to assert what its captions claim."""

import re
from collections.abc import Callable
from inspect import signature

import numpy as np

from tdtui.errors import TdtuiError, by_name, look_up, printable
from tdtui.learning.route import Ending
from tdtui.learning.step import Step
from tdtui.quantities import last_place, number, whole
from tdtui.teaching.commands.registry import cell_named, command
from tdtui.teaching.figures import figure
from tdtui.teaching.narration import REASONS
from tdtui.teaching.scene import Scene
from tdtui.teaching.session import Session


def _state(scene: Scene, row: str, col: str) -> int:
    return scene.world.standing_state(*cell_named(scene.session, (row, col)))


def _entry(scene: Scene, row: str, col: str, action: str) -> tuple[int, int]:
    state = _state(scene, row, col)
    actions = scene.world.actions(state)
    return state, actions.index(look_up(action, by_name(actions), "action"))


def _step(scene: Scene) -> Step:
    if scene.step is None:
        raise TdtuiError("no step has been taken yet. Put `step` before this.")
    return scene.step


def _mean_return(scene: Scene, first: str, last: str) -> float:
    returns = scene.now.curve.returns[:2048]
    return float(
        np.mean(
            returns[
                whole(first, "an episode", 1, len(returns)) - 1 : whole(
                    last, "an episode", int(first), len(returns)
                )
            ]
        )
    )


def _route_rows(scene: Scene) -> str:
    return ",".join(map(str, sorted({scene.world.position(state)[0] for state in scene.route.moves})))


QUANTITIES: dict[str, Callable[..., object]] = {
    "V": lambda scene, row, col: scene.now.tables.V[_state(scene, row, col)],
    "Q": lambda scene, row, col, action: scene.now.action_values()[_entry(scene, row, col, action)],
    "policy": lambda scene, row, col: ",".join(
        map(str, scene.world.chosen(s := _state(scene, row, col), scene.now.tables.greedy[s]))
    ),
    "exact": lambda scene, row, col: scene.target.solve().exact.values[_state(scene, row, col)],
    "error": lambda scene: scene.target.solve().error(scene.now),
    "steps": lambda scene: scene.now.step,
    "episodes": lambda scene: scene.now.position.episodes,
    "agent": lambda scene: "{},{}".format(*scene.world.position(scene.agent)),
    "action": lambda scene: str(_step(scene).action),
    "reason": lambda scene: REASONS[_step(scene).why].removeprefix("by "),
    "next-action": lambda scene: str(_step(scene).next_action).lower(),
    "next-reason": lambda scene: REASONS[_step(scene).why2].removeprefix("by "),
    "reward": lambda scene: _step(scene).reward,
    "old": lambda scene: _step(scene).old,
    "ahead": lambda scene: _step(scene).ahead,
    "target": lambda scene: _step(scene).target,
    "delta": lambda scene: _step(scene).td_error,
    "new": lambda scene: _step(scene).new,
    "route": lambda scene: (
        len(scene.route.moves) if scene.route.ending is Ending.ENDS else scene.route.ending.name.lower()
    ),
    "route-rows": _route_rows,
    "mean-return": _mean_return,
}


@command("expect [second] WHAT ... [<|>] VALUE", only_shows=True)
def expect(session: Session, *words: str) -> None:
    """Stop with an error unless something is so, to the digits given"""
    is_second = bool(words) and words[0].lower() == "second"
    if is_second and len(session.lineup.runs) < 2:
        raise TdtuiError("there is no second learner. Put `compare` before this.")
    name, *rest = words[is_second:] or ["nothing"]
    read = look_up(name, QUANTITIES, "quantity")
    needs = [parameter.upper() for parameter in signature(read).parameters][1:]
    found = re.fullmatch(r"([<>=]?) ?(\S+)", " ".join(rest[len(needs) :]))
    if not found:
        raise TdtuiError(f"write `{' '.join(['expect', name, *needs, 'VALUE'])}`.")
    actual, (relation, claim) = (
        read(Scene(session, session.lineup.runs[is_second]), *rest[: len(needs)]),
        found.groups(),
    )
    if isinstance(actual, str) or claim.isalpha():
        holds, shown = actual == claim.lower(), str(actual)
    else:
        value, claimed = float(actual), number(claim, "the value")  # type: ignore[arg-type]
        is_near = abs(value - claimed) <= last_place(claim) * (1 + 1e-9) + 1e-12
        holds, shown = {"<": value < claimed, ">": value > claimed}.get(relation, is_near), figure(value, 6)
    if not holds:
        what = " ".join([name, *rest[: len(needs)]])
        raise TdtuiError(printable(f"{what} is {shown}, not {found[0]}. Correct the claim."))
