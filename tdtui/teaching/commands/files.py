"""Commands that keep a run, or its numbers, in a file."""

from dataclasses import replace

from tdtui.errors import look_up, printable
from tdtui.learning.background import Job
from tdtui.teaching.commands.registry import HOW_TO_FORCE, command
from tdtui.teaching.session import Session
from tdtui.textfile import user_path, write_text, writing


@command("save FILE [force]", writes=True)
def save(session: Session, name: str, force: str = "") -> None:
    """Save the run, with its history"""
    from tdtui.teaching.saved import SUFFIX, saved_text

    path = user_path(name)
    path = path if path.suffix or not path.name else path.with_suffix(SUFFIX)
    write_text(path, saved_text(session.learners, session.view), force == "force", HOW_TO_FORCE)
    session.say(f"Saved. Resume it with: tdtui {printable(str(path))}")


@command("open FILE")
def open_(session: Session, name: str) -> Job[None]:
    """Resume a saved run"""
    from tdtui.teaching.saved import read_saved

    saved = read_saved(user_path(name), session.mode)
    session.replace(saved.lineup.runs, "Resumed.", is_new_world=True)
    session.lineup, session.view, news = (
        replace(session.lineup, unit=saved.lineup.unit),
        saved.view,
        session.notice,
    )
    for run, step in zip(saved.lineup.runs, saved.steps, strict=True):
        session.activity = f"going to step {step:,}"
        for _ in run.seeking(step):
            session.progress = run.steps / step
            yield
    session.say(saved.note or (news.text if news else ""))


@command("export values|curve FILE [force]", ["values", "curve"], writes=True)
def export(session: Session, what: str, name: str, force: str = "") -> None:
    """Write the values, or the learning curve, as CSV"""
    from tdtui.teaching.exports import EXPORTS, write_rows

    rows = look_up(what, EXPORTS, "export")
    with writing(user_path(name), force == "force", HOW_TO_FORCE) as file:
        write_rows(
            file,
            [{"learner": session.label(run), **row} for run in session.learners.runs for row in rows(run)],
        )
    session.say(f"Wrote {printable(name)}.")
