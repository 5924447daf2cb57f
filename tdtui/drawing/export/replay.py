"""A stretch of a run, in the web page's player."""

import os
from dataclasses import dataclass
from html import escape

from tdtui.drawing.export.lesson_page import STAGE
from tdtui.drawing.export.player import Page, player
from tdtui.drawing.export.shapes import cropped
from tdtui.drawing.export.svg import svg
from tdtui.drawing.palette import LIGHT, Background, Foreground
from tdtui.drawing.screen import draw_stage
from tdtui.drawing.theme import Theme
from tdtui.errors import TdtuiError
from tdtui.quantities import whole
from tdtui.runs.run import Run
from tdtui.session.animation import FRAMES_A_SECOND, animation_of
from tdtui.session.captions import Paragraph, Span
from tdtui.session.scene import scenes
from tdtui.session.session import Session
from tdtui.session.views import view_name
from tdtui.session.watched import Watched
from tdtui.textfile import check_format, user_path, write_text

MOST_FRAMES = 120
SECONDS_A_FRAME = 0.35


@dataclass(frozen=True, repr=False)
class Replay:
    html: str  # a whole page
    first: int  # step
    last: int

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        check_format(user_path(path), "html")
        write_text(user_path(path), self.html, overwrite, "pass overwrite=True")

    def __repr__(self) -> str:
        return f"<Replay of steps {self.first:,} to {self.last:,}>"

    def _repr_html_(self) -> str:
        """In a frame of its own, its keys and styles leave the notebook's alone."""
        looks = "width:100%;max-width:900px;aspect-ratio:16/9;border:0"
        return f'<iframe title="Replay" sandbox="allow-scripts" style="{looks}" srcdoc="{escape(self.html)}"></iframe>'


def replay_of(source: Run | Watched, first: int | None, last: int | None, view: str) -> Replay:
    """With more steps than frames, some are skipped."""
    session = Session.of_program(source) if isinstance(source, Watched) else Session([source.fork()])
    run, watched = session.run, session.watched
    end = run.history.horizon if watched else run.steps
    if not end:
        raise TdtuiError("the run has taken no step yet. Call learn() first.")
    last = end if last is None else whole(last, "last", 1, run.history.horizon)
    first = 0 if first is None else whole(first, "first", 0, last - 1)
    theme, colour = Theme(LIGHT), LIGHT.colour(Background.PAGE)
    session.show(view=view_name(view))
    screens = []
    for step in animation_of(max(first, 1), max(last, 2), MOST_FRAMES / FRAMES_A_SECOND).steps:
        session.run.go_to(step=min(step, last))
        shown = scenes(session)
        count = [theme(f" episode {shown[0].episode:,}, step {session.run.steps:,}", Foreground.DIM)]
        screens.append([count, *draw_stage(shown, (STAGE[0], STAGE[1] + 2), theme, True)])
    title, caption = f"{run.settings.label} on {run.world.name}", []
    if watched:
        title = f"{watched.name} on {run.world.name}"
        caption = [Paragraph([Span(finding.text)]) for finding in watched.verdict.mistakes[:1]]
    frames = [svg([lines], colour) for lines in cropped(screens, colour)]
    return Replay(
        player(title, [Page(title, caption, frames, SECONDS_A_FRAME)], LIGHT, is_replay=True), first, last
    )
