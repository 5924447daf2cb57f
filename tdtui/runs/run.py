"""A run: one algorithm learning one world, forwards and backwards."""

import warnings
from collections.abc import Iterator, Mapping
from copy import copy
from typing import Any

import numpy as np

from tdtui.errors import TdtuiError
from tdtui.exact import arrays
from tdtui.jobs import Job, finish
from tdtui.kernel.compiler import Compile, is_compiling, untold_failure
from tdtui.kernel.data import LOG_LENGTH
from tdtui.kernel.watch import DIVERGED, Watch
from tdtui.pictured import Pictured, replay_of
from tdtui.quantities import counted, whole
from tdtui.runs.changes import Change, Place, Rebuild, Retune
from tdtui.runs.curve import Curve
from tdtui.runs.forced import ForcedTransition, driven
from tdtui.runs.history import History
from tdtui.runs.loop_source import LoopSource
from tdtui.runs.opening import opening
from tdtui.runs.source import Request, Source
from tdtui.runs.state import RunState
from tdtui.runs.step import Step
from tdtui.settings import Settings, find_setting, unused
from tdtui.world.load import WorldSource, as_world
from tdtui.world.mdp import Floats
from tdtui.world.model import World

__all__ = ["FOREVER", "Compile", "Run", "Watch", "is_compiling", "untold_failure"]

FOREVER = 2**62


class Run(Pictured):
    """`Run("cliff", "sarsa", epsilon=0.2, seed=1)`. What isn't given comes from the world's file."""

    def __init__(
        self,
        world: WorldSource,
        algorithm: str | None = None,
        *,
        compile: Compile = Compile.WHEN_WORTH_IT,
        **settings: float | str | None,
    ) -> None:
        world = as_world(world)
        chosen = world.settings.changed({"algorithm": algorithm, **settings})
        for sentence in unused((name for name in settings if settings[name] is not None), [chosen]):
            warnings.warn(sentence, stacklevel=2)
        self._begin(LoopSource(opening(world, chosen)), compile)

    @classmethod
    def starting_at(cls, first: RunState, compile: Compile) -> "Run":
        return cls.from_source(LoopSource(first), compile)

    @classmethod
    def from_source(cls, source: Source, compile: Compile = Compile.NEVER) -> "Run":
        run = cls.__new__(cls)
        run._begin(source, compile)
        return run

    def _begin(self, source: Source, compile: Compile) -> None:
        self._source, self.compile, self.history = source, compile, History(source.now)
        self._arrival: RunState | None = None

    # Reading

    @property
    def now(self) -> RunState:
        return self._source.now

    @property
    def world(self) -> World:
        return self.now.world

    @property
    def settings(self) -> Settings:
        return self.now.live_settings

    @property
    def steps(self) -> int:
        return self.now.step

    @property
    def episodes(self) -> int:
        """How many are finished."""
        return self.now.episodes

    @property
    def V(self) -> Floats:
        """[row, col]: TD(0)'s V, or max Q. NaN where the agent never acts."""
        return arrays.value_array(self.world, self.now.V)

    @property
    def Q(self) -> Floats | None:
        """[row, col, action], or None for TD(0). NaN for an action that isn't there."""
        return arrays.q_array(self.world, self.now.Q) if self.now.learns_q else None

    @property
    def action_names(self) -> list[str]:
        """What each place on the last axis of Q stands for."""
        return self.world.action_names

    @property
    def policy(self) -> list[Any]:
        """[row][col]: the tied greedy actions, or for TD(0) those of π."""
        return arrays.policy_lists(self.world, self.now.arrows)

    @property
    def curve(self) -> Curve:
        return self.now.curve

    def __repr__(self) -> str:
        done = f"{counted(self.episodes, 'episode')}, {counted(self.steps, 'step')}"
        return f"<Run: {self.settings.label} on {self.world.name}, {done}>"

    def replay(self, first: int | None = None, last: int | None = None, *, view: str = "auto") -> Any:
        """A player for the steps between these two, which a notebook shows. It has `save(path)` too."""
        return replay_of(self, first, last, view)

    # Going forwards

    def step(self) -> Step:
        self.burst(self.steps + 1)
        return self.now.recent(1)[0]

    def learn(self, *, steps: int | None = None, episodes: int | None = None) -> "Run":
        """Take that many more steps, or finish that many more episodes, whichever comes first."""
        finish(self.advancing(*self.limits(steps, episodes)))
        return self

    def trace(self, *, steps: int | None = None, episodes: int | None = None) -> Iterator[Step]:
        """Like `learn`, but yields each step. The run may be up to 128 steps ahead of the one in hand."""
        last_step, last_episode = self.limits(steps, episodes)
        while self.steps < last_step and self.episodes < last_episode:
            before = self.steps
            self.burst(min(last_step, before + LOG_LENGTH), last_episode)
            yield from self.now.recent(self.steps - before)

    def limits(self, steps: int | None, episodes: int | None) -> tuple[int, int]:
        if steps is None and episodes is None:
            raise TdtuiError("say how long to learn: give steps or episodes.")
        return (
            FOREVER if steps is None else self.steps + whole(steps, "steps"),
            FOREVER if episodes is None else self.episodes + whole(episodes, "episodes"),
        )

    def advancing(self, last_step: int, last_episode: int = FOREVER) -> Job[None]:
        while self.steps < last_step and self.episodes < last_episode:
            self.burst(last_step, last_episode)
            yield

    def burst(self, last_step: int, last_episode: int = FOREVER, watch: Watch | None = None) -> int:
        """A millisecond's worth of steps towards the limits. Returns what `watch` noticed."""
        history, step = self.history, self.steps
        table = history.forced.following(step)
        wanted = min(last_step - step, last_episode - self.episodes)
        stop = min(last_step, history.next_stop(step))
        request = Request(stop, last_episode, wanted if wanted < FOREVER // 2 else 0, self.compile, watch)
        noticed = self._source.advance(request) if table is None else self._source.force(table, request)
        step = self.steps
        is_new, history.horizon = step > history.horizon, max(history.horizon, step)
        if history.is_due(step):
            history.keep(self.now)
        self.replay_changes()
        if noticed == DIVERGED and is_new:
            raise TdtuiError(
                f"the values have diverged: at step {self.steps:,}, |δ| passed 1e100. Accumulating traces "
                "overshoot when α is large. Restart with a lower α or λ, or with replacing traces."
            )
        return noticed & ~DIVERGED

    def prepare(self, steps: int = 10**6, are_forced: bool = False) -> None:
        """Get ready for a long job, before it is asked for."""
        self._source.prepare(self.compile, steps, are_forced)

    def replay_changes(self) -> None:
        self._arrival = None
        for change in self.history.changes.get(self.steps, ()):
            self._source.apply(change)

    def _restore(self, checkpoint: RunState) -> None:
        self._source = self._source.starting_from(checkpoint.copy())

    # Going anywhere

    def back(self, steps: int = 1) -> "Run":
        return self.go_to(step=max(self.steps - whole(steps, "steps"), 0))

    def go_to(self, *, step: int | None = None, episode: int | None = None) -> "Run":
        """Go to a step, or to the end of an episode, in the past or the future."""
        if (step is None) == (episode is None):
            raise TdtuiError("say where to go: give either step or episode.")
        last_step = FOREVER if step is None else whole(step, "step")
        finish(self.seeking(last_step, FOREVER if episode is None else whole(episode, "episode")))
        return self

    def seeking(self, step: int, episode: int = FOREVER) -> Job[None]:
        checkpoint = self.history.latest(step, episode)
        if not (checkpoint.step <= self.steps <= step and self.episodes < episode):
            self._restore(checkpoint)
            self.replay_changes()
        yield from self.advancing(step, episode)

    # Changing things, which starts a new future

    def set(self, **settings: float | str) -> "Run":
        """Change α, γ, ε or their schedules from here on."""
        self.retune(settings)
        return self

    def retune(self, changes: Mapping[str, object]) -> None:
        for name in changes:
            if find_setting(name).restarts:
                raise TdtuiError(f"{name} can't change in mid-run. Start a new Run.")
        if self.settings.changed(changes) != self.settings:
            self.change(Retune(dict(changes)))

    def place(self, row: int, col: int) -> "Run":
        self.change(Place(self.world.standing_state(row, col)))
        return self

    def change(self, change: Change) -> None:
        made = self.history.changes.get(self.steps, ())
        if isinstance(change, Rebuild) and not made:
            self._arrival = self.now.copy()
        elif isinstance(change, Rebuild) and isinstance(made[-1], Rebuild):
            # This edit takes the place of the last one, so it starts from where that one did.
            self._restore(self.arrival())
            for earlier in made[:-1]:
                self._source.apply(earlier)
        self._source.apply(change)
        self.history.add(self.steps, change)

    def arrival(self) -> RunState:
        """The run as it arrived at this step, before the changes made here."""
        if self.steps not in self.history.changes:
            return self.now
        if self._arrival is None:
            other = copy(self)
            other.history = self.history.copied(self.now, room=2)
            del other.history.changes[self.steps]
            other._restore(self.history.latest(self.steps, FOREVER))
            other.replay_changes()
            finish(other.advancing(self.steps))
            self._arrival = other.now
        return self._arrival

    def move(self, action: str, slip: str | None = None) -> Step:
        """Take `action` by hand. `slip` names the way that the move really goes."""
        return self.feed(driven(self.now, action, slip))

    def feed(self, forced: ForcedTransition) -> Step:
        if self.history.forced.get(self.steps) != forced:
            self.history.force(self.steps, np.array([forced], float))
        return self.step()

    # Copies

    def fork(self, checkpoints: int = 64) -> "Run":
        """An independent run with the same past and the same future."""
        log, other = self.now.log, copy(self)
        now = self.now.with_buckets(log.bucket_returns.copy(), log.bucket_steps.copy())
        other.history, other._arrival = self.history.copied(now, checkpoints), None
        other._restore(now)
        return other
