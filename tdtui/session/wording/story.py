"""Which sentences are said about the step on screen."""

from collections.abc import Sequence

from tdtui.number_format import formatted
from tdtui.runs.step import Step, Why
from tdtui.session.scene import Scene
from tdtui.session.update import values_here
from tdtui.session.view_state import Phase
from tdtui.session.wording import narration


def _explored_the_best(scene: Scene, step: Step) -> bool:
    if step.why is not Why.EXPLORING or not scene.now.learns_q or step.detail or not step.has_update:
        return False
    others = [value for a, value in enumerate(values_here(scene, step).values) if a != step.a]
    return bool(others) and step.old > max(others)


def story(scene: Scene, step: Step, is_brief: bool) -> str:
    """A brief one leaves out what the compasses show."""
    said = narration.happenings(step, scene.phase, scene.time_limit) if scene.phase > Phase.CHOOSE else []
    is_asked = bool(scene.reveal and scene.reveal.is_question)
    if scene.updated is not step:
        said = [f"This is the update of step {step.number - 1:,}, which waited for your last move as its a′."]
    elif not scene.session.is_evaluating:
        if is_asked or (scene.phase > Phase.MOVE and (step.is_waiting or not is_brief)):
            said.append(narration.commitment(scene.now.settings, step))
        if scene.phase is Phase.UPDATE or not step.has_update:
            said.append(narration.method_note(scene.now.settings, step))
    if scene.updated is step and _explored_the_best(scene, step):
        said.append("Exploring picks any action, and by chance it picked the best.")
    if earlier := scene.settled:
        entry = f"Q({earlier.world.place(earlier.s)},{earlier.action.arrow})"
        said.append(
            f"As a′, this move also took {entry} ◆ from {formatted(earlier.old)} to {formatted(earlier.new)}."
        )
    if scene.was_placed:
        said.append(f"Then placed at {scene.world.place(scene.agent)}.")
    return " ".join(filter(None, said))


def latest_of_both(scenes: Sequence[Scene]) -> str:
    """For two learners whose updates on screen are those of the step before."""
    said: list[str] = []
    for scene in scenes:
        if step := scene.step:
            said = said or [
                f"Both are of step {step.number - 1:,}. Its a′ was your last move, {step.action.arrow}."
            ]
            if step.has_update:
                said.append(
                    f"For that move, {scene.label} went from {formatted(step.old)} to {formatted(step.new)}."
                )
            else:
                said.append(f"{scene.label} waits again.")
    return " ".join(said)
