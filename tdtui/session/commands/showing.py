"""Commands that change only what is shown."""

from tdtui.errors import by_name, look_up
from tdtui.session.commands.registry import cell_named, command
from tdtui.session.scene import Scene
from tdtui.session.session import Panel, Session
from tdtui.session.views import VIEWS, find_view
from tdtui.world.actions import MOVE_SETS

_WAYS = by_name(MOVE_SETS["king"])


@command("view [NAME]", list(VIEWS), only_shows=True)
def view(session: Session, name: str | None = None) -> None:
    """Choose what the cells show"""
    if name is None:
        names = [each.name for each in VIEWS.values() if each.is_offered(session.run.now)]
        name = names[(names.index(session.view) + 1) % len(names)] if session.view in names else names[0]
    chosen = find_view(name)
    session.view = chosen.name
    if chosen.needs_truth and session.panel is Panel.STEP:
        session.panel = Panel.TRUTH
    elif not chosen.needs_truth and session.panel is Panel.TRUTH:
        session.panel = Panel.STEP


@command("truth", only_shows=True)
def truth(session: Session) -> None:
    """Show the error, then the exact values, then the learnt ones again"""
    view(session, {"error": "exact", "exact": "v"}.get(session.view, "error"))


@command("panel [NAME]", list(Panel), only_shows=True)
def panel(session: Session, name: str | None = None) -> None:
    """Choose the panel under the grid"""
    # The band of other seeds is slow to make, so it is shown only when asked for by name.
    panels = [each for each in Panel if each is not Panel.TYPICAL or each is session.panel]
    following = panels[(panels.index(session.panel) + 1) % len(panels)]
    session.panel = look_up(name or following, by_name(Panel), "panel")
    if session.panel is Panel.CELL and session.selected is None:
        session.selected = Scene(session, session.run).agent


@command("inspect [ROW COL|WAY|off]", ["off"], only_shows=True)
def inspect(session: Session, *words: str) -> None:
    """Look into a cell"""
    world, word = session.shown_world, " ".join(words).lower()
    if word == "off":
        session.selected = None
        session.panel = Panel.STEP
        return
    if session.selected is None and (not word or word in _WAYS):
        session.selected = Scene(session, session.run).agent
    elif session.selected is not None and (way := _WAYS.get(word)):
        (row, col), (rows, columns) = world.position(session.selected), world.shown_shape
        top = world.slice_top(row)
        row, col = min(max(row + way.down, top), top + rows - 1), min(max(col + way.across, 0), columns - 1)
        session.selected = world.state(row, col)
    else:
        session.selected = world.state(*cell_named(session, words))
    session.panel = session.panel if session.editing else Panel.CELL


@command("typical", only_shows=True)
def typical(session: Session) -> None:
    """Show this run's curve within the band of 100 other seeds"""
    session.panel = Panel.STEP if session.panel is Panel.TYPICAL else Panel.TYPICAL
