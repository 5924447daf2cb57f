"""Making new runs for a session. Their policy may have to be solved for first, so these are jobs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tdtui.exact.solver import best_policy
from tdtui.jobs import Job
from tdtui.runs.opening import opening
from tdtui.runs.run import Run
from tdtui.session.session import Session
from tdtui.settings import Policy, Settings
from tdtui.world.edits import carried_policy
from tdtui.world.mdp import Ints
from tdtui.world.model import World


def solving_policy(session: Session, world: World, settings: Settings) -> Job[None]:
    if not settings.learns_q and settings.policy is Policy.OPTIMAL:
        session.work.report("solving")
        yield from session.solver.waiting_for(best_policy, world, settings.gamma, 0.0)


def new_runs(
    session: Session, world: World, learners: Sequence[Settings], frozen: Ints | None = None
) -> Job[list[Run]]:
    runs = []
    for settings in learners:
        if settings.policy is Policy.WORLD and world.policy is None and session.world.policy is not None:
            settings = replace(settings, policy=Policy.RANDOM)  # The drawn policy has been undone.
        yield from solving_policy(session, world, settings)
        runs.append(Run.starting_at(opening(world, settings, frozen), session.runs.compile))
    return runs


def thawed(session: Session, settings: Settings) -> Settings:
    if settings.policy is Policy.FROZEN:
        return replace(settings, policy=session.world.settings.policy)
    return settings


def restarting(session: Session, changes: Mapping[str, object]) -> Job[None]:
    session.runs.stop_evaluating()
    learners = [run.now.settings.changed(changes) for run in session.group.runs]
    learners = [thawed(session, each) if each.learns_q else each for each in learners]
    world, frozen = session.document.world, None
    if learners[0].policy is Policy.FROZEN:
        frozen = carried_policy(session.world, world, session.run.now.arrows)
    session.replace((yield from new_runs(session, world, learners, frozen)), "Restarted.")
