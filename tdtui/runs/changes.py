"""What a user can change between two steps. A replay makes the same changes at the same steps."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from tdtui.exact.solver import fixed_policy
from tdtui.kernel.data import NO_ACTION
from tdtui.runs.loop_source import LoopSource
from tdtui.settings import ONE_OVER_N, Policy
from tdtui.world.model import World


@dataclass(frozen=True)
class Retune:
    changes: Mapping[str, object]

    def apply(self, learner: LoopSource) -> None:
        now = learner.now
        settings, live = now.settings.changed(self.changes), now.live_settings.changed(self.changes)
        if not now.learns_q and settings.policy is Policy.OPTIMAL:
            now.tables.greedy[:] = fixed_policy(now.world, settings.policy, settings.gamma)
        alpha = 0.0 if live.alpha == ONE_OVER_N else live.alpha
        position = now.position._replace(alpha=float(alpha), epsilon=float(live.epsilon))
        learner.adopt(replace(now, settings=settings, position=position))


@dataclass(frozen=True)
class Place:
    """Picks the agent up and puts it down. That is no transition, and the episode goes on."""

    state: int

    def apply(self, learner: LoopSource) -> None:
        learner.settle()
        learner.position = learner.position._replace(state=self.state, action=NO_ACTION)


@dataclass(frozen=True)
class Rebuild:
    """Changes the world under the agent, keeping what it has learnt."""

    world: World

    def apply(self, learner: LoopSource) -> None:
        from tdtui.runs.carry import carried_over

        learner.settle()
        learner.adopt(carried_over(learner.now, self.world))


Change = Retune | Place | Rebuild
