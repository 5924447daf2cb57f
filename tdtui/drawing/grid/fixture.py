"""A wall, terminal, cliff or teleport: it has a name and a reward, and never a value."""

from tdtui.drawing.grid.canvas import ROUTE_PEN, Canvas
from tdtui.drawing.grid.value_cell import draw_agent, reward_texts
from tdtui.drawing.palette import Background, Foreground, Paint
from tdtui.drawing.theme import Pen

_COLOURS: dict[Paint, Foreground] = {Background.LOSS: Foreground.BAD, Background.GAIN: Foreground.STRONG}


def _words(name: str, reward: float | None, rows: int, room: int) -> list[str]:
    """A line for each."""
    rewards = [text for text in reward_texts(reward) if len(text) <= room]
    if name == "END" and reward is not None and (rows == 1 or not rewards):
        # With no room for both, a terminal's reward says more than its name.
        return rewards[:1] or ["+" if reward > 0 else "-" if reward < 0 else "0"]
    name = name if len(name) <= room else name[:1]
    if rows > 1:
        return [text for text in (name, *rewards[:1]) if text]
    return [next((f"{name} {text}" for text in rewards if len(name + text) < room), name)]


def draw_fixture(canvas: Canvas) -> None:
    content, tile = canvas.content, canvas.tile
    pen = Pen(_COLOURS.get(content.paint, Foreground.TEXT), bold=True)
    if content.texture and (canvas.theme.palette is None or (content.tag and tile.width < 3)):
        for row in range(1 if content.tag else tile.rows):
            canvas.put(row, 0, content.texture * tile.columns, Pen(Foreground.FAINT))
    canvas.draw_route()
    if content.has_agent and tile.rows == 1:
        canvas.centre(0, f"● {content.tag}" if len(content.tag) + 2 <= tile.columns else "●", pen)
        return
    has_icon = tile.rows > 1 and (content.has_agent or content.is_on_route or bool(content.sign))
    top = tile.hub[0] + (tile.icon_rows + 1) // 2 if has_icon else 0
    top = min(max(top, int(has_icon)), tile.rows - 1)
    place, length = content.span
    room = (length - 1) * tile.width + tile.columns
    words = _words(content.tag, content.reward, tile.rows - top if length == 1 else 1, room)
    if length > 1:
        top, words = tile.rows - 1 if tile.rows < 3 else 0, [f" {words[0]} "]
    for row, text in enumerate(words, top + (tile.rows - top - len(words) + int(length > 1)) // 2):
        canvas.put(row, (room - len(text) + 1) // 2 - place * tile.width, text, pen)
    if content.spotlight and len(number := content.spotlight.number) <= tile.columns:
        canvas.number = number
        canvas.centre(tile.rows - 1, number.center(tile.columns), pen)
    if content.has_agent:
        draw_agent(canvas, "")
    elif content.sign:
        canvas.put(*tile.hub, content.sign, Pen(Foreground.STRONG))
    elif has_icon:
        canvas.put(*tile.hub, "◎" if not canvas.theme.ascii else "O", ROUTE_PEN)
