"""Commands that say what a slide shows, and where to look. They hold for that slide alone."""

from dataclasses import replace
from typing import Any

from tdtui.errors import TdtuiError, by_name, look_up
from tdtui.jobs import Job
from tdtui.quantities import number, whole
from tdtui.session.commands.registry import cell_named, command, pairs
from tdtui.session.session import Session
from tdtui.session.view_state import Plot
from tdtui.settings import find_setting, unused

# Of all the runs of a plot together. A lesson must open soon.
MOST_EPISODES = 2_000_000
MOST_STEPS = 200_000_000


def _stage(session: Session, **changes: Any) -> None:
    session.show(staging=replace(session.shown.staging, **changes))


@command("highlight ROW COL [ACTION]|off", ["off"], only_shows=True)
def highlight(session: Session, *words: str) -> None:
    """Point at a cell, or at one of its actions"""
    if [word.lower() for word in words] == ["off"]:
        _stage(session, highlights=())
        return
    has_action = len(words) == 3 or (len(words) == 2 and words[1][:1].isalpha())
    world, action = session.world, None
    state = world.state(*cell_named(session, words[:-1] if has_action else words))
    if has_action:
        actions = world.actions(world.standing_state(*world.position(state)))
        if not session.run.now.learns_q:
            raise TdtuiError(
                f"{session.run.settings.label} has one value for each cell. Leave the action out."
            )
        action = actions.index(look_up(words[-1], by_name(actions), "action"))
    _stage(session, highlights=(*session.shown.staging.highlights, (state, action)))


@command("hide grid|panel", for_slides=True)
def hide(session: Session, what: str) -> None:
    """On a slide: show the text alone, or the grid without its panel"""
    _stage(session, **{look_up(what, {"grid": "hides_grid", "panel": "hides_panel"}, "thing to hide"): True})


@command("animate [SECONDS]", for_slides=True)
def animate(session: Session, seconds: str | None = None) -> None:
    """On a slide: play the steps that the commands after this one take"""
    length = None if seconds is None else number(seconds, "the seconds", 0.1, 60)
    _stage(session, animate_from=(session.run, session.run.steps, length))


@command("plot NAME VALUE ...", for_slides=True)
def plot(session: Session, *words: str) -> Job[None]:
    """On a slide: show an experiment's plot, as in `plot algorithm sarsa,q-learning runs 20`"""
    from tdtui.exact.truth import has_target, why_no_target
    from tdtui.experiments.experiment import Experiment, combinations
    from tdtui.experiments.result import METRICS, OPTIMAL

    given = {name.lower().lstrip("-"): value for name, value in pairs(words).items()}
    runs, episodes = whole(given.pop("runs", 20), "runs", 1), whole(given.pop("episodes", 100), "episodes", 2)
    usual = "return" if session.run.now.learns_q else "error"
    metric = look_up(given.pop("metric", usual), by_name([*METRICS, OPTIMAL]), "metric")
    lists = {
        find_setting("algorithm" if name == "a" else name).name: text.split(",")
        for name, text in given.items()
    }
    learners = combinations(session.world, lists)
    for sentence in unused(lists, learners):
        raise TdtuiError(sentence)
    for learner in learners:
        if metric == "error" and not has_target(learner):
            raise TdtuiError(f"{why_no_target(learner)} Plot another metric.")
    if len(learners) * runs * episodes > MOST_EPISODES:
        raise TdtuiError(f"this plot needs over {MOST_EPISODES:,} episodes. Ask for fewer runs.")
    trial = Experiment(session.world, learners, runs, episodes, with_optimal=metric == OPTIMAL)
    trial.most_steps = MOST_STEPS // (len(learners) * runs)
    yield from trial.running()
    results = trial.results()
    if sum(result.runs for result in results) < len(learners) * runs:
        raise TdtuiError(f"some runs diverge, or they take over {MOST_STEPS:,} steps together. Ask for less.")
    _stage(session, plot=Plot(results, metric))
