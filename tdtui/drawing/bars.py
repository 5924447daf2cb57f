"""The lines across the screen: header, panel titles with the timeline, and footer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tdtui.drawing.lines import Line, fit, width_of
from tdtui.drawing.theme import Ink, Look, Paper
from tdtui.number_format import figure, fitted, rate
from tdtui.session.pace import Mode
from tdtui.session.scene import Scene
from tdtui.session.session import Session
from tdtui.settings import ONE_OVER_N


class Button(NamedTuple):
    """A stretch of a bar, and the key that a click on it presses."""

    line: Line
    key: str = ""


class Hint(NamedTuple):
    key: str
    shown: str
    label: str
    rank: int  # the lowest ranks stay when the footer is short


def _status(session: Session) -> str:
    if session.job is not None:
        return session.activity + ("" if session.progress is None else f" {session.progress:.0%}")
    if session.pace.mode is not Mode.PAUSED:
        return f"{session.pace.mode} {rate(session.pace.rate)}"
    modes = {
        "editing": session.editing,
        "driving": session.manual,
        "quiz": session.quiz,
        "phases": session.phases,
    }
    return next((name for name, is_on in modes.items() if is_on), "paused")


def _settings(scene: Scene, look: Look) -> Line:
    settings = scene.now.live_settings
    alpha = ONE_OVER_N if settings.alpha == ONE_OVER_N else figure(settings.alpha, 3)
    shown = {
        "α": alpha + "↓" * (settings.alpha_decay < 1 and alpha != ONE_OVER_N),
        "γ": figure(settings.gamma, 6),
        "ε": figure(settings.epsilon, 3) + "↓" * (settings.final_epsilon < settings.epsilon),
        "π": str(settings.policy),
    }
    if scene.now.learns_q:
        del shown["π"]
    elif not settings.epsilon:
        del shown["ε"]
    if scene.session.put_aside:
        return [look("greedy, learning off ", Ink.KEY, Paper.BAR)]
    differing = scene.session.label(scene.run).split()
    return [
        part
        for name, value in shown.items()
        if name not in differing
        for part in (look(f"{name} ", Ink.DIM, Paper.BAR), look(f"{value} ", paper=Paper.BAR))
    ]


def header(scenes: Sequence[Scene], width: int, look: Look) -> list[Button]:
    scene, session = scenes[0], scenes[0].session

    def text(words: str, ink: Ink = Ink.TEXT) -> Line:
        return [look(words, ink, Paper.BAR)]

    def counts(shown: Callable[[int], str]) -> dict[int, Button]:
        return {
            3: Button(text(f" episode {shown(scene.episode)} "), "g"),
            4: Button(text(f" step {shown(scene.now.step)} "), "g"),
        }

    def spare() -> int:
        return width - sum(width_of(part.line) for part in parts.values())

    algorithm = scene.now.settings.label if len(scenes) == 1 else f"by {session.lineup.unit}"
    # In their order on screen. When they don't fit, the lowest ranks go first.
    parts = {
        2: Button(text(f" {scene.world.name[:30]} ", Ink.STRONG), "w"),
        6: Button(text(f" {algorithm}  "), "a" if len(scenes) == 1 else "k"),
        5: Button(_settings(scene, look), "s"),
        0: Button(text(f" seed {scene.now.settings.seed} ", Ink.DIM), "s"),
        9: Button([]),
        7: Button(
            text(f" {_status(session)} ", Ink.KEY if session.is_busy or session.manual else Ink.DIM), "p"
        ),
        **counts("{:,}".format),
    }
    if spare() < 0:
        del parts[0]
    if spare() < 0:
        parts |= counts(lambda count: f"{count:,}" if count < 10_000 else fitted(count, 4))
    if 0 < -spare() <= width_of(parts[2].line) - 7:
        parts[2] = Button(fit(parts[2].line, width_of(parts[2].line) + spare(), look), "w")
    for rank in sorted(parts)[:-1]:
        if spare() < 0:
            del parts[rank]
    parts[9] = Button(text(" " * spare()))
    return list(parts.values())


def rule(title: str, width: int, look: Look) -> Line:
    start = [look("─ ", Ink.FAINT), look(title, Ink.STRONG), look(" ")]
    return fit([*start, look("─" * (width - width_of(start) - 1) + " ", Ink.FAINT)], width, look)


def timeline(title: str, scene: Scene, width: int, look: Look) -> list[Button]:
    """A rule that is also the run from step 0 to the furthest step reached. The second part is the track."""
    horizon = scene.run.history.horizon
    start = [look("─ ", Ink.FAINT), look(title, Ink.STRONG), look(" " * (2 + -len(title) % 4))]
    end = [look(f" {horizon:,} " if horizon > scene.now.step else " ", Ink.DIM)]
    more = [look("─ ", Ink.FAINT), look("tab", Ink.KEY), look(" more ", Ink.DIM)]
    length = width - width_of([*start, *end, *more])
    if not horizon or length < 8:
        return [Button(rule(title, width, look), "tab")]
    done = round((length - 1) * scene.now.step / horizon)
    track = [look("━" * done, Ink.DIM), look("●", Ink.S2), look("─" * (length - 1 - done), Ink.FAINT)]
    return [Button(start, "tab"), Button(track), Button(end, "end"), Button(more, "tab")]


def footer(hints: Sequence[Hint], width: int, look: Look) -> list[Button]:
    buttons = {
        hint: Button(
            [look(f" {hint.shown} ", Ink.KEY, Paper.BAR), look(f"{hint.label} ", paper=Paper.BAR)], hint.key
        )
        for hint in hints
    }
    kept = set()
    for hint in sorted(hints, key=lambda hint: hint.rank):
        if width_of(buttons[hint].line) <= width:
            width -= width_of(buttons[hint].line)
            kept.add(hint)
    return [*(buttons[hint] for hint in hints if hint in kept), Button([look(" " * width, paper=Paper.BAR)])]
