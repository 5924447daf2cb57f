"""A world as a Gymnasium environment."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from tdtui.errors import TdtuiError
from tdtui.world.dynamics import env_transitions, mdp_of
from tdtui.world.gym.render import as_pixels, as_text
from tdtui.world.load import WorldSource, as_world
from tdtui.world.model import Transition

Row = dict[int, list[Transition]]
# A larger `P` would take seconds to build, so its rows are made as they are asked for.
LARGEST_DICT = 2500


class _Rows(Mapping[int, Row]):
    def __init__(self, row: Callable[[int], Row], states: int) -> None:
        self._row, self._states = row, range(states)

    def __getitem__(self, state: int) -> Row:
        if not 0 <= state < len(self._states):
            raise KeyError(state)
        return self._row(state)

    def __iter__(self) -> Iterator[int]:
        return iter(self._states)

    def __len__(self) -> int:
        return len(self._states)


class GridEnv(gymnasium.Env[int, int]):
    """Observes `row * columns + col`. Actions are numbered as in `action_names`.

    A world that came from an env keeps that env's numbers for both. Any action at an exit cell exits.
    The world's `max_steps` truncates an episode, unless `truncates` is False and a wrapper does that.
    """

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012 (Gymnasium's convention)

    def __init__(self, world: WorldSource, render_mode: str | None = None, truncates: bool = True) -> None:
        if render_mode not in (None, "ansi", "rgb_array"):
            raise TdtuiError(f"render_mode must be 'ansi', 'rgb_array' or None, not {render_mode!r}.")
        self.world = as_world(world)
        self.render_mode = render_mode
        self.truncates = truncates
        self.action_names = self.world.action_names
        observations = self.world.observations
        self._states: Sequence[int] = observations
        if self.world.imported:
            self._states = np.argsort(observations)[observations.count(-1) :].tolist()
        self.observation_space = Discrete(len(self._states))  # type: ignore[assignment]
        self.action_space = Discrete(self.world.most_actions)  # type: ignore[assignment]
        self.s: int | None = None
        self._mdp = mdp_of(self.world)
        self._elapsed = 0
        self._rows: dict[int, Row] = {}

    @cached_property
    def P(self) -> Mapping[int, Row]:
        """`P[s][a]` lists `(probability, next_state, reward, terminated)`, as in Gymnasium's toy worlds."""
        rows = _Rows(self._row, len(self._states))
        return dict(rows) if len(rows) <= LARGEST_DICT else rows

    def _row(self, s: int) -> Row:
        if s not in self._rows:
            self._rows[s] = {
                a: env_transitions(self.world, self._mdp, self._states[s], a)
                for a in range(self.world.most_actions)
            }
        return self._rows[s]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        starts = self._mdp.starts
        self.s = self.world.observations[int(starts[self.np_random.integers(len(starts))])]
        self._elapsed = 0
        return self.s, {"prob": 1 / len(starts)}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self.s is None:
            raise gymnasium.error.ResetNeeded("Call reset() before step().")
        transitions = self._row(self.s).get(int(action))
        if transitions is None or action != int(action):
            raise gymnasium.error.InvalidAction(f"Choose an action from 0 to {len(self.action_names) - 1}.")
        left = self.np_random.random() if len(transitions) > 1 else 0.0
        for transition in transitions:
            left -= transition[0]
            if left < 0:
                break
        chance, next_state, reward, terminated = transition
        if self._mdp.reward_sd is not None:
            outcomes = self._mdp.outcomes(self._states[self.s], self.world.action_order[int(action)])
            outcome = outcomes[transitions.index(transition)]
            reward = float(self.np_random.normal(reward, outcome.reward_sd))
        self.s = next_state
        self._elapsed += 1
        truncated = self.truncates and not terminated and self._elapsed >= self.world.max_steps
        return self.s, reward, terminated, truncated, {"prob": chance}

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        agent = None if self.s is None else self._states[self.s]
        return as_text(self.world, agent) if self.render_mode == "ansi" else as_pixels(self.world, agent)


def make(world: WorldSource, render_mode: str | None = None) -> GridEnv:
    """A Gymnasium environment for a bundled world, a file or a World."""
    env = GridEnv(world, render_mode)
    env.spec = gymnasium.envs.registration.EnvSpec(
        "tdtui/world-v0",
        f"{__name__}:GridEnv",
        order_enforce=False,
        disable_env_checker=True,
        kwargs={"world": world, "render_mode": render_mode},
    )
    return env
