"""One step, explained: what happened, and then the update."""

from tdtui.drawing.lines import Line, first_fitting, most_important, width_of, wrap
from tdtui.drawing.panels.equation import draw_equation
from tdtui.drawing.panels.welcome import draw_welcome
from tdtui.drawing.theme import Foreground, Theme
from tdtui.number_format import fitted, formatted, signed
from tdtui.runs.step import DEFERRED, Step
from tdtui.session.scene import Scene
from tdtui.session.view_state import HeldStep, Phase
from tdtui.session.wording import narration

# Lines with their rank: when there is no room for all, the lowest ranks stay.
Blocks = list[tuple[int, list[Line]]]


def _transition(step: Step, phase: Phase, width: int, theme: Theme) -> Line:
    world = step.world
    reason = narration.REASONS[step.why] if len(world.actions(step.s)) > 1 else "the only action"
    s = theme(f"s = {narration.state_name(world, step.s)}", Foreground.S, bold=True)
    action = theme(narration.named(step.action), Foreground.STRONG)
    opening = [theme("From "), s, theme(" chose "), action, theme(f" ({reason})")]
    if phase is Phase.CHOOSE:
        return opening
    reward = theme(
        f"r = {signed(step.reward, 6 if world.cell(step.s).reward_sd == 0 else 4)}", Foreground.STRONG
    )
    s2 = theme(
        f"s′ = {'the end' if step.action.is_exit else narration.state_name(world, step.s2)}",
        Foreground.S2,
        bold=True,
    )
    choices = [
        [*opening, theme(", got "), reward, theme(", reached "), s2],
        [s, theme(", a = "), action, theme(f" ({reason}), "), reward, theme(", "), s2],
        [
            s,
            theme(" "),
            theme(step.action.arrow, Foreground.STRONG),
            theme(f" {reason} "),
            reward,
            theme(" "),
            s2,
        ],
    ]
    return first_fitting(choices, width)


def _row(scene: Scene, name: str, state: int, marked: int, foreground: Foreground, theme: Theme) -> Line:
    line = [theme(f"{name} ", Foreground.DIM)]
    for a, action in enumerate(scene.world.actions(state)):
        value = formatted(float(scene.now.Q[state, a]))
        line.append(theme(f" {action.arrow} {value} ", foreground if a == marked else Foreground.TEXT))
    return line


def _story(scene: Scene, step: Step) -> str:
    said = narration.happenings(step, scene.phase, scene.time_limit) if scene.phase > Phase.CHOOSE else []
    if not scene.session.is_evaluating and (
        scene.phase > Phase.MOVE or (scene.reveal and scene.reveal.is_question)
    ):
        said.append(narration.commitment(scene.now.settings, step))
    if (scene.phase is Phase.UPDATE or not step.has_update) and not scene.session.is_evaluating:
        said.append(narration.method_note(scene.now.settings, step))
    if scene.was_placed:
        said.append(f"Then placed at {scene.world.place(scene.agent)}.")
    return " ".join(filter(None, said))


def _question(scene: Scene, reveal: HeldStep, width: int, theme: Theme) -> Blocks:
    step, entry = reveal.step, "Q(s,a)" if scene.now.learns_q else "V(s)"
    facts = [
        theme(f"{entry} = {formatted(step.old)}", Foreground.S),
        theme(f"   α = {formatted(step.alpha)}   γ = {formatted(step.gamma)}   "),
    ]
    rows: list[Line] = []
    if not step.terminated and scene.now.learns_q:
        rows += wrap(_row(scene, "Q(s′,·)", step.s2, -1, Foreground.S2, theme), width)
    elif not step.terminated:
        facts.append(theme(f"V(s′) = {formatted(step.ahead)}", Foreground.S2))
    prompt = [
        theme(f"What is the new {entry}? ", Foreground.STRONG),
        theme(reveal.typed + "_", Foreground.KEY),
    ]
    hint = theme("   enter answers, space shows it", Foreground.DIM)
    return [(2, wrap(facts, width) + rows), (7, [[]]), (1, [first_fitting([[*prompt, hint], prompt], width)])]


def _held_back(scene: Scene, step: Step, width: int, theme: Theme) -> Blocks:
    question = {
        Phase.CHOOSE: "Where will it go?",
        Phase.MOVE: "What is the target?",
        Phase.TARGET: "What is the new value?",
    }
    blocks: Blocks = [(6, [[theme(question[scene.phase], Foreground.KEY)]])]
    if scene.now.learns_q and scene.phase is Phase.CHOOSE:
        blocks.insert(0, (4, wrap(_row(scene, "Q(s,·)", step.s, step.a, Foreground.S, theme), width)))
    elif scene.now.learns_q and not step.terminated:
        blocks.insert(0, (4, wrap(_row(scene, "Q(s′,·)", step.s2, -1, Foreground.S2, theme), width)))
    return blocks


def _settled(scene: Scene, step: Step) -> Step | None:
    """The step before, if its update was waiting for this one's action."""
    earlier = scene.now.recent(2)[0] if not scene.reveal else step
    return (
        earlier if earlier.number < step.number and earlier.events & DEFERRED and earlier.has_update else None
    )


def _asides(scene: Scene, step: Step, width: int, theme: Theme) -> Blocks:
    if not scene.now.learns_q or scene.session.is_presenting:
        return []
    blocks = [(7, wrap(_row(scene, "Q(s,·) is now", step.s, step.a, Foreground.S, theme), width))]
    if other := narration.other_target(scene, step):
        blocks.append((6, wrap([theme(other, Foreground.DIM)], width)))
    if (earlier := _settled(scene, step)) and not earlier.detail:
        entry = f"Q({earlier.world.place(earlier.s)},{earlier.action.arrow})"
        news = (
            f"First, as a′, this move took {entry} from {formatted(earlier.old)} to {formatted(earlier.new)}."
        )
        blocks.insert(0, (4, wrap([theme(news, Foreground.DIM)], width)))
    return blocks


def draw_explanation(scene: Scene, width: int, height: int, theme: Theme) -> list[Line]:
    step, settings = scene.step, scene.now.settings
    if step is None:
        return draw_welcome(scene, width, height, theme)
    story = _story(scene, step)
    told = wrap([theme(story)], width)[: max(height - 3, 1) if step.has_update else height - 1]
    # A long story squeezes the equation to two lines before it is cut itself.
    room = height - 1 if len(told) < 2 else height - 1 - len(told)
    blocks: Blocks = [(1, [_transition(step, scene.phase, width, theme)]), (3 if story else 8, told)]
    if scene.session.is_evaluating:
        blocks.append((2, [[theme("Learning is off: no value changes.", Foreground.DIM)]]))
    elif scene.reveal and scene.reveal.is_question:
        blocks += _question(scene, scene.reveal, width, theme)
    elif step.has_update:
        blocks.append((2, draw_equation(settings, step, scene.phase, width, room, theme)))
        blocks += (_held_back if scene.reveal else _asides)(scene, step, width, theme)
    elif step.is_waiting and (earlier := _settled(scene, step)):
        origin = f"step {earlier.number:,}, {earlier.world.place(earlier.s)} {earlier.action.arrow}"
        blocks.append((4, [[theme(f"This move is the a′ of {origin}, whose update is:", Foreground.DIM)]]))
        blocks.append((2, draw_equation(settings, earlier, Phase.UPDATE, width, height - 1, theme)))
    return most_important(blocks, height)


def step_in_a_line(step: Step, width: int, theme: Theme) -> Line:
    """In columns, with as many of them as `width` allows."""
    world = step.world
    room = max(len(world.place(len(world.layout) - 1)), 4)
    s, s2 = (
        theme(world.place(step.s).ljust(room), Foreground.S),
        theme(world.place(step.s2).ljust(room), Foreground.S2),
    )
    line = [
        s,
        theme(f" {step.action.arrow} ", Foreground.STRONG),
        s2,
        theme(f" r {fitted(step.reward, 5):<5}"),
    ]
    if not step.has_update:
        return [*line, theme(" waiting for a′" if step.is_waiting else " no update yet", Foreground.DIM)]
    line.append(theme(f" δ {fitted(step.td_error, 6):<6}"))
    if width - width_of(line) >= 19:
        change = f" {fitted(step.old, 7, 4):>7} {theme.either('→', '->')} {fitted(step.new, 7, 4)}"
        line.append(theme(change, Foreground.DIM))
    return line
