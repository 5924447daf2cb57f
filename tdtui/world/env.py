"""A world as a Gymnasium environment."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import cycle, islice
from typing import Any

import gymnasium
from gymnasium.spaces import Discrete

from tdtui.world import events
from tdtui.world.dynamics import mdp_of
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

    Any action at an exit cell exits. Where one has more actions than there are moves, the moves repeat.
    The world's `max_steps` truncates an episode.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012 (Gymnasium's own convention)

    def __init__(self, world: WorldSource, render_mode: str | None = None) -> None:
        if render_mode not in (None, "ansi"):
            raise ValueError(f"render_mode must be 'ansi' or None, not {render_mode!r}.")
        self.world = as_world(world)
        self.render_mode = render_mode
        self.action_names = [str(move) for move in islice(cycle(self.world.moves), self.world.most_actions)]
        self.observation_space = Discrete(len(self.world.layout))  # type: ignore[assignment]
        self.action_space = Discrete(self.world.most_actions)  # type: ignore[assignment]
        self.s: int | None = None
        self._mdp = mdp_of(self.world)
        self._elapsed = 0
        self._rows: dict[int, Row] = {}

    @cached_property
    def P(self) -> Mapping[int, Row]:
        """`P[s][a]` lists `(probability, next_state, reward, terminated)`, as in Gymnasium's toy worlds."""
        rows = _Rows(self._row, len(self.world.layout))
        return dict(rows) if len(rows) <= LARGEST_DICT else rows

    def _row(self, state: int) -> Row:
        if state not in self._rows:
            self._rows[state] = {a: list(self._transitions(state, a)) for a in range(self.world.most_actions)}
        return self._rows[state]

    def _transitions(self, state: int, action: int) -> Iterator[Transition]:
        for chance, next_state, reward, bits, _ in self._mdp.outcomes(state, action):
            yield chance, next_state, reward, bool(bits & events.TERMINATED)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        starts = self._mdp.starts
        self.s = int(starts[self.np_random.integers(len(starts))])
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
            outcome = self._mdp.outcomes(self.s, int(action))[transitions.index(transition)]
            reward = float(self.np_random.normal(reward, outcome.reward_sd))
        self.s = next_state
        self._elapsed += 1
        truncated = not terminated and self._elapsed >= self.world.max_steps
        return self.s, reward, terminated, truncated, {"prob": chance}

    def render(self) -> Any:
        """The map as text, with `@` for the agent."""
        if self.render_mode is None:
            return None
        symbols = self.world.each(lambda cell: cell.symbol or ".", object)
        if self.s is not None:
            symbols[self.s] = "@"
        width = max(map(len, symbols))
        rows = symbols.reshape(self.world.shape)
        return "".join(" ".join(symbol.rjust(width) for symbol in row) + "\n" for row in rows)


def make(world: WorldSource, render_mode: str | None = None) -> GridEnv:
    """A Gymnasium environment for a bundled world, a file or a World."""
    env = GridEnv(world, render_mode)
    arguments = {"world": world, "render_mode": render_mode}
    env.spec = gymnasium.envs.registration.EnvSpec(
        "tdtui/world-v0",
        f"{__name__}:GridEnv",
        order_enforce=False,
        disable_env_checker=True,
        kwargs=arguments,
    )
    return env
