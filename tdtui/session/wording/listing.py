"""Each method as the few lines that a student would write over a Gymnasium env."""

from tdtui.session.reveal import Phase
from tdtui.settings import Algorithm, Settings, Traces

_MOVE = "s2, r, terminated, truncated, _ = env.step(a)"
_TARGET = "target = r + gamma * ahead"
_ENDED = "if terminated or truncated:"
_AHEAD = {
    Algorithm.TD0: "V[s2]",
    Algorithm.MONTE_CARLO: "V[s2]",
    Algorithm.SARSA: "Q[s2, a2]",
    Algorithm.Q_LEARNING: "Q[s2].max()",
    Algorithm.EXPECTED_SARSA: "pi(s2) @ Q[s2]",
    Algorithm.DOUBLE_Q: "B[s2, best]",
}

Listing = list[tuple[str, Phase | None]]


def _learning(settings: Settings) -> Listing:
    algorithm = settings.algorithm
    table, index = ("Q", "s, a") if algorithm.learns_q else ("V", "s")
    entry = f"{'A' if algorithm is Algorithm.DOUBLE_Q else table}[{index}]"
    if algorithm is Algorithm.MONTE_CARLO or settings.n_step > 1:
        due = "ended" if algorithm is Algorithm.MONTE_CARLO else "(ended or len(keys) == n)"
        return [
            (f"keys.append({'(s, a)' if algorithm.learns_q else 's'}); rewards.append(r)", None),
            ("ended = terminated or truncated", None),
            (f"while keys and {due}:", None),
            ("    G = discounted([*rewards, ahead], gamma)", Phase.TARGET),
            ("    k = keys.pop(0); rewards.pop(0)", None),
            (f"    {table}[k] += alpha * (G - {table}[k])", Phase.UPDATE),
        ]
    if settings.lambda_:
        cut: Listing = [("if Q[s, a] < Q[s].max(): z[:] = 0", None)] * (algorithm is Algorithm.Q_LEARNING)
        return [
            (_TARGET, Phase.TARGET),
            *cut,
            (f"z[{index}] {'=' if settings.traces is Traces.REPLACING else '+='} 1", None),
            (f"{table} += alpha * (target - {entry}) * z", Phase.UPDATE),
            ("z *= 0 if terminated or truncated else gamma * lam", None),
        ]
    lines: Listing = [(_TARGET, Phase.TARGET), (f"{entry} += alpha * (target - {entry})", Phase.UPDATE)]
    if settings.planning:
        lines += [
            ("model[s, a] = r, s2, terminated", None),
            ("for _ in range(n): replay(*sample(model))", None),
        ]
    return lines


def listing(settings: Settings) -> Listing:
    """Each line, and the phase that it carries out."""
    algorithm = settings.algorithm
    choose = "a = epsilon_greedy(Q[s])" if algorithm.learns_q else "a = policy(s)"
    if settings.epsilon and not algorithm.learns_q:
        choose = "a = any_action() if random() < epsilon else policy(s)"
    before: list[str] = []
    after = ["s = s2", f"{_ENDED} s, _ = env.reset()"]
    if algorithm is Algorithm.SARSA:
        choose, before = f"if a is None: {choose}", ["a2 = epsilon_greedy(Q[s2])"]
        after = ["s, a = s2, a2", _ENDED, "    s, a = env.reset()[0], None"]
    elif algorithm is Algorithm.DOUBLE_Q:
        choose, before = (
            "a = epsilon_greedy(Q1[s] + Q2[s])",
            ["A, B = (Q1, Q2) if coin() else (Q2, Q1)", "best = A[s2].argmax()"],
        )
    before.append(f"ahead = 0 if terminated else {_AHEAD[algorithm]}")
    return [
        (choose, Phase.CHOOSE),
        (_MOVE, Phase.MOVE),
        *((line, None) for line in before),
        *_learning(settings),
        *((line, None) for line in after),
    ]
