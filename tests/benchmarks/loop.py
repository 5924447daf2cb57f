"""The learning loop beside its peers, on one core: uv run --group benchmark python -m tests.benchmarks.loop"""

import contextlib
import io
import tempfile
import time
from pathlib import Path

import gymnasium
import numpy as np
from mdp import MDP

import tdtui
from tdtui import Compile, Run
from tdtui.runs.run import is_compiling
from tests.benchmarks.measure import heading, on_one_core, report, seconds

STEPS = 30_000_000
# mdplib asks for γ < 1.
GAMMA = 0.99


def mdplib_problem(name):
    """mdplib has no episodes, so a terminal transition leads to the start."""
    env = tdtui.make(name)
    start = int(env.world.starts[0])

    def ways(s, a, s2):
        return [(p, r) for p, landing, r, ended in env.P[s][a] if (start if ended else landing) == s2]

    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        problem = MDP(
            list(env.P),
            list(env.P[0]),
            lambda *key: sum(p for p, _ in ways(*key)),
            lambda *key: max(r for _, r in ways(*key)),
            transition_file=str(Path(folder, "transitions.csv")),
        )
    return problem, start


def textbook_loop(env, steps):
    rng, Q = np.random.default_rng(0), np.zeros((env.observation_space.n, env.action_space.n))
    s, _ = env.reset(seed=0)
    for _ in range(steps):
        a = env.action_space.sample() if rng.random() < 0.1 else int(np.argmax(Q[s]))
        s2, r, terminated, truncated, _ = env.step(a)
        Q[s, a] += 0.5 * (r + GAMMA * (0 if terminated else np.max(Q[s2])) - Q[s, a])
        s = env.reset()[0] if terminated or truncated else s2


def our_rate(world, algorithm="q-learning", steps=STEPS, compile=Compile.AT_ONCE, repeats=3, **settings):
    def learn(count):
        Run(world, algorithm, gamma=GAMMA, compile=compile, **settings).learn(steps=count)

    learn(min(steps, 5_000_000))  # Long enough to get the specialised loop.
    return steps / seconds(lambda: learn(steps), repeats)


def beside_mdplib(name, alpha):
    problem, start = mdplib_problem(name)
    theirs = STEPS / seconds(
        lambda: problem.QLearning(GAMMA, 0.1, alpha, start, max_iter=STEPS, verbose=False), 3
    )
    general = 4_000_000 / seconds(
        lambda: Run(name, gamma=GAMMA, alpha=alpha, compile=Compile.AT_ONCE).learn(steps=4_000_000), 9
    )
    label = f"{name}, α {alpha}"
    report(f"{label}: tdtui's general loop", f"{general / 1e6:.1f} M/s, {general / theirs:.2f}×")
    ours = our_rate(name, alpha=alpha)
    report(f"{label}: mdplib", f"{theirs / 1e6:.1f} M/s")
    report(f"{label}: tdtui", f"{ours / 1e6:.1f} M/s, {ours / theirs:.2f}×", "goal 3×")
    return ours


def env_rate(env):
    actions = np.random.default_rng(0).integers(4, size=200_000).tolist()

    def walk():
        env.reset(seed=0)
        for action in actions:
            if env.step(action)[2]:
                env.reset()

    return len(actions) / seconds(walk, 3)


def numpy_random_walks(runs, episodes, alpha=0.1):
    """TD(0) with all the runs stepped together. It keeps no curves, which tdtui does."""
    rng, V = np.random.default_rng(0), np.tile([0, 0.5, 0.5, 0.5, 0.5, 0.5, 0], (runs, 1))
    run, s, left = np.arange(runs), np.full(runs, 3), np.full(runs, episodes)
    while len(run):
        s2 = s + 2 * rng.integers(2, size=len(run)) - 1
        V[run, s] += alpha * ((s2 == 6) + V[run, s2] - V[run, s])
        ended = s2 % 6 == 0
        s, left = np.where(ended, 3, s2), left - ended
        if not left.all():
            run, s, left = run[left > 0], s[left > 0], left[left > 0]
    return V


def many_short_runs(runs=3000):
    def ours(threads):
        return seconds(lambda: tdtui.experiment("random-walk", runs=runs, episodes=100, threads=threads), 5)

    Run("random-walk", compile=Compile.AT_ONCE).step()
    ours(1)
    while is_compiling():
        time.sleep(0.1)
    theirs = seconds(lambda: numpy_random_walks(runs, 100), 5)
    report("NumPy, vectorised over the runs", f"{theirs / runs * 1e6:.0f} µs")
    two = ours(2)
    report("tdtui on two cores", f"{two / runs * 1e6:.0f} µs, {theirs / two:.2f}×", "goal 2×")
    on_one_core()
    one = ours(1)
    report("tdtui on one core", f"{one / runs * 1e6:.0f} µs, {theirs / one:.2f}×", "goal 1×")


def main():
    heading("TD(0) on the random walk: the time of one run of 100 episodes, among 3,000")
    many_short_runs()
    heading("Q-learning, transitions a second")
    ours = beside_mdplib("cliff", 0.5)
    for alpha in (0.1, 0.5):
        beside_mdplib("frozen-lake-8x8", alpha)
    textbook = 200_000 / seconds(lambda: textbook_loop(gymnasium.make("CliffWalking-v1"), 200_000), 3)
    report("cliff: textbook loop over gymnasium.make", f"{textbook / 1e6:.3f} M/s")
    report("cliff: tdtui against that", f"{ours / textbook:,.0f}×", "goal 1,000×")
    report(
        "cliff: plain Python loop", f"{our_rate('cliff', steps=200_000, compile=Compile.NEVER) / 1e6:.2f} M/s"
    )
    for algorithm in ("sarsa", "td0"):
        report(f"cliff: {algorithm}", f"{our_rate('cliff', algorithm) / 1e6:.1f} M/s")
    heading("Env steps a second")
    theirs, mine = (env_rate(gymnasium.make(name)) for name in ("CliffWalking-v1", "tdtui/cliff-v0"))
    report("CliffWalking-v1", f"{theirs / 1e6:.2f} M/s")
    report("tdtui/cliff-v0", f"{mine / 1e6:.2f} M/s, {mine / theirs:.1f}×", "goal 2×")


if __name__ == "__main__":
    main()
