"""A cell with a value for each action: in wedges, in compass positions, or as a list."""

from tdtui.drawing.grid.canvas import ROUTE_PEN, Canvas
from tdtui.drawing.grid.content import HEADS, PLACES, CellContent, Entry, arrows_within
from tdtui.drawing.grid.picture import AGENT, ARROW
from tdtui.drawing.grid.tile import Form, Tile
from tdtui.drawing.grid.value_cell import STRONG, draw_agent
from tdtui.drawing.palette import Background, Foreground
from tdtui.drawing.theme import Pen


def _pen(canvas: Canvas, entry: Entry) -> Pen:
    # Fine shades of colour say which action is best. Without them, a line under it does.
    is_underlined = entry.is_best and not canvas.theme.has_smooth_colours
    if entry.paint in (Background.UPDATE, Background.PENDING, Background.AGENT, Background.HIGHLIGHT):
        # Its background lights it up. Bold would say that it is the best.
        return Pen(Foreground.STRONG if entry.is_best else Foreground.TEXT, underline=is_underlined)
    if not entry.is_tried:
        return Pen(Foreground.FAINT, underline=is_underlined)
    is_loud = entry.is_best and entry.number.strip("0.") != ""
    return Pen(Foreground.STRONG if is_loud else Foreground.DIM, underline=is_underlined)


def _place(tile: Tile, arrow: str, length: int) -> tuple[int, int]:
    down, across = PLACES[arrow]
    row, col = tile.hub
    if down:
        margin = 1 if tile.rows >= 11 else 0
        row = margin if down < 0 else tile.rows - 1 - margin
    if tile.form is Form.SQUARE:
        third = (tile.columns + 1) // 3
        return row, (across + 1) * third + (third - length) // 2
    if not across:
        return row, col - length // 2
    margin = min(max(col - tile.icon_rows - length, 0), 1)
    return row, margin if across < 0 else tile.columns - length - margin


def _draw_compass(canvas: Canvas) -> None:
    for entry in canvas.content.entries:
        text = entry.number
        if entry.arrow.isalpha() and text and len(text) + 2 <= canvas.tile.number_room:
            text = f"{entry.arrow} {text}"
        row, col = _place(canvas.tile, entry.arrow, len(text))
        if text and canvas.content.hops and row == canvas.tile.hub[0]:
            # The route passes behind the number, and must not look like its minus sign.
            canvas.put(row, col - 1, " " * min(len(text) + 2, canvas.tile.columns - col + 1), Pen())
        canvas.put(row, col, text, _pen(canvas, entry))
        canvas.entries[entry.arrow] = entry.number


def _has_room_for_icon(canvas: Canvas) -> bool:
    """The values of left and right come first."""
    tile = canvas.tile
    widest = max(len(canvas.entries.get(arrow, "")) for arrow in "←→")
    is_free = 2 * (widest + tile.icon_rows) + 1 <= tile.columns
    return canvas.theme.has_shapes and is_free


def _has_room_beside_middle(canvas: Canvas) -> bool:
    """A space beside the agent must never cover a digit, or a minus sign."""
    col = canvas.tile.hub[1]
    left, right = (len(canvas.entries.get(arrow, "")) for arrow in "←→")
    return _place(canvas.tile, "←", left)[1] + left < col < _place(canvas.tile, "→", right)[1] - 1


def _draw_middle(canvas: Canvas) -> None:
    """The agent, or else the greedy arrow. Where the middle is taken, they go in a corner."""
    content, tile = canvas.content, canvas.tile
    is_free, corner = tile.has_middle and "○" not in canvas.entries, (0, tile.columns - 1)
    row, col = tile.hub if is_free else corner
    arrow = content.next_arrow or content.route_arrow or arrows_within(content.arrows, 1)
    has_corner = tile.form is not Form.SQUARE
    if content.has_agent and canvas.theme.has_shapes and tile.form is Form.WEDGES:
        canvas.paints[AGENT] = Background.PICKED
        draw_agent(canvas, content.next_arrow or content.arrows)
        canvas.paints[ARROW] = Background.PAGE
    elif content.has_agent:
        canvas.put(*corner, arrow if has_corner else "", STRONG)
        is_wide = is_free and _has_room_beside_middle(canvas)
        canvas.put(row, col - int(is_wide), " ● " if is_wide else "●", STRONG, Background.PICKED)
    elif tile.has_large_arrows and _has_room_for_icon(canvas) and any(PLACES.get(arrow, ())):
        canvas.picture = canvas.picture._replace(arrow=arrow)
        canvas.paints[ARROW] = _best_pen(content).colour
    elif is_free or has_corner:
        has_head = content.route_arrow or not canvas.theme.ascii
        canvas.put(row, col, arrow.translate(HEADS) if has_head else arrow, _best_pen(content))


def _best_pen(content: CellContent) -> Pen:
    if content.route_arrow:
        return ROUTE_PEN
    return Pen(Foreground.FAINT if content.untried or len(content.arrows) > 1 else Foreground.TEXT)


def _draw_list(canvas: Canvas) -> None:
    """A list too long for the cell goes on in more columns."""
    content, tile = canvas.content, canvas.tile
    width = (tile.columns + 1) // -(-len(content.entries) // tile.rows)
    longest = max(len(entry.number) for entry in content.entries)
    for index, entry in enumerate(content.entries):
        column, row = divmod(index, tile.rows)
        text = entry.number.rjust(longest)
        # The margin of the grid names the moves, so only the best ones have their arrow here.
        if longest + 2 < width:
            text = f"{entry.arrow if entry.is_best or entry.arrow not in PLACES else ' '} {text}"
        if len(text) < width:
            pen = _pen(canvas, entry)
            if entry.arrow == content.route_arrow:
                pen = pen._replace(colour=Foreground.ROUTE, bold=True)
            start = column * width + (width - len(text)) // 2 + len(text) - len(text.lstrip())
            if tile.form is not Form.LIST:
                canvas.put(row, column * width, " " * (width - 1), pen, entry.paint)
            canvas.put(row, start, text.lstrip(), pen, entry.paint)
            canvas.entries[entry.arrow] = entry.number
    if content.has_agent:
        for row in range(tile.rows):
            canvas.put(row, tile.width - 1, "●" if row == tile.hub[0] else " ", STRONG, Background.PICKED)
    elif content.mark:
        canvas.put(0, tile.width - 1, content.mark.replace("+", "┃"), STRONG)


def draw_action_cell(canvas: Canvas) -> None:
    content, tile = canvas.content, canvas.tile
    arrows = "".join(entry.arrow for entry in content.entries)
    canvas.arrows = content.arrows
    canvas.paints |= {index: entry.paint for index, entry in enumerate(content.entries)}
    if tile.form is Form.LIST or not set(arrows) <= set(PLACES):
        if tile.form is Form.LIST and len(arrows) <= tile.rows:
            canvas.picture = canvas.picture._replace(actions=arrows)
        _draw_list(canvas)
        return
    canvas.picture = canvas.picture._replace(actions=arrows)
    canvas.draw_route()
    if tile.form is not Form.SQUARE:
        corner = " ".join(filter(None, (content.mark, content.tag)))
        canvas.put(0, 0, corner if len(corner) <= tile.hub[1] - 4 else corner[:1], STRONG)
    _draw_compass(canvas)
    _draw_middle(canvas)
