"""`tdtui run`: learn without the app, and print the result."""

import csv
import shlex
import sys
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdtui.cli import options, output
from tdtui.errors import TdtuiError, at
from tdtui.quantities import counted, whole
from tdtui.settings import SETTINGS

if TYPE_CHECKING:
    from tdtui.runs.run import Run
    from tdtui.session.session import Session


_ENDINGS = {"trace": ("csv",), "save": ("tdtui", "json"), "values": ("csv",), "curve": ("csv",)}
_WRITERS = {"save": "save", "values": "export values", "curve": "export curve"}


@click.command()
@options.world_argument()
@click.option("--episodes", metavar="N", help="Learn for N episodes.")
@click.option("--steps", metavar="N", help="Learn for N steps. With --episodes, whichever comes first.")
@click.option("--transitions", metavar="F.csv", help="First learn from these recorded transitions.")
@options.setting_options()
@options.world_options
@options.view_options
@click.option("--json", is_flag=True, help="Print one JSON object instead of the grid.")
@click.option("--trace", metavar="F.csv", help="Write a row for each transition.")
@click.option("--save", metavar="F.tdtui", help="Save the run.")
@click.option("--values", metavar="F.csv", help="Write the learnt values.")
@click.option("--curve", metavar="F.csv", help="Write the learning curve.")
@options.force_option
@options.ascii_option
def run(world: str, **flags: Any) -> None:
    """Learn without the app, and print the grid."""
    from tdtui.cli.opening import open_session
    from tdtui.runs.run import Compile
    from tdtui.teaching import commands
    from tdtui.textfile import user_path

    session, first = open_session(world, flags, Compile.WHEN_WORTH_IT)
    is_resumed = any(text.startswith("open") for text in first)
    if not is_resumed and all(
        flags[name] in (None, "") for name in ("episodes", "steps", "do", "transitions")
    ):
        raise TdtuiError(
            "say how long to learn: give --episodes N, --steps N, --do COMMANDS or --transitions F.csv."
        )
    limits = {
        name: whole(flags[name], f"--{name}") for name in ("steps", "episodes") if flags[name] is not None
    }
    if any(call.command.name in ("play", "fast") for call in commands.parse(flags["do"])):
        raise TdtuiError("--do: `play` and `fast` need the app. Use `step N`, `episode N` or `until`.")
    if flags["json"] and not flags["save"]:
        options.refuse_flags(["view"], "with --json, which holds every view's numbers. Drop one.")
    if flags["save"] and not Path(flags["save"]).suffix:
        flags["save"] += ".tdtui"
    inputs = [session.world.path, flags["transitions"] and user_path(flags["transitions"])]
    options.check_outputs(flags, _ENDINGS, filter(None, inputs))
    if not is_resumed:
        output.print_notes(session.world, session.run.settings.gamma)
    first += [f"transitions {shlex.quote(flags['transitions'])}"] if flags["transitions"] else []

    def progress() -> tuple[str, float | None]:
        if "transitions" in session.work.activity:
            return session.work.activity, session.work.progress
        return f"episode {session.run.episodes:,}, step {session.run.steps:,}", session.work.progress

    is_whole = output.with_progress(_learning(session, first, limits, flags["do"]), progress)
    session.work.interrupt()
    session.runs.stop_evaluating()
    if not is_whole:
        click.echo(f"Interrupted. This is the result after {counted(session.run.steps, 'step')}.", err=True)
    notice = session.notice
    try:
        for name in filter(flags.get, _WRITERS):
            commands.do(
                session, f"{_WRITERS[name]} {shlex.quote(flags[name])}" + (" force" if flags["force"] else "")
            )
        if flags["trace"] and not output.with_progress(
            _tracing(session, user_path(flags["trace"]), flags["force"]), progress
        ):
            click.echo("Interrupted. The trace stops short.", err=True)
            is_whole = False
    finally:
        # A full disk must not cost the result too.
        session.notice = notice
        _print(session, flags)
    sys.exit(0 if is_whole else output.INTERRUPTED)


def _print(session: "Session", flags: options.Flags) -> None:
    if flags["json"]:
        output.print_json(_as_json(session))
    else:
        from tdtui.drawing.export.printout import report

        output.print_lines(report(session, output.terminal_width(), output.terminal_theme(flags["ascii"])))


def _learning(
    session: "Session", first: list[str], limits: dict[str, int], last: str
) -> Generator[None, None, None]:
    from tdtui.teaching import commands

    def doing(text: str) -> Generator[None, None, None]:
        commands.start(session, text)
        while session.work.carry_on(0):
            yield

    yield from doing("\n".join(first))
    if limits:
        run = session.run
        last_step, last_episode = run.limits(limits.get("steps"), limits.get("episodes"))
        for _ in session.group.seeking(last_step, last_episode) if 0 not in limits.values() else ():
            session.work.progress = max(run.steps / last_step, run.episodes / last_episode)
            yield
    if last:
        with at("--do"):
            yield from doing(last)


def _tracing(session: "Session", path: Path, force: bool) -> Generator[None, None, None]:
    """Replays the run, so the trace is of what finally happened, after any rewinds."""
    from tdtui.runs.trace import COLUMNS, trace_rows
    from tdtui.textfile import writing

    # Cut short, it keeps the rows that it has.
    with writing(path, force) as file, suppress(GeneratorExit):
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for rows in trace_rows(session.run):
            writer.writerows(rows)
            session.work.progress = rows[-1][0] / session.run.steps
            yield


def _as_json(session: "Session") -> dict[str, object]:
    from tdtui.exact import arrays

    def one(run: "Run") -> dict[str, object]:
        world, now = run.world, run.now
        settings = {each.field.rstrip("_"): getattr(run.settings, each.field) for each in SETTINGS}
        if session.watched:
            settings = {
                name: getattr(session.watched.verdict, name) for name in ("algorithm", "alpha", "gamma")
            }
        return {
            "world": world.name,
            "settings": settings,
            "steps": run.steps,
            "episodes": run.episodes,
            "V": arrays.value_rows(world, now.V),
            "Q": arrays.q_rows(world, now.Q) if run.now.learns_q else None,
            "policy": arrays.policy_rows(world, now.arrows),
            **arrays.observation_rows(world),
        }

    first, *others = map(one, session.group.runs)
    extras = {
        "compared_with": others[0] if others else None,
        "notice": session.notice and session.notice.text,
    }
    return first | {name: value for name, value in extras.items() if value}
