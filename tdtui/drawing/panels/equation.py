"""The update's formula, and under it the same formula with one step's numbers."""

from typing import NamedTuple

from tdtui.drawing.lines import Line, width_of
from tdtui.drawing.palette import Foreground
from tdtui.drawing.theme import Theme
from tdtui.number_format import formatted, signed
from tdtui.runs.step import Return, Spread, Step
from tdtui.session.view_state import Phase
from tdtui.session.wording.formula import Symbols, symbols_of
from tdtui.settings import Settings

# The terms from here to the third last make up the target.
_TARGET_FROM = 6


class Term(NamedTuple):
    symbol: str
    number: str
    foreground: Foreground

    @property
    def width(self) -> int:
        return max(len(self.symbol), len(self.number))


def _terms(symbols: Symbols, numbers: dict[str, str], theme: Theme) -> list[Term]:
    def term(symbol: str, name: str, foreground: Foreground = Foreground.TEXT, bracket: bool = False) -> Term:
        text = numbers.get(name, "?" if numbers else "")
        return Term(
            theme.spelt(symbol),
            theme.spelt(f"({text})" if bracket and text.startswith("-") else text),
            foreground,
        )

    def sign(text: str) -> Term:
        return Term(theme.spelt(text), theme.spelt(text), Foreground.DIM)

    times = sign(theme.either(" · ", " * "))
    ahead = [
        sign(" + "),
        term(symbols.discount, "discount"),
        times,
        term(symbols.ahead, "ahead", Foreground.S2, True),
    ]
    return [
        *(
            term(symbols.entry, "new", Foreground.S),
            sign(theme.either(" ← ", " = ")),
            term(symbols.entry, "old", Foreground.S),
        ),
        *(sign(" + "), term(symbols.rate, "rate"), sign(" [ "), term(symbols.reward, "reward")),
        *(ahead if symbols.ahead else []),
        *(sign(" − "), term(symbols.entry, "old", Foreground.S, True), sign(" ]")),
    ]


def bare_rule(settings: Settings, theme: Theme) -> Line:
    return [theme(term.symbol, term.foreground) for term in _terms(symbols_of(settings), {}, theme)]


def _filled_in(settings: Settings, step: Step, phase: Phase, digits: int, theme: Theme) -> list[Term]:
    detail = step.detail
    numbers = {"old": step.old, "rate": step.alpha, "discount": step.gamma, "reward": step.reward}
    numbers |= {"ahead": step.ahead, "new": step.new}
    if isinstance(detail, Return):
        numbers |= {"reward": detail.gathered, "discount": detail.discount}
    shown = {name: formatted(value, digits) for name, value in numbers.items()}
    if isinstance(detail, Spread):
        shown["rate"] += f"{theme.either('·', '*')}{formatted(detail.trace, 3)}"
    for name, known_from in (("reward", Phase.MOVE), ("ahead", Phase.TARGET), ("new", Phase.UPDATE)):
        if phase < known_from:
            del shown[name]
    return _terms(symbols_of(settings, step), shown, theme)


def is_negligible(step: Step) -> bool:
    """Whether δ is too small to show in the digits of the value."""
    return 0 < abs(step.td_error) < 1e-5 * abs(step.old)


def draw_equation(
    settings: Settings,
    step: Step,
    phase: Phase,
    width: int,
    height: int,
    theme: Theme,
    has_details: bool = True,
) -> list[Line]:
    # Enough digits to show that the value moved, if there is room for them.
    moved = (
        n for n in range(4, 7) if phase is Phase.UPDATE and formatted(step.old, n) != formatted(step.new, n)
    )
    for digits in range(next(moved, 4), 2, -1):
        terms = _filled_in(settings, step, phase, digits, theme)
        if sum(term.width for term in terms) + (digits + 14 if height < 3 else 0) <= width:
            break
    else:
        terms = [Term(term.symbol.strip(), term.number.strip(), term.foreground) for term in terms]
    symbols = [theme(term.symbol.center(term.width), term.foreground) for term in terms]
    numbers = [
        theme(term.number.center(term.width), term.foreground, bold=term is terms[0]) for term in terms
    ]
    if phase < Phase.TARGET:
        return [symbols, numbers]

    target = f"target {formatted(step.target, digits)}"
    td_error = theme(f"δ = {signed(step.td_error) if phase is Phase.UPDATE else '?'}", Foreground.STRONG)
    if phase is Phase.UPDATE and is_negligible(step) and not has_details:
        td_error = theme("δ ≈ 0", Foreground.DIM)
    if height < 3:
        return [[*symbols, theme("  " + target)], [*numbers, theme("  "), td_error]]
    indent, span = (
        sum(term.width for term in part) for part in (terms[:_TARGET_FROM], terms[_TARGET_FROM:-3])
    )
    left, _, right = f" {target} ".center(span - 2, "─").partition(target)
    indent -= max(len(target) + 4 - span, 0) // 2
    brace = [
        theme(" " * indent + "╰" + left, Foreground.DIM),
        theme(target),
        theme(right + "╯  ", Foreground.DIM),
        td_error,
    ]
    if phase is Phase.TARGET:
        return [symbols, numbers, brace]
    arrow, entry = theme.either("→", "->"), terms[0].symbol
    change = [
        theme(f"{formatted(step.old, digits)} {arrow} "),
        theme(formatted(step.new, digits), Foreground.S, bold=True),
    ]
    if width_of(brace) + width_of(change) + 2 <= width:
        return [symbols, numbers, [*brace, theme(", ", Foreground.DIM), *change]]
    if height < 6 or width_of(brace) > width:
        return [
            symbols,
            numbers,
            [theme(target + ", "), td_error, theme(f", {entry} ", Foreground.DIM), *change],
        ]
    return [symbols, numbers, brace, [theme(f"{entry} goes ", Foreground.DIM), *change]]
