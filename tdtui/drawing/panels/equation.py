"""The update's formula, and under it the same formula with one step's numbers."""

from typing import NamedTuple

from tdtui.drawing.lines import Line, width_of
from tdtui.drawing.theme import Ink, Look
from tdtui.number_format import figure, signed
from tdtui.runs.step import Step
from tdtui.session.reveal import Phase
from tdtui.session.wording.formula import Symbols, symbols_of
from tdtui.settings import Algorithm, Settings

# The terms from here to the third last make up the target.
_TARGET_FROM = 6


class Term(NamedTuple):
    symbol: str
    number: str
    ink: Ink

    @property
    def width(self) -> int:
        return max(len(self.symbol), len(self.number))


def _terms(symbols: Symbols, numbers: dict[str, str], look: Look) -> list[Term]:
    def term(symbol: str, name: str, ink: Ink = Ink.TEXT, bracket: bool = False) -> Term:
        text = numbers.get(name, "?" * bool(numbers))
        return Term(
            look.spelt(symbol), look.spelt(f"({text})" if bracket and text.startswith("-") else text), ink
        )

    def sign(text: str) -> Term:
        return Term(look.spelt(text), look.spelt(text), Ink.DIM)

    times = sign(look.either(" · ", " * "))
    ahead = [
        sign(" + "),
        term(symbols.discount, "discount"),
        times,
        term(symbols.ahead, "ahead", Ink.S2, True),
    ]
    return [
        *(
            term(symbols.entry, "new", Ink.S),
            sign(look.either(" ← ", " = ")),
            term(symbols.entry, "old", Ink.S),
        ),
        *(sign(" + "), term(symbols.rate, "rate"), sign(" [ "), term(symbols.reward, "reward")),
        *(ahead if symbols.ahead else []),
        *(sign(" − "), term(symbols.entry, "old", Ink.S, True), sign(" ]")),
    ]


def bare_rule(settings: Settings, look: Look) -> Line:
    return [look(term.symbol, term.ink) for term in _terms(symbols_of(settings), {}, look)]


def _filled_in(settings: Settings, step: Step, phase: Phase, digits: int, look: Look) -> list[Term]:
    detail = step.detail
    numbers = {"old": step.old, "rate": step.alpha, "discount": step.gamma, "reward": step.reward}
    numbers |= {"ahead": step.ahead, "new": step.new}
    symbols = symbols_of(settings)
    if detail and settings.algorithm is Algorithm.DOUBLE_Q:
        symbols = symbols_of(settings, table=int(detail.weight))
    elif detail and (settings.algorithm is Algorithm.MONTE_CARLO or settings.n_step > 1):
        symbols = symbols_of(settings, span=detail.span, is_cut_short=step.truncated)
        numbers |= {"reward": detail.gathered, "discount": detail.weight}
    shown = {name: figure(value, digits) for name, value in numbers.items()}
    if detail and settings.lambda_:
        shown["rate"] += f"{look.either('·', '*')}{figure(detail.weight, 3)}"
    for name, known_from in (("reward", Phase.MOVE), ("ahead", Phase.TARGET), ("new", Phase.UPDATE)):
        if phase < known_from:
            del shown[name]
    return _terms(symbols, shown, look)


def draw_equation(
    settings: Settings, step: Step, phase: Phase, width: int, height: int, look: Look
) -> list[Line]:
    # Enough digits to show that the value moved, if there is room for them.
    moved = (n for n in range(4, 7) if phase is Phase.UPDATE and figure(step.old, n) != figure(step.new, n))
    for digits in range(next(moved, 4), 2, -1):
        terms = _filled_in(settings, step, phase, digits, look)
        if sum(term.width for term in terms) + (digits + 14) * (height < 3) <= width:
            break
    else:
        terms = [Term(term.symbol.strip(), term.number.strip(), term.ink) for term in terms]
    symbols = [look(term.symbol.center(term.width), term.ink) for term in terms]
    numbers = [look(term.number.center(term.width), term.ink, bold=term is terms[0]) for term in terms]
    if phase < Phase.TARGET:
        return [symbols, numbers]

    target = f"target {figure(step.target, digits)}"
    td_error = look(f"δ = {signed(step.td_error) if phase is Phase.UPDATE else '?'}", Ink.STRONG)
    if height < 3:
        return [[*symbols, look("  " + target)], [*numbers, look("  "), td_error]]
    indent, span = (
        sum(term.width for term in part) for part in (terms[:_TARGET_FROM], terms[_TARGET_FROM:-3])
    )
    left, _, right = f" {target} ".center(span - 2, "─").partition(target)
    indent -= max(len(target) + 4 - span, 0) // 2
    brace = [look(" " * indent + "╰" + left, Ink.DIM), look(target), look(right + "╯  ", Ink.DIM), td_error]
    if phase is Phase.TARGET:
        return [symbols, numbers, brace]
    arrow, entry = look.either("→", "->"), terms[0].symbol
    change = [look(f"{figure(step.old, digits)} {arrow} "), look(figure(step.new, digits), Ink.S, bold=True)]
    if width_of(brace) + width_of(change) + 2 <= width:
        return [symbols, numbers, [*brace, look(", ", Ink.DIM), *change]]
    if height < 6 or width_of(brace) > width:
        return [symbols, numbers, [look(target + ", "), td_error, look(f", {entry} ", Ink.DIM), *change]]
    return [symbols, numbers, brace, [look(f"{entry} goes ", Ink.DIM), *change]]
