"""What a run can be told. World files, flags, commands and the settings dialog all read this table."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from keyword import iskeyword
from typing import Any, Final, Literal

from tdtui.errors import TdtuiError, by_name, look_up
from tdtui.quantities import fraction, number, whole

ONE_OVER_N: Final = "1/N"
_GREEK = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "lambda": "λ"}


class Algorithm(StrEnum):
    TD0 = "td0"
    SARSA = "sarsa"
    Q_LEARNING = "q-learning"
    EXPECTED_SARSA = "expected-sarsa"
    DOUBLE_Q = "double-q"
    MONTE_CARLO = "monte-carlo"

    @property
    def label(self) -> str:
        return _ALGORITHMS[self][0]

    @property
    def about(self) -> str:
        return _ALGORITHMS[self][1]

    @property
    def learns_q(self) -> bool:
        return self not in (Algorithm.TD0, Algorithm.MONTE_CARLO)


_ALGORITHMS = {
    Algorithm.TD0: ("TD(0)", "learns V of a fixed policy π"),
    Algorithm.SARSA: ("SARSA", "learns Q of the ε-greedy policy that it follows"),
    Algorithm.Q_LEARNING: ("Q-learning", "learns Q*, while acting ε-greedily"),
    Algorithm.EXPECTED_SARSA: ("Expected SARSA", "SARSA, with the mean over a′ instead of a sample"),
    Algorithm.DOUBLE_Q: ("Double Q", "Q-learning with two tables, free of the bias of max"),
    Algorithm.MONTE_CARLO: ("Monte Carlo", "learns V of π from whole episodes"),
}
# The settings that extend an algorithm: their value when off, and the algorithms that they apply to.
EXTENSIONS = {
    "n_step": (1, (Algorithm.TD0, Algorithm.SARSA)),
    "lambda_": (0.0, (Algorithm.TD0, Algorithm.SARSA, Algorithm.Q_LEARNING)),
    "planning": (0, (Algorithm.Q_LEARNING,)),
}
PLAIN = {field: off for field, (off, _) in EXTENSIONS.items()}
_WHY_NOT = {
    "n_step": "other methods' returns would need off-policy corrections, or are whole episodes already",
    "lambda_": "traces are defined here only for those",
    "planning": "Dyna-Q replays remembered transitions through Q-learning's update",
}


class Traces(StrEnum):
    ACCUMULATING = "accumulating"
    REPLACING = "replacing"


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
    n_step: int = 1
    lambda_: float = 0.0
    traces: Traces = Traces.ACCUMULATING
    planning: int = 0
    # TD(0) and Monte Carlo explore only when they are given an ε. This keeps it for the other algorithms.
    control_epsilon: float = 0.1

    def changed(self, changes: Mapping[str, object]) -> "Settings":
        """A copy with `changes` read and checked. None leaves a setting as it is.

        An extension that isn't named is turned off if the new algorithm, or a named extension, rules it out.
        """
        given = [(find_setting(name), value) for name, value in changes.items() if value is not None]
        values = {setting.field: setting.parse(value) for setting, value in given}
        algorithm = values.get("algorithm", self.algorithm)
        extends = any(values.get(field, off) != off for field, (off, _) in EXTENSIONS.items())
        dropped: dict[str, Any] = {
            field: off for field, (off, hosts) in EXTENSIONS.items() if extends or algorithm not in hosts
        }
        if "epsilon" in values:
            values["control_epsilon"] = values["epsilon"]
        elif algorithm.learns_q != self.algorithm.learns_q:
            values["epsilon"] = self.control_epsilon if algorithm.learns_q else 0.0
        changed = replace(self, **(dropped | values))
        changed._check()
        return changed

    def _check(self) -> None:
        used = [field for field, (off, _) in EXTENSIONS.items() if getattr(self, field) != off]
        names = [find_setting(field).name for field in used]
        for field, name in zip(used, names, strict=True):
            if self.algorithm not in (hosts := EXTENSIONS[field][1]):
                raise TdtuiError(
                    f"{name} needs {' or '.join(hosts)}, not {self.algorithm}: {_WHY_NOT[field]}."
                )
        if len(used) > 1:
            raise TdtuiError(
                f"{' and '.join(names)} are different ways to pass credit further back. Choose one."
            )
        if self.alpha == ONE_OVER_N and (self.lambda_ or self.planning):
            raise TdtuiError(
                f"α = 1/N counts visits, and {names[0]} also updates without one. Give α a number."
            )

    def why_unused(self, name: str) -> str | None:
        """Why the named setting makes no difference to this learner, if it makes none."""
        if name == "policy" and self.algorithm.learns_q:
            return "it is what TD(0) evaluates, and the other algorithms learn their own. Use `-a td0`"
        if name == "traces" and not self.lambda_:
            return "there are no traces while λ is 0. Give lambda too"
        if name == "alpha-decay" and self.alpha == ONE_OVER_N:
            return "α = 1/N has its own schedule. Give α a number"
        if name in ("epsilon-decay", "epsilon-min") and not self.epsilon:
            return "ε is 0, so it can't decay. Give epsilon too"
        if name == "epsilon-min" and self.epsilon_decay == 1:
            return "it is where a decaying ε stops. Give epsilon-decay too"
        if name == "epsilon-decay" and self.epsilon_min >= self.epsilon:
            return "ε is not above epsilon-min, so it can't decay. Raise epsilon"
        return None

    @property
    def label(self) -> str:
        if self.planning:
            return f"Dyna-Q ({self.planning})"
        stem = {Algorithm.TD0: "TD", Algorithm.SARSA: "SARSA"}.get(self.algorithm, "Q")
        if self.lambda_:
            return f"{stem}(λ={self.lambda_:g})"
        return f"{self.n_step}-step {stem}" if self.n_step > 1 else self.algorithm.label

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
        return self.name.replace("-", "_") + "_" * iskeyword(self.name)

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
        ", ".join(Algorithm),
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
    Setting(
        "n-step",
        lambda value, name: whole(value, name, 1, 1000),
        "TD, SARSA: rewards in a return",
        restarts=True,
        examples=("1", "4"),
    ),
    Setting("lambda", fraction, "TD, SARSA, Q: how slowly traces fade", restarts=True, examples=("0", "0.9")),
    Setting(
        "traces",
        lambda value, name: look_up(value, by_name(Traces), name),
        "accumulating or replacing",
        restarts=True,
        examples=tuple(Traces),
    ),
    Setting(
        "planning",
        lambda value, name: whole(value, name, 0, 1000),
        "Q-learning: replays after a step",
        restarts=True,
        examples=("0", "10"),
    ),
)
_BY_NAME = {setting.name: setting for setting in SETTINGS}
_BY_SYMBOL = {setting.symbol: setting for setting in SETTINGS}


def find_setting(name: str) -> Setting:
    return _BY_SYMBOL.get(name) or look_up(name, _BY_NAME, "setting")


def unused(names: Iterable[str], learners: Sequence[Settings]) -> list[str]:
    """A sentence for each of the named settings that makes no difference to any of the learners."""
    found = []
    for name in (find_setting(each).name for each in names):
        reasons = [settings.why_unused(name) for settings in learners]
        if all(reasons):
            found.append(f"{name} does nothing here: {reasons[0]}.")
    return found


def differences(learners: Sequence[Settings]) -> list[str]:
    return [each.name for each in SETTINGS if len({each.shown(settings) for settings in learners}) > 1]


def label_among(settings: Settings, names: Iterable[str]) -> str:
    """The algorithm, and those of the named settings that its label doesn't give already."""
    shown = [each for each in map(find_setting, names) if each.field not in ("algorithm", *EXTENSIONS)]
    return " ".join([settings.label, *(f"{each.symbol} {each.shown(settings)}" for each in shown)])
