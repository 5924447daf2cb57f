"""Dialogs that offer a short list of commands."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from textual.app import ComposeResult
from textual.widgets import OptionList

from tdtui.algorithms.catalogue import ALGORITHMS
from tdtui.algorithms.exploration.catalogue import EXPLORATIONS
from tdtui.drawing.theme import Theme
from tdtui.session.commands.until import offered
from tdtui.session.session import Session
from tdtui.settings import Policy
from tdtui.ui.actions import Action, AppAction, Open, Prompt
from tdtui.ui.dialog import Dialog


class Choice(NamedTuple):
    name: str
    about: str
    does: Action
    is_current: bool = False


def _algorithms(session: Session) -> Iterator[Choice]:
    current = session.run.settings
    for each in ALGORITHMS.values():
        yield Choice(each.label, each.about, f"algorithm {each.name}", each is current.method)
    yield Choice("4-step SARSA", "learns from four rewards at a time", "set algorithm sarsa n-step 4")
    yield Choice(
        "SARSA(λ)",
        "passes each δ back along a fading trace",
        "set algorithm sarsa lambda 0.9 traces replacing",
    )
    yield Choice(
        "Dyna-Q", "replays ten remembered transitions after each step", "set algorithm q-learning planning 10"
    )
    policies = {policy: f"the {policy} policy" for policy in (Policy.RANDOM, Policy.OPTIMAL)}
    if session.world.policy is not None:
        policies[Policy.WORLD] = "the policy drawn in the world's file"
    for policy, about in policies.items():
        yield Choice(f"TD(0), π {policy}", f"evaluates {about}", f"set algorithm td0 policy {policy}")
    yield Choice("TD(0), π frozen", "evaluates the greedy policy learnt so far", "freeze")


def _comparisons(session: Session) -> Iterator[Choice]:
    current = session.run.settings
    if len(session.group.runs) > 1:
        yield Choice("stop comparing", "keep the first learner", "compare off")
    for algorithm in sorted(ALGORITHMS.values(), key=lambda each: each.learns_q != current.learns_q):
        if algorithm.label != current.label:
            yield Choice(algorithm.label, algorithm.about, f"compare {algorithm.name}")
    for way in EXPLORATIONS.values():
        if current.learns_q and way is not current.way_of_exploring:
            yield Choice(
                way.label, "the same algorithm, exploring another way", f"compare exploration {way.name}"
            )
    for name in ("alpha", "gamma", current.way_of_exploring.setting, "seed"):
        yield Choice(f"another {name}", "the same algorithm", Prompt(f"compare {name} "))


def _events(session: Session) -> Iterator[Choice]:
    for name, meaning in offered(session).items():
        needs_more = name in ("delta", "step", "episode") or (name == "cell" and session.selected is None)
        yield Choice(name, meaning, Prompt(f"until {name} ") if needs_more else f"until {name}")


def _quitting(session: Session) -> Iterator[Choice]:
    document, names = session.document, [group.document.name for group in session.runs.unsaved]
    if document.has_unsaved_edits:
        yield Choice("keep editing", f"go back to {document.name}", "edit on")
        yield Choice("save", "write it to a file", "write" if document.path else Prompt("write "))
    else:
        yield Choice("go back", f"to {names[0]}, which has the edits", "undo edits; edit on")
    yield Choice("quit anyway", f"lose the edits of {', '.join(names)}", AppAction.QUIT_WITHOUT_EDITS)


def _recovering(session: Session) -> Iterator[Choice]:
    yield Choice("recover", f"get back the edits of {session.document.name}, and the run", "recover")
    yield Choice("not now", "keep them for the next time", "pause")
    yield Choice("discard", "lose the edits", "recover discard")


_LISTS: dict[Open, tuple[str, Callable[[Session], Iterator[Choice]]]] = {
    Open.ALGORITHMS: ("Algorithm", _algorithms),
    Open.COMPARISONS: ("Compare with", _comparisons),
    Open.QUITTING: ("There are unsaved edits", _quitting),
    Open.RECOVERING: ("Some edits were not saved last time", _recovering),
    Open.EVENTS: ("Run until", _events),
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
        self.finish(self.choices[event.option_index].does)


def picker(what: Open, session: Session, theme: Theme) -> Picker:
    title, choices = _LISTS[what]
    return Picker(title, list(choices(session)), theme)
