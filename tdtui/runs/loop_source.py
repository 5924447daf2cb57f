"""Hands a moment to the loop and takes it back. It knows nothing of the past."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from tdtui.kernel import compiler, data
from tdtui.kernel.choice import DRAWS, choose
from tdtui.kernel.compiler import Compile
from tdtui.kernel.data import Dynamics, ForcedTransition, Watch
from tdtui.kernel.draws import Draws, normal_quantiles
from tdtui.kernel.loop import draws_needed, learn, record, take_steps
from tdtui.runs.memory import enlarged, method_for, rates_for, updates_a_step
from tdtui.runs.state import RunState
from tdtui.settings import Algorithm
from tdtui.world.dynamics import mdp_of
from tdtui.world.model import World

# A burst takes about a millisecond either way, which is how soon a run can be interrupted.
PLAIN_BURST = 256
COMPILED_BURST = 2**17
_NO_DRAWS = np.zeros(0, np.uint32)


@lru_cache(maxsize=6)
def dynamics_of(world: World) -> Dynamics:
    mdp = mdp_of(world)
    reach = (mdp.probability if mdp.odds_vary else mdp.probability[:1, :1]).cumsum(axis=2)
    # Dividing makes the last possible course end at exactly 1, whatever the rounding.
    threshold = (np.ceil(reach / reach[:, :, -1:] * DRAWS) - 1).astype(np.uint32)
    flat = (mdp.next_state.ravel(), mdp.reward.ravel(), mdp.events.ravel(), threshold.ravel())
    noise = (
        (np.zeros(0), np.zeros(0)) if mdp.reward_sd is None else (mdp.reward_sd.ravel(), normal_quantiles())
    )
    return Dynamics(*flat, mdp.action_count, mdp.starts, world.max_steps, *noise)


def viewed(fields: Any) -> Any:
    """The same tuple over memoryviews, which Python indexes faster than arrays, and in its own number types."""
    if fields is None:
        return None
    return type(fields)(*(field.data if isinstance(field, np.ndarray) else field for field in fields))


class LoopSource:
    def __init__(self, run_state: RunState, mode: Compile) -> None:
        self.mode = mode
        self._draws = Draws(run_state.settings.seed)
        self._plain_work = 0
        self.adopt(run_state)

    def adopt(self, run_state: RunState) -> None:
        """Go on from `moment`, writing into its tables."""
        self._run_state, self.position = run_state, run_state.position
        self.method = method_for(run_state.settings, run_state.mdp)
        self._arrays = (
            dynamics_of(run_state.world),
            run_state.tables,
            rates_for(run_state.settings),
            run_state.log,
            run_state.memory,
        )
        self._views: tuple[Any, ...] = ()

    def __getstate__(self) -> dict[str, Any]:
        # Memoryviews can't be pickled, and are made again when they are needed.
        return vars(self) | {"_views": ()}

    @property
    def now(self) -> RunState:
        """The live tables, not a copy: good until the next step."""
        if self._run_state.position is not self.position:
            self._run_state = replace(self._run_state, position=self.position)
        return self._run_state

    def _viewed(self) -> tuple[Any, ...]:
        self._views = self._views or tuple(map(viewed, self._arrays))
        return self._views

    def _arguments(self, watch: Watch | None) -> tuple[object, ...]:
        return (*self._arrays, self.position, _NO_DRAWS, 0, 0, watch)

    def prepare(self) -> None:
        if self.mode is not Compile.NEVER:
            compiler.prepare(self.method, self._arguments(None))

    def _room_and_cost(self) -> tuple[int, int]:
        """How many steps the memory has room for, and about how many updates each of them costs."""
        memory, settings = self._run_state.memory, self._run_state.settings
        if memory is None:
            return COMPILED_BURST, 1
        held = int(memory.marks[data.HELD])
        if settings.algorithm is not Algorithm.MONTE_CARLO:
            return COMPILED_BURST, updates_a_step(settings, held)
        if len(memory.keys) < max(2 * held, min(self.position.step, 4096)):
            self.adopt(replace(self.now, memory=(memory := enlarged(memory))))
        return len(memory.keys) - held, 1

    def burst(
        self,
        last_step: int,
        last_episode: int,
        watch: Watch | None,
        given: ForcedTransition | None,
        wanted: int,
    ) -> int:
        """Take at least one step towards the limits. `wanted` is how many are known to follow."""
        self.settle(given, is_next_step=True)
        room, cost = self._room_and_cost()
        first, loop = self.position, None
        if given is None:
            loop = compiler.compiled_loop(
                self.mode, self.method, self._arguments(watch), self._plain_work + wanted * cost
            )
        count = min(last_step - first.step, room, max((COMPILED_BURST if loop else PLAIN_BURST) // cost, 1))
        needed = draws_needed(self._arrays[2])
        # A short run should not pay for a long run's block of draws.
        draws = self._draws.read(first.draws, needed, min(COMPILED_BURST, 4096 + first.draws))
        if loop:
            self.position, noticed = loop(
                *self._arrays, first, draws, first.step + count, last_episode, watch
            )
            return int(noticed)
        arguments: Any = (
            *self._viewed(),
            first,
            draws.data,
            first.step + count,
            last_episode,
            viewed(watch),
            given,
        )
        self.position, noticed = take_steps(self.method, *arguments)
        self._plain_work += (self.position.step - first.step) * cost * (given is None)
        return int(noticed)

    def settle(self, given: ForcedTransition | None = None, is_next_step: bool = False) -> None:
        """Make the update that SARSA put off until it knew a′: the given action, or else its own choice."""
        position = self.position
        if position.action != data.UNDECIDED:
            return
        world, tables, rates, log, memory = self._viewed()
        step = self.now.logged(position.step)
        if given is not None and given.state == step.s2:
            a2, why2 = given.action, given.why
        else:
            draw = int(self._draws.read(position.draws, 1, PLAIN_BURST)[0])
            a2, why2 = choose(self.method, world, tables, step.s2, int(position.epsilon * DRAWS), draw)
        transition = (step.s, step.a, step.reward, step.s2, a2, step.events)
        learning = (
            self.method,
            world,
            tables,
            memory,
            rates,
            step.number,
            transition,
            position.epsilon,
            position.alpha,
        )
        # Made as the next step begins, the change shows from there on, so that is where `why` must lead.
        changed_at = self._run_state.tables.changed_at
        already = np.flatnonzero(changed_at == step.number)
        changed_at[already] = 0
        update, alpha, _ = learn(*learning, _NO_DRAWS, 0)
        changed_at[changed_at == step.number] += is_next_step
        changed_at[already] = np.maximum(changed_at[already], step.number)
        facts = (step.episode, step.s, step.a, step.why, step.outcome, step.s2, a2, why2, step.events)
        record(log, step.number, facts, step.reward, alpha, rates.gamma, update)
        self.position = position._replace(action=a2, why=why2, draws=position.draws + 1)
