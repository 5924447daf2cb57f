"""What the checker saw, turned into a run that the app can step through."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np

from tdtui.algorithms.record import Algorithm
from tdtui.errors import TdtuiError
from tdtui.number_format import formatted
from tdtui.runs.forced import ForcedTransition
from tdtui.runs.opening import opening
from tdtui.runs.run import Compile, Run
from tdtui.runs.step import NO_ACTION, Why
from tdtui.session.document import Document
from tdtui.session.group import RunGroup
from tdtui.settings import Settings
from tdtui.textfile import check_format, user_path, write_text
from tdtui.watching.matching import Finding, Seen
from tdtui.watching.report import Names
from tdtui.watching.table import Snapshot
from tdtui.world import events
from tdtui.world.cells import Kind
from tdtui.world.gym.env import GridEnv
from tdtui.world.gym.importing import env_name, import_env
from tdtui.world.model import World
from tdtui.world.table import table_world

# Past this many transitions the recording starts again from the table as it is then.
MOST_KEPT = 100_000


class Recording:
    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        algorithm: Algorithm,
        gamma: float,
        first: Snapshot,
        states: tuple[int, ...],
        actions: int,
    ) -> None:
        self.env, self.first, self.states, self.actions = env, first, states, actions
        self.settings = Settings(gamma=gamma).changed({"algorithm": algorithm.name})
        self.kept: list[Seen] = []
        self.note = ""

    def keep(self, seen: Seen) -> None:
        self.kept.append(seen)

    def rebase_if_full(self, table: Snapshot) -> None:
        if len(self.kept) >= MOST_KEPT:
            self.start_again(table)

    def start_again(self, table: Snapshot) -> None:
        self.first, self.kept = table, []

    def end_with(self, finding: Finding) -> None:
        seen = finding.seen
        seen.alpha, seen.bootstraps = finding.problem.alpha, not seen.terminated
        self.kept = [
            *(each for each in (*self.kept, *seen.episode.accepted) if each.number < seen.number),
            seen,
        ]
        theirs = finding.changed.get(finding.key, (0, finding.problem.old))[1]
        self.note = f"Your code went wrong on this step: it left {formatted(theirs, 6)}, and the right update is below."

    @cached_property
    def _world(self) -> World | None:
        """The env as a world, if it is one that tdtui knows or can import."""
        inner = self.env.unwrapped
        if isinstance(inner, GridEnv) and (max(inner.world.observations) + 1,) == self.states:
            return inner.world
        with suppress(TdtuiError):
            return import_env(self.env)
        return None

    @property
    def names(self) -> Names:
        world = self._world
        if world is None or (world.imported and not world.imported.slices):
            return Names(str, str)
        order, state_of = world.action_names, self._numbering(world)
        return Names(
            lambda s: f"{s} at {world.place(state_of[s])}", lambda a: f"{a} ({order[a % len(order)]})"
        )

    def _numbering(self, world: World) -> dict[int, int]:
        return {observation: state for state, observation in enumerate(world.observations)}

    def _flat(self, state: Any) -> int:
        return int(np.ravel_multi_index(state, self.states)) if isinstance(state, tuple) else int(state)

    def _world_as_seen(self) -> World:
        """For an env without `P`: each action goes where it was seen to go, and as often."""
        seen: dict[tuple[int, int], Counter[tuple[int, float, bool]]] = defaultdict(Counter)
        for each in self.kept:
            seen[self._flat(each.s), each.a][self._flat(each.s2), each.reward, each.terminated] += 1

        def outcomes(s: int, a: int) -> list[tuple[float, int, float, bool]]:
            counts = dict(seen[s, a].most_common(16)) or {(s, 0.0, False): 1}
            return [(count / sum(counts.values()), *outcome) for outcome, count in counts.items()]

        table = [[outcomes(s, a) for a in range(self.actions)] for s in range(int(np.prod(self.states)))]
        standing = {
            self._flat(state)
            for each in self.kept
            for state in ([each.s] if each.terminated else [each.s, each.s2])
        }
        return table_world(f"{env_name(self.env)}, as seen", table, sorted(standing), 1_000_000)

    def _as_run(self) -> Run:
        if not self.kept:
            raise TdtuiError("no update has been checked yet. Call save() after the loop.")
        world = self._world
        # The env gives an exit cell every action, and a student's Q has a value for each. A grid has only one.
        if world is None or (
            self.settings.learns_q and any(cell.kind is Kind.EXIT for cell in world.cells_used)
        ):
            world = self._world_as_seen()
        state_of = self._numbering(world)

        def index(state: int, a: int) -> int:
            return 0 if world.actions(state)[0].is_exit else world.action_order[a] % len(world.moves)

        settings = self.settings.changed({"alpha": min(self.kept[0].alpha, 1)})
        table = np.zeros((len(world.layout), world.most_actions))
        for flat, observation in enumerate(np.ndindex(self.states)):
            state = state_of[flat]
            if not world.acts[state]:
                continue
            for a in range(self.actions if settings.learns_q else 1):
                value = self.first.get((observation if len(observation) > 1 else flat, a))
                column = index(state, a) if settings.learns_q else 0
                table[state, column] = (self.first.default or 0) if value is None else value
        table = np.nan_to_num(table if settings.learns_q else table[:, 0])
        run = Run.starting_at(opening(world, settings, table=table), Compile.NEVER)
        for each, following in zip(self.kept, [*self.kept[1:], None], strict=True):
            s, s2 = state_of[self._flat(each.s)], state_of[self._flat(each.s2)]
            is_last = following is not None and following.episode is not each.episode
            ending = events.TRUNCATED if is_last else 0
            if not each.bootstraps:
                ending = events.TERMINATED
            is_bound = self.settings.method.needs_next_action and each.bootstraps
            a2 = index(s2, each.a2 or 0) if is_bound else NO_ACTION
            run.retune({"alpha": min(each.alpha, 1)})
            run.feed(ForcedTransition(s, index(s, each.a), Why.RECORDED, a2, 0, each.reward, s2, ending))
        return run

    def save(self, path: str | os.PathLike[str], overwrite: bool) -> None:
        from tdtui.session.saved.file import saved_text

        check_format(user_path(path), "tdtui", "json")
        run = self._as_run()
        text = saved_text(RunGroup((run,), Document.of(run.world)), note=self.note)
        write_text(user_path(path), text, overwrite, "pass overwrite=True")
