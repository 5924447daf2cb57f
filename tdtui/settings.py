"""What a run can be told. World files, flags, commands and the settings dialog all read this table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Final, Literal

from tdtui.errors import by_name, look_up
from tdtui.quantities import fraction, number, whole

ONE_OVER_N: Final = "1/N"
_GREEK = {"alpha": "α", "gamma": "γ", "epsilon": "ε"}


class Algorithm(StrEnum):
    TD0 = "td0"
    SARSA = "sarsa"
    Q_LEARNING = "q-learning"

    @property
    def label(self) -> str:
        return {"td0": "TD(0)", "sarsa": "SARSA", "q-learning": "Q-learning"}[self]

    @property
    def learns_q(self) -> bool:
        return self is not Algorithm.TD0


class Policy(StrEnum):
    """The fixed policy that TD(0) evaluates."""

    RANDOM = "random"
    OPTIMAL = "optimal"
    WORLD = "world"
    FROZEN = "frozen"


POLICY_CHOICES = (Policy.RANDOM, Policy.OPTIMAL, Policy.WORLD)


@dataclass(frozen=True)
class Settings:
    algorithm: Algorithm = Algorithm.Q_LEARNING
    alpha: float | Literal["1/N"] = 0.1
    gamma: float = 0.95
    epsilon: float = 0.1
    initial_value: float = 0.0
    seed: int = 0
    policy: Policy = Policy.RANDOM
    alpha_decay: float = 1.0
    epsilon_decay: float = 1.0
    epsilon_min: float = 0.0

    def changed(self, changes: Mapping[str, object]) -> "Settings":
        """A copy with `changes` read and checked. None leaves a setting as it is."""
        given = [(find_setting(name), value) for name, value in changes.items() if value is not None]
        return replace(self, **{setting.field: setting.parse(value) for setting, value in given})

    @property
    def final_epsilon(self) -> float:
        """Where the schedule takes ε in the end."""
        return self.epsilon if self.epsilon_decay == 1 else min(self.epsilon, self.epsilon_min)


@dataclass(frozen=True)
class Setting:
    name: str
    read: Callable[[object, str], Any]
    help: str
    restarts: bool = False
    examples: tuple[str, ...] = ()

    @property
    def field(self) -> str:
        return self.name.replace("-", "_")

    @property
    def symbol(self) -> str:
        return _GREEK.get(self.name, self.name)

    def parse(self, value: object) -> Any:
        return self.read(value, self.name)

    def shown(self, settings: Settings) -> str:
        return str(getattr(settings, self.field)).removesuffix(".0")


def _step_size(value: object, name: str) -> float | str:
    return ONE_OVER_N if str(value).strip().upper() == ONE_OVER_N else fraction(value, name)


SETTINGS = (
    Setting(
        "algorithm",
        lambda value, name: look_up(value, by_name(Algorithm), name),
        "td0, sarsa or q-learning",
        restarts=True,
        examples=tuple(Algorithm),
    ),
    Setting("alpha", _step_size, "step size α: 0 to 1, or 1/N", examples=("0.1", "0.5", ONE_OVER_N)),
    Setting("gamma", fraction, "discount γ: 0 to 1", examples=("0.9", "1")),
    Setting("epsilon", fraction, "chance ε of exploring: 0 to 1", examples=("0", "0.1")),
    Setting("initial-value", number, "what the table starts at", restarts=True),
    Setting("seed", whole, "a whole number that fixes the run", restarts=True),
    Setting(
        "policy",
        lambda value, name: look_up(value, by_name(POLICY_CHOICES), name),
        "for TD(0): random, optimal or world",
        restarts=True,
        examples=POLICY_CHOICES,
    ),
    Setting("alpha-decay", fraction, "multiplies α after each episode", examples=("0.99", "1")),
    Setting("epsilon-decay", fraction, "multiplies ε after each episode", examples=("0.99", "1")),
    Setting("epsilon-min", fraction, "where a decaying ε stops"),
)
_BY_NAME = {setting.name: setting for setting in SETTINGS}
_BY_SYMBOL = {setting.symbol: setting for setting in SETTINGS}


def find_setting(name: str) -> Setting:
    return _BY_SYMBOL.get(name) or look_up(name, _BY_NAME, "setting")
