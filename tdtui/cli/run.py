"""`tdtui run`: learn without the app, and print the result."""

import csv
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tdtui.cli import options, output
from tdtui.errors import TdtuiError, at
from tdtui.quantities import counted, whole

if TYPE_CHECKING:
    from tdtui.learning.run import Run
    from tdtui.teaching.session import Session


@click.command()
@click.argument("world")
@click.option("--episodes", metavar="N", help="Learn until N episodes are finished.")
@click.option("--steps", metavar="N", help="Learn for N steps. With --episodes, whichever comes first.")
@click.option("--do", metavar="COMMANDS", default="", help='Then run these, as in "until fall; view q".')
@click.option("--transitions", metavar="F.csv", help="First learn from these recorded transitions.")
@options.setting_options()
@options.world_options
@click.option("--view", metavar="NAME", help="What the printed grid shows.")
@click.option("--json", is_flag=True, help="Print one JSON object instead of the grid.")
@click.option("--trace", metavar="F.csv", help="Write a row for each transition.")
@options.ascii_option
def run(world: str, **flags: Any) -> None:
    """Learn without the app, and print the grid."""
    from tdtui.learning.engine import Compile
    from tdtui.learning.run import Run, opening
    from tdtui.teaching import commands
    from tdtui.teaching.session import Session

    opened = options.open_world(world, flags)
    settings = options.settings_from(opened, flags)
    options.refuse_unused_policy(flags, [settings])
    if all(flags[name] in (None, "") for name in ("episodes", "steps", "do", "transitions")):
        raise TdtuiError(
            "say how long to learn: give --episodes N, --steps N, --do COMMANDS or --transitions F.csv."
        )
    limits = {
        name: whole(flags[name], f"--{name}") for name in ("steps", "episodes") if flags[name] is not None
    }
    with at("--do"):
        if any(call.command.name in ("play", "fast") for call in commands.parse(flags["do"])):
            raise TdtuiError("`play` and `fast` need the app. Use `step N`, `episode N` or `until`.")
    session = Session([Run.starting_at(opening(opened, settings), Compile.WHEN_WORTH_IT)])
    if flags["view"]:
        with at("--view"):
            commands.do(session, f"view {shlex.quote(flags['view'])}")
    if flags["trace"]:
        _check_trace_path(Path(flags["trace"]))

    def progress() -> tuple[str, float | None]:
        return f"episode {session.run.episodes:,}, step {session.run.steps:,}", session.progress

    is_whole = output.patiently(_learning(session, limits, flags), progress)
    session.interrupt()
    session.stop_evaluating()
    if flags["trace"]:
        is_whole &= output.patiently(_tracing(session.run, Path(flags["trace"]), session), progress)
    if not is_whole:
        click.echo(f"Interrupted. This is the result after {counted(session.run.steps, 'step')}.", err=True)
    if flags["json"]:
        output.print_json(_as_json(session))
    else:
        from tdtui.drawing.printout import report

        output.print_lines(report(session, output.terminal_width(), output.terminal_look(flags["ascii"])))
    sys.exit(0 if is_whole else output.INTERRUPTED)


def _learning(session: "Session", limits: dict[str, int], flags: options.Flags) -> Iterator[None]:
    from tdtui.teaching import commands

    def doing(text: str) -> Iterator[None]:
        commands.start(session, text)
        while session.work(0):
            yield

    if flags["transitions"]:
        yield from doing(f"transitions {shlex.quote(flags['transitions'])}")
    if limits:
        run = session.run
        last_step, last_episode = run.limits(limits.get("steps"), limits.get("episodes"))
        for _ in run.advancing(last_step, last_episode):
            session.progress = max(run.steps / last_step, run.episodes / last_episode)
            yield
    if flags["do"]:
        with at("--do"):
            yield from doing(flags["do"])


def _check_trace_path(path: Path) -> None:
    """Fail before learning, and never write over a file that isn't an earlier trace."""
    from tdtui.learning.transitions import COLUMNS

    with at(f"--trace {path}"):
        try:
            with path.open("a+b") as file:
                file.seek(0)
                first = file.readline(1000).strip() if path.is_file() else b""
        except OSError as error:
            if error.strerror:
                raise TdtuiError(f"cannot write it: {error.strerror}. Choose another path.") from None
            return
        if first not in (b"", ",".join(COLUMNS).encode()):
            raise TdtuiError("this file exists and isn't a trace. Choose another name, or delete it first.")


def _tracing(run: "Run", path: Path, session: "Session") -> Iterator[None]:
    """Replays the run, so the trace is of what finally happened, after any rewinds."""
    from tdtui.learning.transitions import COLUMNS, trace_rows

    try:
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(COLUMNS)
            for rows in trace_rows(run):
                writer.writerows(rows)
                session.progress = rows[-1][0] / run.steps
                yield
    except OSError as error:
        raise TdtuiError(f"--trace {path}: cannot write it: {error.strerror}. Choose another path.") from None


def _as_json(session: "Session") -> dict[str, object]:
    from dataclasses import asdict

    from tdtui.learning import results

    def one(run: "Run") -> dict[str, object]:
        world, tables = run.world, run.now.tables
        return {
            "world": world.name,
            "settings": asdict(run.settings),
            "steps": run.steps,
            "episodes": run.episodes,
            "V": results.value_rows(world, tables.V),
            "Q": results.q_rows(world, tables.Q) if run.now.learns_q else None,
            "policy": run.policy,
        }

    first, *others = map(one, session.lineup.runs)
    extras = {
        "compared_with": others[0] if others else None,
        "notice": session.notice and session.notice.text,
    }
    return first | {name: value for name, value in extras.items() if value}
