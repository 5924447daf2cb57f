"""`tdtui solve`: exact values."""

import sys
from typing import TYPE_CHECKING, Any

import click

from tdtui.cli import options, output

if TYPE_CHECKING:
    from tdtui.exact.solver import Solution


@click.command()
@options.world_argument()
@click.option("--policy", metavar="NAME", help="Evaluate this policy: random, optimal or world.")
@click.option("--gamma", metavar="X", help="The discount γ, if not the world's own.")
@click.option(
    "--epsilon", metavar="X", help="Find the best ε-greedy policy; with --policy, make that one explore."
)
@options.world_options
@click.option(
    "--view", type=click.Choice(["v", "q"], case_sensitive=False), default="v", help="What the grid shows."
)
@click.option("--json", is_flag=True, help="Print one JSON object instead of the grid.")
@options.ascii_option
def solve(world: str, **flags: Any) -> None:
    """Print exact values: optimal ones by default."""
    from tdtui.exact import solver
    from tdtui.jobs import awaited, in_background

    opened = options.open_world(world, flags)
    if flags["json"]:
        options.refuse_flags(["view"], "with --json, which holds both V and Q. Drop one.")
    output.print_notes(opened, options.settings_from(opened, flags).gamma)
    solving = in_background(
        lambda: solver.solve(opened, **{name: flags[name] for name in ("policy", "gamma", "epsilon")})
    )
    if not output.with_progress(awaited(solving), lambda: ("solving", None)):
        click.echo("Interrupted before the solution was found.", err=True)
        sys.exit(output.INTERRUPTED)
    solution = solving.result()
    if flags["json"]:
        output.print_json(_as_json(solution))
    else:
        from tdtui.drawing.export.printout import solution_report

        theme = output.terminal_theme(flags["ascii"])
        output.print_lines(
            solution_report(solution, flags["policy"], flags["view"] == "q", output.terminal_width(), theme)
        )


def _as_json(solution: "Solution") -> dict[str, object]:
    import numpy as np

    from tdtui.exact import arrays

    world = solution.world
    return {
        "world": world.name,
        "gamma": solution.gamma,
        "epsilon": solution.epsilon,
        "V": arrays.value_rows(world, solution.values),
        "Q": arrays.q_rows(world, solution.action_values),
        "policy": arrays.policy_rows(world, solution.arrows),
        **arrays.observation_rows(world),
        "V_following": arrays.value_rows(world, solution.following),
        "may_never_end": [world.position(state) for state in np.flatnonzero(world.acts & ~solution.ends)],
    }
