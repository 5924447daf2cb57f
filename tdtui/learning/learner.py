"""Hands a moment to the loop and takes it back. It knows nothing of the past."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from tdtui.learning import engine
from tdtui.learning.draws import Draws
from tdtui.learning.engine import Compile
from tdtui.learning.kernel import data
from tdtui.learning.kernel.choice import DRAWS, choose
from tdtui.learning.kernel.data import Dynamics, Given, Method, Rates, Watch
from tdtui.learning.kernel.learn import learn, step_size
from tdtui.learning.kernel.loop import MOST_DRAWS_A_STEP, record, take_steps
from tdtui.learning.moment import Moment
from tdtui.learning.step import logged_step
from tdtui.settings import ONE_OVER_N, Algorithm
from tdtui.world.mdp import mdp_of
from tdtui.world.model import World

# A burst takes about a millisecond either way, which is how soon a run can be interrupted.
PLAIN_BURST = 256
COMPILED_BURST = 2**17

_RULES = {Algorithm.TD0: data.TD0, Algorithm.SARSA: data.SARSA, Algorithm.Q_LEARNING: data.Q_LEARNING}
_DYNAMICS: WeakKeyDictionary[World, Dynamics] = WeakKeyDictionary()


def dynamics_of(world: World) -> Dynamics:
    if world not in _DYNAMICS:
        mdp = mdp_of(world)
        reach = mdp.probability.cumsum(axis=2)
        # Dividing makes the last possible course end at exactly 1, whatever the rounding.
        threshold = (np.ceil(reach / reach[:, :, -1:] * DRAWS) - 1).astype(np.uint32)
        flat = (mdp.next_state.ravel(), mdp.reward.ravel(), mdp.events.ravel(), threshold.ravel())
        _DYNAMICS[world] = Dynamics(*flat, mdp.action_count, mdp.starts, world.max_steps)
    return _DYNAMICS[world]


def method_of(moment: Moment) -> Method:
    return Method(_RULES[moment.settings.algorithm], *moment.mdp.reward.shape[1:])


def viewed(fields: Any) -> Any:
    """The same tuple over memoryviews, which Python indexes faster than arrays, and in its own number types."""
    if fields is None:
        return None
    return type(fields)(*(field.data if isinstance(field, np.ndarray) else field for field in fields))


class Learner:
    def __init__(self, moment: Moment, mode: Compile) -> None:
        self.mode = mode
        self._draws = Draws(moment.settings.seed)
        self._plain_steps = 0
        self.adopt(moment)

    def adopt(self, moment: Moment) -> None:
        """Go on from `moment`, writing into its tables."""
        settings = moment.settings
        self._moment, self.position = moment, moment.position
        self.method = method_of(moment)
        schedule = (settings.alpha_decay, settings.epsilon_decay, settings.epsilon_min)
        rates = Rates(float(settings.gamma), settings.alpha == ONE_OVER_N, *map(float, schedule))
        self._arrays = (dynamics_of(moment.world), moment.tables, rates, moment.log)
        self._views = tuple(map(viewed, self._arrays))

    @property
    def now(self) -> Moment:
        """The live tables, not a copy: good until the next step."""
        if self._moment.position is not self.position:
            self._moment = replace(self._moment, position=self.position)
        return self._moment

    def _arguments(self, watch: Watch | None) -> tuple[object, ...]:
        return (*self._arrays, self.position, np.zeros(0, np.uint32), 0, 0, watch)

    def prepare(self) -> None:
        if self.mode is not Compile.NEVER:
            engine.prepare(self.method, self._arguments(None))

    def burst(
        self, last_step: int, last_episode: int, watch: Watch | None, given: Given | None, wanted: int
    ) -> int:
        """Take at least one step towards the limits. `wanted` is how many are known to follow."""
        self.settle(given)
        first = self.position
        loop = None
        if given is None:
            loop = engine.compiled_loop(
                self.mode, self.method, self._arguments(watch), self._plain_steps + wanted
            )
        if loop:
            draws = self._draws.read(first.draws, 1024, COMPILED_BURST)
            self.position, noticed = loop(*self._arrays, first, draws, last_step, last_episode, watch)
            return int(noticed)
        draws = self._draws.read(first.draws, MOST_DRAWS_A_STEP, 16 * PLAIN_BURST)
        limits = min(last_step, first.step + PLAIN_BURST), last_episode
        arguments: Any = (*self._views, first, draws.data, *limits, viewed(watch), given)
        self.position, noticed = take_steps(self.method, *arguments)
        self._plain_steps += (self.position.step - first.step) * (given is None)
        return noticed

    def settle(self, given: Given | None = None) -> None:
        """Make the update that SARSA put off until it knew a′: the given action, or else its own choice."""
        position = self.position
        if position.action != data.UNDECIDED:
            return
        world, tables, rates, log = self._views
        step = logged_step(self._moment.world, self._moment.log, position.step)
        if given is not None and given.state == step.s2:
            a2, why2 = given.action, given.why
        else:
            draw = int(self._draws.read(position.draws, 1, PLAIN_BURST)[0])
            a2, why2 = choose(self.method, world, tables, step.s2, int(position.epsilon * DRAWS), draw)
        alpha = step_size(self.method, tables, rates, position.alpha, step.s, step.a)
        transition = (step.s, step.a, step.reward, step.s2, a2, False)
        update = learn(self.method, tables, step.number + 1, transition, alpha, rates.gamma)
        facts = (step.episode, step.s, step.a, step.why, step.course, step.s2, a2, why2, step.events)
        record(log, step.number, facts, step.reward, alpha, rates.gamma, update)
        self.position = position._replace(action=a2, why=why2, draws=position.draws + 1)
