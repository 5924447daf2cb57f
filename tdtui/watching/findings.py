"""Puts what is known about a learner into the words of a verdict."""

import re
from dataclasses import dataclass
from pathlib import Path

from tdtui.algorithms.catalogue import ALGORITHMS
from tdtui.errors import printable
from tdtui.quantities import counted
from tdtui.session.verdict import Finding, Level, Mark, Part, Summary, Verdict
from tdtui.watching.crashes import crash_place, crash_text
from tdtui.watching.diagnosis.causes import ACTION_NOT_ADVANCED, Cause
from tdtui.watching.diagnosis.judgement import Judgement
from tdtui.watching.diagnosis.learner import Learner
from tdtui.watching.intake.program import Program, Told
from tdtui.watching.notebook import place_in_notebook
from tdtui.watching.result import Result

Place = tuple[str, int]
NOT_JUDGED = "Not judged until the updates are right."


def worded(text: str, place: Place | None, program: Program) -> str:
    """With `{line}` and `{Line}` filled in."""
    words = "your update"
    if place and place[1]:
        file, line = place
        words = f"line {line}"
        if file.lower().endswith(".ipynb"):
            words = place_in_notebook(program.sources[file], line)
        elif program.path and file != program.path:
            words += f" of {printable(Path(file).name)}"
    return re.sub(
        r"\{([Ll])ine\}", lambda found: words[0].upper() + words[1:] if found[1] == "L" else words, text
    )


def nothing_seen(name: str, why: str, told: Told, steps: int, level: Level = Level.NOTE) -> Verdict:
    """The verdict on a program of which no update was seen."""
    findings = (Finding(name, Part.UPDATES, level, why),)
    return Verdict(told.algorithm, None, None, steps, 0, 0, findings, dict.fromkeys(Part, Summary(Mark.OPEN)))


@dataclass(frozen=True)
class Findings:
    learner: Learner
    others: list[Learner]
    program: Program

    def _finding(
        self, cause: Cause, part: Part, is_mistake: bool, step: int | None = None, place: Place | None = None
    ) -> Finding:
        level = Level.MISTAKE if is_mistake else Level.NOTE
        file, line = place if place and place[1] else (None, None)
        return Finding(cause.id, part, level, worded(cause.text, place, self.program), step, file, line)

    def _place(self, step: int | None, is_about_ahead: bool) -> Place:
        """Of the statement that made this step's update, or else of the usual one."""
        evidence = self.learner.evidence
        site = evidence.site
        for chunk in evidence.chunks:
            if step and chunk.first < step <= chunk.first + len(chunk):
                site = evidence.sites.get(int(chunk.site[step - 1 - chunk.first]), site)
        if is_about_ahead and 0 < site.ahead_at < site.first:
            return site.file, site.ahead_at
        return site.file, site.first

    def _about_updates(self, cause: Cause, is_mistake: bool, step: int | None) -> Finding:
        return self._finding(cause, Part.UPDATES, is_mistake, step, self._place(step, cause.is_about_ahead))

    def _also(self, learner: Learner, judgement: Judgement) -> Finding | None:
        site = learner.evidence.site
        where = "Other runs of {line} are" if learner is self.learner else "Another learner, in {line}, is"
        if judgement.found and judgement.checked:
            text = f"{where} {ALGORITHMS[judgement.found].label}, and right. To see that, give -a {judgement.found}."
        elif judgement.mistake and learner is not self.learner:
            text = f"{where} not right. To see why, give another -a, or --table."
        elif judgement.mistake:
            text = f"{where} not right. {judgement.mistake.text}"
        else:
            return None
        is_same = judgement.found == self.learner.main.found and judgement.found
        return (
            None
            if is_same
            else self._finding(
                Cause("other-learner", text), Part.UPDATES, False, None, (site.file, site.first)
            )
        )

    def updates(self) -> list[Finding]:
        learner, main = self.learner, self.learner.main
        if learner.has_wrong_table:
            label, name = ALGORITHMS[learner.told.algorithm or ""].label, learner.evidence.name
            has, needs = "each state", "each state and action"
            if learner.evidence.layout.learns_q:
                has, needs = needs, has
            text = f"`{name}` in {{line}} has a value for {has}, and {label} needs one for {needs}. Check -a."
            return [self._about_updates(Cause("wrong-table", text), True, None)]
        if wrong := learner.wrong_entries:
            return [
                self._about_updates(wrong.cause, True, learner.evidence.number(int(wrong.steps.argmax())))
            ]
        found = [self._about_updates(main.mistake, True, main.step)] if main.mistake else []
        found += [
            self._about_updates(cause, False, step)
            for cause, step in main.notes.items()
            if not (main.mistake and cause.id == "legal-actions")
        ]
        others = (
            self._also(each, other)
            for each in (learner, *self.others)
            for other in each.judgements
            if other is not main
        )
        return found + list(dict.fromkeys(filter(None, others)))[:3]

    def behaviour(self, is_mid_episode: bool) -> list[Finding]:
        evidence = self.learner.evidence
        found = [
            self._finding(
                cause, Part.BEHAVIOUR, is_mistake, None if index is None else evidence.number(index), place
            )
            for cause, is_mistake, index, place in self.learner.remarks
        ]
        if self.program.crash:
            # After the learning, it is most often a plot that can't be drawn here.
            is_mistake = is_mid_episode and self.program.crash["kind"] != "EOFError"
            cause = Cause("crashed", crash_text(self.program))
            found.append(self._finding(cause, Part.BEHAVIOUR, is_mistake, None, crash_place(self.program)))
        return found

    def _of_updates(self) -> Summary:
        learner, main = self.learner, self.learner.main
        if learner.wrong_entries:
            return Summary(
                Mark.BAD,
                f"That is so on {int(learner.wrong_entries.steps.sum()):,} of "
                f"{counted(learner.evidence.steps, 'step')}.",
            )
        if main.mistake and not learner.has_wrong_table:
            return Summary(
                Mark.BAD, f"It changes the result of {main.wrong:,} of {counted(main.checked, 'update')}."
            )
        if not main.checked or learner.has_wrong_table:
            return Summary(Mark.OPEN)
        rule = ALGORITHMS[main.algorithm].label if main.algorithm else "both SARSA and Q-learning"
        count = "The one update is" if main.checked == 1 else f"All {main.checked:,} updates are"
        return Summary(Mark.GOOD, f"{count} right for {rule}.")

    def _of_behaviour(self) -> Summary:
        behaviour, rate = self.learner.behaviour, self.learner.behaviour.exploring()
        if not self.learner.evidence.layout.learns_q:
            return Summary(Mark.GOOD, "It follows a policy of its own, which V doesn't change.")
        if any(remark.is_mistake for remark in self.learner.remarks):
            return Summary(Mark.BAD)
        if rate is None:
            said = "Too few choices so far to tell how it chooses."
        elif rate > 0.93:
            said = "It chooses at random."
        elif rate < 0.005:
            said = "It is nearly always greedy."
        else:
            said = f"It explores on about {max(rate, 0.01):.0%} of its steps."
        if behaviour.breaks_ties_at_random:
            said += " Ties break at random."
        return Summary(Mark.OPEN if rate is None else Mark.GOOD, said)

    def verdict(
        self, result: Result | None, more: list[Finding], with_odds: bool, is_mid_episode: bool
    ) -> Verdict:
        """`more` are findings about the watching itself. Without a `result`, that part is left open."""
        learner, main = self.learner, self.learner.main
        updates = self.updates()
        named = {finding.id for finding in updates}
        # Where the wrong entries are updated, or the steps may be misread, choices can't be held against the table.
        is_moot = bool(learner.wrong_entries or named & {ACTION_NOT_ADVANCED.id, "unmatched"})
        behaviour = [each for each in self.behaviour(is_mid_episode) if each.id == "crashed" or not is_moot]
        findings = [*updates, *behaviour, *more]
        if result and not any(finding.level is Level.MISTAKE for finding in findings):
            findings += [self._finding(cause, Part.RESULT, False) for cause in result.notes(with_odds)]
        summaries = {
            Part.UPDATES: self._of_updates(),
            Part.BEHAVIOUR: Summary(Mark.OPEN, NOT_JUDGED) if is_moot else self._of_behaviour(),
            Part.RESULT: result.summary() if result else Summary(Mark.OPEN),
        }
        wrong = int(learner.wrong_entries.steps.sum()) if learner.wrong_entries else main.wrong
        algorithm = learner.told.algorithm or main.algorithm
        return Verdict(
            algorithm,
            main.alpha,
            main.gamma,
            learner.evidence.steps,
            main.checked,
            wrong,
            tuple(findings),
            summaries,
        )
