"""`tdtui experiment`: many seeds of several learners."""

import csv
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from tdtui.cli import options, output
from tdtui.errors import TdtuiError, at
from tdtui.quantities import counted, whole
from tdtui.settings import SETTINGS, Settings, differences, find_setting

if TYPE_CHECKING:
    from tdtui.experiments.result import Result

# With more learners than this, curves are a tangle, and means against a setting say more.
MOST_CURVES = 8


@click.command()
@options.world_argument()
@click.option(
    "--runs", metavar="R", default="100", show_default=True, help="Seeds for each learner, from --seed up."
)
@click.option("--episodes", metavar="N", default="500", show_default=True)
@options.setting_options(multiple=True)
@options.world_options
@click.option(
    "--metric",
    type=click.Choice(["return", "length", "error", "optimal"], case_sensitive=False),
    help="What to plot.",
)
@click.option("--against", metavar="SETTING|episode", help="What to plot it against.")
@click.option("--threads", metavar="N", help="By default, all cores. The results don't depend on it.")
@click.option("--csv", metavar="F.csv", help="Write a row for each learner and episode.")
@click.option("--plot", metavar="F.png|F.svg|F.pdf", help="Write the plot. Needs the `plot` extra.")
@options.force_option
@options.ascii_option
def experiment(world: str, **flags: Any) -> None:
    """Run many seeds, and give means with confidence intervals.

    Any setting can be repeated, or be a list: `-a sarsa -a q-learning --alpha 0.1,0.3,0.5`.
    """
    from tdtui.exact.truth import has_target, why_no_target
    from tdtui.experiments.experiment import Experiment, combinations
    from tdtui.textfile import user_path

    opened = options.open_world(world, flags)
    lists = {
        each.name: [part.strip() for text in flags[each.field] for part in text.split(",")]
        for each in SETTINGS
    }
    learners = combinations(opened, lists)
    options.refuse_unused(flags, learners)
    against = _against(flags["against"], learners)
    options.check_outputs(
        flags, {"csv": ("csv",), "plot": ("png", "svg", "pdf")}, filter(None, [opened.path])
    )
    if flags["plot"] and user_path(flags["plot"]).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise TdtuiError("--plot: end the name with .png, .svg or .pdf.")
    if flags["plot"]:
        options.need_matplotlib("--plot")
    runs, episodes = whole(flags["runs"], "--runs", 1), whole(flags["episodes"], "--episodes", 1)
    trial = Experiment(opened, learners, runs, episodes, with_optimal=flags["metric"] == "optimal")
    output.print_notes(opened, max(each.gamma for each in learners))

    for learner in learners if flags["metric"] == "error" else ():
        if not has_target(learner):
            raise TdtuiError(f"--metric error: {why_no_target(learner)} Use `--metric return`.")
    job = trial.running(flags["threads"] and whole(flags["threads"], "--threads", 1, 1024))
    is_whole = output.with_progress(job, lambda: (f"{counted(len(learners), 'learner')}", trial.progress))
    for learner, seed in trial.diverged.items():
        click.echo(f"Left out: {learner.label} with α {learner.alpha} diverged at seed {seed}.", err=True)
    if not is_whole:
        click.echo("Interrupted. These are the runs that had finished.", err=True)
    if results := trial.results():
        _report(opened.name, results, against, flags)
    sys.exit(output.INTERRUPTED if not is_whole else 0 if results else 1)


def _against(name: str | None, learners: Sequence[Settings]) -> str | None:
    def is_numeric(name: str) -> bool:
        return all(type(find_setting(name).value(each)) in (int, float) for each in learners)

    varied = list(filter(is_numeric, differences(learners)))
    if name is None:
        return varied[0] if varied and len(learners) > MOST_CURVES else None
    if name.lower() == "episode":
        return None
    with at("--against"):
        if find_setting(name).name not in varied:
            raise TdtuiError(
                f"{find_setting(name).name} has no list of numbers to plot against. Give it one."
            )
    return name


def _report(name: str, results: Sequence["Result"], against: str | None, flags: options.Flags) -> None:
    from tdtui.drawing.export.summary import chart_of, csv_rows, draw_summary, usual_metric
    from tdtui.textfile import user_path, writing

    metric = flags["metric"] or usual_metric(results)
    theme, width = output.terminal_theme(flags["ascii"]), min(output.terminal_width(), 100)
    title = f"{name}: {counted(results[0].runs, 'run')} of {counted(int(results[0].episodes[-1]), 'episode')}"
    try:
        if flags["csv"]:
            with writing(user_path(flags["csv"]), flags["force"]) as file:
                csv.writer(file, lineterminator="\n").writerows(csv_rows(results))
        if flags["plot"]:
            from tdtui.drawing.export.figure import write_chart

            path = user_path(flags["plot"])
            with writing(path, flags["force"], binary=True) as file:
                write_chart(chart_of(results, metric, against, 500), title, file, path.suffix[1:].lower())
    finally:
        # A full disk must not cost the result too.
        chart = chart_of(results, metric, against, width // 4)
        output.print_lines([[theme(title)], *draw_summary(results, chart, width, theme)])
