"""The text within a paragraph or a table's cell."""

import re
from collections.abc import Callable
from pathlib import Path

from markdown_it.token import Token

from tdtui.errors import TdtuiError, printable, quoted
from tdtui.session.captions import Span, Style
from tdtui.session.presenter import Problem
from tdtui.teaching.lessons.files import image_beside
from tdtui.teaching.lessons.mathematics import mathematics

_COMMENT = re.compile(r"(?s)<!--(.*?)-->")
_DOLLARS_OR_CODE = re.compile(r"(?s)\$.*?\$|`.*?`")
_LATEX = re.compile(r"\\\(.*?\\\)|\\[a-z]{2,}")


class Inline:
    """What can't be shown is reported, and shown as it was typed, so that the lesson still opens."""

    def __init__(self, folder: Path, add_note: Callable[[str], None]) -> None:
        self.problems: list[Problem] = []
        self.line = 1  # that is being read
        self._folder, self._add_note = folder, add_note

    def _report(self, text: str, shows_on_the_page: bool = False) -> None:
        self.problems.append(Problem(self.line, text, shows_on_the_page))

    def formula(self, latex: str, is_display: bool) -> Span:
        try:
            return mathematics(latex.strip(), is_display)
        except TdtuiError as error:
            self._report(str(error))
            return Span(printable(f"${latex.strip()}$"))

    def html(self, text: str) -> None:
        """A comment is a note for the speaker."""
        for note in _COMMENT.findall(text):
            self._add_note(" ".join(printable(note).split()))
        if rest := _COMMENT.sub("", text).strip():
            self._report(f"the HTML {quoted(rest)} is left out. Write Markdown, or put it in backticks.")

    def _image(self, token: Token) -> Span:
        about, image = printable(token.content), ""
        try:
            image = image_beside(self._folder, str(token.attrs["src"]))
            self._report(
                f"the image {quoted(token.attrs['src'])} shows only on the web page.", shows_on_the_page=True
            )
        except TdtuiError as error:
            self._report(str(error))
        return Span(about, image=image)

    def spans(self, inline: Token) -> list[Span]:
        spans, link, depths = [], "", {"strong": 0, "em": 0}
        if stray := _LATEX.search(
            _DOLLARS_OR_CODE.sub("", _COMMENT.sub("", inline.content).replace("$$", "$"))
        ):
            self._report(f"{quoted(stray[0])} looks like LaTeX. Put `$` on each side of the formula.")
        for token in inline.children or []:
            if token.tag in depths:
                depths[token.tag] += token.nesting
            style = Style.STRONG if depths["strong"] else Style.EMPHASIS if depths["em"] else Style.PLAIN
            if token.tag == "a":
                address = str(token.attrs.get("href", ""))
                link = address if address.lower().startswith(("https://", "http://", "mailto:")) else ""
            elif token.type.startswith("math_inline"):
                spans.append(self.formula(token.content, False)._replace(style=style))
            elif token.type == "image":
                spans.append(self._image(token))
            elif token.type == "html_inline":
                self.html(token.content)
            elif text := " " if token.type.endswith("break") else printable(token.content):
                spans.append(Span(text, Style.CODE if token.type == "code_inline" else style, link))
        return spans
