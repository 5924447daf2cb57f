"""Whatever a reader is given, the only outcomes are a result or our own error.

For a long run: uv run pytest tests/test_fuzz.py -m "" --hypothesis-profile long
"""

import json
import re
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tdtui import Compile, Run, TdtuiError, load_world, make, parse_world, watch
from tdtui.bundled import FOLDER
from tdtui.drawing.export.lesson_page import lesson_page
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.palette import LIGHT
from tdtui.drawing.screen import draw_frame
from tdtui.drawing.theme import Theme
from tdtui.session.saved.file import checksum, read_saved, saved_text
from tdtui.session.session import Session
from tdtui.teaching import commands
from tdtui.teaching.lessons.parse import parse_lesson
from tdtui.teaching.lessons.rehearsal import rehearsed
from tdtui.teaching.worksheets.roster import read_roster
from tdtui.watching.notebook import notebook_code

SPLINTERS = st.sampled_from(
    [*"\n \t,;|[]{}\"'=.#-+0159SGCx^é\x00", '"""', "nan", "1e999", "true", "[cells.S]", "to", "```", "²"]
)
WORD_LIST = """
    0 1 2 -1 3 99 1/2 nan on off up right exit slip wall goal +3 floor:2 alpha gamma seed lambda n-step planning
    sarsa td0 double-q monte-carlo policy optimal step episode cell q error V route wind moves king force f.csv
    cross windy gym:Taxi-v4 maximization-bias values back flip 0.5 ² ; ' ( \0
"""
WORDS = st.sampled_from(WORD_LIST.split())
JUNK = st.sampled_from([None, -1, 0, 1, 7, 10**30, 0.5, float("nan"), "", "x", [], {}, [[]], [1], True])


@st.composite
def mangled(draw, texts, splinters=SPLINTERS):
    text = draw(st.sampled_from(texts))
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(splinters) * draw(st.integers(0, 2)) + text[at + draw(st.integers(0, 6)) :]
    return text


def look_at(session):
    draw_frame(session, 120, 36, Theme(), [Viewport(), Viewport()], []).lines()


def do(session, text):
    """Commands may go on for ever, so each gets only so much work."""
    with suppress(TdtuiError):
        commands.start(session, text)
        for _ in range(30):
            session.work.carry_on(0.01)
    session.work.interrupt()


WORLDS = [
    re.sub(r"(?m)^(# |description).*\n", "", path.read_text("utf-8"))
    for path in sorted(FOLDER.glob("*.toml"))
]


@given(
    st.one_of(
        mangled([*WORLDS, "S.#\n..G", "Title here\n\n2 3\nS,,#\n,,G", '["SF", "FG"]']),
        st.lists(SPLINTERS).map("".join),
    )
)
def test_worlds(text):
    with suppress(TdtuiError):
        look_at(Session([Run(parse_world(text)).learn(steps=20)]))


@given(st.binary(max_size=40))
def test_world_files(data):
    Path("w").write_bytes(data)
    with suppress(TdtuiError):
        assert load_world("w").acts.any()


@given(st.data())
def test_commands(data):
    session = Session([Run("four-by-three", compile=Compile.NEVER)])
    for _ in range(12):
        offers = [
            text
            for text, _ in commands.completions(session)
            if text != "typical" and "panel typical" not in text
        ]
        words = data.draw(st.lists(WORDS, max_size=3) | st.just([]))
        do(session, " ".join([data.draw(st.sampled_from(offers)), *words]))
        look_at(session)


@given(mangled([(FOLDER / "lessons/td0.md").read_text("utf-8")[:900]]))
def test_lessons(text):
    session = Session([Run("cliff", compile=Compile.NEVER)])
    with suppress(TdtuiError):
        for slide in parse_lesson(text).slides:
            for _, line in slide.commands:
                do(session, line)


SLIDE = r"""# Title *one*

A $\frac{a}{b} \max_a Q(s',a)$ and $$\begin{cases} 0 & x \\ 1 \end{cases}$$
<!-- note --> [link](https://x.y) ![i](i.png)

| a | $|b|$ |
|---|---|
| 1. `c` | **d** |

- item
  1. inner

```python
x = 1
```

```tdtui
world short-cliff; animate 1; step 2; highlight 2 0 up; hide panel; expect steps 2
```
"""


@given(mangled([SLIDE], SPLINTERS | st.sampled_from([*"$\\_*<>&!()`", "---\n", "\\left", "<b>", "$$"])))
def test_slides_on_the_screen_and_on_the_web(text):
    with suppress(TdtuiError):
        session = rehearsed(parse_lesson(text, folder=Path()))
        look_at(session)
        assert lesson_page(session, LIGHT).count("<script") == 1


@given(mangled(['Class list\n\nLast name,First name,ID\n"Ng, Jr",Ana,1\nOz,Bo,2\n', "Ana Ng\nBo Oz\n"]))
def test_class_lists(text):
    Path("class.csv").write_text(text, "utf-8")
    with suppress(TdtuiError):
        names = [student.file_name.casefold() for student in read_roster(Path("class.csv"))]
        assert len(set(names)) == len(names)
        assert all(re.fullmatch(r"\w[\w.-]*", name) for name in names)


@given(mangled([json.dumps({"cells": [{"cell_type": "code", "source": ["%time x = 1\n", "!ls"]}] * 2})]))
def test_notebooks(text):
    with suppress(TdtuiError):
        assert isinstance(notebook_code(text), str)


@given(
    mangled(
        ["step,row,col,action,reward,next_row,next_col,next_action,terminated\n1,3,0,up,-1,2,0,up,False\n"]
    )
)
def test_transitions(text):
    Path("t.csv").write_text(text, "utf-8")
    with suppress(TdtuiError):
        session = Session([Run("cliff", "sarsa")])
        commands.do(session, "transitions t.csv")
        assert session.run.steps


def places(data, path=()):
    yield path
    for key, value in (
        data.items()
        if isinstance(data, dict)
        else islice(enumerate(data), 14)
        if isinstance(data, list)
        else ()
    ):
        yield from places(value, (*path, key))


def watched_run():
    env, Q = make("short-cliff"), np.zeros((12, 4))
    with watch("sarsa") as seen:
        s = env.reset(seed=0)[0]
        for a in [0, 1, 3, 2] * 5:
            s2, r, _, _, _ = env.step(a)
            Q[s, a] += 0.5 * (r - Q[s2].min() - Q[s, a])
            s = s2
    seen.save("watched.tdtui", overwrite=True)
    return Path("watched.tdtui").read_text()


def fed_run():
    Path("fed.csv").write_text("row,col,action,reward,next_row,next_col\n" + "2,0,up,-1,1,0\n" * 9)
    session = Session([Run("short-cliff", "monte-carlo", batch=True)])
    commands.do(session, "transitions fed.csv; move right; episode 3; step 2")
    return saved_text(session.group)


@pytest.mark.parametrize(
    "saved",
    [
        *map(
            cache,
            [
                (Path(__file__).parent / "data/format-1/sample.tdtui").read_text,
                lambda: saved_text(Session([Run("cross", "sarsa").learn(steps=100_000)]).group),
                watched_run,
                fed_run,
            ],
        )
    ],
)
@given(data=st.data())
@pytest.mark.slow
def test_saved_runs_even_with_a_matching_checksum(saved, data):
    file = json.loads(saved())
    *path, last = data.draw(st.sampled_from(list(places(file["content"]))[1:]))
    holder = file["content"]
    for key in path:
        holder = holder[key]
    holder[last] = data.draw(JUNK)
    Path("r.tdtui").write_text(json.dumps(file | {"checksum": checksum(file["content"])}))
    with suppress(TdtuiError):
        read_saved(Path("r.tdtui"), Compile.NEVER)
        session = Session([Run("cliff", compile=Compile.NEVER)])
        do(session, "open r.tdtui; step 9")
        look_at(session)
