"""What a slide can show, and how a lecturer moves through it."""

import os
from pathlib import Path

import pytest

from tdtui import TdtuiError, experiment
from tdtui.drawing.palette import Background
from tdtui.teaching.lessons.mathematics import mathematics
from tdtui.teaching.lessons.parse import parse_lesson
from tdtui.teaching.lessons.rehearsal import rehearsed
from tdtui.testing import open_app


def slide(title, commands="", text="Words."):
    return f"# {title}\n\n{text}\n\n```tdtui\n{commands}\n```\n\n"


def written(*slides):
    Path("l.md").write_text("".join(slides), "utf-8")
    return "l.md"


def highlighted(app):
    frame = app.app.board.frame
    colour = frame.theme.palette.colour(Background.HIGHLIGHT)
    parts = (part for line in frame.lines() for part in line if part.style and part.style.bgcolor)
    return "".join(part.text for part in parts if part.style.bgcolor.name == colour)


async def test_what_a_slide_hides_or_points_at_does_not_linger():
    lesson = written(
        slide("One", "episode 500; hide panel; highlight 2 4"),
        slide("Two", "hide grid"),
        slide("Three", "highlight 2 4 down"),
        slide("Four"),
    )
    async with open_app(lesson=lesson) as app:
        assert "-8" in highlighted(app)
        assert "δ" not in app.text()
        await app.press("pagedown")
        assert "GOAL" not in app.text()
        assert "Words." in app.text()
        await app.press("pagedown")
        assert f"{app.run.Q[2, 4, 2]:.0f}" in highlighted(app)
        await app.press("pagedown")
        assert not highlighted(app)
        assert "δ" in app.text()


async def test_an_animation_plays_and_page_down_finishes_it():
    async with open_app(
        lesson=written(slide("One"), slide("Two", "animate 4; step 8"), slide("Three"))
    ) as app:
        await app.press("pagedown")
        assert app.run.steps == 0
        await app.advance(2.1)
        assert app.run.steps == 4
        await app.press("pagedown")
        assert (app.run.steps, app.lines()[0].split()[0]) == (8, "Two")
        await app.press("pagedown", "pageup")
        assert (app.run.steps, app.lines()[0].split()[0]) == (8, "Two")


async def test_a_plot_is_that_of_the_experiment():
    _, result = experiment("cliff", ["sarsa", "q-learning"], runs=3, episodes=30)
    commands = (
        f"plot algorithm sarsa,q-learning runs 3 episodes 30; expect plotted 2 9 {result.returns.mean[8]:.3f}"
    )
    async with open_app(lesson=written(slide("One", commands))) as app:
        assert all(words in app.text() for words in ("over 3 runs", "SARSA", "Q-learning"))
        assert "GOAL" not in app.text()


async def test_notes_stay_off_the_screen_and_a_table_is_in_columns(cli):
    text = "<!-- a secret -->\n\n| rule | ahead |\n|---|--:|\n| SARSA | $Q(s',a')$ |\n| TD | 1 |"
    lesson = written(slide("One", "hide grid", text))
    async with open_app(lesson=lesson) as app:
        first, second = (line.rstrip() for line in app.lines() if "SARSA" in line or "TD" in line)
        assert first.endswith("Q(s′,a′)")
        assert len(first) == len(second)
        assert "secret" not in app.text()
    assert "a secret" in cli("lesson", lesson, "--notes").stdout


async def test_a_saved_lesson_reloads_and_a_mistake_leaves_the_old_one():
    async def save(*slides):
        stamp = Path("l.md").stat().st_mtime
        os.utime(written(*slides), (stamp + 5, stamp + 5))
        await app.advance(2)

    async with open_app(lesson=written(slide("One"), slide("Two"))) as app:
        await app.press("pagedown")
        await save(slide("One"), slide("Changed", "step 5"))
        assert ("Changed" in app.text(), app.run.steps) == (True, 5)
        await save(slide("One"), slide("Broken", "stpe 5"))
        assert "Changed" in app.text()
        assert "line 14" in app.text()


def test_a_lesson_can_start_at_any_slide(cli):
    lesson = written(slide("One", "step 3"), slide("Two", "step 4"))
    assert "step 7  2/2" in cli("shot", lesson, "--slide", 2).stdout
    assert "has 2 slides" in cli("lesson", lesson, "--slide", 3).stderr


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"r + \gamma V(s')", "r + γV(s′)"),
        (r"\max_a Q(s_{t+1}, a)", "maxₐ Q(sₜ₊₁,a)"),
        (r"\frac{1}{1-\gamma}", "1/(1 − γ)"),
        (r"Q(s,\cdot) \leftarrow -1", "Q(s,·) ← −1"),
    ],
)
def test_mathematics_as_a_line_of_text(latex, text):
    assert mathematics(latex).text == text


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (r"$\nonsense$", "doesn't know"),
        (r"$x^$", "mathematics"),
        (r"\(q_*\)", "looks like LaTeX"),
        (r"\[ G_t \doteq 1 \]", "looks like LaTeX"),
        ("<marquee>Hi</marquee>", "is left out"),
        ("![a map](missing.png)", "not beside the lesson"),
        ("![a map](../outside.png)", "its own folder"),
        ("![a map](https://example.org/a.png)", "not a file beside"),
        ("```python\n" + "x" * 90 + "\n```", "cut off"),
    ],
)
def test_check_names_what_cannot_be_shown(cli, text, said):
    assert said in cli("lesson", written(slide("One", text=text)), "--check").stdout


@pytest.mark.parametrize(
    ("commands", "said"),
    [
        ("highlight 9 9", "line 6"),
        ("algorithm td0; highlight 0 0 up", "Leave the action out"),
        ("plot runs 100000", "fewer runs"),
        ("expect plotted 1 1 0", "no plot"),
    ],
)
def test_bad_staging_is_refused(commands, said):
    with pytest.raises(TdtuiError, match=said):
        rehearsed(parse_lesson(slide("One", commands)))


def test_a_bar_in_a_formula_does_not_end_a_tables_cell():
    lesson = parse_lesson("| a | b |\n|---|---|\n| $\\pi(a|s)$ | last |\n|$5|$6|\n")
    (table,) = lesson.slides[0].caption
    cells = [["".join(span.text for span in cell) for cell in row] for row in table.rows[1:]]
    assert (cells, lesson.problems) == ([["π(a|s)", "last"], ["$5", "$6"]], [])


def test_a_full_stop_never_starts_a_line(cli):
    lesson = written(slide("One", text="word " * 14 + "**12345678**. More."))
    assert " 12345678. More." in cli("shot", lesson, "--slide", 1).stdout


def test_slides_share_a_run_that_stands_still_and_too_many_copies_are_refused(monkeypatch):
    monkeypatch.setattr("tdtui.teaching.lessons.rehearsal.MOST_MEGABYTES_KEPT", 1)  # A cliff takes 21 kB.
    assert rehearsed(parse_lesson(slide("Still", "view v") * 100), slide=100).run.steps == 0
    with pytest.raises(TdtuiError, match="take over 1 MB"):
        rehearsed(parse_lesson(slide("On", "step") * 100))


def test_one_check_names_every_false_claim():
    with pytest.raises(TdtuiError, match=r"steps is 0, not 5.* Also line \d+: steps is 1, not 7"):
        rehearsed(parse_lesson(slide("One", "expect steps 5") + slide("Two", "step; expect steps 7")))


def test_code_in_a_block_of_commands_is_told_how_to_be_shown():
    with pytest.raises(TdtuiError, match="mark its block `python`"):
        rehearsed(parse_lesson(slide("One", "Q[s] += 1")))


async def test_a_clicker_that_sends_up_and_down_stays_in_the_lesson():
    Path("l.md").write_text("# One\n\n# Two\n\n# Three\n")
    async with open_app(lesson="l.md") as app:
        await app.press("down", "down", "up")
        assert "2/3" in app.lines()[0]
