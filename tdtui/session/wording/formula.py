"""The symbols of each method's update."""

from dataclasses import dataclass

from tdtui.settings import Algorithm, Settings

_AHEAD = {
    Algorithm.TD0: "V(s′)",
    Algorithm.SARSA: "Q(s′,a′)",
    Algorithm.Q_LEARNING: "max Q(s′,·)",
    Algorithm.EXPECTED_SARSA: "Σ π Q(s′,·)",
    Algorithm.MONTE_CARLO: "V(s′)",
}


@dataclass(frozen=True)
class Symbols:
    """entry ← entry + rate [reward + discount · ahead − entry]"""

    entry: str
    ahead: str  # empty where the target is a whole return
    rate: str = "α"
    reward: str = "r"
    discount: str = "γ"


def symbols_of(settings: Settings, table: int = 1, span: int = 0, is_cut_short: bool = False) -> Symbols:
    """`table` is the one of double Q's that learns. `span` is how many rewards an n-step return has."""
    algorithm = settings.algorithm
    if algorithm is Algorithm.DOUBLE_Q:
        return Symbols(f"Q{table}(s,a)", f"Q{3 - table}(s′,a*)")
    entry, ahead = "Q(s,a)" if algorithm.learns_q else "V(s)", _AHEAD[algorithm]
    if algorithm is Algorithm.MONTE_CARLO and not is_cut_short:
        return Symbols("V(s₀)", "", reward="return G")
    if algorithm is Algorithm.MONTE_CARLO or settings.n_step > 1:
        earlier = "Q(s₀,a₀)" if algorithm.learns_q else "V(s₀)"
        return Symbols(earlier, ahead, reward="Σ γ^k r", discount=f"γ^{span or settings.n_step}")
    return Symbols(entry, ahead, "α z" if settings.lambda_ else "α")


def rule_text(settings: Settings) -> str:
    each = symbols_of(settings)
    return f"{each.entry} ← {each.entry} + {each.rate} [{each.reward} + {each.discount} {each.ahead} − {each.entry}]"
