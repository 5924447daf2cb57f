"""Each algorithm as the few lines that a student would write over a Gymnasium env."""

from tdtui.settings import Algorithm

_MOVE = "s2, r, terminated, truncated, _ = env.step(a)"
_TARGET = "target = r + gamma * ahead"
_UPDATE_Q = "Q[s, a] += alpha * (target - Q[s, a])"
_RESET = "if terminated or truncated: s, _ = env.reset()"

LISTINGS = {
    Algorithm.TD0: (
        "a = policy(s)",
        _MOVE,
        "ahead = 0 if terminated else V[s2]",
        _TARGET,
        "V[s] += alpha * (target - V[s])",
        "s = s2",
        _RESET,
    ),
    Algorithm.SARSA: (
        "if a is None: a = epsilon_greedy(Q[s])",
        _MOVE,
        "a2 = epsilon_greedy(Q[s2])",
        "ahead = 0 if terminated else Q[s2, a2]",
        _TARGET,
        _UPDATE_Q,
        "s, a = s2, a2",
        "if terminated or truncated:",
        "    s, a = env.reset()[0], None",
    ),
    Algorithm.Q_LEARNING: (
        "a = epsilon_greedy(Q[s])",
        _MOVE,
        "ahead = 0 if terminated else Q[s2].max()",
        _TARGET,
        _UPDATE_Q,
        "s = s2",
        _RESET,
    ),
}


def line_with(algorithm: Algorithm, text: str) -> int:
    return next(index for index, line in enumerate(LISTINGS[algorithm]) if text in line)
