"""A run: one algorithm learning one world, forwards and backwards."""

import warnings
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import replace
from typing import Any

from tdtui.errors import TdtuiError, by_name, look_up
from tdtui.exact import arrays
from tdtui.exact.solver import fixed_policy
from tdtui.jobs import Job, finish
from tdtui.kernel.compiler import Compile
from tdtui.kernel.data import (
    ANY_OUTCOME,
    DIVERGED,
    DRIVEN,
    LOG_LENGTH,
    NO_ACTION,
    UNDECIDED,
    ForcedTransition,
    Watch,
)
from tdtui.quantities import whole
from tdtui.runs.changes import Change, Place, Rebuild, Retune
from tdtui.runs.curve import Curve
from tdtui.runs.history import History
from tdtui.runs.loop_source import LoopSource
from tdtui.runs.state import RunState, first_state, first_tables
from tdtui.runs.step import Step
from tdtui.settings import Algorithm, Settings, find_setting, unused
from tdtui.world.dynamics import move_outcomes
from tdtui.world.load import WorldSource, as_world
from tdtui.world.mdp import Floats, Ints
from tdtui.world.model import World

FOREVER = 2**62


class Run:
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
        self._begin(opening(world, chosen), compile)

    @classmethod
    def starting_at(cls, first: RunState, mode: Compile) -> "Run":
        run = cls.__new__(cls)
        run._begin(first, mode)
        return run

    def _begin(self, first: RunState, mode: Compile) -> None:
        self.history = History(first)
        self.learner = LoopSource(first, mode)
        self._unedited: RunState | None = None

    # Reading

    @property
    def now(self) -> RunState:
        return self.learner.now

    @property
    def world(self) -> World:
        return self.now.world

    @property
    def settings(self) -> Settings:
        return self.now.live_settings

    @property
    def steps(self) -> int:
        return self.learner.position.step

    @property
    def episodes(self) -> int:
        """How many are finished."""
        return self.learner.position.episodes

    @property
    def V(self) -> Floats:
        """[row, col]: TD(0)'s V, or max Q. NaN where the agent never acts."""
        return arrays.value_array(self.world, self.now.tables.V)

    @property
    def Q(self) -> Floats | None:
        """[row, col, action], or None for TD(0). NaN for an action that isn't there."""
        return arrays.q_array(self.world, self.now.tables.Q) if self.now.learns_q else None

    @property
    def action_names(self) -> list[str]:
        """What each place on the last axis of Q stands for."""
        return self.world.action_names

    @property
    def policy(self) -> list[Any]:
        """[row][col]: the tied greedy actions, or for TD(0) those of π."""
        return arrays.policy_lists(self.world, self.now.tables.greedy)

    @property
    def curve(self) -> Curve:
        return self.now.curve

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
        history, learner, step = self.history, self.learner, self.steps
        wanted = min(last_step - step, last_episode - self.episodes)
        stop = min(last_step, history.next_stop(step))
        noticed = learner.burst(
            stop, last_episode, watch, history.given.get(step), wanted * (wanted < FOREVER // 2)
        )
        is_new = self.steps > history.horizon
        history.horizon = max(history.horizon, self.steps)
        if history.is_due(self.steps):
            history.keep(self.now)
        self.replay_changes()
        if noticed == DIVERGED and is_new:
            raise TdtuiError(
                f"the values have diverged: at step {self.steps:,}, |δ| passed 1e100. Accumulating traces "
                "overshoot when α is large. Restart with a lower α or λ, or with replacing traces."
            )
        return noticed & ~DIVERGED

    def replay_changes(self) -> None:
        self._unedited = None
        for change in self.history.changes.get(self.steps, ()):
            change.apply(self.learner)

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
            self.learner.adopt(checkpoint.copy())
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
        if not isinstance(change, Rebuild):
            self._unedited = None
        elif made and isinstance(made[-1], Rebuild):
            # This edit replaces the last one, so it starts from where that one did.
            self.learner.adopt((self._unedited or self._before_last_change()).copy())
        else:
            self._unedited = self.now.copy()
        change.apply(self.learner)
        self.history.add(self.steps, change)

    def _before_last_change(self) -> RunState:
        step, other = self.steps, self.fork()
        other.history.changes[step] = other.history.changes[step][:-1]
        other.learner.adopt(other.history.latest(step, FOREVER).copy())
        other.replay_changes()
        finish(other.advancing(step))
        self._unedited = replace(other.now, log=other.now.log._replace(**_buckets(self.now)))
        return self._unedited

    def move(self, action: str, slip: str | None = None) -> Step:
        """Take `action` by hand. `slip` names the way that the move really goes."""
        return self.feed(self.driven(action, slip))

    def driven(self, action: str, slip: str | None) -> ForcedTransition:
        world, s = self.world, self.learner.position.state
        actions = world.actions(s)
        chosen = look_up(action, by_name(actions), f"action at {world.place(s)},")
        outcome = ANY_OUTCOME
        if slip is not None:
            ways = move_outcomes(world, chosen) if chosen in world.moves else []
            if all(way.move == chosen for way in ways):
                raise TdtuiError(
                    f"{chosen} never slips in this world. Open it with `--slip 0.2` to allow that."
                )
            outcome = look_up(slip, {str(way.move): k for k, way in enumerate(ways) if not way.gust}, "slip")
        waits = self.now.settings.algorithm is Algorithm.SARSA
        return ForcedTransition(s, actions.index(chosen), DRIVEN, UNDECIDED if waits else NO_ACTION, outcome)

    def feed(self, given: ForcedTransition) -> Step:
        if self.history.given.get(self.steps) != given:
            self.history.add(self.steps, given)
        return self.step()

    # Copies

    def fork(self, checkpoints: int = 64) -> "Run":
        """An independent run with the same past and the same future."""
        buckets = {name: array.copy() for name, array in _buckets(self.now).items()}
        now = self.now.copy()
        other = copy(self)
        other.history, other._unedited = self.history.shelved(buckets, checkpoints), None
        other.learner = LoopSource(replace(now, log=now.log._replace(**buckets)), self.learner.mode)
        return other


def _buckets(run_state: RunState) -> dict[str, Any]:
    return {"bucket_returns": run_state.log.bucket_returns, "bucket_steps": run_state.log.bucket_steps}


def opening(world: World, settings: Settings, frozen: Ints | None = None) -> RunState:
    """Step 0 of a run. `frozen` is π, if the settings' policy is `frozen`."""
    policy = None
    if not settings.algorithm.learns_q:
        policy = fixed_policy(world, settings.policy, settings.gamma) if frozen is None else frozen
    return first_state(world, settings, first_tables(world, settings, policy))
