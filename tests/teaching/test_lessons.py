import json
import re
from pathlib import Path

import pytest

from tdtui import TdtuiError
from tdtui.bundled import lesson_names
from tdtui.session.captions import Code, Paragraph
from tdtui.teaching.lessons import rehearsal
from tdtui.teaching.lessons.parse import load_lesson, parse_lesson
from tdtui.teaching.lessons.rehearsal import rehearsed
from tdtui.testing import open_app

LESSON = "# One\n\nHello **there**.\n\n```tdtui\nworld cross\n```\n\n"
LESSON += "## Two\n\n```\nmove up  # a comment\nexpect steps 1\n```\n"


RELEASED = sorted((Path(__file__).parents[1] / "data" / "lessons").glob("*.md"))


@pytest.mark.parametrize("name", lesson_names())
def test_every_bundled_lesson_checks_out(cli, name):
    (line,) = cli("lesson", name, "--check").stdout.splitlines()
    assert "all true" in line
    for slide in load_lesson(name).slides:
        assert any("expect" in text or text == "hide grid" for _, text in slide.commands)


@pytest.mark.parametrize("lesson", [*lesson_names(), *map(str, RELEASED)], ids=lambda name: name[-20:])
@pytest.mark.slow
async def test_a_clicker_alone_gives_the_lesson_forwards_and_backwards(lesson):
    slides = load_lesson(lesson).slides
    async with open_app(lesson=lesson, light=True) as app:
        screens = []
        for number, slide in enumerate(slides, 1):
            commands = "; ".join(text for _, text in slide.commands)
            if "animate" in commands:
                await app.press("pagedown")
            screens.append(app.text())
            assert f"{number}/{len(slides)}" in app.lines()[0]
            for paragraph in (block for block in slide.caption if isinstance(block, Paragraph)):
                assert "".join(span.text for span in paragraph.spans) in " ".join(app.text().split())
            if not re.search("hide grid|plot ", commands):
                assert app.app.board.frame.layout.geometry.is_whole
            await app.press("pagedown")
        for screen in screens[-2::-1]:
            await app.press("pageup")
            assert app.text() == screen


@pytest.mark.parametrize("name", ["td0", "sarsa", "q-learning"])
@pytest.mark.slow
def test_the_code_that_ends_a_lesson_is_right(cli, name):
    (code,) = (block for block in load_lesson(name).slides[-1].caption if isinstance(block, Code))
    opening = f"""
import gymnasium, numpy as np
env, episodes, alpha, gamma, epsilon = gymnasium.make("CliffWalking-v1", max_episode_steps=200), 30, 0.5, 0.9, 0.1
{"V = np.zeros(48)" if name == "td0" else "Q = np.zeros((48, 4))"}
chance = np.random.default_rng(0)
def choose(row, epsilon):
    return chance.choice(4 if chance.random() < epsilon else np.flatnonzero(row == row.max()))
def policy(s):
    return chance.choice([0, 1, 1, 2])
"""
    Path("mine.py").write_text(opening + "\n".join(code.lines))
    said = cli("watch", "mine.py", "-a", name, "--json")
    assert said.exit_code == 0
    assert json.loads(said.stdout)["checked"] > 100


async def test_a_lecturer_can_leave_the_script_and_return():
    async with open_app(lesson="cliff") as app:
        await app.press("space", "space", "escape")
        slide = app.text()
        await app.press("enter", "space", "e", "v", "i", "w")
        assert "esc to the lesson" in app.text()
        await app.press("pagedown")
        assert app.text() == slide


@pytest.mark.parametrize(
    "text",
    [
        LESSON.replace("\n", "\r\n"),
        "---\ntitle: Mine\n---\n" + LESSON,
        LESSON.replace("## Two", "---\n## Two"),
        LESSON.replace("```tdtui", "~~~ TDTUI").replace("cross\n```", "cross\n~~~"),
        LESSON.replace("Hello", "<!-- say hello -->\n\nHello"),
    ],
)
def test_ordinary_markdown_gives_the_same_slides(text):
    def gist(lesson):
        return [(slide.title, slide.caption, [text for _, text in slide.commands]) for slide in lesson.slides]

    Path("l.md").write_bytes(text.encode())
    assert gist(load_lesson("l.md")) == gist(parse_lesson(LESSON))
    assert [slide.title for slide in parse_lesson(LESSON).slides] == ["One", "Two"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("steps 1", "steps 2", "line 13: steps is 1, not 2"),
        ("steps 1", "V 1 0 < -9", "line 13: V 1 0 is"),
        ("move up", "mvoe up", "line 12: unknown command `mvoe`"),
        ("move up", "save x", "line 12: a lesson can't use `save`"),
        ("move up", "export values x.csv", "line 12: a lesson can't use `export`"),
        ("move up", "write x.toml", "line 12: a lesson can't use `write`"),
        ("world cross", "world gym:this:Thing-v0", "line 6: a lesson can't run the code"),
        ("world cross", "world ../w.txt", "line 6: a lesson reads only files in its own folder"),
        ("move up", "transitions /etc/passwd", "line 12: a lesson reads only files in its own folder"),
        ("move up", "recover", "line 12: a lesson can't use `recover`"),
        ("```tdtui", "```tdtiu", "line 5: the block is marked"),
        ("steps 1\n```", "steps 1", "line 11: this block of commands is never closed"),
        ("Hello", "word " * 200, "line 1: this caption takes"),
    ],
)
def test_a_mistake_is_reported_with_its_line(old, new, said):
    with pytest.raises(TdtuiError, match=re.escape(said)):
        rehearsed(parse_lesson(LESSON.replace(old, new)))
    assert list(Path().iterdir()) == []


async def test_a_lesson_finds_its_world_beside_it_and_its_text_stays_text():
    Path("class").mkdir()
    Path("class/w.txt").write_text("S.G")
    Path("class/l.md").write_text("# [bold]Hi[/]\n\nQ[s][a] \x1b[31m\n\n```\nworld w.txt\n```\n")
    async with open_app(lesson="class/l.md") as app:
        assert "[bold]Hi[/]" in app.text()
        assert "Q[s][a]  [31m" in app.text()
        assert "GOAL" in app.cell(0, 2)


def test_a_link_does_not_lead_out_of_a_lessons_folder():
    Path("class").mkdir()
    Path("private.txt").write_text("S.G")
    Path("class/w.txt").symlink_to("../private.txt")
    with pytest.raises(TdtuiError, match="only files in its own folder"):
        rehearsed(parse_lesson(LESSON.replace("cross", "w.txt"), folder=Path("class")))


@pytest.mark.parametrize(
    "text", ["step 1e12", "evaluate 1e12", "evaluate; episode 1e12", "step 900; step 900; compare sarsa"]
)
def test_every_run_of_a_lesson_is_held_to_the_step_limit(monkeypatch, text):
    monkeypatch.setattr(rehearsal, "MOST_STEPS_A_COMMAND", 1000)
    with pytest.raises(TdtuiError, match="over 1,000 steps"):
        rehearsed(parse_lesson(LESSON.replace("move up", text)))
