"""The exact value of one policy, by a sparse linear solve. Imported on first use, since SciPy is slow to load."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from tdtui.jobs import SCIPY_LOADING
from tdtui.world import events
from tdtui.world.mdp import Flags, Floats, Ints, Mdp

with SCIPY_LOADING:
    from scipy import sparse
    from scipy.sparse import csgraph
    from scipy.sparse.linalg import splu

# Beyond this many expected steps, rounding leaves no trustworthy digits in a solve.
LONGEST_SOLVABLE = 1e13
# With more states than this, a solve takes long enough to be worth tuning and sparing.
LARGE = 10_000


class Model:
    """An Mdp as matrices with a row for each (state, action).

    One extra last state stands for "a random start", so that falls don't fill the matrix.
    """

    def __init__(self, mdp: Mdp) -> None:
        self.mdp = mdp
        states, actions, outcomes = mdp.reward.shape
        chance = (mdp.probability * mdp.available[:, :, None]).reshape(-1, outcomes)
        ended = (mdp.events & events.TERMINATED).reshape(-1, outcomes) > 0
        self.reward: Floats = _row_sums(chance * mdp.reward.reshape(-1, outcomes))
        self.ending: Floats = np.einsum("ij,ij->i", chance, ended)
        chance[ended] = 0
        landings = np.where(mdp.events & events.FELL, states, mdp.next_state).astype(np.int32)
        row_starts = np.arange(0, chance.size + 1, outcomes, dtype=np.int32)
        self.moves = sparse.csr_array(
            (chance.ravel(), landings.ravel(), row_starts), (states * actions, states + 1)
        )
        self.moves.eliminate_zeros()
        self.moves.sum_duplicates()
        self.is_large = states > LARGE

    def action_values(self, V: Floats, gamma: float, reward: Floats | None = None) -> Floats:
        with np.errstate(invalid="ignore"):
            values: Floats = self.moves @ np.append(V, V[self.mdp.starts].mean())
        values *= gamma
        values += self.reward if reward is None else reward
        return values.reshape(len(V), -1)

    def steps_to(self, targets: Ints) -> Floats:
        """For each state, the fewest moves that can lead to one of these states. ∞ if none can."""
        size, actions = self.moves.shape[1], self.mdp.reward.shape[1]
        row_starts = np.append(self.moves.indptr[::actions], self.moves.indptr[-1])
        graph = sparse.csr_array((self.moves.data, self.moves.indices, row_starts), (size, size))
        steps: Floats = csgraph.dijkstra(graph.T, indices=targets, unweighted=True, min_only=True)
        return steps


def _row_sums(table: Floats) -> Floats:
    """NumPy is slow to sum along short rows."""
    total: Floats = sum(table.T[1:], table[:, 0])
    return total


def _factors(system: sparse.csr_array) -> Any:
    columns = system.tocsc()
    options: dict[str, Any] = {}
    if system.shape[0] > LARGE:
        # These suit a grid. The ordering is twice as good there, but is slow if a state links to very many.
        options = {"panel_size": 1, "relax": 1}
        if max(np.diff(system.indptr).max(), np.diff(columns.indptr).max()) < 200:
            options |= {"permc_spec": "MMD_AT_PLUS_A", "options": {"SymmetricMode": True}}
    # The diagonal is a stable pivot here, and it keeps exact zeros exact.
    return splu(columns, diag_pivot_thresh=0, **options)


class Chain:
    """The Markov chain of following a policy, given as the chance of each [state, action]."""

    def __init__(self, model: Model, policy: Floats) -> None:
        states, starts = len(policy), model.mdp.starts
        taken = np.flatnonzero(policy > 0).astype(np.int32)
        owners = taken // np.int32(policy.shape[1])
        mix = sparse.csr_array((policy.ravel()[taken], (owners, taken)), (states, policy.size))
        acts = np.diff(mix.indptr) > 0
        restart = sparse.csr_array(
            (
                np.full(len(starts), 1 / len(starts)),
                (np.zeros(len(starts), np.int32), starts.astype(np.int32)),
            ),
            (1, states + 1),
        )
        self.moves = sparse.vstack([mix @ model.moves, restart], format="csr")
        self.reward: Floats = np.append(mix @ model.reward, 0)
        self._duration: Floats = np.append(acts, 0).astype(float)
        self._stops: Flags = np.append((mix @ model.ending > 0) | ~acts, False)

    def reached_from(self, states: ArrayLike) -> Flags:
        """For each of the Mdp's states, whether the policy can get there from one of these."""
        return self._search(np.isin(np.arange(len(self.reward)), states))[:-1]

    def _search(self, sources: Flags, backwards: bool = False) -> Flags:
        size = len(sources)
        # One more state leads to all the sources, so that one search does for them all.
        edges = (self.moves.T if backwards else self.moves).tocsr()
        ends = np.append(edges.indices, np.flatnonzero(sources).astype(edges.indices.dtype))
        row_starts = np.append(edges.indptr, len(ends)).astype(ends.dtype)
        graph = sparse.csr_array((np.ones(len(ends)), ends, row_starts), (size + 1, size + 1))
        reached = np.zeros(size + 1, bool)
        reached[csgraph.breadth_first_order(graph, size, return_predecessors=False)] = True
        return reached[:-1]

    def _leading_to(self, targets: Flags) -> Flags:
        return self._search(targets, backwards=True) if targets.any() else targets

    @cached_property
    def _trapped(self) -> Flags:
        return ~self._leading_to(self._stops)

    @cached_property
    def ends(self) -> Flags:
        """The states from which an episode is sure to end."""
        return ~self._leading_to(self._trapped)[:-1]

    def _solve(self, among: Flags, gamma: float, gains: Floats) -> Floats:
        """Solve x = gains + γ P x on some states, with x = 0 on the others."""
        result = np.zeros(len(among))
        if among.any():
            moves = sparse.diags_array(np.where(self._duration > 0, gamma, 1.0)) @ self.moves
            if not among.all():
                moves = moves[among][:, among]
            try:
                factors = _factors(sparse.eye_array(moves.shape[0], format="csr") - moves)
            except RuntimeError:
                return np.where(among, np.nan, 0.0)
            duration = factors.solve(self._duration[among])
            trusted = (duration >= 0) & (duration < LONGEST_SOLVABLE)
            result[among] = np.where(trusted, factors.solve(gains[among]), np.nan)
        return result

    def expected_steps(self) -> Floats:
        sure = ~self._leading_to(self._trapped)
        return np.where(sure, self._solve(sure, 1.0, self._duration), np.inf)[:-1]

    def values(self, gamma: float) -> Floats:
        """At γ = 1 a value can be ±∞, or NaN where the sum of rewards has no limit."""
        if gamma < 1 or not self._trapped.any():
            return self._solve(np.ones(len(self.reward), bool), gamma, self.reward)[:-1]
        looping, drift = self._loops()
        gains, loses, wavers = (self._leading_to(kind) for kind in (drift > 0, drift < 0, np.isnan(drift)))
        finite = self._solve(~(looping | gains | loses | wavers), 1.0, self.reward)
        return np.select([gains & loses, gains, loses, wavers], [np.nan, np.inf, -np.inf, np.nan], finite)[
            :-1
        ]

    def _loops(self) -> tuple[Flags, Floats]:
        """The states of loops with no way out, and the sign of each loop's reward per step.

        That is NaN for a loop whose rewards cancel out.
        """
        count, label = csgraph.connected_components(self.moves, connection="strong")
        edges = self.moves.tocoo()
        leaks = np.zeros(count, bool)
        leaks[label[edges.row[label[edges.row] != label[edges.col]]]] = True
        looping = self._trapped & ~leaks[label]
        # A loop's drift has the sign of the reward gathered between two visits to any one of its states.
        anchors = np.zeros(len(label), bool)
        anchors[np.unique(label, return_index=True)[1]] = True
        anchors &= looping
        pays, costs = (
            np.bincount(label, looping & side, count) > 0 for side in (self.reward > 0, self.reward < 0)
        )
        drift = pays - costs.astype(float)
        mixed = (pays & costs)[label]
        if mixed.any():
            lap, size = (
                (reward + self.moves @ self._solve(mixed & ~anchors, 1.0, reward))[mixed & anchors]
                for reward in (self.reward, np.abs(self.reward))
            )
            drift[label[mixed & anchors]] = np.where(np.abs(lap) > 1e-9 * size, np.sign(lap), np.nan)
        return looping, drift[label]
