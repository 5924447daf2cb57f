"""Commands that hold a step back, so that a class can predict it."""

from dataclasses import replace
from decimal import Decimal

from tdtui.algorithms.mistakes import CHECKABLE, Problem, causes
from tdtui.errors import TdtuiError
from tdtui.kernel.data import ForcedTransition
from tdtui.number_format import formatted
from tdtui.quantities import number
from tdtui.session.commands.registry import command, switch
from tdtui.session.reveal import HeldStep, Phase
from tdtui.session.session import Panel, Session


def _check_alone(session: Session) -> None:
    if len(session.group.runs) > 1:
        raise TdtuiError("this takes one learner. Give `compare off` first.")


def hold(session: Session, given: ForcedTransition | None) -> None:
    """Start to show the next step, without taking it."""
    _check_alone(session)
    session.pause()
    session.panel = Panel.STEP
    ahead = session.run.fork(checkpoints=2)
    step = ahead.feed(given) if given else ahead.step()
    is_question = session.quiz and step.has_update and _can_ask(session)
    phase = Phase.MOVE if is_question else Phase.CHOOSE
    session.held = HeldStep(session.run.now.position, step, given, phase, is_question)
    if session.quiz and not is_question:
        _take(session, session.held)


def _take(session: Session, reveal: HeldStep) -> None:
    session.held = None
    if reveal.given:
        session.drive(reveal.given)
    else:
        session.run.step()


@command("phase [back]", ["back"])
def phase(session: Session, way: str | None = None) -> None:
    """Show the next phase of a step: choose, move, target, update"""
    reveal = session.reveal
    if way is not None:
        if way.lower() != "back":
            raise TdtuiError("write `phase`, or `phase back`.")
        is_first = reveal is None or reveal.is_question or reveal.phase is Phase.CHOOSE
        session.held = None if is_first or reveal is None else replace(reveal, phase=Phase(reveal.phase - 1))
    elif reveal is None:
        hold(session, None)
    elif (
        reveal.is_question
        or reveal.phase is Phase.TARGET
        or (reveal.phase is Phase.MOVE and not reveal.step.has_update)
    ):
        _take(session, reveal)
    else:
        session.held = replace(reveal, phase=Phase(reveal.phase + 1))


@command("phases [on|off]")
def phases(session: Session, state: str | None = None) -> None:
    """Make space, and your own moves, go a phase at a time"""
    _check_alone(session)
    session.phases, session.quiz, session.held = switch(state, session.phases), False, None
    session.say(
        "Space now shows one phase: choose, move, target, update."
        if session.phases
        else "Space takes whole steps."
    )


def _can_ask(session: Session) -> bool:
    now = session.run.now
    return now.settings.algorithm in CHECKABLE and now.memory is None and not session.paused_learners


@command("quiz [on|off]")
def quiz(session: Session, state: str | None = None) -> None:
    """Be asked for each new value before it is shown"""
    _check_alone(session)
    is_on = switch(state, session.quiz)
    if is_on and not _can_ask(session):
        raise TdtuiError(
            "the quiz is about the updates of one-step TD(0), SARSA and Q-learning. Choose one of those."
        )
    session.quiz, session.phases, session.held, session.score = is_on, False, None, (0, 0)
    session.say("Press space for a question." if is_on else "The quiz is over.")


def _problem(session: Session, reveal: HeldStep) -> Problem:
    now, step = session.run.now, reveal.step
    row = (
        now.tables.Q[step.s2, : len(now.world.actions(step.s2))]
        if now.learns_q
        else now.tables.V[step.s2, None]
    )
    values = row.tolist()
    if step.terminated:
        # The table has nothing for a terminal. These are what a student might take for its value.
        values += [now.settings.initial_value, step.reward, float(now.tables.V[now.position.start])]
    return Problem(
        now.settings.algorithm,
        step.old,
        step.reward,
        step.alpha,
        step.gamma,
        step.terminated,
        values,
        step.a2,
    )


def _rounding(answer: float, exact: float) -> float:
    """How far rounding can move `exact`, to as many significant digits as the answer has, and two at least."""
    if not exact:
        return 1e-12
    digits = max(len(Decimal(repr(answer)).normalize().as_tuple().digits), 2)
    return 0.5 * 10.0 ** (Decimal(exact).adjusted() - digits + 1) + 1e-12


@command("answer [NUMBER]")
def answer(session: Session, text: str | None = None) -> None:
    """Answer the quiz's question"""
    reveal = session.reveal
    if reveal is None or not reveal.is_question:
        raise TdtuiError("no question is open. Give `quiz`, and press space.")
    text = (text or reveal.typed).replace(",", ".")
    value, step = number(text or "nothing", "the answer"), reveal.step
    # Allow for the four digits that the question shows, and for an answer rounded to two or more.
    shown = 5e-4 * (abs(step.old) + step.alpha * abs(step.ahead))
    is_right = abs(value - step.new) <= shown + _rounding(value, step.new)
    found = causes(_problem(session, reveal), value, shown + _rounding(value, value))
    session.score = session.score[0] + is_right, session.score[1] + 1
    _take(session, reveal)
    verdict = f"Right: {formatted(step.new)}." if is_right else f"Not {text}, but {formatted(step.new)}."
    if found and not is_right:
        verdict += f" That fits {'. Or '.join(found[:2])}."
    session.say("{} Score {} of {}.".format(verdict, *session.score))
