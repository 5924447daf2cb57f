"""The message of a wrong update."""

from collections.abc import Callable
from typing import Any, NamedTuple

from tdtui.number_format import formatted
from tdtui.quantities import counted
from tdtui.session.wording.formula import rule_text
from tdtui.settings import Settings
from tdtui.watching.matching import Finding
from tdtui.watching.table import Key


class Names(NamedTuple):
    state: Callable[[Any], str]
    action: Callable[[int], str]


def report(finding: Finding, right: int, names: Names) -> str:
    seen, problem = finding.seen, finding.problem
    update, learns_q = problem.answers()[0], problem.algorithm.learns_q

    def entry(key: Key) -> str:
        return f"Q[{key[0]}, {key[1]}]" if learns_q else f"V[{key[0]}]"

    def n(value: float) -> str:
        return f"({formatted(value, 8)})" if value < 0 else formatted(value, 8)

    transition = f"s = {names.state(seen.s)}, a = {names.action(seen.a)}, "
    transition += f"r = {formatted(seen.reward, 8)}, s′ = {names.state(seen.s2)}"
    if seen.terminated:
        transition += ", terminated"
    elif problem.algorithm.needs_next_action and seen.a2 is not None:
        transition += f", then a′ = {names.action(seen.a2)}"
    table = (
        f"{'Q(s′,·)' if learns_q else 'V(s′)'} = {', '.join(formatted(value, 8) for value in problem.row)}"
    )
    td_error = f"{n(seen.reward)} + {n(problem.gamma)} × {n(update.ahead)} − {n(update.old)}"
    sum_ = f"{n(update.old)} + {n(problem.alpha)} × [{td_error}]"
    theirs = [
        f"{entry(key)} went from {formatted(old, 8)} to {formatted(new, 8)}"
        for key, (old, new) in list(finding.changed.items())[:4]
    ]
    causes = finding.causes or ["none of the usual ones. Check that α and γ are those given to CheckedEnv"]
    lines = [
        f"step {seen.number:,}, in episode {seen.episode.number:,}, is not {problem.algorithm.label}'s update. "
        f"{counted(min(right, seen.number - 1), 'update')} before it passed.",
        f"  transition    {transition}",
        f"  table         {table}",
        f"  rule          {rule_text(Settings(problem.algorithm.name))}",
        f"  expected      {entry(finding.key)} = {sum_} = {formatted(update.new, 8)}",
        f"  yours         {'; '.join(theirs) or f'{entry(finding.key)} stayed at {formatted(update.old, 8)}'}",
    ]
    if finding.earlier:
        lines.append(
            f"  earlier       step {finding.earlier} changed nothing either, and passed as evaluation"
        )
    lines.append(f"  likely cause  {causes[0]}")
    return "\n".join([*lines, *(f"  or            {cause}" for cause in causes[1:])])
