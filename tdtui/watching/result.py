"""Whether a program has learnt, and if not, what to try."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tdtui.exact.arrows import to_bits
from tdtui.exact.route import Ending, greedy_route
from tdtui.exact.solver import Solution, best_policy, policy_values
from tdtui.exact.truth import target_of
from tdtui.number_format import formatted
from tdtui.quantities import USUAL_TIME_LIMIT, counted
from tdtui.session.verdict import Mark, Summary
from tdtui.settings import Settings
from tdtui.watching.diagnosis.causes import Cause
from tdtui.watching.diagnosis.fit import ENV_REWARD
from tdtui.watching.diagnosis.odds import RUNS, is_as_good, odds, worth_of
from tdtui.watching.replay.stretches import Replay
from tdtui.world.dynamics import mdp_of
from tdtui.world.mdp import Floats, Ints

# In a larger world, solving would hold every look at the program up.
MOST_CELLS_TO_SOLVE = 20_000
MOST_CELLS_FOR_ODDS = 2_500
# An entry with fewer updates than this has hardly begun to learn.
_OFTEN = 3


@dataclass(frozen=True, eq=False)
class Result:
    replay: Replay

    @cached_property
    def _epsilons(self) -> Floats:
        """The program's ε in each episode. Empty unless it really explores that often."""
        evidence, behaviour = self.replay.learner.evidence, self.replay.learner.behaviour
        epsilon, rate = evidence.column("epsilon"), behaviour.exploring(behaviour.late)
        named = epsilon[behaviour.late & ~np.isnan(epsilon)]
        if not len(named) or (rate is not None and abs(rate - named.mean()) > 0.03 + 2 / np.sqrt(len(named))):
            return np.zeros(0)
        return epsilon[evidence.column("ended") & evidence.is_learning & ~np.isnan(epsilon)].astype(float)

    @cached_property
    def _gamma(self) -> float | None:
        """That of the updates, or if they don't show it, the one that the program names."""
        learner = self.replay.learner
        named = next(iter(learner.evidence.named.get("gamma", {}).values()), None)
        return named if learner.main.gamma is None else learner.main.gamma

    @cached_property
    def settings(self) -> Settings:
        """As far as they are known. The others are never shown or used."""
        learner = self.replay.learner
        main, learns_q = learner.main, learner.evidence.layout.learns_q
        gamma = 1.0 if self._gamma is None else self._gamma
        epsilon = (
            round(self._epsilons[-1], 6)
            if len(self._epsilons)
            else min(learner.behaviour.exploring() or 0, 1)
        )
        return Settings(
            main.algorithm or ("q-learning" if learns_q else "td0"), min(main.alpha or 0.0, 1), gamma, epsilon
        )

    def _is_policy_known(self) -> bool:
        """Whether π takes each of its actions equally often, as far as can be told."""
        visits = self.replay.learner.evidence.visits
        visits = visits[visits.sum(axis=1) > 0]
        taken = visits > 0
        expected = visits.sum(axis=1, keepdims=True) / taken.sum(axis=1, keepdims=True)
        freedom = int(taken.sum()) - len(visits)
        is_even = ((visits - expected) ** 2 / expected)[taken].sum() <= freedom + 4 * np.sqrt(2 * freedom)
        is_whole = taken.all() if freedom else visits.sum() >= 5 * len(visits)
        return bool(is_even and is_whole and taken.shape[1] > (freedom > 0))

    @cached_property
    def why_no_target(self) -> str:
        """Empty if the values that the program is heading for can be worked out."""
        main, has_env = self.replay.learner.main, self.replay.learner.evidence.layout.has_env
        if not self.replay.setting.is_known:
            return (
                "There are no exact values: only a part of this world has been seen, or its moves are random."
            )
        if not main.theirs or main.gamma is None:
            return "There are no exact values, since the program's rule and its γ can't both be told."
        if has_env and (
            main.theirs.reward != ENV_REWARD
            or any(note.id.startswith(("shaped", "terminal-h")) for note in main.notes)
        ):
            return "There are no exact values, since the program learns from rewards of its own."
        if not self.settings.learns_q:
            return (
                ""
                if self._is_policy_known()
                else "There are no exact values, since the chances of π can't be told."
            )
        if self.settings.algorithm != "q-learning" and not (
            len(self._epsilons) and np.ptp(self._epsilons) == 0
        ):
            return f"{self.settings.label}'s exact values depend on ε, which changes here, or can't be told."
        return ""

    @cached_property
    def _table(self) -> Floats:
        return self.replay.table(self.replay.learner.evidence.table)

    @cached_property
    def _arrows(self) -> Ints:
        """Unless it was seen to break ties at random, they go to its first action, as with `argmax`."""
        replay = self.replay
        values = np.where(replay.allowed, self._table, -np.inf)
        best = (values == values.max(axis=1, keepdims=True)) & replay.allowed
        if not replay.learner.behaviour.breaks_ties_at_random:
            order = np.array(replay.setting.world.action_order)
            best &= np.arange(best.shape[1]) == order[best[:, order].argmax(axis=1)][:, None]
        return to_bits(best)

    @cached_property
    def _outcomes(self) -> tuple[Solution, Solution] | None:
        """Of the program's greedy policy, and of the best one."""
        world, gamma = self.replay.setting.world, self.settings.gamma
        if (
            not self.replay.setting.is_known
            or len(world.layout) > MOST_CELLS_TO_SOLVE
            or not self.settings.learns_q
            or self._gamma is None
        ):
            return None
        best = best_policy(world, gamma, 0.0)
        return (policy_values(world, self._arrows, gamma), best) if np.isfinite(worth_of(best)) else None

    @property
    def _is_best(self) -> bool:
        return bool(self._outcomes and is_as_good(*self._outcomes))

    @cached_property
    def _is_best_for_an_explorer(self) -> bool:
        """SARSA aims at the best ε-greedy policy, whose greedy route can be longer."""
        if not self._outcomes or self.settings.algorithm == "q-learning" or self.why_no_target:
            return False
        world, gamma = self.replay.setting.world, self.settings.gamma
        careful = policy_values(world, best_policy(world, gamma, self.settings.epsilon).arrows, gamma)
        return is_as_good(self._outcomes[0], careful)

    def _route(self, best_end: int | None = None) -> str:
        world = self.replay.setting.world
        start = int(world.starts[0])
        route = greedy_route(mdp_of(world), start, self._arrows.take, self._table.max(axis=1), 5000)
        opening = f"Its final greedy route from {world.place(start)}"
        elsewhere = "" if best_end in (None, route.last) else f", but ends at {world.place(route.last)}"
        if route.ending is Ending.ENDS and route.is_certain:
            return f"{opening} takes {counted(len(route.moves), 'step')}{elsewhere}."
        if route.ending is Ending.ENDS:
            return f"{opening} can take {counted(len(route.moves), 'step')}, but it still has ties."
        return f"{opening} doesn't reach an end."

    def _progress(self) -> str:
        evidence, (ends, returns) = self.replay.learner.evidence, self.replay.episodes
        if evidence.layout.is_blind:
            return ""
        if len(ends) < 10:
            return f"It has finished {counted(len(ends), 'episode')}."
        part, lengths = max(len(ends) // 10, 3), np.diff(ends, prepend=0)
        name, values = ("return", returns) if np.ptp(returns) else ("length", lengths)
        if not evidence.layout.has_env and not self.replay.learner.main.right:
            return ""
        first, last = (formatted(float(each.mean()), 3) for each in (values[:part], values[-part:]))
        return f"The mean {name} was {first} in the first {part:,} episodes, and {last} in the last {part:,}."

    def _of_values(self) -> Summary:
        world = self.replay.setting.world
        if self.why_no_target or len(world.layout) > MOST_CELLS_TO_SOLVE:
            return Summary(
                Mark.OPEN, self.why_no_target or "Press t in the app to compare with the exact values."
            )
        # Where π was never seen, any action stands in for it.
        allowed = self.replay.allowed
        policy = np.where(allowed.any(axis=1, keepdims=True), allowed, mdp_of(world).available)
        target = target_of(world, self.settings, to_bits(policy))
        assert target is not None
        truth, first = target.solve(), self.replay.table(self.replay.learner.evidence.first_table)
        now, before = truth.error(self._table[:, 0]), truth.error(first[:, 0])
        if np.isnan(now):
            return Summary(Mark.OPEN, "The policy that was seen has no finite values at γ = 1.")
        text = (
            "Against the exact V of the policy that was seen, "
            f"the RMS error went from {formatted(before, 3)} to {formatted(now, 3)}."
        )
        return Summary(Mark.GOOD if now <= before / 2 else Mark.OPEN, text)

    def summary(self) -> Summary:
        world = self.replay.setting.world
        if not self.settings.learns_q:
            return self._of_values()
        is_plain = not mdp_of(world).is_random and len(world.starts) == 1
        if not self._outcomes:
            told = self._route() if is_plain and self.replay.setting.seen.terminated.any() else ""
            return Summary(Mark.OPEN, f"{told} {self._progress()}".strip())
        theirs, best = self._outcomes
        route = greedy_route(
            mdp_of(world), int(world.starts[0]), best.arrows.take, np.nan_to_num(best.values), 5000
        )
        if is_plain and route.ending is Ending.ENDS:
            steps = counted(len(route.moves), "step")
            if self._is_best:
                ending = "That is the best."
            elif self._is_best_for_an_explorer:
                ending = (
                    f"That is right for {self.settings.label}. With no exploring, the best takes {steps}."
                )
            else:
                ending = f"The best takes {steps}."
            text = f"{self._route(None if self._is_best else route.last)} {ending}"
        else:
            worth, most = (formatted(worth_of(each), 3) for each in (theirs, best))
            text = (
                f"Its final greedy policy is worth {worth} from the start, at γ = {self.settings.gamma:g}. "
            )
            text += f"The best is worth {most}."
            if world.max_steps < USUAL_TIME_LIMIT:
                text += " Both ignore the time limit."
        return Summary(Mark.GOOD if self._is_best or self._is_best_for_an_explorer else Mark.OPEN, text)

    def _hidden_state(self) -> Cause | None:
        evidence, seen = self.replay.learner.evidence, self.replay.setting.seen
        if self.replay.setting.is_known or not evidence.layout.same_states:
            return None
        moves = (seen.s * 64 + seen.a) * len(evidence.states) + seen.s2
        both = np.intersect1d(moves[seen.terminated & (seen.weight >= 3)], moves[~seen.terminated])
        text = (
            "The very same move sometimes ends the episode, and sometimes doesn't. So something that matters is not "
            "in the state, such as a goal that moves. A table can't learn that: add it to the state."
        )
        return Cause("hidden-state", text) if len(both) >= 2 else None

    def _too_short(self) -> Cause | None:
        world, evidence = self.replay.setting.world, self.replay.learner.evidence
        tried = self.replay.in_world(evidence.visits, 0)
        states = world.acts if self.replay.setting.is_known else tried.any(axis=1)
        count, total = int((tried[states] >= _OFTEN).sum()), int(self.replay.allowed[states].sum())
        text = f"Only {count:,} of the table's {total:,} entries were tried {_OFTEN} times or more. Run more episodes."
        return Cause("too-short", text) if count < 0.5 * total else None

    def _trial_settings(self) -> Settings | None:
        """The program's own, if our loop can have them all."""
        epsilons, main = self._epsilons, self.replay.learner.main
        if main.alpha is None or main.gamma is None or not len(epsilons) or not main.algorithm:
            return None
        if main.theirs is None or (
            main.theirs.reward != ENV_REWARD and self.replay.learner.evidence.layout.has_env
        ):
            return None
        first, last, falling = epsilons[0], epsilons[-1], int((epsilons > epsilons[-1]).sum())
        decay = (last / first) ** (1 / falling) if falling and last > 0 else 1.0
        ours = np.maximum(first * decay ** np.arange(len(epsilons)), last)
        if np.abs(ours - epsilons).mean() > 0.05:
            return None
        return replace(
            self.settings, epsilon=float(first), epsilon_decay=float(decay), epsilon_min=float(last)
        )

    def _odds(self) -> Cause | None:
        evidence, world, settings = (
            self.replay.learner.evidence,
            self.replay.setting.world,
            self._trial_settings(),
        )
        if (
            not (settings and self._outcomes)
            or len(world.layout) > MOST_CELLS_FOR_ODDS
            or len(evidence.chunks) < len(evidence.pieces)
        ):
            return None
        run = evidence.column("run")
        episodes = int((evidence.column("ended") & evidence.is_learning & (run == run[-1])).sum())
        found = (
            odds(world, settings, self.replay.table(evidence.first_table), episodes, self._outcomes[1])
            if episodes
            else {}
        )
        if not found:
            return None
        text = f"At your settings, a correct {settings.label} gets the best result in {found[episodes]} of {RUNS} runs"
        most = max(found, key=lambda count: found[count])
        if found[most] > found[episodes] + 10:
            return Cause("odds", f"{text}; with {counted(most, 'episode')}, in {found[most]}.")
        if found[episodes] >= 0.7 * RUNS:
            return Cause("odds", f"{text}. So this run was unlucky, or its ties are not broken at random.")
        more = (
            f"; even with {counted(max(found), 'episode')}, in {found[max(found)]}" if len(found) > 1 else ""
        )
        return Cause("odds", f"{text}{more}. Try a smaller α, or an ε that starts high and falls slowly.")

    def notes(self, with_odds: bool) -> list[Cause]:
        """Why a right program may have fallen short."""
        learner, world = self.replay.learner, self.replay.setting.world
        found = [self._hidden_state()]
        if not self.settings.learns_q:
            return list(filter(None, found))
        alpha = learner.main.alpha
        is_random = self.replay.setting.is_known and mdp_of(world).is_random
        if is_random and alpha and alpha >= (0.8 if self._is_best else 0.5):
            text = (
                f"Moves here are random, and with α = {alpha:g} one unlucky step can turn an arrow. "
                "They can't settle: try α = 0.1."
            )
            found.append(Cause("alpha-too-large", text))
        if learner.behaviour.is_unrewarded:
            text = "It has never been rewarded, so there was nothing to learn from. Explore more, or run more episodes."
            found.append(Cause("no-reward-seen", text))
        if not self._is_best:
            found.append(self._too_short())
            has_route = self._outcomes and self._outcomes[0].ends[world.starts].all()
            if has_route and self.settings.algorithm != "q-learning" and self.settings.epsilon > 0.02:
                text = (
                    f"{self.settings.label} learns what is best for an agent that explores, "
                    "so it can rightly prefer a longer, safer route."
                )
                found.append(Cause("safer-route", text))
            elif with_odds:
                found.append(self._odds())
            if with_odds and self._outcomes and not has_route and not any(found):
                found.append(Cause("no-route", "Its arrows don't lead to an end yet. Try more episodes."))
        return list(filter(None, found))
