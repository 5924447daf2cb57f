"""`tdtui lesson`: give a lesson, check it, or write it as a web page."""

from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from tdtui.bundled import lesson_names
from tdtui.cli import options, output
from tdtui.errors import TdtuiError, printable
from tdtui.quantities import counted, whole

if TYPE_CHECKING:
    from tdtui.session.presenter import Lesson


def _problems(loaded: "Lesson", is_for_page: bool = False) -> list[str]:
    return [
        f"{loaded.name}: line {problem.line}: {problem.text}"
        for problem in sorted(loaded.problems)
        if not (is_for_page and problem.shows_on_the_page)
    ]


def _give(loaded: "Lesson", flags: options.Flags) -> None:
    from tdtui.cli.launch import launch
    from tdtui.runs.run import Compile
    from tdtui.teaching.lessons.rehearsal import rehearsed

    slide = whole(flags["slide"] or 1, "--slide", 1)
    launch(rehearsed(loaded, Compile.IN_BACKGROUND, blocking=False, slide=slide, animates=True), [], flags)


def _write(loaded: "Lesson", flags: options.Flags) -> None:
    from tdtui.drawing.export.lesson_page import lesson_page
    from tdtui.drawing.palette import DARK, LIGHT
    from tdtui.teaching.lessons.rehearsal import rehearsed
    from tdtui.textfile import user_path, write_text

    options.refuse_flags(["slide", "ascii"], "in a web page. Leave it out.")
    options.check_outputs(flags, {"output": ("html",)}, filter(None, [loaded.path]))
    is_asked_for = click.get_current_context().get_parameter_source("theme") is ParameterSource.COMMANDLINE
    page = lesson_page(rehearsed(loaded), DARK if is_asked_for and flags["theme"] == "dark" else LIGHT)
    write_text(user_path(flags["output"]), page, flags["force"])
    for problem in _problems(loaded, is_for_page=True):
        click.echo(f"note: {problem}", err=True)
    size = f"{counted(len(loaded.slides), 'slide')}, {len(page.encode()) // 1000:,} kB"
    click.echo(f"Wrote {printable(flags['output'])}: {size}.")


def _checked(loaded: "Lesson") -> tuple[str, list[str]]:
    """What is said after its title, and whatever can't be shown."""
    from tdtui.drawing.slide import cut_captions
    from tdtui.teaching.lessons.rehearsal import presenter_of

    loaded.problems.extend(cut_captions(presenter_of(loaded)))
    claims = sum(text.lower().count("expect ") for slide in loaded.slides for _, text in slide.commands)
    return f": {counted(claims, 'claim')} checked, all true", _problems(loaded)


@click.command()
@click.argument("name", metavar="[NAME|FILE]", required=False)
@click.option(
    "--check",
    is_flag=True,
    help="Check every claim, and name what can't be shown. With no NAME, all bundled ones.",
)
@click.option("--slide", metavar="N", help="Start at this slide.")
@click.option("--notes", is_flag=True, help="Print the speaker's notes.")
@click.option("-o", "--output", metavar="F.html", help="Write it as one web page.")
@options.force_option
@options.theme_options
def lesson(name: str | None, **flags: Any) -> None:
    """Give a lesson. With no NAME, list the bundled ones."""
    from tdtui.teaching.lessons.parse import load_lesson

    asked = [flag for flag in ("check", "notes", "output") if flags[flag]]
    if len(asked) > 1:
        raise TdtuiError(f"--{asked[0]} and --{asked[1]} are different jobs. Give one at a time.")
    if not name and (flags["notes"] or flags["output"] or flags["slide"]):
        raise TdtuiError("name a lesson, as in `tdtui lesson td0`.")
    if name and flags["output"]:
        _write(load_lesson(name), flags)
        return
    if name and not asked:
        _give(load_lesson(name), flags)
    options.refuse_flags(["theme", "slide"], "unless a lesson is given in the app. Leave it out.")
    theme = output.terminal_theme(flags["ascii"])
    for loaded in map(load_lesson, [name] if name else lesson_names()):
        outcome, lines = _checked(loaded) if flags["check"] else ("", [])
        for number, slide in enumerate(loaded.slides if flags["notes"] else (), 1):
            lines += [f"{number}. {slide.title}", *(f"   {note}" for note in slide.notes)]
        about = f"{loaded.name:<14} {loaded.title} ({counted(len(loaded.slides), 'slide')}){outcome}"
        output.print_lines([[theme(line)] for line in (about, *lines)])
