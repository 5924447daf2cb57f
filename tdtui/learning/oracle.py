"""Answers slow questions in the background, so that drawing a frame never waits for a solve."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from tdtui.learning.background import Job, awaited, in_background

T = TypeVar("T")
REMEMBERED = 8
# A small world is solved within this, and waiting for it spares the screen a flicker.
QUICK_S = 0.008


class Oracle:
    def __init__(self, patient: bool) -> None:
        """A patient oracle works the answer out on the spot."""
        self.patient = patient
        self.on_answer: Callable[[], object] = lambda: None
        self._answers: dict[Hashable, Future[Any]] = {}

    @property
    def is_thinking(self) -> bool:
        return not all(answer.done() for answer in self._answers.values())

    def _answer(self, question: Hashable, work: Callable[[], T]) -> Future[T]:
        answer = self._answers.pop(question, None)
        if answer is None:
            answer = in_background(work)
            answer.add_done_callback(lambda _: self.on_answer())
        self._answers = dict(list(self._answers.items())[-REMEMBERED:])
        self._answers[question] = answer
        return answer

    def ask(self, question: Hashable, work: Callable[[], T]) -> T | None:
        """The answer, or None until `on_answer` has been called. One new question is taken at a time."""
        is_new = question not in self._answers
        if is_new and self.is_thinking and not self.patient:
            return None
        answer = self._answer(question, work)
        if is_new:
            wait([answer], timeout=QUICK_S)
        return answer.result() if self.patient or answer.done() else None

    def waiting_for(self, question: Hashable, work: Callable[[], T]) -> Job[T]:
        return awaited(self._answer(question, work))
