"""Texts of new worlds: a starter file, and random mazes and lakes that can be solved."""

import numpy as np

from tdtui.errors import TdtuiError
from tdtui.world.files.maptext import MOST_CELLS

STARTER = '''\
# A world for tdtui. While it is open in the app, saving this file reloads it.
name = "My world"
description = "Reach the goal without falling in the hole."

step_reward = -0.04  # paid for each move, unless the cell has a reward of its own
slip = 0  # the chance of going sideways instead
# wind = [0, 0, 1, 1, 0, 0]  # an upward push for each column
# moves = "king"  # or "compass", "left-right", "king-stay"

# S start   G goal   # wall   H hole   C cliff   . floor
# With spaces between the cells, a number such as +5 is a terminal that pays it.
map = """
.....G
.##.#H
......
S..#..
"""

# A symbol can be given any reward, and new symbols can be declared the same way.
[cells.H]
reward = -1

# Where a run starts. Flags override these.
[learning]
algorithm = "q-learning"
alpha = 0.5
gamma = 0.95
epsilon = 0.1
'''
HOLE_SHARE = 0.2


def _words(seed: int, rows: int, columns: int, each: int) -> list[int]:
    if min(rows, columns) < 2 or rows * columns > MOST_CELLS:
        raise TdtuiError(f"a world needs at least 2×2 cells and at most {MOST_CELLS:,}. Choose another size.")
    words: list[int] = np.random.PCG64(seed).random_raw(each * rows * columns).tolist()
    return words


def _text(name: str, keys: str, grid: list[list[str]], alpha: float, gamma: float) -> str:
    grid[0][0], grid[-1][-1] = "S", "G"
    drawing = "\n".join(map("".join, grid))
    return f'name = "{name}"\n{keys}\nmap = """\n{drawing}\n"""\n\n[learning]\nalpha = {alpha}\ngamma = {gamma}\n'


def maze(rows: int, columns: int, seed: int) -> str:
    """Carved by a depth-first walk over every second cell."""
    words = _words(seed, rows, columns, 1)
    grid = [["#"] * columns for _ in range(rows)]
    grid[0][0], path = ".", [(0, 0)]
    while path:
        row, col = path[-1]
        around = ((row - 2, col), (row, col + 2), (row + 2, col), (row, col - 2))
        fresh = [(r, c) for r, c in around if 0 <= r < rows and 0 <= c < columns and grid[r][c] == "#"]
        # The goal is a dead end, or it would cut off the cells behind it.
        if not fresh or (row, col) == (rows - 1, columns - 1):
            path.pop()
            continue
        r, c = fresh[words.pop() % len(fresh)]
        grid[r][c] = grid[(row + r) // 2][(col + c) // 2] = "."
        path.append((r, c))
    # With an even side the walk misses the last row or column, so join the goal to it.
    grid[-1][(columns - 1) // 2 * 2] = "."
    return _text(f"Maze {rows}x{columns}, seed {seed}", "step_reward = -1", grid, 0.5, 1)


def lake(rows: int, columns: int, seed: int) -> str:
    """Holes fall anywhere but on one random way from the start to the goal."""
    words = _words(seed, rows, columns, 2)
    grid = [["H" if words.pop() < HOLE_SHARE * 2**64 else "F" for _ in range(columns)] for _ in range(rows)]
    row = col = 0
    while left := rows - 1 - row + columns - 1 - col:
        down = words.pop() % left < rows - 1 - row
        row, col = (row + 1, col) if down else (row, col + 1)
        grid[row][col] = "F"
    keys = f'slip = "2/3"\nmax_steps = {25 * max(rows, columns)}'
    return _text(f"Lake {rows}x{columns}, seed {seed}", keys, grid, 0.1, 0.99)
