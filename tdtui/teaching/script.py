"""The command line that makes a run again."""

from collections.abc import Iterator

from tdtui.learning.changes import Place, Retune
from tdtui.learning.kernel.data import ANY_COURSE, DRIVEN, Given
from tdtui.learning.run import Run
from tdtui.settings import SETTINGS, Policy
from tdtui.teaching.lineup import Lineup
from tdtui.world.dynamics import courses
from tdtui.world.model import World

LONGEST_SCRIPT = 20


def _move(world: World, given: Given) -> str:
    action = world.actions(given.state)[given.action]
    slip = "" if given.course == ANY_COURSE else f" slip {courses(world, action)[given.course].move}"
    return f"move {action}{slip}"


def script(run: Run) -> Iterator[str]:
    """The commands that make the run, future included, with an empty one for what no command says."""
    history, world, reached = run.history, run.world, 0
    for step in sorted({*history.changes, *history.given, history.horizon}):
        if step > reached:
            yield f"step {step - reached}"
        reached = step
        for change in history.changes.get(step, ()):
            if isinstance(change, Retune):
                yield "set " + " ".join(f"{name} {value}" for name, value in change.changes.items())
            elif isinstance(change, Place) and not world.imported:
                yield "place {} {}".format(*world.position(change.state))
            else:
                yield ""
        if step in history.given:
            yield _move(world, history.given[step]) if history.given[step].why == DRIVEN else ""
            reached += 1
    if run.steps < history.horizon:
        yield f"goto {run.steps}"


def _is_as_opened(world: World) -> bool:
    """A file can change before it is opened again, but a bundled world can't."""
    return bool(world.source) and world.path is None and world.source != "-"


def command_line(lineup: Lineup) -> list[str]:
    """Empty if a command line can't say it, or not briefly."""
    run, first = lineup.leader, lineup.leader.history.checkpoints[0]
    if len(lineup.runs) > 1 or first.settings.policy is Policy.FROZEN or not _is_as_opened(first.world):
        return []
    if run.history.edits():
        return []
    commands = list(script(run))
    if not all(commands) or len(commands) > LONGEST_SCRIPT:
        return []
    words = ["tdtui", first.world.source, *first.world.overrides.flags()]
    for setting in SETTINGS:
        if setting.shown(first.settings) != setting.shown(first.world.settings):
            words.append(f"--{setting.name}={setting.shown(first.settings)}")
    return [*words, "--do", "; ".join(commands)]
