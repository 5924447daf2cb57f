"""`tdtui grade`: mark what students have handed in."""

import sys
from typing import Any

import click

from tdtui.algorithms.catalogue import checkable
from tdtui.cli import options, output
from tdtui.cli.watch import python_option
from tdtui.errors import at, printable
from tdtui.quantities import number, whole


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("-a", "--algorithm", metavar="NAME", help="What whole scripts are meant to be.")
@click.option(
    "-o", "--out", metavar="DIR", default="grades", help="Where the results go. The default is `grades`."
)
@click.option(
    "--seconds", metavar="S", help="Processor time for a script (30), or for one call of a function (3)."
)
@click.option(
    "--memory", metavar="MB", default="2000", help="Memory for each submission. The default is 2000."
)
@python_option
@options.force_option
def grade(files: tuple[str, ...], **flags: Any) -> None:
    """Mark exercises, scripts and notebooks, or the folders that hold them.

    It runs each submission with your own rights. This is no sandbox.
    """
    from tdtui.textfile import check_writable, is_same_file, make_folder, user_path, write_text
    from tdtui.watching.grading import results
    from tdtui.watching.grading.batch import folders_without_a_program, grading, submissions_in
    from tdtui.watching.grading.submission import Grade, Rules
    from tdtui.watching.process import their_python

    with at("--algorithm"):
        algorithm = checkable(flags["algorithm"]) if flags["algorithm"] else None
    seconds = number(flags["seconds"], "--seconds", 0.1, 3600) if flags["seconds"] else None
    rules = Rules(
        their_python(flags["python"]), algorithm, seconds, whole(flags["memory"], "--memory", 100, 10**7)
    )
    submissions, folder = submissions_in(map(user_path, files)), user_path(flags["out"])
    # Gradescope hands over one submission, and reads the results from one fixed path.
    homes = {name: folder / name if len(submissions) > 1 else folder for name in submissions}
    make_folder(folder)
    check_writable(folder / "scores.csv", flags["force"])
    for home in homes.values():
        make_folder(home)
        for name in ("feedback.txt", "results.json"):
            check_writable(home / name, flags["force"])

    grades: dict[str, Grade] = {}
    is_whole = output.with_progress(
        grading(submissions, rules, grades),
        lambda: (f"{len(grades)} of {len(submissions)} graded", len(grades) / len(submissions)),
    )
    click.echo("\n".join(results.table_lines(grades, output.terminal_width())))
    for name, each in grades.items():
        write_text(homes[name] / "feedback.txt", results.feedback_text(name, each), flags["force"])
        write_text(homes[name] / "results.json", results.gradescope_json(each), flags["force"])
    write_text(folder / "scores.csv", results.scores_csv(grades), flags["force"])
    click.echo(f"\nThe scores, the feedback and Gradescope's results are in {printable(str(folder))}.")
    for left_out in folders_without_a_program(map(user_path, files), submissions.values()):
        if not is_same_file(left_out, folder):
            click.echo(f"Not graded: {printable(str(left_out))} holds no .py or .ipynb file.", err=True)
    if not is_whole:
        click.echo(f"Interrupted after {len(grades)} of {len(submissions)} submissions.", err=True)
        sys.exit(output.INTERRUPTED)
