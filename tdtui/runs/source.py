"""Where a run's steps come from: our loop, or a recording of somebody else's."""

from typing import NamedTuple, Protocol

from tdtui.kernel.compiler import Compile
from tdtui.kernel.watch import Watch
from tdtui.runs.changes import Change
from tdtui.runs.state import RunState
from tdtui.world.mdp import Floats


class Request(NamedTuple):
    last_step: int
    last_episode: int
    wanted: int  # steps that are known to follow, in this request and the next ones
    compile: Compile
    watch: Watch | None = None


class Source(Protocol):
    """It knows nothing of the past. From the same state it must always take the same steps, since rewind is replay."""

    @property
    def now(self) -> RunState:
        """The live tables, not a copy: good until the next step."""

    def starting_from(self, state: RunState) -> "Source":
        """A source of the same kind, which goes on from `state` and writes into its tables."""

    def prepare(self, mode: Compile, steps: int, are_forced: bool) -> None:
        """Start any slow work that so many steps would need."""

    def advance(self, request: Request) -> int:
        """Take about a millisecond's worth of steps, and at least one. Returns what the watch noticed."""

    def force(self, table: Floats, request: Request) -> int:
        """Like `advance`, with a ForcedTransition for each step. A source that can't raises TdtuiError."""

    def apply(self, change: Change) -> None:
        """Make a change between two steps. A source that can't raises TdtuiError."""
