"""The lines across the screen: header, panel titles with the timeline, and footer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from tdtui.drawing.lines import Line, fit, width_of
from tdtui.drawing.theme import Background, Foreground, Theme
from tdtui.number_format import fitted, formatted, rate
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


def _settings(scene: Scene, theme: Theme) -> Line:
    settings = scene.now.live_settings
    alpha = ONE_OVER_N if settings.alpha == ONE_OVER_N else formatted(settings.alpha, 3)
    shown = {
        "α": alpha + "↓" * (settings.alpha_decay < 1 and alpha != ONE_OVER_N),
        "γ": formatted(settings.gamma, 6),
        "ε": formatted(settings.epsilon, 3) + "↓" * (settings.final_epsilon < settings.epsilon),
        "π": str(settings.policy),
    }
    if scene.now.learns_q:
        del shown["π"]
    elif not settings.epsilon:
        del shown["ε"]
    if scene.session.paused_learners:
        return [theme("greedy, learning off ", Foreground.KEY, Background.BAR)]
    differing = scene.session.label(scene.run).split()
    return [
        part
        for name, value in shown.items()
        if name not in differing
        for part in (
            theme(f"{name} ", Foreground.DIM, Background.BAR),
            theme(f"{value} ", background=Background.BAR),
        )
    ]


def header(scenes: Sequence[Scene], width: int, theme: Theme) -> list[Button]:
    scene, session = scenes[0], scenes[0].session

    def text(words: str, foreground: Foreground = Foreground.TEXT) -> Line:
        return [theme(words, foreground, Background.BAR)]

    def counts(shown: Callable[[int], str]) -> dict[int, Button]:
        return {
            3: Button(text(f" episode {shown(scene.episode)} "), "g"),
            4: Button(text(f" step {shown(scene.now.step)} "), "g"),
        }

    def spare() -> int:
        return width - sum(width_of(part.line) for part in parts.values())

    algorithm = scene.now.settings.label if len(scenes) == 1 else f"by {session.group.unit}"
    # In their order on screen. When they don't fit, the lowest ranks go first.
    parts = {
        2: Button(text(f" {scene.world.name[:30]} ", Foreground.STRONG), "w"),
        6: Button(text(f" {algorithm}  "), "a" if len(scenes) == 1 else "k"),
        5: Button(_settings(scene, theme), "s"),
        0: Button(text(f" seed {scene.now.settings.seed} ", Foreground.DIM), "s"),
        9: Button([]),
        7: Button(
            text(
                f" {_status(session)} ",
                Foreground.KEY if session.is_busy or session.manual else Foreground.DIM,
            ),
            "p",
        ),
        **counts("{:,}".format),
    }
    if spare() < 0:
        del parts[0]
    if spare() < 0:
        parts |= counts(lambda count: f"{count:,}" if count < 10_000 else fitted(count, 4))
    if 0 < -spare() <= width_of(parts[2].line) - 7:
        parts[2] = Button(fit(parts[2].line, width_of(parts[2].line) + spare(), theme), "w")
    for rank in sorted(parts)[:-1]:
        if spare() < 0:
            del parts[rank]
    parts[9] = Button(text(" " * spare()))
    return list(parts.values())


def rule(title: str, width: int, theme: Theme) -> Line:
    start = [theme("─ ", Foreground.FAINT), theme(title, Foreground.STRONG), theme(" ")]
    return fit([*start, theme("─" * (width - width_of(start) - 1) + " ", Foreground.FAINT)], width, theme)


def timeline(title: str, scene: Scene, width: int, theme: Theme) -> list[Button]:
    """A rule that is also the run from step 0 to the furthest step reached. The second part is the track."""
    horizon = scene.run.history.horizon
    start = [
        theme("─ ", Foreground.FAINT),
        theme(title, Foreground.STRONG),
        theme(" " * (2 + -len(title) % 4)),
    ]
    end = [theme(f" {horizon:,} " if horizon > scene.now.step else " ", Foreground.DIM)]
    more = [theme("─ ", Foreground.FAINT), theme("tab", Foreground.KEY), theme(" more ", Foreground.DIM)]
    length = width - width_of([*start, *end, *more])
    if not horizon or length < 8:
        return [Button(rule(title, width, theme), "tab")]
    done = round((length - 1) * scene.now.step / horizon)
    track = [
        theme("━" * done, Foreground.DIM),
        theme("●", Foreground.S2),
        theme("─" * (length - 1 - done), Foreground.FAINT),
    ]
    return [Button(start, "tab"), Button(track), Button(end, "end"), Button(more, "tab")]


def footer(hints: Sequence[Hint], width: int, theme: Theme) -> list[Button]:
    buttons = {
        hint: Button(
            [
                theme(f" {hint.shown} ", Foreground.KEY, Background.BAR),
                theme(f"{hint.label} ", background=Background.BAR),
            ],
            hint.key,
        )
        for hint in hints
    }
    kept = set()
    for hint in sorted(hints, key=lambda hint: hint.rank):
        if width_of(buttons[hint].line) <= width:
            width -= width_of(buttons[hint].line)
            kept.add(hint)
    return [
        *(buttons[hint] for hint in hints if hint in kept),
        Button([theme(" " * width, background=Background.BAR)]),
    ]
