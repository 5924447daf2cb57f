"""Names what is wrong with a fit, in words for the person who wrote the program."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tdtui.algorithms.catalogue import ALGORITHMS
from tdtui.algorithms.formulas import RIGHT
from tdtui.watching.diagnosis import aheads
from tdtui.watching.diagnosis.fit import Fit, Number, values_of
from tdtui.watching.diagnosis.search import roles_in
from tdtui.watching.diagnosis.updates import Updates
from tdtui.watching.intake.evidence import Evidence
from tdtui.watching.intake.program import Told
from tdtui.watching.recorder.names import role_of


class Cause(NamedTuple):
    """`{Line}` in its text stands for the place of the update, such as "Line 22"."""

    id: str
    text: str
    is_about_ahead: bool = False  # Then the place is the line that reads the value ahead


def repeats_its_action(evidence: Evidence) -> bool:
    """Whether no episode changes its action. A few ends of episodes may have gone unseen."""
    a, a2 = evidence.column("a"), evidence.column("a2")
    goes_on = (a2 >= 0) & evidence.is_learning
    return bool(goes_on.sum() >= 10 and (a == a2)[goes_on].mean() > 0.99)


ACTION_NOT_ADVANCED = Cause(
    "action-not-advanced",
    "Each episode repeats its first action: the a′ that is chosen is never taken. "
    "After the update, set a to a′, as you set s to s′.",
)


def _ahead_cause(fit: Fit, meant: str, evidence: Evidence) -> Cause | None:
    if fit.ahead.algorithm == meant:
        return None
    if meant == "sarsa" and repeats_its_action(evidence):
        return ACTION_NOT_ADVANCED
    label, wanted = ALGORITHMS[meant].label, aheads.RIGHT_FOR[meant].words
    rule = f"{label} learns from {wanted}"
    learns = f"{{Line}} learns from {fit.ahead.words}."
    if fit.ahead.algorithm:
        names = {"q-learning": "max-in-sarsa", "sarsa": "next-action-ahead", "expected-sarsa": "mean-ahead"}
        return Cause(
            names[fit.ahead.algorithm], f"{learns} That is {ALGORITHMS[fit.ahead.algorithm].label}. {rule}."
        )
    if fit.ahead in (aheads.ANY_ACTION, aheads.SAME_ACTION) and meant != "sarsa":
        name = "not-the-max" if meant == "q-learning" else "not-the-mean"
        return Cause(name, f"{learns} {rule}, which needs the whole row of s′.")
    if fit.ahead in (aheads.OWN_BEST, aheads.OWN_ENTRY, aheads.OWN_NEXT, aheads.OWN_MEAN):
        return Cause(
            "same-state-ahead",
            f"{{Line}} looks ahead from the very state that it updates. {rule}. "
            "Either it has s where s′ is meant, or s is set to s′ before the update.",
        )
    return {
        aheads.ANY_ACTION: Cause(
            "next-action-redrawn",
            "{Line} learns from one a′, but the next step takes another. Don't choose again at the top of the loop. "
            "SARSA chooses a′ once, learns from it, and then takes that same action.",
        ),
        aheads.SAME_ACTION: Cause("same-action-ahead", f"{learns} {rule}, where a′ is the next action."),
        aheads.NOTHING: Cause(
            "nothing-ahead",
            f"{{Line}} takes 0 as the value ahead. That is right only after a terminal. {rule}.",
        ),
        aheads.BEST_NUMBER: Cause(
            "argmax-for-max", f"{learns} That is an action's number, and not a value. {rule}."
        ),
        aheads.WORST: Cause("min-for-max", f"{learns} {rule}."),
        aheads.SUM: Cause("sum-ahead", f"{learns} {rule}."),
    }[fit.ahead]


class _Rate(NamedTuple):
    """α or γ: what the update uses, and what the program says that it is."""

    role: str
    used: Number
    values: np.ndarray
    named: dict[str, float]
    right: Number

    @property
    def is_as_named(self) -> bool:
        is_own = isinstance(self.used, str) and role_of(self.used) == self.role
        return is_own or not self.named or any(self.is_always(value) for value in self.named.values())

    def is_always(self, value: Number) -> bool:
        return not isinstance(value, str) and bool(np.allclose(self.values, value, rtol=1e-4))

    @property
    def said(self) -> str:
        name, value = next(iter(self.named.items()))
        return f"{name} is {value:g}"


def _rate(role: str, used: Number, updates: Updates, evidence: Evidence, given: Number | None) -> _Rate:
    named = evidence.named.get(role, {})
    right: Number = next(
        (name for name in updates.inputs if role_of(name) == role), next(iter(named.values()), used)
    )
    if given is not None:
        first = float(np.nan_to_num(values_of(given, updates)[0]))
        named, right = {"α" if role == "alpha" else "γ": first}, given
        used = role if used == given else float(values_of(used, updates)[0])
    values = values_of(right if used == role and given is not None else used, updates)
    return _Rate(role, used, values[~np.isnan(values)], named, right)


def _rate_cause(alpha: _Rate, gamma: _Rate, is_given: bool) -> Cause | None:
    def takes_the_other(rate: _Rate, other: _Rate) -> bool:
        is_other_name = isinstance(rate.used, str) and role_of(rate.used) == other.role
        return not rate.is_as_named and (is_other_name or (is_given and rate.is_always(other.right)))

    if takes_the_other(alpha, gamma) and takes_the_other(gamma, alpha):
        return Cause(
            "alpha-gamma-swapped",
            "{Line} has α and γ swapped. α is the step size, and γ multiplies the value ahead.",
        )
    if not gamma.is_as_named and gamma.is_always(1.0):
        return Cause(
            "no-discount", f"γ missing: {gamma.said}, but {{line}} doesn't multiply the value ahead by it."
        )
    if not alpha.is_as_named and alpha.is_always(1.0):
        return Cause(
            "no-step-size",
            f"α missing: {alpha.said}, but {{line}} moves the value all the way to the target.",
        )
    if not alpha.is_as_named and any(alpha.is_always(1 - value) for value in alpha.named.values()):
        return Cause(
            "step-size-reversed",
            f"{{Line}} gives the target a weight of 1 − α, where {alpha.said}. The target gets α, "
            "and the old value 1 − α.",
        )
    for rate, symbol in ((alpha, "α"), (gamma, "γ")):
        is_another = (
            isinstance(rate.used, str) and roles_in(rate.used) and rate.role not in roles_in(rate.used)
        )
        if not rate.is_as_named and (is_another or is_given):
            used = f"`{rate.used}`" if isinstance(rate.used, str) else f"{rate.used:g}"
            return Cause("wrong-rate", f"{{Line}} uses {used} as {symbol}, but {rate.said}.")
    return None


def cause_of(
    fit: Fit, meant: str, updates: Updates, evidence: Evidence, told: Told
) -> tuple[Cause | None, Fit]:
    """And the fit that a right program would have. `updates` is a sample."""
    alpha = _rate("alpha", fit.alpha, updates, evidence, told.alpha)
    gamma = _rate("gamma", fit.gamma, updates, evidence, told.gamma)
    right = replace(fit, formula=RIGHT, precision=fit.precision._replace(is_integer=False))
    if fit.ahead.algorithm != meant:
        right = replace(right, ahead=aheads.RIGHT_FOR[meant])
    rate_cause = _rate_cause(alpha, gamma, told.gamma is not None)
    if rate_cause or fit.formula.mistake:
        right = replace(
            right,
            alpha=fit.alpha if alpha.is_as_named else alpha.right,
            gamma=fit.gamma if gamma.is_as_named else gamma.right,
        )
    if fit.precision.is_integer:
        text = "The table holds integers, so {line} loses all that follows the decimal point. Fill it with 0.0, not 0."
        return Cause("integer-table", text), right
    if fit.formula.mistake:
        name, _, advice = fit.formula.cause.partition(": ")
        name = name if name.startswith(("α", "r ")) else name[0].upper() + name[1:]
        return Cause(fit.formula.mistake, f"{name} in {{line}}: {advice}."), right
    if cause := _ahead_cause(fit, meant, evidence):
        return (cause if cause is ACTION_NOT_ADVANCED else cause._replace(is_about_ahead=True)), right
    return rate_cause, right
