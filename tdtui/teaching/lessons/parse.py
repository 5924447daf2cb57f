"""From Markdown to slides."""

import os
import re
import textwrap
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tdtui.bundled import FOLDER, lesson_names
from tdtui.errors import TdtuiError, at, nearest, printable, quoted, suggestion
from tdtui.session.presenter import Lesson, Slide, Span
from tdtui.textfile import read_text, user_path

MOST_MEGABYTES = 1
MOST_SLIDES = 500


def load_lesson(source: str) -> Lesson:
    is_bundled = source.lower() in lesson_names()
    path = FOLDER / "lessons" / f"{source.lower()}.md" if is_bundled else user_path(source)
    if not is_bundled and source != "-" and not os.path.lexists(path):
        raise TdtuiError(
            f"{quoted(source)} is neither a file nor a bundled lesson. {suggestion(source, lesson_names())}"
        )
    with at(source):
        return parse_lesson(read_text(path, MOST_MEGABYTES), printable(source), path.parent)


def _spans(inline: Token) -> list[Span]:
    spans, depth = [], 0
    for token in inline.children or []:
        if token.tag in ("strong", "em"):
            depth += token.nesting
        text = " " if token.type.endswith("break") else printable(token.content)
        if text and token.type != "html_inline":
            spans.append(Span(text, depth > 0 or token.type == "code_inline"))
    return spans


def _without_front_matter(text: str) -> str:
    return re.sub(r"\A---\n(?:[\w-]+:.*\n)+---\n", lambda found: "\n" * found[0].count("\n"), text)


def parse_lesson(text: str, name: str = "lesson", folder: Path = Path()) -> Lesson:
    """A heading or a rule starts a slide. Fences marked `tdtui`, or not marked, hold its commands."""
    text = _without_front_matter(textwrap.dedent(text.replace("\xa0", " ").lstrip("\ufeff")))
    # In slides, `---` under a line of text is a rule, not that line's underline.
    text = re.sub(r"(?m)^-{3,}[ \t]*$", "***", text)
    slides, bullet, is_heading = [Slide(1)], "", False
    for token in MarkdownIt("commonmark").parse(text):
        line, slide = (token.map or [0])[0] + 1, slides[-1]
        if token.type in ("heading_open", "hr"):
            slides.append(Slide(line))
            is_heading = token.type == "heading_open"
        elif token.type == "list_item_open":
            bullet = f"{token.info}. " if token.info else "• "
        elif token.type == "inline" and is_heading:
            slide.title, is_heading = "".join(span.text for span in _spans(token)), False
        elif token.type == "inline":
            slide.paragraphs.append([Span(bullet), *_spans(token)])
            bullet = ""
        elif token.type == "fence" and token.info.strip().lower() in ("", "tdtui"):
            if token.map and token.content.count("\n") > token.map[1] - line - 1:
                raise TdtuiError(f"line {line}: this block of commands is never closed. End it with ```.")
            numbered = enumerate(token.content.split("\n"), line + 1)
            slide.commands += [
                (at_line, each)
                for at_line, row in numbered
                if (each := re.sub(r"(^|\s)#(\s.*)?$", "", row).strip())
            ]
        elif token.type in ("fence", "code_block"):
            if nearest(token.info.strip(), ["tdtui"]):
                raise TdtuiError(
                    f"line {line}: the block is marked {quoted(token.info)}. Did you mean `tdtui`?"
                )
            slide.paragraphs += [[Span(printable(row), True)] for row in token.content.rstrip().split("\n")]
    slides = [slide for slide in slides if slide.title or slide.paragraphs or slide.commands]
    if not 0 < len(slides) <= MOST_SLIDES:
        raise TdtuiError(f"it has {len(slides)} slides. Write from 1 to {MOST_SLIDES}, each under a heading.")
    return Lesson(name, folder, slides)
