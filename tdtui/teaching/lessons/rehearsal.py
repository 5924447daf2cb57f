"""Playing a lesson through before the class, which finds its mistakes and gives each slide's exact state."""

import os
from dataclasses import replace
from pathlib import Path

from tdtui.bundled import bundled_names
from tdtui.errors import TdtuiError, at, quoted, suggestion
from tdtui.runs.run import Compile, Run
from tdtui.session.commands.registry import Call
from tdtui.session.presenter import Lesson, Presenter, Slide
from tdtui.session.session import Session
from tdtui.teaching import commands
from tdtui.teaching.lessons.stage import show_slide, stage_of
from tdtui.world.load import split_flags
from tdtui.world.model import Overrides

MOST_STEPS_A_COMMAND = 200_000_000
# More than this leaves no room for the grid at 80×24.
MOST_CAPTION_LINES = 10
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
    folder = Path(os.path.realpath(lesson.folder))
    path = folder / source
    if "\0" in source or folder not in Path(os.path.realpath(path)).parents:
        raise TdtuiError(
            f"a lesson reads only files in its own folder, and {quoted(source)} is outside. Copy it there."
        )
    if not os.path.isfile(path):  # noqa: PTH113 (never raises)
        hint = suggestion(source, bundled_names()) if name == "world" else "Put it there."
        raise TdtuiError(f"{quoted(source)} is not a file beside the lesson. {hint}")
    return replace(call, words=(str(path), *overrides.flags()))


def _perform(session: Session, call: Call) -> None:
    """Counts the steps of every run, since a command can bring in new ones."""
    first = {run: run.steps for run in session.group.runs}
    for _ in call.job(session):
        for run in session.group.runs:
            first[run] = min(first.get(run, run.steps), run.steps)
            if run.steps - first[run] > MOST_STEPS_A_COMMAND:
                raise TdtuiError(f"this goes on for over {MOST_STEPS_A_COMMAND:,} steps. Ask for less.")


def _check_caption(slide: Slide) -> None:
    lines = sum(-(-sum(len(span.text) for span in paragraph) // 74) for paragraph in slide.paragraphs)
    if lines > MOST_CAPTION_LINES:
        raise TdtuiError(
            f"this caption takes {lines} lines at 80 columns, and {MOST_CAPTION_LINES} fit. Split the slide."
        )


def rehearsed(lesson: Lesson, mode: Compile = Compile.WHEN_WORTH_IT, blocking: bool = True) -> Session:
    """A session at the lesson's first slide."""
    session, stages = Session([Run("cliff")]), []
    session.show(view="v")  # Captions speak of what the cells show, so that must not depend on the screen.
    with at(lesson.name):
        for slide in lesson.slides:
            with at(f"line {slide.line}"):
                _check_caption(slide)
            session.work.pause()
            for line, text in slide.commands:
                with at(f"line {line}"):
                    for call in commands.parse(text):
                        _perform(session, _confined(call, lesson))
            stages.append(stage_of(session))
    shown = Session([Run("cliff", compile=mode)], blocking)
    shown.presenter = Presenter(lesson, stages)
    show_slide(shown, 0)
    return shown
