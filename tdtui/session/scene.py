"""One run as it is shown in one frame. Each thing is worked out only if something shows it."""

from functools import cached_property, lru_cache
from itertools import takewhile
from typing import TYPE_CHECKING

from tdtui.exact.episodes import MeanEpisode
from tdtui.exact.route import Ending, Route, greedy_route, worth
from tdtui.exact.solver import Solution, best_policy
from tdtui.exact.truth import ExactAnswer, Target, target_of
from tdtui.runs.run import Run
from tdtui.runs.state import RunState
from tdtui.runs.step import Step
from tdtui.session.reveal import Phase
from tdtui.session.session import Session
from tdtui.settings import Policy
from tdtui.world.edits import is_same
from tdtui.world.model import World

if TYPE_CHECKING:
    from tdtui.experiments.typical import Typical

TRAIL = 12
TYPICAL_STEPS = 1_000_000


@lru_cache(maxsize=2)
def _in_world(now: RunState, world: World) -> RunState:
    from tdtui.runs.carry import carried_over

    return now if is_same(now.world, world) else carried_over(now, world)


class Scene:
    def __init__(self, session: Session, run: Run) -> None:
        self.session = session
        self.run = run
        self.now: RunState = _in_world(run.now, session.shown_world) if session.editing else run.now
        self.world = self.now.world
        # While greedy episodes are watched, this is the run that they come from.
        self._learner = session.learning_run(run).now if session.paused_learners else self.now
        self.reveal = session.reveal
        self.phase = self.reveal.phase if self.reveal else Phase.UPDATE
        last = self.reveal.step if self.reveal else self.now.last
        # A step from before an edit may name cells that are no longer there.
        self.step: Step | None = last if last and last.world is self.world else None
        # A rewind across a resize can leave the picked cell off the grid.
        if session.selected is not None:
            session.selected = min(session.selected, len(self.world.layout) - 1)

    @cached_property
    def was_placed(self) -> bool:
        return bool(
            self.step and not self.reveal and not self.step.ended and self.step.s2 != self.now.position.state
        )

    @cached_property
    def agent(self) -> int:
        """It stays on the cell that ended an episode, unless the user must choose its next move."""
        if self.reveal:
            return self.reveal.step.s if self.phase is Phase.CHOOSE else self.reveal.step.s2
        if self.step and not self.was_placed and not self.session.manual:
            return self.step.s2
        return self.now.position.state

    @property
    def inspected(self) -> int:
        return self.agent if self.session.selected is None else self.session.selected

    @property
    def in_view(self) -> int:
        """The state that the screen follows. Taxi's last one is in a slice of its own, with nothing to see."""
        if (
            self.step
            and self.world.imported
            and self.world.imported.slices
            and not self.world.acts[self.inspected]
        ):
            return self.step.s
        return self.inspected

    @cached_property
    def trail(self) -> set[int]:
        latest = self.now.recent(TRAIL)[::-1]
        return {
            step.s
            for step in takewhile(
                lambda step: step.episode == latest[0].episode and step.world is self.world, latest
            )
        }

    @property
    def is_rushing(self) -> bool:
        """Going too fast for anything that is slow to work out to be worth starting."""
        return self.session.job is not None or (self.session.is_busy and self.session.pace.rate > 20)

    @cached_property
    def target(self) -> Target:
        return target_of(self._learner)

    @property
    def time_limit(self) -> int:
        """The world's own, even while greedy episodes are watched with a lower one."""
        return self._learner.world.max_steps

    @property
    def episode(self) -> int:
        latest = self.step or self.now.last
        return latest.episode if latest else 1

    @cached_property
    def truth(self) -> ExactAnswer | None:
        return self.session.solver.ask(Target.solve, self.target)

    @cached_property
    def route(self) -> Route:
        return greedy_route(self.now, 200 if self.is_rushing else 2000)

    @cached_property
    def worth(self) -> MeanEpisode | None:
        if self.route.ending is Ending.UNDECIDED or self.is_rushing:
            return None
        # Greedy episodes are watched in a world with a lower time limit, which is no part of the answer.
        now, world = self.now, self._learner.world
        return self.session.solver.ask(
            worth, world, now.greedy().tobytes(), now.position.start, now.settings.gamma
        )

    @cached_property
    def checkpoints(self) -> list[RunState]:
        past = self.run.history.up_to(self.now.step - 1)
        return [run_state for run_state in past if run_state.world.shape == self.world.shape]

    @cached_property
    def best(self) -> Solution | None:
        return self.session.solver.ask(best_policy, self.world, self.now.settings.gamma, 0.0)

    @cached_property
    def typical(self) -> "Typical | str":
        """The band of other seeds, or why there is none."""
        from tdtui.experiments.typical import typical

        first, position = self.run.history.checkpoints[0], self.now.position
        if first.settings.policy is Policy.FROZEN:
            return "A frozen policy belongs to one run, so there are no other seeds to set beside it."
        if not position.episodes or self.is_rushing:
            return "Finish an episode and pause, and this run is set among 100 other seeds."
        # Of a long run, only the beginning: a hundred times all of it would take too long.
        episodes = max(min(position.episodes, position.episodes * TYPICAL_STEPS // position.step), 1)
        found = self.session.solver.ask(typical, first.world, first.settings, episodes, 20 * TYPICAL_STEPS)
        return found or "Running 100 other seeds…"

    @cached_property
    def oddities(self) -> list[str]:
        from tdtui.exact.checkup import oddities

        return self.session.solver.ask(oddities, self.world, self.now.settings.gamma) or []


def scenes(session: Session) -> list[Scene]:
    return [Scene(session, run) for run in session.group.runs]
