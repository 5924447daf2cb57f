"""`tdtui worlds`: the bundled worlds."""

import click

from tdtui.cli import output


@click.command()
def worlds() -> None:
    """List the bundled worlds."""
    from tdtui.bundled import bundled_names
    from tdtui.drawing.lines import wrap
    from tdtui.drawing.palette import Foreground
    from tdtui.world.load import load_world

    theme, lines = output.terminal_theme(False), []
    for name in bundled_names():
        world = load_world(name)
        head = f"{name:<16} {'{}×{}'.format(*world.shape):<6} "
        for line in wrap([theme(world.description)], max(output.terminal_width() - len(head), 30)):
            lines.append([theme(head, Foreground.STRONG), *line])
            head = " " * len(head)
    output.print_lines(lines)
