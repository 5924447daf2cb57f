import asyncio
import linecache
import re
from pathlib import Path

import pytest

from tdtui import parse_world
from tdtui.teaching.commands import COMMANDS
from tdtui.teaching.lessons.expecting import QUANTITIES
from tdtui.teaching.lessons.parse import parse_lesson
from tdtui.teaching.lessons.rehearsal import rehearsed

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def blocks(language):
    return [
        found for page in PAGES.values() for _, found in re.findall(rf"(?ms)^(`+){language}\n(.*?)^\1$", page)
    ]


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.split("\n\n")[-1][:30])
def test_python_examples_run(code):
    scope = {}
    Path("example.py").write_text(code, "utf-8")
    linecache.clearcache()
    exec(compile(code, Path("example.py").absolute(), "exec"), scope)
    for name, test in scope.items():
        if name.startswith("test_"):
            asyncio.run(test())


def test_the_example_worlds_and_lesson_load():
    assert [parse_world(text).shape for text in (*blocks("text"), *blocks("toml"))] == [(3, 5), (4, 12)]
    assert rehearsed(parse_lesson(blocks("markdown")[0])).run.episodes == 500


@pytest.mark.parametrize(("page", "names"), [("commands.md", COMMANDS), ("lessons.md", QUANTITIES)])
def test_every_name_is_documented(page, names):
    assert [name for name in names if not re.search(rf"`{name}[ `]", PAGES[page])] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for link, anchor in re.findall(r"\]\((?!http)([^#)]*)#?([^)]*)\)", PAGES[page]):
        assert (folder / link).exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", PAGES[Path(link).name or page])
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
