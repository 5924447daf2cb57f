"""One step, explained: what happened, the formula, and the formula with this step's numbers."""

from tdtui.drawing.lines import Line, first_fitting, most_important, width_of, wrap
from tdtui.drawing.look import Ink, Look
from tdtui.learning.kernel.data import DEFERRED
from tdtui.learning.step import Step
from tdtui.settings import Algorithm
from tdtui.teaching import narration
from tdtui.teaching.figures import figure, fitted, signed
from tdtui.teaching.scene import Scene

_AHEAD = {Algorithm.TD0: "V(s′)", Algorithm.SARSA: "Q(s′,a′)", Algorithm.Q_LEARNING: "max Q(s′,·)"}

# The symbol, the number under it, and the ink of both.
Term = tuple[str, str, Ink]


def _entry(scene: Scene) -> str:
    return "Q(s,a)" if scene.now.learns_q else "V(s)"


def _transition(step: Step, width: int, look: Look) -> Line:
    world, reason = step.world, narration.REASONS[step.why]
    s = look(f"s = {narration.state_name(world, step.s)}", Ink.S, bold=True)
    action = look(narration.named(step.action), Ink.STRONG)
    reward = look(f"r = {signed(step.reward, 6)}", Ink.STRONG)
    place = "the end" if str(step.action) == "exit" else narration.state_name(world, step.s2)
    s2 = look(f"s′ = {place}", Ink.S2, bold=True)
    return first_fitting(
        [
            [
                look("From "),
                s,
                look(" chose "),
                action,
                look(f" ({reason}), got "),
                reward,
                look(", reached "),
                s2,
            ],
            [s, look(", a = "), action, look(f" ({reason}), "), reward, look(", "), s2],
            [s, look(" "), look(step.action.arrow, Ink.STRONG), look(f" {reason} "), reward, look(" "), s2],
        ],
        width,
    )


def _terms(scene: Scene, step: Step | None, digits: int, look: Look) -> list[Term]:
    def number(name: str, bracket: bool = False) -> str:
        if step is None:
            return ""
        text = figure(getattr(step, name), digits)
        return f"({text})" if bracket and text.startswith("-") else text

    def sign(text: str) -> Term:
        return text, text, Ink.DIM

    entry = _entry(scene)
    terms = [
        (entry, number("new"), Ink.S),
        sign(look.either(" ← ", " = ")),
        (entry, number("old"), Ink.S),
        sign(" + "),
        ("α", number("alpha"), Ink.TEXT),
        sign(" [ "),
        ("r", number("reward"), Ink.TEXT),
        sign(" + "),
        ("γ", number("gamma"), Ink.TEXT),
        sign(look.either(" · ", " * ")),
        (_AHEAD[scene.now.settings.algorithm], number("ahead", bracket=True), Ink.S2),
        sign(" − "),
        (entry, number("old", bracket=True), Ink.S),
        sign(" ]"),
    ]
    return [(look.spelt(symbol), look.spelt(value), ink) for symbol, value, ink in terms]


def _widths(terms: list[Term]) -> list[int]:
    return [max(len(symbol), len(value)) for symbol, value, _ in terms]


def _digits(step: Step) -> int:
    """Enough to show that the value moved."""
    moved = (digits for digits in range(4, 10) if figure(step.old, digits) != figure(step.new, digits))
    return next(moved, 4)


def _formula(scene: Scene, step: Step, width: int, height: int, look: Look) -> list[Line]:
    for digits in range(_digits(step), 2, -1):
        terms = _terms(scene, step, digits, look)
        if sum(_widths(terms)) + (digits + 14) * (height < 3) <= width:
            break
    else:
        terms = [(symbol.strip() or symbol, value.strip(), ink) for symbol, value, ink in terms]
    widths = _widths(terms)
    symbols = [look(symbol.center(room), ink) for (symbol, _, ink), room in zip(terms, widths, strict=True)]
    numbers = [
        look(value.center(room), ink, bold=index == 0)
        for index, ((_, value, ink), room) in enumerate(zip(terms, widths, strict=True))
    ]
    target, td_error = (
        f"target {figure(step.target, digits)}",
        look(f"δ = {signed(step.td_error)}", Ink.STRONG),
    )
    if height < 3:
        return [[*symbols, look("  " + target)], [*numbers, look("  "), td_error]]
    indent, span = sum(widths[:6]), sum(widths[6:11])
    left, _, right = f" {target} ".center(span - 2, "─").partition(target)
    brace = [look(" " * indent + "╰" + left, Ink.DIM), look(target), look(right + "╯  ", Ink.DIM), td_error]
    change = [
        look(f"{figure(step.old, digits)} {look.either('→', '->')} "),
        look(figure(step.new, digits), Ink.S, bold=True),
    ]
    if width_of(brace) + width_of(change) + 2 <= width:
        return [symbols, numbers, [*brace, look(", ", Ink.DIM), *change]]
    unbraced = [look(target + ", "), td_error, look(f", {_entry(scene)} ", Ink.DIM), *change]
    if height < 6 or width_of(brace) > width:
        return [symbols, numbers, unbraced]
    return [symbols, numbers, brace, [look(f"{_entry(scene)} goes ", Ink.DIM), *change]]


def _row(scene: Scene, step: Step, look: Look) -> Line:
    """The values that the choice was made from, as they are after the update."""
    line = [look("Q(s,·) is now ", Ink.DIM)]
    for a, action in enumerate(scene.world.actions(step.s)):
        line.append(
            look(
                f" {action.arrow} {figure(float(scene.now.tables.Q[step.s, a]))} ",
                Ink.S if a == step.a else Ink.TEXT,
            )
        )
    return line


def _welcome(scene: Scene, width: int, height: int, look: Look) -> list[Line]:
    world, session = scene.world, scene.session
    about = world.description or "A world of {}×{} cells.".format(*world.shape)
    keys = [("space", "for one step"), ("f", "to fast-forward"), ("a", "for another algorithm")]
    if session.manual:
        keys[:2] = [("an arrow key", "to move")]
    prompt = [look("Press ")]
    for index, (key, does) in enumerate(keys):
        prompt += [look(key, Ink.KEY), look(f" {does}{'.' if index == len(keys) - 1 else ', '}")]
    rule = [look(symbol, ink) for symbol, _, ink in _terms(scene, None, 4, look)]
    label = scene.now.settings.algorithm.label
    return most_important(
        [
            (2, wrap([look(about)], width)[: max(height - 1, 1)]),
            (5, [[]]),
            (3, [first_fitting([[look(f"{label}:  ", Ink.DIM), *rule], rule], width)]),
            (
                4,
                wrap([look(f"The map: {narration.symbol_meanings(world)}.", Ink.DIM)], width)
                if not world.description
                else [],
            ),
            (6, [[]]),
            (1, wrap(prompt, width)),
        ],
        height,
    )


def draw_explanation(scene: Scene, width: int, height: int, look: Look) -> list[Line]:
    step = scene.step
    if step is None:
        return _welcome(scene, width, height, look)
    heading = _transition(step, width, look)
    story = " ".join([*narration.happenings(step), narration.commitment(step)]).strip()
    if scene.was_placed:
        story += f" Then placed at {scene.world.place(scene.agent)}."
    blocks: list[tuple[int, list[Line]]] = [(1, [heading])]
    told = wrap([look(story.strip())], width)
    blocks.append((3 if story else 8, told[: max(height - 4, 1)]))
    if scene.session.learning:
        blocks.append((2, [[look("Learning is off: no value changes.", Ink.DIM)]]))
        return most_important(blocks, height)
    if step.is_waiting:
        earlier = scene.now.recent(2)[0]
        if earlier.number == step.number or not earlier.events & DEFERRED:
            return most_important(blocks, height)
        step = earlier
        origin = f"{scene.world.place(step.s)} {step.action.arrow}"
        settled = f"This move is the a′ of step {step.number:,}, {origin}, whose update is:"
        blocks.append((4, [[look(settled, Ink.DIM)]]))
    else:
        blocks += _asides(scene, step, width, look)
    formula = _formula(scene, step, width, height - 1, look)
    blocks.insert(3 if step is not scene.step else 2, (2, formula))
    return most_important(blocks, height)


def _asides(scene: Scene, step: Step, width: int, look: Look) -> list[tuple[int, list[Line]]]:
    if not scene.now.learns_q:
        return []
    asides = [
        (7, wrap(_row(scene, step, look), width)),
        (6, wrap([look(narration.other_target(scene, step), Ink.DIM)], width)),
    ]
    earlier = scene.now.recent(2)[0]
    if earlier.number < step.number and earlier.events & DEFERRED:
        change = f"{figure(earlier.old)} to {figure(earlier.new)}"
        news = f"First, as a′, this move took Q({scene.world.place(earlier.s)},{earlier.action.arrow}) from {change}."
        asides.insert(0, (4, wrap([look(news, Ink.DIM)], width)))
    return asides


def step_in_a_line(step: Step, width: int, look: Look) -> Line:
    """In columns, with as many of them as `width` allows."""
    world = step.world
    room = len(world.place(len(world.layout) - 1))
    s, s2 = look(world.place(step.s).ljust(room), Ink.S), look(world.place(step.s2).ljust(room), Ink.S2)
    line = [s, look(f" {step.action.arrow} ", Ink.STRONG), s2, look(f" r {fitted(step.reward, 5):<5}")]
    if step.is_waiting:
        return [*line, look(" waiting for a′", Ink.DIM)]
    line.append(look(f" δ {fitted(step.td_error, 6):<6}"))
    if width - width_of(line) >= 19:
        line.append(
            look(f" {fitted(step.old, 7, 4):>7} {look.either('→', '->')} {fitted(step.new, 7, 4)}", Ink.DIM)
        )
    return line
