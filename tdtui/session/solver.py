"""Answers slow questions in the background, so that drawing a frame never waits for a solve."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any, TypeVar

from tdtui.jobs import Job, awaited, in_background

T = TypeVar("T")
REMEMBERED = 8
# A small world is solved within this, and waiting for it spares the screen a flicker.
QUICK_S = 0.008


class BackgroundSolver:
    """A question is a function and its arguments. Asked again, it gets the same answer."""

    def __init__(self, blocking: bool) -> None:
        """A blocking one works the answer out on the spot."""
        self.blocking = blocking
        self.on_answer: Callable[[], object] = lambda: None
        self._answers: dict[Hashable, Future[Any]] = {}

    def _answer(self, work: Callable[..., T], arguments: tuple[Hashable, ...]) -> Future[T]:
        answer = self._answers.pop((work, arguments), None)
        if answer is None:
            answer = in_background(partial(work, *arguments))
            answer.add_done_callback(lambda _: self.on_answer())
        self._answers = dict(list(self._answers.items())[-REMEMBERED:])
        self._answers[work, arguments] = answer
        return answer

    def ask(self, work: Callable[..., T], *arguments: Hashable) -> T | None:
        """The answer, or None until `on_answer` has been called. One new question is taken at a time."""
        is_new = (work, arguments) not in self._answers
        if is_new and not self.blocking and not all(answer.done() for answer in self._answers.values()):
            return None
        answer = self._answer(work, arguments)
        if is_new:
            wait([answer], timeout=QUICK_S)
        return answer.result() if self.blocking or answer.done() else None

    def waiting_for(self, work: Callable[..., T], *arguments: Hashable) -> Job[T]:
        return awaited(self._answer(work, arguments))
