"""Whether a program chooses its actions, and runs its episodes, in a way that can learn."""

import ast
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tdtui.quantities import counted
from tdtui.watching.diagnosis.causes import ACTION_NOT_ADVANCED, Cause, repeats_its_action
from tdtui.watching.intake.chunk import Chunk, Column
from tdtui.watching.intake.evidence import Evidence
from tdtui.watching.intake.program import in_order
from tdtui.watching.intake.shadow import padded
from tdtui.watching.recorder.names import role_of
from tdtui.watching.recorder.syntax import dotted
from tdtui.world.mdp import Flags

ENOUGH = 30


class Remark(NamedTuple):
    cause: Cause
    is_mistake: bool = True
    shown_at: int | None = None  # the index of a step that shows it, among those that are kept
    place: tuple[str, int] | None = None  # a file and a line


class Choices(NamedTuple):
    """For each step. Only actions that are ever taken in a state count there."""

    best: Column  # a bit for each action
    is_best: Flags
    is_worst: Flags
    ties: Column  # how many actions are best
    worst_ties: Column
    options: Column
    is_level: Flags  # All its values are equal, tried or not


def choices_in(chunk: Chunk, evidence: Evidence) -> Choices:
    width, rows = evidence.table.shape[1], np.arange(len(chunk))
    row = padded(chunk.own_row, (len(chunk), width))
    row = np.where(np.isnan(row), np.nan_to_num(evidence.default), row)
    allowed = evidence.visits[chunk.s, :width] > 0
    best = allowed & (row == np.where(allowed, row, -np.inf).max(axis=1, keepdims=True))
    worst = allowed & (row == np.where(allowed, row, np.inf).min(axis=1, keepdims=True))
    ties, worst_ties, options = (each.sum(axis=1, dtype=np.int8) for each in (best, worst, allowed))
    bits = (best @ (1 << np.arange(width))).astype(np.min_scalar_type(-(1 << width)))
    is_level = np.asarray((row == row[:, :1]).all(axis=1))
    return Choices(bits, best[rows, chunk.a], worst[rows, chunk.a], ties, worst_ties, options, is_level)


def _comparison_with_epsilon(sources: dict[str, str]) -> tuple[str, int] | None:
    for file, text in sources.items():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Compare):
                sides = [node.left, *node.comparators]
                is_drawn = any(
                    isinstance(side, ast.Call | ast.Name) and not role_of(dotted(side)) for side in sides
                )
                names = (dotted(each) for side in sides for each in ast.walk(side))
                is_call = any(isinstance(side, ast.Call) and "abs" in ast.unparse(side) for side in sides)
                if is_drawn and not is_call and any(role_of(name) == "epsilon" for name in names):
                    return file, node.lineno
    return None


@dataclass(frozen=True, eq=False)
class Behaviour:
    evidence: Evidence
    sources: dict[str, str]

    @cached_property
    def choices(self) -> Choices:
        parts = (choices_in(chunk, self.evidence) for chunk in self.evidence.chunks)
        return Choices(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def _decided(self) -> Flags:
        """The steps where some action looked worse. After a bump, it isn't known which values the choice saw."""
        s, choices = self.evidence.column("s"), self.choices
        found: Flags = (choices.ties < choices.options) & (s != np.roll(s, 1)) & self.evidence.is_learning
        return found

    @property
    def decisions(self) -> int:
        return int(self._decided.sum())

    def exploring(self, steps: Flags | None = None) -> float | None:
        """How often it chooses at random. A random choice can fall on a best action too."""
        if not self.evidence.layout.learns_q:
            return None
        chosen, choices = self._decided if steps is None else self._decided & steps, self.choices
        if chosen.sum() < ENOUGH:
            return None
        return float(
            (~choices.is_best[chosen]).sum() / (1 - choices.ties[chosen] / choices.options[chosen]).sum()
        )

    @cached_property
    def late(self) -> Flags:
        """The second half of the learning."""
        learning = self.evidence.is_learning
        found: Flags = learning & (np.cumsum(learning) > learning.sum() // 2)
        return found

    @cached_property
    def is_unrewarded(self) -> bool:
        """Whether no update has ever changed the table."""
        chunks = self.evidence.chunks
        return all(not (np.abs(chunk.new - np.nan_to_num(chunk.old)) > 0).any() for chunk in chunks)

    def _favourite(self, steps: Flags) -> tuple[int, float] | None:
        """The action that wins most ties of a whole row, and its share of them."""
        a = self.evidence.column("a")[self.choices.is_level & self.evidence.is_learning & steps]
        if len(a) < ENOUGH:
            return None
        counts = np.bincount(a)
        return int(counts.argmax()), float(counts.max() / len(a))

    @cached_property
    def tie_winner(self) -> int | None:
        """The action that ties go to, if they aren't broken at random."""
        actions, tied = self.evidence.table.shape[1], self.choices.is_level & self.evidence.is_learning
        favourite = self._favourite(tied)
        if favourite is None or actions < 2:
            return None
        # Where a state allows only some actions, those win more often even by chance.
        most = self.choices.options[tied].max()
        fair = max(
            1 / actions,
            float((1 / self.choices.options[tied]).mean()) if most > 1 and not self.is_unrewarded else 0,
        )
        return favourite[0] if favourite[1] > min(fair + 0.15 + 2 / np.sqrt(tied.sum()), 0.85) else None

    @property
    def breaks_ties_at_random(self) -> bool:
        """While it explores a lot, that can't be told."""
        if self._favourite(self.evidence.is_learning) is None or self.tie_winner is not None:
            return False
        epsilon = self.evidence.column("epsilon")[self.choices.is_level & self.evidence.is_learning]
        rate = self.exploring() if np.isnan(epsilon).all() else float(np.nanmean(epsilon))
        return rate is not None and rate < 0.45

    def _ties(self) -> list[Remark]:
        if self.tie_winner is None:
            return []
        action = ", ".join(map(str, self.evidence.actions[self.tie_winner]))
        text = f"Ties always go to action {action}, as `argmax` and `max` take the first. "
        if self.tie_winner != in_order(self.evidence.actions)[0]:
            text = f"Ties always go to action {action}. "
        if not self.is_unrewarded:
            return [
                Remark(
                    Cause(
                        "first-tie",
                        f"{text}Here that does no harm, but it is safer to break ties at random.",
                    ),
                    False,
                )
            ]
        text += "Its values are all still equal, so the agent keeps trying that action, and has never found a reward. "
        text += "Break ties at random."
        index = np.arange(len(self.late))
        early, late = self._favourite(index < 100), self._favourite(self.late)
        found = [Remark(Cause("first-tie", text), self.evidence.steps >= 200)]
        if early and late and early[1] < 0.75 and late[1] > 0.95:
            stops = (
                "Exploring stops before any reward has been found. Lower ε once an episode, not once a step, "
                "or lower it more slowly."
            )
            found.insert(0, Remark(Cause("exploring-stops", stops)))
        return found

    @cached_property
    def _is_below_another(self) -> Flags:
        """Whether the action taken has a lower value than another, tried or not."""
        rows = ((np.nan_to_num(chunk.own_row), chunk.a) for chunk in self.evidence.chunks)
        return np.concatenate([row[np.arange(len(a)), a] < row.max(axis=1) for row, a in rows])

    def _picks_worst(self) -> Remark | None:
        chosen, choices = self._decided, self.choices
        by_chance = (choices.worst_ties / choices.options)[chosen]
        beyond_chance = (choices.is_worst[chosen].sum() - by_chance.sum()) / max((1 - by_chance).sum(), 1e-9)
        # Bumping into one wall for ever leaves few decided steps, but it is the clearest case.
        evidence, stays = self.evidence, (choices.ties < choices.options) & self.evidence.is_learning
        bumps = (
            self._is_below_another & (evidence.column("s") == evidence.column("s2")) & evidence.is_learning
        )
        if not stays.any() and bumps.sum() > 0.85 * evidence.is_learning.sum():
            stays = bumps  # It has never even tried another action.
        is_stuck = stays.sum() >= 5 * ENOUGH and choices.is_worst[stays].mean() > 0.85
        if not (is_stuck or (chosen.sum() >= ENOUGH and beyond_chance > 0.25 + 2 / np.sqrt(chosen.sum()))):
            return None
        share = choices.is_worst[stays].mean()
        text = (
            f"It takes the action with the lowest value on {share:.0%} of its steps. To be greedy, "
            "use `argmax`, not `argmin`."
        )
        return Remark(Cause("picks-worst", text), shown_at=int((stays & choices.is_worst).argmax()))

    def _inverted(self) -> Remark | None:
        epsilon, rate = self.evidence.column("epsilon"), self.exploring(self.late)
        if rate is None or np.isnan(epsilon[self.late]).all():
            return None
        steps = self._decided & self.late & ~np.isnan(epsilon)
        named = float(epsilon[steps].mean()) if steps.any() else np.nan
        is_opposite = (
            0.001 <= named <= 0.4
            and abs(rate - (1 - named)) < 0.04 + 2 / np.sqrt(steps.sum())
            and rate > 0.55
        )
        place = _comparison_with_epsilon(self.sources) if rate > named + 0.15 else None
        if place and "randn" in self.sources[place[0]].split("\n")[place[1] - 1]:
            text = "{Line} compares ε with `randn`, whose numbers are not between 0 and 1. Use `rand` or `random`."
            return Remark(Cause("normal-for-uniform", text), place=place)
        if place is None or not is_opposite:
            return None
        text = (
            f"ε is {named:.2g}, but it explores on about {min(rate, 1):.0%} of its steps. "
            "The test in {line} is the wrong way round: explore when the random number is below ε."
        )
        return Remark(Cause("exploration-inverted", text), place=place)

    def _for_old_state(self) -> Remark | None:
        evidence, best = self.evidence, self.choices.best
        a, age = evidence.column("a").astype(np.int64), evidence.column("age")
        before = np.roll(best, 1)
        differs = (age > 0) & (best & before == 0) & evidence.is_learning
        for_old = differs & (before >> a & 1 == 1)
        if (
            differs.sum() >= ENOUGH
            and for_old.sum() > 0.65 * differs.sum()
            and for_old.sum() > 3 * (differs & self.choices.is_best).sum()
        ):
            text = (
                "Its actions are the best ones for the state that it has just left. "
                "Choose a′ from the values of s′, not of s."
            )
            return Remark(Cause("action-for-old-state", text), shown_at=int(for_old.argmax()))
        starts = np.flatnonzero(age == 0)
        if not len(starts) or age[0]:
            return None
        episode, lengths = evidence.episode, np.diff(starts, append=len(a))
        is_odd = (
            (best[starts][episode] != 1 << a)
            | evidence.is_learning
            | (self.choices.options[starts] < 2)[episode]
        )
        is_off = (~self.choices.is_best) & (evidence.column("s") != evidence.column("s")[starts][episode])
        is_stale = (np.bincount(episode, is_odd) == 0) & (np.bincount(episode, is_off) > 0) & (lengths >= 10)
        evaluations = ~evidence.is_learning[starts] & (lengths >= 10)
        if not is_stale.any() or is_stale.sum() < 0.8 * evaluations.sum():
            return None
        text = (
            "In the episodes with no updates, it repeats the best action of the first state, wherever it is. "
            "Set s to s′ in that loop too."
        )
        return Remark(
            Cause("action-for-old-state", text), shown_at=int((is_off & is_stale[episode]).argmax())
        )

    def _repeats(self) -> Remark | None:
        """A fixed policy or a level table can repeat an action too. This goes on although the action looks bad."""
        evidence, own = self.evidence, self._is_below_another
        # One that picks the worst action repeats it too, but begins its episodes with it as well.
        begins_badly = own[evidence.column("age") == 0].mean() > 0.8
        if (
            (own & evidence.is_learning).sum() >= ENOUGH
            and not begins_badly
            and evidence.episode[-1] > 0
            and repeats_its_action(evidence)
        ):
            return Remark(ACTION_NOT_ADVANCED, shown_at=int(own.argmax()))
        return None

    @cached_property
    def resets_its_table(self) -> bool:
        """Whether each run lasts only one episode."""
        evidence = self.evidence
        runs = len(np.unique(evidence.column("run")[evidence.is_learning]))
        return runs >= 3 and runs >= 0.95 * len(np.unique(evidence.episode[evidence.is_learning]))

    def _episodes(self) -> list[Remark]:
        evidence, found = self.evidence, []
        episodes = int(evidence.episode[-1]) + 1
        if evidence.empty_episodes >= max(3, episodes):
            text = (
                f"{evidence.empty_episodes + 1:,} of {evidence.empty_episodes + 1 + episodes:,} episodes take "
                "no step. Set `done` back to False at the start of each episode."
            )
            found.append(Remark(Cause("empty-episodes", text)))
        if self.resets_its_table:
            text = (
                "The table is made afresh for each episode, so all that was learnt is lost. Make it once, "
                "before the loop over episodes."
            )
            found.append(
                Remark(Cause("table-reset", text), shown_at=int((evidence.column("run") > 0).argmax()))
            )
        after, age = evidence.column("is_after_end") & evidence.is_learning, evidence.column("age")
        s, s2 = evidence.column("s"), evidence.column("s2")
        goes_on = after & (s == np.roll(s2, 1))
        fresh_starts = (~after & (age == 0) & evidence.is_learning).sum()
        if goes_on.sum() >= 3 and fresh_starts <= len(np.unique(evidence.column("run"))):
            text = (
                f"It calls `step` after the episode has ended, {counted(int(goes_on.sum()), 'time')}. "
                "Call `reset` at the start of each episode."
            )
            found.append(Remark(Cause("no-reset", text), shown_at=int(goes_on.argmax())))
        return found

    def remarks(self) -> list[Remark]:
        """The likeliest cause first. One mistake in choosing can look like another, so only the first is named."""
        found = self._episodes()
        if self.evidence.layout.learns_q and not found:
            checks = [self._repeats, self._for_old_state, self._picks_worst, self._inverted]
            if self._decided.any() and self.choices.is_worst[self._decided].mean() > 0.75:
                checks.insert(1, self._picks_worst)
            choosing = next(filter(None, (check() for check in checks)), None)
            found = [choosing] if choosing else self._ties()
        return found
