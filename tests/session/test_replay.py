"""Any sequence of steps, rewinds, changes, edits and saves ends where its straight replay does."""

from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tdtui import Compile, Run, TdtuiError
from tdtui.drawing.grid.geometry import Viewport
from tdtui.drawing.lines import text_of
from tdtui.drawing.screen import draw_frame
from tdtui.drawing.theme import Theme
from tdtui.runs.changes import Rebuild
from tdtui.runs.run import FOREVER
from tdtui.session.saved.file import read_saved
from tdtui.session.session import Session
from tdtui.teaching import commands
from tests.methods import METHODS
from tests.worlds import same_run

SETTINGS = ["set alpha 0.9", "set alpha 1/N", "set gamma 0.8", "set epsilon 0.6", "set epsilon-decay 0.9"]
EDITS = [
    "paint wall 1 2",
    "paint exit:3 0 2",
    "paint floor 1 1",
    "resize 5 5",
    "rule slip 0.3",
    "rule moves left-right",
    "rule moves king",
]
MOVES = ["move up", "move right", "move right slip down", "move exit"]
TRAVELS = [
    "step",
    "step 7",
    "step 300",
    "back",
    "back 5",
    "back 200",
    "goto end",
    "until flip",
    "until end",
    "until cell 0 0",
]


def screen(session):
    session.notice = None
    lines = draw_frame(session, 120, 36, Theme(), [Viewport()], []).lines()
    # A plot over time is drawn from checkpoints, and a saved run keeps only some of those.
    return list(takewhile(lambda line: "over time" not in text_of(line), lines))


class Replay(RuleBasedStateMachine):
    @initialize(world=st.sampled_from(["frozen-lake", "exit-grid"]), method=st.sampled_from(METHODS))
    def begin(self, world, method):
        self.fresh = lambda mode: Session([Run(world, compile=mode, initial_value=0.5, **method)])
        self.session = self.fresh(Compile.WHEN_WORTH_IT)
        self.done = []  # (step, command), kept apart from the run's own history

    @rule(text=st.sampled_from(TRAVELS) | st.integers(0, 600).map("goto {}".format))
    def travel(self, text):
        with suppress(TdtuiError):
            commands.start(self.session, text)
            for _ in range(150):
                self.session.work.carry_on(0)
        self.session.work.interrupt()

    @rule()
    def save_and_open(self):
        step = self.session.run.steps
        commands.do(self.session, "save run.tdtui force")
        (opened,) = read_saved(Path("run.tdtui"), Compile.NEVER).group.runs
        assert opened.history.latest(step, FOREVER).step == step
        commands.do(self.session, "open run.tdtui")

    @rule(text=st.sampled_from([*SETTINGS, "place 0 1", *EDITS, *MOVES]))
    def change(self, text):
        run = self.session.run
        step, before = run.steps, (run.settings, run.world)
        repeats_the_past = text in MOVES and (step, text) in self.done
        with suppress(TdtuiError):
            commands.do(self.session, text)
            changed_nothing = text in SETTINGS + EDITS and (run.settings, run.world) == before
            if not repeats_the_past and not changed_nothing:
                kept = [(at, old) for at, old in self.done if at < step or (at == step and old not in MOVES)]
                # An edit brings in the whole document, with the edits that lie in the future too.
                self.done = [*kept, (step, self.session.document.world if text in EDITS else text)]

    @invariant()
    def matches_the_straight_run(self):
        now, straight = self.session.run.steps, self.fresh(Compile.NEVER)
        for step, text in self.done:
            if step < now or (step == now and text not in MOVES):
                commands.do(straight, f"step {step - straight.run.steps}")
                if isinstance(text, str):
                    commands.do(straight, text)
                else:
                    straight.run.change(Rebuild(text))
        commands.do(straight, f"step {now - straight.run.steps}")
        same_run(self.session.run, straight.run)
        position = straight.run.now.progress
        assert position.action < len(straight.world.actions(position.state))
        # Only the timeline knows of a future.
        straight.run.history.horizon = self.session.run.history.horizon
        straight.show(panel=self.session.shown.panel)
        assert screen(self.session) == screen(straight)


TestReplay = Replay.TestCase
TestReplay.settings = settings(stateful_step_count=14, max_examples=max(settings().max_examples // 2, 1))
