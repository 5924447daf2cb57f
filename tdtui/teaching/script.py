"""A run's history, written as the commands that would make it again."""

from collections.abc import Iterator

from tdtui.learning.changes import Place
from tdtui.learning.kernel.data import ANY_COURSE, RECORDED, Given
from tdtui.learning.run import Run
from tdtui.settings import SETTINGS, Policy
from tdtui.teaching.lineup import Lineup
from tdtui.world.mdp import courses
from tdtui.world.model import World


def _move(world: World, given: Given) -> str:
    action = world.actions(given.state)[given.action]
    slip = "" if given.course == ANY_COURSE else f" slip {courses(world, action)[given.course].move}"
    return f"move {action}{slip}"


def script(run: Run, last_step: int) -> Iterator[str]:
    history, world, reached = run.history, run.world, 0
    for step in sorted({*history.changes, *history.given, last_step}):
        if step > last_step:
            return
        if step > reached:
            yield f"step {step - reached}"
        reached = step
        for change in history.changes.get(step, ()):
            if isinstance(change, Place):
                yield "place {} {}".format(*world.position(change.state))
            else:
                yield "set " + " ".join(f"{name} {value}" for name, value in change.changes.items())
        if step in history.given and step < last_step:
            yield _move(world, history.given[step])
            reached += 1


def command_line(lineup: Lineup) -> list[str]:
    """The command that opens the app at the leading run's step. Empty if a command line can't say it."""
    run, first = lineup.leader, lineup.leader.history.checkpoints[0]
    if first.settings.policy is Policy.FROZEN or any(
        given.why == RECORDED for given in run.history.given.values()
    ):
        return []
    words = ["tdtui", *first.world.opened_as]
    for setting in SETTINGS:
        if setting.shown(first.settings) != setting.shown(first.world.settings):
            words.append(f"--{setting.name}={setting.shown(first.settings)}")
    return [*words, "--do", "; ".join(script(run, run.steps))]
