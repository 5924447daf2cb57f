"""Every method, and the app's work, on worlds of all sizes: uv run python -m tests.benchmarks.sizes"""

from functools import partial
from statistics import median

from tdtui import Compile, Run, make, parse_world, solve
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.screen import draw_frame
from tdtui.drawing.theme import Theme
from tdtui.session.session import Session
from tdtui.teaching import commands
from tdtui.world import generate
from tests.benchmarks.measure import heading, seconds

METHODS = {
    "td0": {"algorithm": "td0"},
    "sarsa": {"algorithm": "sarsa"},
    "q": {},
    "expected": {"algorithm": "expected-sarsa"},
    "double": {"algorithm": "double-q"},
    "mc": {"algorithm": "monte-carlo"},
    "n=4": {"algorithm": "sarsa", "n_step": 4},
    "λ=.5": {"algorithm": "sarsa", "lambda_": 0.5},
    "plan 5": {"planning": 5},
}


def field(side, keys=""):
    rows = "\n".join(["S" + "." * (side - 1), *["." * side] * (side - 2), "." * (side - 1) + "G"])
    return f'step_reward = -1\n{keys}\nmap = """\n{rows}\n"""'


def texts():
    for side in (10, 100, 500):
        yield f"field {side}", field(side)
        yield f"maze {side}", generate.maze(side, side, 1)
        yield f"lake {side}", generate.lake(side, side, 1)
        yield (
            f"windy {side}",
            field(side, f'moves = "king"\ngusts = true\nwind = {[col % 3 // 2 for col in range(side)]}'),
        )


def row(name, cells):
    print(f"{name:<10}" + "".join(f"{cell:>9}" for cell in cells), flush=True)


def rate(world, settings):
    def learn(steps):
        Run(world, alpha=0.1, compile=Compile.AT_ONCE, **settings).learn(steps=steps)

    steps = 2_000_000 if "lambda_" in settings else 4_000_000  # Too few for a specialised loop.
    learn(1)
    return f"{steps / seconds(partial(learn, steps)) / 1e6:.0f}"


def solving(text):
    solve("cliff")  # After another world, no table of this one is at hand.
    world = parse_world(text)
    return seconds(lambda: solve(world))


def waits(text):
    def frame(command):
        commands.do(session, command)
        draw_frame(session, 200, 60, Theme(), [Viewport()], []).lines()

    def opened():
        return Session([Run(parse_world(text), compile=Compile.AT_ONCE)], blocking=False)

    times = [seconds(opened)]
    session = opened()
    commands.do(session, "step 5000000")
    times += [seconds(partial(frame, command), 3) for command in ("step", "back", "inspect down")]
    strokes = [seconds(partial(frame, f"paint wall {1 + n // 8} {1 + n % 8}")) for n in range(24)]
    times += [median(strokes), max(strokes)]
    times += [seconds(lambda: make(session.world).P[0]), solving(text)]
    return [f"{each * 1e3:.0f}" for each in times]


def main():
    heading("Million transitions a second, set-up included")
    row("", METHODS)
    for name, text in texts():
        row(name, map(partial(rate, parse_world(text)), METHODS.values()))
    heading("Milliseconds, with a frame at 200×60 where there is one")
    row("", ["open", "step", "back", "inspect", "paint", "worst", "env.P", "solve"])
    for name, text in texts():
        row(name, waits(text))


if __name__ == "__main__":
    main()
