"""Sums the trials up."""

import collections
import textwrap

from .mutants import Mutant
from .trials import AGREE, BROKE, BY_CHANCE, CHANGES, DIFFER, NO_PROOF


def line_for(trial):
    return f"{trial.subject.name:42} {trial.group:27} {trial.verdict or ''}".rstrip()


def details_of(trial):
    subject, parts = trial.subject, [trial.report]
    if isinstance(subject, Mutant):
        changed = f"Plain runs differ in: {', '.join(trial.changed) or 'nothing'}."
        parts = [f"{subject.folder / 'new.py'}:{subject.line}", subject.diff(), changed, trial.report]
    return f"{line_for(trial)}\n{textwrap.indent(chr(10).join(parts), '    ')}\n"


def is_failure(trial):
    if isinstance(trial.subject, Mutant):
        return trial.group == CHANGES and trial.verdict in (AGREE, BROKE)
    return trial.verdict != AGREE


def summary(ports, mutants):
    groups = collections.Counter(trial.group for trial in mutants)
    lines = [f"{len(mutants)} mutants:", *(f"{count:6}  {group}" for group, count in groups.most_common())]
    if judged := [trial for trial in mutants if trial.group == CHANGES and trial.verdict]:
        lines.append(f"\n{'':10}{DIFFER:>18}{NO_PROOF:>20}{'survived':>11}{BROKE:>19}")
        for kind in [*sorted({trial.subject.kind for trial in judged}), "all"]:
            got = collections.Counter(each.verdict for each in judged if kind in ("all", each.subject.kind))
            lines.append(f"{kind:10}{got[DIFFER]:18}{got[NO_PROOF]:20}{got[AGREE]:11}{got[BROKE]:19}")
        killed = sum(not is_failure(trial) for trial in judged)
        lines.append(f"\nab killed {killed} of the {len(judged)} mutants that change a result.")
    if ports:
        lines.append(
            f"{sum(trial.verdict == AGREE for trial in ports)} of {len(ports)} unmutated ports agree."
        )
    if refused := [trial.subject.name for trial in ports if is_failure(trial)]:
        lines.append(f"These do not, so their mutants prove nothing: {' '.join(refused)}")
    if alive := [trial for trial in mutants if is_failure(trial) or trial.group == BY_CHANCE]:
        lines += [f"\n{line_for(trial)}\n{trial.subject.diff()}" for trial in alive]
        lines.append(f"\nTo try these again: --mutants {' '.join(trial.subject.name for trial in alive)}")
    return "\n".join(lines)
