"""Dialogs that offer a short list of commands."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from textual.app import ComposeResult
from textual.widgets import OptionList

from tdtui.drawing.theme import Theme
from tdtui.session.commands.until import offered
from tdtui.session.session import Session
from tdtui.settings import Algorithm, Policy
from tdtui.ui.dialog import Dialog


class Choice(NamedTuple):
    name: str
    about: str
    # With a space at the end, the command needs more, and goes to the command line for it.
    command: str
    is_current: bool = False


def _algorithms(session: Session) -> Iterator[Choice]:
    current = session.run.settings
    for algorithm in Algorithm:
        yield Choice(
            algorithm.label, algorithm.about, f"algorithm {algorithm}", algorithm is current.algorithm
        )
    yield Choice("4-step SARSA", "learns from four rewards at a time", "set algorithm sarsa n-step 4")
    yield Choice(
        "SARSA(λ)",
        "passes each δ back along a fading trace",
        "set algorithm sarsa lambda 0.9 traces replacing",
    )
    yield Choice(
        "Dyna-Q", "replays ten remembered transitions after each step", "set algorithm q-learning planning 10"
    )
    for policy in (Policy.RANDOM, Policy.OPTIMAL, *[Policy.WORLD] * (session.world.policy is not None)):
        about = "the policy drawn in the world's file" if policy is Policy.WORLD else f"the {policy} policy"
        yield Choice(f"TD(0), π {policy}", f"evaluates {about}", f"set algorithm td0 policy {policy}")
    yield Choice("TD(0), π frozen", "evaluates the greedy policy learnt so far", "freeze")


def _comparisons(session: Session) -> Iterator[Choice]:
    current = session.run.settings
    if len(session.group.runs) > 1:
        yield Choice("stop comparing", "keep the first learner", "compare off")
    for algorithm in sorted(Algorithm, key=lambda each: each.learns_q != current.algorithm.learns_q):
        if algorithm.label != current.label:
            yield Choice(algorithm.label, algorithm.about, f"compare {algorithm}")
    for name in ("alpha", "gamma", "epsilon", "seed"):
        yield Choice(f"another {name}", "the same algorithm", f"compare {name} ")


def _events(session: Session) -> Iterator[Choice]:
    for name, meaning in offered(session).items():
        needs_more = name in ("delta", "step", "episode") or (name == "cell" and session.selected is None)
        yield Choice(name, meaning, f"until {name}" + " " * needs_more)


def _quitting(session: Session) -> Iterator[Choice]:
    document, names = session.document, [group.document.name for group in session.unsaved]
    if document.has_unsaved_edits:
        yield Choice("keep editing", f"go back to {document.name}", "edit on")
        yield Choice("save", "write it to a file", "write" if document.path else "write ")
    else:
        yield Choice("go back", f"to {names[0]}, which has the edits", "undo edits; edit on")
    yield Choice("quit anyway", f"lose the edits of {', '.join(names)}", "@leave")


def _recovering(session: Session) -> Iterator[Choice]:
    yield Choice("recover", f"get back the edits of {session.document.name}, and the run", "recover")
    yield Choice("not now", "keep them for the next time", "pause")
    yield Choice("discard", "lose the edits", "recover discard")


_LISTS: dict[str, tuple[str, Callable[[Session], Iterator[Choice]]]] = {
    "algorithm": ("Algorithm", _algorithms),
    "compare": ("Compare with", _comparisons),
    "quit": ("There are unsaved edits", _quitting),
    "recover": ("Some edits were not saved last time", _recovering),
    "until": ("Run until", _events),
}


class Picker(Dialog):
    def __init__(self, title: str, choices: list[Choice], theme: Theme) -> None:
        super().__init__(theme)
        self.heading, self.choices = title, choices

    def compose(self) -> ComposeResult:
        names = [self.theme.spelt(choice.name) for choice in self.choices]
        room = max(map(len, names)) + 2
        rows = (
            self.plain(f" {name:<{room}}{choice.about}")
            for name, choice in zip(names, self.choices, strict=True)
        )
        options = OptionList(*rows, compact=True)
        options.highlighted = next((i for i, choice in enumerate(self.choices) if choice.is_current), 0)
        yield self.box(self.heading, "enter chooses, esc closes", options)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        command = self.choices[event.option_index].command
        if command.endswith(" "):
            self.finish(None)
            self.app.call_later(self.app.run_action, f"command_line({command!r})")
        else:
            self.finish(command)


def picker(what: str, session: Session, theme: Theme) -> Picker:
    title, choices = _LISTS[what]
    return Picker(title, list(choices(session)), theme)
