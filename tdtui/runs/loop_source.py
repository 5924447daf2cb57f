"""Runs the learning loop on one run's state."""

from dataclasses import replace
from functools import cached_property, lru_cache
from time import perf_counter
from typing import Any

import numpy as np

from tdtui.algorithms.catalogue import ALGORITHMS
from tdtui.algorithms.exploration.bits import DRAWS
from tdtui.algorithms.exploration.catalogue import WAYS
from tdtui.algorithms.record import Aim, MemoryKind
from tdtui.errors import TdtuiError
from tdtui.kernel.compiler import Compile, Loop, fastest_loop
from tdtui.kernel.data import LOG_LENGTH, Draws, Dynamics, Learner, Rates, Variant, with_arrays
from tdtui.kernel.draws import RandomStream, normal_quantiles
from tdtui.kernel.forced import forced_in, take_forced_steps
from tdtui.kernel.loop import Limits, take_steps
from tdtui.kernel.memory.returns import resized
from tdtui.kernel.watch import NO_WATCH, Watch
from tdtui.runs.batch_learning import learn_in_batch
from tdtui.runs.changes import Change, Retune
from tdtui.runs.forced import ForcedTransition, make_waiting_update
from tdtui.runs.source import Request
from tdtui.runs.state import RunState
from tdtui.runs.step import UNDECIDED
from tdtui.settings import ONE_OVER_N
from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Floats
from tdtui.world.model import World

# A burst takes about a millisecond either way, which is how soon a run can be interrupted.
PLAIN_BURST = 256
COMPILED_BURST = 2**17
# Monte Carlo keeps every step of an episode. So many take about 1 GB.
LONGEST_EPISODE, LONGEST_IN_A_BATCH = 30_000_000, 5_000_000
NO_DRAWS = np.zeros(0, np.uint32)


@lru_cache(maxsize=4)
def _dynamics_of(world: World) -> Dynamics:
    mdp = mdp_of(world)
    reach = (mdp.probability if mdp.odds_vary else mdp.probability[:1, :1]).cumsum(axis=2)
    # Dividing makes the last possible outcome end at exactly 1, whatever the rounding.
    threshold = (np.ceil(reach / reach[:, :, -1:] * DRAWS) - 1).astype(np.uint32)
    flat = (mdp.next_state.ravel(), mdp.reward.ravel(), mdp.events.ravel(), threshold.ravel())
    noise = (
        (np.zeros(0), np.zeros(0)) if mdp.reward_sd is None else (mdp.reward_sd.ravel(), normal_quantiles())
    )
    return Dynamics(*flat, mdp.action_count, mdp.starts, world.max_steps, *noise)


def learner_of(now: RunState) -> Learner:
    settings, method, mdp = now.settings, now.settings.method, now.mdp
    if settings.batch:  # TD(0) with α = 0 takes the steps, and changes nothing.
        method = ALGORITHMS["td0"]
    variant = Variant(
        rule=list(ALGORITHMS).index(method.name),
        learns_q=method.learns_q,
        needs_next_action=method.needs_next_action,
        is_off_policy=method.aim is Aim.OPTIMAL,
        memory=int(settings.memory),
        exploration=WAYS.index(settings.way_of_exploring),
        actions=mdp.reward.shape[1],
        outcomes=mdp.reward.shape[2],
        has_noise=mdp.reward_sd is not None,
        odds_vary=mdp.odds_vary,
        several_starts=len(mdp.starts) > 1,
    )
    rates = Rates(
        gamma=float(settings.gamma),
        by_count=settings.alpha == ONE_OVER_N and not settings.batch,
        alpha_decay=float(settings.alpha_decay),
        level_decay=1.0 if settings.why_absent("epsilon-decay") else float(settings.epsilon_decay),
        least_level=float(settings.epsilon_min),
        n_step=2**62 if method.memory is MemoryKind.RETURNS else settings.n_step,
        trace_decay=float(settings.lambda_),
        replacing=settings.traces == "replacing",
        planning=settings.planning,
    )
    return Learner(variant, _dynamics_of(now.world), now.tables, rates, now.log)


def most_draws_a_step(learner: Learner) -> int:
    return 8 + 2 * learner.rates.planning


def _viewed(value: Any) -> Any:
    """Over memoryviews, which Python indexes faster than arrays, and in its own number types."""
    return with_arrays(value, lambda array: array.data)


class LoopSource:
    def __init__(self, state: RunState) -> None:
        self._stream = RandomStream(state.settings.seed)
        self._go_on_from(state)

    def _go_on_from(self, state: RunState) -> None:
        self._state, self._progress, self._learner = state, state.progress, learner_of(state)
        vars(self).pop("_views", None)

    def __reduce__(self) -> tuple[Any, ...]:
        return LoopSource, (self.now,)

    @cached_property
    def _views(self) -> tuple[Learner, Any]:
        return _viewed(self._learner), _viewed(self._state.memory)

    @property
    def now(self) -> RunState:
        if self._state.progress is not self._progress:
            old = self._state
            self._state = RunState(
                old.world,
                old.settings,
                old.tables,
                self._progress,
                old.log,
                old.memory,
                old.earlier,
                old.batch,
            )
        return self._state

    def starting_from(self, state: RunState) -> "LoopSource":
        return LoopSource(state)

    def _draws(self) -> tuple[Draws, int]:
        """The next draws, and the last of them at which a step can still begin."""
        drawn, needed = self._progress.draws, most_draws_a_step(self._learner)
        # A short run should not pay for a long run's block of draws.
        draws = self._stream.read(drawn, needed, min(2 * COMPILED_BURST, 4096 + drawn))
        return draws, len(draws) - needed

    def _room(self) -> int:
        """How many steps the memory has room for. Monte Carlo's grows with the episode."""
        memory, batch = self._state.memory, self._state.batch
        if self._state.settings.method.memory is not MemoryKind.RETURNS:
            return COMPILED_BURST
        waiting = int(memory.returns.waiting[0]) if memory else len(batch.waiting if batch else ())
        longest = LONGEST_EPISODE if memory else LONGEST_IN_A_BATCH
        if waiting >= longest:
            raise TdtuiError(
                f"Monte Carlo keeps a whole episode, and this one has reached the limit of {longest:,} steps. "
                "Give the world a lower `max_steps`, or an end that can be reached."
            )
        if memory is None:
            return longest - waiting
        room = len(memory.returns.entries)
        if room < max(waiting + min(waiting, COMPILED_BURST), min(self._progress.step, 4096)):
            room *= 2
        elif room > 4 * max(waiting, COMPILED_BURST):  # The long episode is over.
            room //= 2
        if room != len(memory.returns.entries):
            self._go_on_from(replace(self.now, memory=memory._replace(returns=resized(memory.returns, room))))
        return min(room, longest) - waiting

    def prepare(self, mode: Compile, steps: int, are_forced: bool) -> None:
        arguments = self._learner, self._state.memory, NO_WATCH, self._progress, NO_DRAWS, Limits(0, 0, 0)
        if are_forced:
            fastest_loop(take_forced_steps, mode, None, (*arguments, np.zeros((0, 0))), steps)
        else:
            fastest_loop(take_steps, mode, None, arguments, steps)

    def advance(self, request: Request) -> int:
        self._settle(None, shows_next_step=True)
        return self._burst(request, take_steps, None if request.watch else self._learner.variant)

    def force(self, table: Floats, request: Request) -> int:
        self._settle(forced_in(table, 0), shows_next_step=True)
        if len(table) == 1:  # A move by hand needs no compiler.
            request = request._replace(compile=Compile.NEVER)
        return self._burst(request._replace(wanted=len(table)), take_forced_steps, None, table)

    def _burst(self, request: Request, entry: Loop, variant: Variant | None, *more: Floats) -> int:
        room, cost, first = self._room(), self._state.updates_a_step, self._progress.step
        draws, last_draw = self._draws()
        last = Limits(min(request.last_step, first + room), request.last_episode, last_draw)
        watch = request.watch
        if self._state.batch:  # Its steps are read from the log, an episode at a time.
            last = Limits(
                min(last.step, first + LOG_LENGTH), min(last.episode, self.now.episodes + 1), last.draw
            )
            watch = watch and watch._replace(td_error=np.inf)
        arguments = self._learner, self._state.memory, watch or NO_WATCH, self._progress, draws
        loop, faster = fastest_loop(
            entry, request.compile, variant, (*arguments, last, *more), request.wanted
        )
        burst = max((COMPILED_BURST if loop else PLAIN_BURST) // cost, 1)
        last = last._replace(step=min(last.step, first + burst))
        began = perf_counter()
        if loop:
            self._progress, noticed = loop(*arguments, last, *more)
        else:
            self._progress, noticed = entry(
                *self._views, _viewed(watch), self._progress, _viewed(draws), last, *map(_viewed, more)
            )
        if faster:
            faster.missed(max(self._progress.step - first, 1), perf_counter() - began)
        return int(noticed) | self._learn_in_batch(first, request.watch)

    def _learn_in_batch(self, after: int, watch: Watch | None) -> int:
        return learn_in_batch(self.now, self._learner, after, watch) if self._state.batch else 0

    def apply(self, change: Change) -> None:
        if not isinstance(change, Retune):
            self._settle(None, shows_next_step=False)
        self._go_on_from(change.applied_to(self.now))

    def _settle(self, following: ForcedTransition | None, shows_next_step: bool) -> None:
        if self._progress.action != UNDECIDED:
            return
        step, changed_at = self._progress.step, self._state.changed_at
        already = np.flatnonzero(changed_at == step)
        changed_at[already] = 0
        self._progress = make_waiting_update(*self._views, self.now, _viewed(self._draws()[0]), following)
        # Made as the next step begins, the change shows from there on, so that is where `why` must lead.
        if shows_next_step:
            changed_at[changed_at == step] = step + 1
        changed_at[already] = np.maximum(changed_at[already], step)
