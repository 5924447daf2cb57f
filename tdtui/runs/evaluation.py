"""Greedy episodes with learning off, and what they came to."""

from dataclasses import replace

import numpy as np

from tdtui.number_format import formatted
from tdtui.quantities import counted
from tdtui.runs.opening import first_state
from tdtui.runs.run import Run
from tdtui.runs.state import RunState
from tdtui.settings import Policy
from tdtui.world.model import World


def greedy_only(now: RunState) -> RunState:
    tables = now.copy().tables._replace(greedy=now.greedy().copy())
    tables.changed_at[:] = 0
    # A greedy loop would otherwise go round for a million steps.
    limit = min(now.world.max_steps, max(20 * int(now.world.acts.sum()), 200))
    world = replace(now.world, max_steps=limit)
    greedy = now.settings.changed({"alpha": 0, "epsilon": 0, "exploration": "epsilon-greedy"})
    return first_state(world, replace(greedy, policy=Policy.FROZEN), tables)


def _means(episodes: int, returns: float, steps: int) -> str:
    return f"mean undiscounted return {formatted(returns / episodes)} in {formatted(steps / episodes)} steps"


def evaluation_summary(run: Run, world: World) -> str:
    """Finished and cut-off episodes apart. `world` has the real time limit, and the run may have a lower one."""
    episode, limit = run.now.progress.episode, run.world.max_steps
    cut_off, finished = episode.cut_off, run.episodes - episode.cut_off
    returns = float(run.curve.returns @ np.diff(run.curve.episodes, prepend=0))
    everything = _means(run.episodes, returns, run.steps)
    if not cut_off:
        return f"{everything}."
    said = "none finished."
    if finished:
        means = _means(finished, returns - episode.cut_off_return, run.steps - cut_off * limit)
        said = f"{finished:,} finished, with {means}."
    if limit < world.max_steps:
        return f"{said} tdtui cut off {cut_off:,} that had not ended after {limit:,} steps."
    return f"{said} {cut_off:,} reached the time limit of {counted(limit, 'step')}. Counting those: {everything}."
