"""One run as it is shown in one frame. Each thing is worked out only if something shows it."""

from functools import cached_property
from itertools import takewhile

from tdtui.learning.moment import Moment
from tdtui.learning.route import Ending, Route, Worth, greedy_route, worth
from tdtui.learning.run import Run
from tdtui.learning.step import Step
from tdtui.learning.truth import Target, Truth, target_of
from tdtui.teaching.session import Session

TRAIL = 12


class Scene:
    def __init__(self, session: Session, run: Run) -> None:
        self.session = session
        self.run = run
        self.now: Moment = run.now
        self.world = run.world
        self.step: Step | None = self.now.last

    @cached_property
    def was_placed(self) -> bool:
        return bool(self.step and not self.step.ended and self.step.s2 != self.now.position.state)

    @cached_property
    def agent(self) -> int:
        """It stays on the cell that ended an episode, unless the user must choose its next move."""
        if self.step and not self.was_placed and not self.session.manual:
            return self.step.s2
        return self.now.position.state

    @property
    def inspected(self) -> int:
        return self.agent if self.session.selected is None else self.session.selected

    @cached_property
    def trail(self) -> set[int]:
        latest = self.now.recent(TRAIL)[::-1]
        return {step.s for step in takewhile(lambda step: step.episode == latest[0].episode, latest)}

    @property
    def is_rushing(self) -> bool:
        """Going too fast for anything that is slow to work out to be worth starting."""
        return self.session.job is not None or (self.session.is_busy and self.session.pace.rate > 20)

    @cached_property
    def target(self) -> Target:
        learning = self.session.learning
        return target_of(
            learning.runs[self.session.lineup.runs.index(self.run)].now if learning else self.now
        )

    @cached_property
    def truth(self) -> Truth | None:
        return self.session.oracle.ask(self.target, self.target.solve)

    @cached_property
    def route(self) -> Route:
        return greedy_route(self.now, 200 if self.is_rushing else 2000)

    @cached_property
    def worth(self) -> Worth | None:
        if self.route.ending is Ending.UNDECIDED or self.is_rushing:
            return None
        world, arrows = self.world, self.now.greedy().copy()
        start, gamma = self.now.position.start, self.now.settings.gamma
        question = ("worth", world, arrows.tobytes(), start, gamma)
        return self.session.oracle.ask(question, lambda: worth(world, arrows, start, gamma))

    @cached_property
    def checkpoints(self) -> list[Moment]:
        return self.run.history.up_to(self.now.step - 1)


def scenes(session: Session) -> list[Scene]:
    return [Scene(session, run) for run in session.lineup.runs]
