"""An experiment's results: as a table, as lines to plot, and as CSV rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tdtui.drawing.lines import Line, wrap
from tdtui.drawing.palette import Foreground
from tdtui.drawing.plot import Series, draw_plot, smoothed
from tdtui.drawing.theme import Theme
from tdtui.experiments.result import OPTIMAL, Result
from tdtui.experiments.tally import Estimate
from tdtui.number_format import formatted
from tdtui.settings import differences, find_setting, label_among
from tdtui.world.mdp import Floats

NAMES = {"return": "return per episode", "length": "steps per episode", "error": "RMS error"}
NAMES |= {OPTIMAL: "share of runs with an optimal greedy route"}


@dataclass(frozen=True)
class Chart:
    title: str
    x_name: str
    lines: list[tuple[Series, Floats]]  # each with the half-width of its confidence band


def usual_metric(results: Sequence[Result]) -> str:
    if results[0].optimal:
        return OPTIMAL
    return "return" if any(each.settings.learns_q for each in results) else "error"


def chart_of(results: Sequence[Result], metric: str, against: str | None, points: int) -> Chart:
    """Curves over episodes, or with `against`, means over all episodes against that setting."""
    if against is None:
        lines = []
        for result in results:
            curve = result.curve(metric)
            mean, band = (
                smoothed(result.episodes, each, points, result.label) for each in (curve.mean, curve.ci95)
            )
            lines.append((mean, band.y))
        return Chart(
            NAMES[metric].capitalize() if metric == OPTIMAL else f"Mean {NAMES[metric]}", "episode", lines
        )
    setting, names = find_setting(against), differences([result.settings for result in results])
    groups: dict[str, list[tuple[float, float, float]]] = {}
    for result in results:
        rest = result.settings.changed({setting.name: setting.shown(results[0].settings)})
        overall = result.overall[metric]
        point = float(getattr(result.settings, setting.field)), float(overall.mean), float(overall.ci95)
        groups.setdefault(label_among(rest, [name for name in names if name != setting.name]), []).append(
            point
        )
    columns = {label: np.array(sorted(points)).T for label, points in groups.items()}
    title = f"Mean {NAMES[metric]} over the first {results[0].episodes[-1]:,} episodes"
    return Chart(
        title, setting.symbol, [(Series(x, y, label), band) for label, (x, y, band) in columns.items()]
    )


def _with_interval(estimate: Estimate) -> str:
    if np.isnan(estimate.mean):
        return "none"
    return formatted(float(estimate.mean)) + (
        f" ± {formatted(float(estimate.ci95), 2)}" if np.isfinite(estimate.ci95) else ""
    )


def draw_summary(results: Sequence[Result], chart: Chart, width: int, theme: Theme) -> list[Line]:
    rows = [["", "runs", "return", *(f"late {metric}" for metric in results[0].metrics)]]
    for result in results:
        late = (_with_interval(result.late[metric]) for metric in result.metrics)
        rows.append([result.label, f"{result.runs:,}", _with_interval(result.overall["return"]), *late])
    rows = [[theme.spelt(text).replace("±", theme.either("±", "+-")) for text in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    table = [
        [
            theme(row[0].ljust(widths[0]), Foreground.STRONG),
            theme("".join(f"  {text:>{room}}" for text, room in zip(row[1:], widths[1:], strict=True))),
        ]
        for row in rows
    ]
    note = (
        "Means per episode, with 95% confidence intervals over runs. Late is the last fifth of the episodes."
    )
    series = [each for each, _ in chart.lines]
    plot = draw_plot(series, chart.x_name, width, max(16, len(series) + 1), theme)
    return [
        *table,
        *wrap([theme(note, Foreground.DIM)], width),
        [],
        [theme(chart.title, Foreground.STRONG)],
        *plot,
    ]


def csv_rows(results: Sequence[Result]) -> Iterator[list[object]]:
    names = [name for name in differences([result.settings for result in results]) if name != "algorithm"]
    settings = [find_setting(name) for name in dict.fromkeys(["alpha", "gamma", "epsilon", *names])]
    measures = [f"{kind}_{metric}" for metric in results[0].metrics for kind in ("mean", "ci95")]
    yield ["algorithm", "episode", *measures, "runs", *(name.name.replace("-", "_") for name in settings)]
    for result in results:
        columns = [
            column.tolist()
            for metric in result.metrics
            for column in (result.curve(metric).mean, result.curve(metric).ci95)
        ]
        fixed = [result.runs, *(each.shown(result.settings) for each in settings)]
        for episode, *numbers in zip(result.episodes.tolist(), *columns, strict=True):
            yield [result.settings.algorithm, episode, *("" if x != x else x for x in numbers), *fixed]
