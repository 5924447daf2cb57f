"""What a program does on the last step of an episode. Several ways are right, and a few are well-known mistakes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from tdtui.watching.diagnosis.causes import Cause
from tdtui.watching.diagnosis.fit import Ending, Fit, Number, values_of, worked
from tdtui.watching.diagnosis.search import Search
from tdtui.watching.diagnosis.updates import Updates
from tdtui.watching.intake.evidence import Evidence

TIME_LIMIT = Cause(
    "time-limit-as-terminal",
    "{Line} treats a time limit as a terminal state, as `0 if done` does. The episode was only cut short, "
    "so the value ahead still counts: use `terminated` alone. This is common, and it does little harm.",
)
_HOLDS_REWARD = Cause(
    "terminal-holds-reward",
    "A terminal state has a value of its own, which stands for a reward. That works as well.",
)
_SET_DIRECTLY = Cause(
    "terminal-set-directly",
    "On an episode's last step the value is set outright, without α. "
    "That is fine if that step always turns out the same.",
)
_OWN_REWARD = Cause(
    "shaped-reward", "On an episode's last step, the program learns from a reward of its own."
)
_FIRST_VISIT = Cause(
    "first-visit", "An entry's first update sets it to the reward. Those updates are not the rule's."
)
_BOOTSTRAPPED = Cause(
    "terminal-bootstrapped",
    "{Line} is bootstrapping from a terminal. Nothing follows the end of an episode, "
    "so the value ahead must be 0 there.",
)
_ACROSS_RESET = Cause(
    "across-reset",
    "The last update of an episode looks ahead to the start of the next one. Update before you reset, "
    "with 0 as the value ahead.",
)
_REWARD_DROPPED = Cause(
    "terminal-reward-dropped",
    "On the step that reaches a terminal, the reward is left out. Only the value ahead is 0 there: the target is r.",
)


@dataclass
class Endings:
    """The fits that count as right, each with what it is worth saying and the first step that needs it."""

    fits: list[Fit]
    notes: dict[Cause, int] = field(default_factory=dict)
    mistake: tuple[Cause, Fit] | None = None


def _holds_reward(evidence: Evidence, left: Updates) -> bool:
    """Whether terminals got their values on purpose: the other states all began alike, or nothing else pays."""
    acts = evidence.visits.sum(axis=1) > 0
    s2, terminated = evidence.column("s2"), evidence.column("ended")
    reached = np.unique(s2[terminated & ~evidence.column("truncated")])
    ends = reached[~acts[reached]]
    first = evidence.first_table[acts]
    usual = np.unique(first[~np.isnan(first)])
    is_set_apart = len(usual) <= 1 and not np.isin(left.best, usual).any()
    is_reached = np.isin(left.best, evidence.table[ends].max(axis=1)).all()
    return bool(
        is_reached
        and (is_set_apart or (not np.nan_to_num(evidence.column("reward")).any() and evidence.layout.has_env))
    )


def _variants(fit: Fit, left: Updates, search: Search) -> Iterator[tuple[Cause, Fit]]:
    at_end = replace(fit, ending=Ending.ZERO, only_where="ended")
    yield TIME_LIMIT, replace(at_end, only_where="truncated")
    yield _FIRST_VISIT, replace(fit, alpha=1.0, gamma=0.0, only_where="is_first")
    yield _BOOTSTRAPPED, replace(at_end, ending=Ending.USUAL)
    yield _ACROSS_RESET, replace(at_end, ending=Ending.RESTART)
    if search.told.alpha is not None:
        yield _REWARD_DROPPED, replace(at_end, reward=0.0)
        return
    yield _SET_DIRECTLY, replace(at_end, alpha=1.0)
    rewards: list[Number] = [choice.number for choice in search.rewards(left)]
    for reward in [*rewards, 0.0]:
        yield _OWN_REWARD, replace(at_end, reward=reward)
    values = np.unique(left.new[left.ended]).tolist()
    for reward in [*rewards, *(values if len(values) <= 3 and len(left) > 2 * len(values) else [])]:
        yield _SET_DIRECTLY, replace(at_end, alpha=1.0, reward=reward)


def endings_of(fit: Fit, missed: Updates | None, search: Search) -> Endings:
    """`fit` has the right ending, and `missed` are the updates that it doesn't explain."""
    found = Endings([fit])
    while missed and len(found.fits) < 6:
        tried = [(cause, each, worked(each, missed).fits) for cause, each in _variants(fit, missed, search)]
        cause, variant, fits = max(tried, key=lambda each: each[2].sum())
        if not fits.any():
            break
        explained, missed = missed.where(fits), missed.where(~fits)
        paid = values_of(fit.reward, explained)
        is_dropped = (
            not values_of(variant.reward, explained).any()
            and (paid > 0 if variant.alpha == 1.0 else paid != 0).any()
        )
        if cause is _BOOTSTRAPPED and search.told.alpha is None and _holds_reward(search.evidence, explained):
            cause = _HOLDS_REWARD
        if cause in (_BOOTSTRAPPED, _ACROSS_RESET) or is_dropped:
            found.mistake = found.mistake or (_REWARD_DROPPED if is_dropped else cause, variant)
        else:
            found.fits.append(variant)
            found.notes.setdefault(cause, int(explained.step[0]))
    return found
