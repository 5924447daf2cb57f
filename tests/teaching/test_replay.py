"""Any sequence of steps, rewinds and changes ends where its straight replay does."""

from contextlib import suppress

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from tdtui import Compile, Run, TdtuiError
from tdtui.drawing.frame import draw_frame
from tdtui.drawing.geometry import Viewport
from tdtui.drawing.look import Look
from tdtui.teaching import commands
from tdtui.teaching.session import Session
from tests.worlds import same_run

CHANGES = [
    "set alpha 0.9",
    "set alpha 1/N",
    "set gamma 0.8",
    "set epsilon 0.6",
    "set epsilon-decay 0.9",
    "place 0 1",
]
MOVES = ["move up", "move right", "move right slip down", "move exit"]


def screen(session):
    session.notice = None
    return draw_frame(session, 120, 36, Look(), [Viewport()], []).lines()


class Replay(RuleBasedStateMachine):
    @initialize(
        world=st.sampled_from(["cliff", "exit-grid"]),
        algorithm=st.sampled_from(["td0", "sarsa", "q-learning"]),
    )
    def begin(self, world, algorithm):
        self.opening = world, algorithm
        self.session = Session([Run(world, algorithm, compile=Compile.AT_ONCE)])
        self.done = []  # (step, command), kept apart from the run's own history

    @rule(
        text=st.sampled_from(
            ["step", "step 7", "step 300", "episode", "back", "back 5", "back 200", "goto end"]
        )
    )
    def travel(self, text):
        commands.do(
            self.session, text if self.opening != ("cliff", "td0") or text != "episode" else "step 40"
        )

    @rule(step=st.integers(0, 600))
    def jump(self, step):
        commands.do(self.session, f"goto {step}")

    @rule(text=st.sampled_from(CHANGES + MOVES))
    def change(self, text):
        run = self.session.run
        step, before = run.steps, run.settings
        repeats_the_past = text in MOVES and (step, text) in self.done
        with suppress(TdtuiError):
            commands.do(self.session, text)
            if not repeats_the_past and not (text.startswith("set") and run.settings == before):
                kept = [(at, old) for at, old in self.done if at < step or (at == step and old not in MOVES)]
                self.done = [*kept, (step, text)]

    @invariant()
    def matches_the_straight_run(self):
        now, straight = self.session.run.steps, Session([Run(*self.opening, compile=Compile.NEVER)])
        for step, text in self.done:
            if step < now or (step == now and text not in MOVES):
                commands.do(straight, f"step {step - straight.run.steps}; {text}")
        commands.do(straight, f"step {now - straight.run.steps}")
        same_run(self.session.run, straight.run)
        # Only the timeline knows of a future.
        straight.run.history.horizon = self.session.run.history.horizon
        assert screen(self.session) == screen(straight)


TestReplay = Replay.TestCase
TestReplay.settings = settings(stateful_step_count=14, max_examples=max(settings().max_examples // 2, 1))
