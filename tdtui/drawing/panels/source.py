"""A watched program's own source, with the line that matters marked."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import PurePath

from rich.cells import chop_cells

from tdtui.drawing.lines import Line, fit, wrap
from tdtui.drawing.palette import Background, Foreground
from tdtui.drawing.theme import Theme
from tdtui.errors import printable
from tdtui.runs.step import Theirs
from tdtui.session.scene import Scene
from tdtui.session.verdict import Part
from tdtui.session.watched import Statement

_LONGEST_LINE = 400


@lru_cache(maxsize=4)
def _lines_of(text: str) -> list[str]:
    return [printable(line[:_LONGEST_LINE].expandtabs(4)).rstrip() for line in text.rstrip().split("\n")]


def _marked(scene: Scene) -> tuple[Statement | None, bool]:
    """The statement to show, and whether it is at fault.

    That is the one that made this step's update, unless the verdict blames a line for something else.
    """
    watched, step = scene.watched, scene.step
    assert watched is not None
    theirs = step.detail if step and isinstance(step.detail, Theirs) else None
    own = watched.statements.get(theirs.site) if theirs else None
    if theirs and theirs.check.is_wrong and own:
        return own, True
    for finding in watched.verdict.mistakes:
        if finding.part is not Part.UPDATES and (blamed := watched.statement_of(finding)):
            return blamed, True
    return own, False


def draw_source(
    sources: Mapping[str, str], statement: Statement, paint: Background, width: int, height: int, theme: Theme
) -> list[Line]:
    """The lines around `statement`. Most come before it, since they lead up to it."""
    code = _lines_of(sources[statement.file])
    after = min(max(height // 4, 1), max(len(code) - statement.last, 0))
    last = min(max(statement.last + after, height), len(code))
    numbers = range(max(last - height + 1, 1), last + 1)
    texts = (code[number - 1] for number in numbers)
    indent = min((len(text) - len(text.lstrip()) for text in texts if text), default=0)
    room, marked_from = len(str(last)) + 2, 0
    lines: list[Line] = []
    for number in numbers:
        text, is_marked = code[number - 1][indent:], number in statement.lines
        if number == statement.first:
            marked_from = len(lines)
        if not is_marked or paint is Background.PAGE:
            lines.append([theme(str(number).ljust(room), Foreground.FAINT), theme(text, Foreground.DIM)])
            continue
        depth = " " * min(len(text) - len(text.lstrip()), width // 3)
        for index, part in enumerate(wrap([theme(text.lstrip())], max(width - room - len(depth) - 2, 8))):
            words = "".join(segment.text for segment in part)
            for piece in chop_cells(words, max(width - room - len(depth), 8)):
                start = theme(" " * (room + 2) if index else str(number).ljust(room), background=paint)
                lines.append(
                    fit([start, theme(depth + piece, Foreground.STRONG, paint)], width, theme, paint)
                )
    return lines[min(max(len(lines) - height, 0), marked_from) :][:height]


def source_panel(scene: Scene, width: int, height: int, theme: Theme) -> tuple[str, list[Line]]:
    watched = scene.watched
    assert watched is not None
    statement, is_at_fault = _marked(scene)
    paint = Background.ERROR if is_at_fault else Background.NOTICE
    if statement is None:
        statement, paint = next(iter(watched.statements.values()), None), Background.PAGE
    if statement is None or statement.file not in watched.sources:
        return "Source", wrap([theme("This recording has no source code.", Foreground.DIM)], width)
    title = printable(PurePath(statement.file).name)[:24]
    if watched.is_live:
        title += ": save it to run it again"
    return title, draw_source(watched.sources, statement, paint, width, height, theme)


def statement_in_a_line(scene: Scene, width: int, theme: Theme) -> list[Line]:
    """Empty if the step has no statement."""
    statement, is_at_fault = _marked(scene)
    if scene.watched is None or statement is None or statement.file not in scene.watched.sources:
        return []
    source = _lines_of(scene.watched.sources[statement.file])
    code = source[statement.first - 1 : statement.last]
    paint = Background.ERROR if is_at_fault else Background.BAR
    text = " ".join(line.strip() for line in code)
    ahead = "".join(source[statement.ahead_at - 1 : statement.ahead_at]).strip()
    both = f"{ahead}; {text}"
    if statement.lines[0] < statement.first and len(both) + 14 <= width:
        line = [theme(f"lines {statement.ahead_at}, {statement.first}  ", background=paint)]
        return [fit([*line, theme(both, Foreground.STRONG, paint)], width, theme, paint)]
    number = statement.first
    # With room for one line, it is the one that the verdict names.
    if is_at_fault and any(
        each.line == statement.ahead_at < number for each in scene.watched.verdict.mistakes
    ):
        number, text = statement.ahead_at, ahead
    line = [theme(f"line {number}  ", background=paint), theme(text, Foreground.STRONG, paint)]
    return [fit(line, width, theme, paint)]
