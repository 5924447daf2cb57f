"""Playing a lesson through before the class, which finds its mistakes and gives each slide's exact state."""

import os
import re
from dataclasses import replace

from tdtui.bundled import bundled_names
from tdtui.errors import TdtuiError, at, quoted, suggestion
from tdtui.jobs import Job, awaited, in_background
from tdtui.quantities import counted
from tdtui.runs.run import Compile, Run
from tdtui.session.captions import Code, Paragraph
from tdtui.session.commands.registry import Call
from tdtui.session.presenter import Lesson, Presenter, Slide, Stage
from tdtui.session.session import Session
from tdtui.session.view_state import Staging
from tdtui.teaching import commands
from tdtui.teaching.lessons.files import file_beside
from tdtui.teaching.lessons.parse import load_lesson
from tdtui.teaching.lessons.stage import check_animation, memory_of, show_slide, stage_of
from tdtui.world.load import split_flags
from tdtui.world.model import Overrides

MOST_STEPS_A_COMMAND = 200_000_000
MOST_MEGABYTES_KEPT = 1000
MOST_CLAIMS_TOLD = 10
# More than this leaves no room for the grid at 80×24.
MOST_CAPTION_LINES = 10
MOST_LINES_ALONE = 21
_READS_A_FILE = ("world", "transitions", "open")


def _confined(call: Call, lesson: Lesson) -> Call:
    """Lessons are data. They write nothing, run no code, and find their files beside themselves."""
    name = call.command.name
    source, overrides = split_flags(call.words) if name == "world" else (" ".join(call.words), Overrides())
    if call.command.writes or name == "slide":
        raise TdtuiError(f"a lesson can't use `{name}`. Delete this command.")
    if name not in _READS_A_FILE or (name == "world" and source.lower() in bundled_names()):
        return call
    if name == "world" and source.lower().startswith("gym:"):
        # Making an env runs its code, and `gym:module:id` would import any module.
        if not source[4:].lower().startswith(("frozenlake", "cliffwalking", "taxi")) or ":" in source[4:]:
            raise TdtuiError(f"a lesson can't run the code of {quoted(source)}. Use a lake, a cliff or Taxi.")
        return call
    path = file_beside(lesson.folder, source)
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        hint = suggestion(source, bundled_names()) if name == "world" else "Put it there."
        raise TdtuiError(f"{quoted(source)} is not a file beside the lesson. {hint}")
    return replace(call, words=(str(path), *overrides.flags()))


def _calls(text: str) -> list[Call]:
    if re.search(r"^\w+[\[(]|^(import|def|for|while|if) |^\w+ [-+]?= ", text):
        raise TdtuiError(f"{quoted(text)} is not a command. To show code, mark its block `python`.")
    return list(commands.parse(text))


def _perform(session: Session, call: Call) -> None:
    """Counts the steps of every run, since a command can bring in new ones."""
    first = {run: run.steps for run in session.group.runs}
    for _ in call.job(session):
        for run in session.group.runs:
            first[run] = min(first.get(run, run.steps), run.steps)
            if run.steps - first[run] > MOST_STEPS_A_COMMAND:
                raise TdtuiError(f"this goes on for over {MOST_STEPS_A_COMMAND:,} steps. Ask for less.")


def _check_caption(slide: Slide, is_alone: bool) -> None:
    lengths = [
        sum(len(span.text) for span in block.spans) for block in slide.caption if isinstance(block, Paragraph)
    ]
    lengths += [len(line) for block in slide.caption if isinstance(block, Code) for line in block.lines]
    lines, most = (
        sum(-(-length // 74) for length in lengths),
        MOST_LINES_ALONE if is_alone else MOST_CAPTION_LINES,
    )
    if lines > most:
        advice = "Split the slide." if is_alone else "Split the slide, or add `hide grid`."
        raise TdtuiError(f"this caption takes {lines} lines at 80 columns, and {most} fit. {advice}")


def _play_line(session: Session, text: str, lesson: Lesson) -> list[str]:
    """Returns the line's false claims. They don't stop the play, so that one play finds them all."""
    false_claims = []
    for call in _calls(text):
        try:
            _perform(session, _confined(call, lesson))
        except TdtuiError as error:
            if call.command.name != "expect":
                raise
            false_claims.append(str(error))
        check_animation(session)
    return false_claims


def presenter_of(lesson: Lesson) -> Presenter:
    session = Session([Run("cliff")])
    stages: list[Stage] = []
    memory: dict[int, int] = {}
    false_claims: list[str] = []
    session.is_rehearsing = True
    session.show(view="v")  # Captions speak of what the cells show, so that must not depend on the screen.
    with at(lesson.name):
        for slide in lesson.slides:
            session.work.pause()
            session.show(staging=Staging())
            for line, text in slide.commands:
                with at(f"line {line}"):
                    false_claims += [f"line {line}: {claim}" for claim in _play_line(session, text, lesson)]
            with at(f"line {slide.line}"):
                _check_caption(slide, session.shown.staging.hides_grid)
                stages.append(stage_of(session, stages[-1] if stages else None))
                memory |= memory_of(stages[-1])
                if sum(memory.values()) > MOST_MEGABYTES_KEPT * 1_000_000:
                    raise TdtuiError(
                        f"each slide keeps its run, and up to here those take over {MOST_MEGABYTES_KEPT:,} MB. "
                        "Split the lesson, or use a smaller world."
                    )
        if false_claims:
            raise TdtuiError(" Also ".join(false_claims[:MOST_CLAIMS_TOLD]))
    return Presenter(lesson, stages, seen=lesson.stamp)


def rehearsed(
    lesson: Lesson,
    mode: Compile = Compile.WHEN_WORTH_IT,
    blocking: bool = True,
    slide: int = 1,
    animates: bool = False,
) -> Session:
    """A session at that slide."""
    if slide > len(lesson.slides):
        raise TdtuiError(
            f"{lesson.name} has {counted(len(lesson.slides), 'slide')}, so there is no slide {slide}."
        )
    session = Session([Run("cliff", compile=mode)], blocking)
    session.presenter = presenter_of(lesson)
    show_slide(session, slide - 1, animates)
    return session


def reloading(session: Session) -> Job[None]:
    """Reads the lesson's file again, and stays at the slide. If it has a mistake, the old lesson goes on."""
    old = session.presenter
    assert old is not None
    session.work.report("reading the lesson")
    new = yield from awaited(in_background(lambda: presenter_of(load_lesson(str(old.lesson.path)))))
    new.index, new.is_off_script = min(old.index, len(new.stages) - 1), old.is_off_script
    session.presenter = new
    if session.is_presenting:
        show_slide(session, new.index)
