"""The picture behind a cell's text, turned into block characters.

It is made of regions and not of colours, so the many cells that differ only in colour share one.
"""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tdtui.drawing.grid import shapes
from tdtui.drawing.grid.content import PLACES, Hop
from tdtui.drawing.grid.tile import Form, Tile
from tdtui.world.mdp import Flags, Ints

# Regions from 0 up are those of the actions.
FACE, GAP, ROUTE, AGENT, ARROW = -1, -2, -3, -4, -5
# A bit for each quarter, from the top left.
QUARTERS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"


class Picture(NamedTuple):
    actions: str = ""  # the arrows of those that have a region
    hops: tuple[Hop, ...] = ()
    arrow: str = ""
    has_agent: bool = False
    joins_right: bool = False


class Block(NamedTuple):
    char: str
    front: int
    back: int
    ground: int  # the region behind any text that is put here


@dataclass(frozen=True, eq=False)
class BlockRow:
    """Equal rows are one object, which makes them quick to look up."""

    blocks: tuple[Block, ...]
    regions: frozenset[int]  # those that it shows


@lru_cache(maxsize=2048)
def _block_row(blocks: tuple[Block, ...]) -> BlockRow:
    return BlockRow(blocks, frozenset(region for block in blocks for region in block[1:]))


def _region(tile: Tile, arrows: str, index: int) -> Flags:
    rows, columns = np.indices((2 * tile.height, 2 * tile.width)) // 2
    if tile.form is Form.LIST:
        return np.asarray(rows == index)
    down, across = PLACES[arrows[index]]
    has_vertical_moves = any(PLACES[arrow][0] for arrow in arrows)
    if tile.form is Form.WEDGES or not has_vertical_moves:
        return shapes.side(tile, down, across, has_vertical_moves)
    band = max(tile.rows // 3, 1)
    in_row = (rows >= band).astype(int) + (rows >= tile.rows - band) - 1 == down
    if tile.form is Form.SQUARE:
        return np.asarray(in_row & (np.minimum(columns * 3 // tile.columns, 2) - 1 == across))
    from_hub = columns - tile.hub[1]
    if down:
        return np.asarray(in_row & (np.abs(from_hub) <= max(tile.number_room // 2 + 1, 3)))
    return np.asarray(in_row & (from_hub * across > 0))


def _ground(picture: Picture, tile: Tile) -> Ints:
    pixels = np.full((2 * tile.height, 2 * tile.width), FACE)
    for index in range(len(picture.actions)):
        pixels[_region(tile, picture.actions, index)] = index
    if tile.columns < tile.width and not picture.joins_right:
        pixels[:, -1] = GAP
    if tile.rows < tile.height:
        pixels[-1] = GAP
    return pixels


def hop_pixels(hop: Hop, tile: Tile, dots: int = 2) -> Flags:
    return shapes.stroke(tile, shapes.hub_of(tile, *hop[0]), shapes.hub_of(tile, *hop[1]), 0.45, dots)


def _pixels(picture: Picture, tile: Tile, ground: Ints) -> Ints:
    pixels, (y, x) = ground.copy(), shapes.hub_of(tile)
    for hop in picture.hops:
        pixels[hop_pixels(hop, tile)] = ROUTE
    if picture.arrow:  # The line stops short of the arrow, or the two would look like a cross.
        pixels = np.where(shapes.disc(tile, (y, x), 3.2), ground, pixels)
    if picture.has_agent and tile.icon_rows >= 4:
        pixels[shapes.disc(tile, (y, x), 3.7)] = AGENT
    elif picture.has_agent:
        # A small disc is made of whole rows, so that an arrow can be typed in its middle.
        middle, size = (tile.hub[0], 2.3) if tile.icon_rows == 2 else (tile.hub[0] + 0.5, 2.85)
        pixels[shapes.disc(tile, (middle, x), size)] = AGENT
    if picture.arrow:
        drawings = shapes.THICK if tile.icon_rows >= 5 and not picture.has_agent else shapes.THIN
        pixels[shapes.arrow(tile, drawings, *PLACES[picture.arrow])] = ARROW
    return pixels


@lru_cache(maxsize=1024)
def _block(quarters: tuple[int, ...], ground: int) -> Block:
    """A character has only two colours. The gap between tiles keeps its own, and a third region gives way."""
    regions = [region for region, _ in Counter(quarters).most_common()]
    if len(regions) == 1:
        return Block(" ", regions[0], regions[0], ground)
    regions.sort(key=lambda region: (region > GAP, region == GAP))
    front, back = regions[:2]
    if front == GAP:
        front, back = back, GAP
        quarters = tuple(GAP if region == GAP else front for region in quarters)
    bits = sum(1 << index for index, region in enumerate(quarters) if region == front)
    return Block(QUARTERS[bits], front, back, ground)


@lru_cache(maxsize=1024)
def blocks_of(picture: Picture, tile: Tile) -> list[BlockRow]:
    ground = _ground(picture, tile)
    pixels = _pixels(picture, tile, ground).reshape(tile.height, 2, tile.width, 2).swapaxes(1, 2)
    rows = zip(pixels.reshape(tile.height, tile.width, 4).tolist(), ground[::2, ::2].tolist(), strict=True)
    return [_block_row(tuple(map(_block, map(tuple, quarters), under))) for quarters, under in rows]
