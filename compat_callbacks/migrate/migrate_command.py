"""`compat-callbacks migrate`."""

import argparse
import dataclasses
import difflib
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..errors import BadInputError
from ..old_apis.idioms import last_with_rules
from ..sources.imports import shown
from ..sources.text import split_lines
from . import reporting
from .editing.findings import Finding
from .history import undoing
from .history.ledger import Ledger
from .history.stores import repair_around
from .holding_back import ENABLE, hold_back
from .migrate_options import parse
from .migration import migrate
from .native.step import free
from .porting.refusal import RefusedPortError
from .porting.step import Ported, needs_port, note_refusal, port
from .project.files import Failure, File, load
from .project.programs import imported_with, with_neighbours
from .project.standing import set_contexts
from .project.workers import Workers
from .project.writing import Change, HalfWrittenError, write_all
from .proving.proof import Proof, prove_all
from .proving.remedies import Remedies
from .proving.subjects import entries_among, subjects_of
from .proving.trial import observe
from .reporting import count, printable, tell

_UNCHANGED = "No file was changed."


def main(argv: Sequence[str]) -> int:
    options = parse(argv)
    try:
        tell(repair_around([*options.paths, *(Path(trial.script) for trial in options.prove)]))
        if options.undo or options.accept:
            return _carry_out((undoing.undo if options.undo else undoing.accept)(options.paths))
        return _migrate(options)
    except (BadInputError, PermissionError) as error:
        reporting.print_error("migrate", error)
        tell([] if isinstance(error, HalfWrittenError) else [_UNCHANGED])
        return 2


def _carry_out(plan: undoing.Plan) -> int:
    if failures := write_all(plan.changes):
        return _give_up(failures)
    tell(plan.remarks)
    return int(plan.needs_attention)


def _give_up(failures: Sequence[Failure]) -> int:
    reporting.print_failures(failures)
    tell([_UNCHANGED])
    return 2


def _migrate(options: argparse.Namespace) -> int:
    """A program that cannot be ported, or whose port is not proved, goes to `compat` and keeps its graph."""
    try:
        return _Migration(options).run()
    except RefusedPortError as refusal:
        return _Migration(argparse.Namespace(**{**vars(options), "to": "compat"}), refusal).run()


class _Migration:
    """Rewrites the files in memory. `run` then proves, writes and reports."""

    def __init__(self, options: argparse.Namespace, refusal: RefusedPortError | None = None) -> None:
        self._options = options
        with Workers() as workers:
            files, self._failures = load(options.paths, workers)
            self._files, entries = (
                entries_among(options.prove, files) if options.prove else (with_neighbours(files), [])
            )
            self._ledger = Ledger(options.paths, self._files)
            self._subjects = subjects_of(options, entries, self._files, self._ledger) if entries else []
            is_ported = needs_port(options.to, self._subjects, self._files)
            for subject in self._subjects:
                if subject.is_still_old and not ((is_ported or refusal) and subject.old.release.python == 3):
                    observe(subject.trial, subject.entry, self._files, options)
            set_contexts(self._files, options.asked)
            self._releases = list(reporting.describe_releases(self._files))
        self._ported = port(self._subjects, self._files, options) if is_ported else Ported([], [])
        self._as_read = list(self._files)
        self._remedies = Remedies(self._as_read, options)
        self._refusal = refusal
        self._rewrite()

    def _rewrite(self) -> None:
        options, last = self._options, last_with_rules(self._options.to)
        self._files[:] = self._as_read  # the ledger has this list too
        with Workers() as workers:
            self._mishaps = migrate(self._files, last, options.asked, workers, done=self._ported.files)
            self._held = hold_back(self._files, last, options.asked, workers)
        if self._refusal:
            note_refusal(self._refusal, self._files, self._subjects[0].entry)
        self._remarks = list(self._ported.remarks)
        if options.to == "native" and not self._mishaps:
            freed = free(self._files, options.drop, self._remedies.saved_parts)
            self._files += freed.modules
            self._remarks += freed.remarks
        broken = {found.path for found in self._mishaps}
        self._given = [file for file in self._files if file.is_given and file.path not in broken]
        self._changed = [file for file in self._given if file.is_changed]

    def _prove(self) -> Proof:
        proof = prove_all(self._options, self._subjects, self._files, self._remedies.converted)
        # No rule applies to a port.
        return dataclasses.replace(proof, cause=None) if self._ported.files else proof

    def run(self) -> int:
        options, ledger = self._options, self._ledger
        if options.write and self._mishaps:
            return _give_up(self._failures + self._mishaps)
        converted = self._remedies.converted
        proof = self._remedies.proved(self._prove, self._rewrite) if self._subjects else None
        if proof and proof.code and self._ported.files:
            tell(line for part in proof.report for line in part.split("\n"))
            raise RefusedPortError(
                self._subjects[0].entry.real, 1, "its port is not proved. The report above names the cause"
            )
        proved = {file for file in self._files if proof and file.real in proof.covered}
        written = [file for file in self._changed if options.write and (options.unproved or file in proved)]
        # The run may have missed a late import of a copied module, which must be there all the same.
        needed = imported_with(written, self._files)
        written += [file for file in self._changed if file.is_copy and file in needed and file not in written]
        to_do = {file: self._to_do(file, proof) for file in self._given}
        kept = ledger.findings()
        models = converted if options.write and (options.unproved or proved) else {}
        # What was proved must be what is on disk afterwards.
        if proof and models == converted and all(file in written for file in proved if file.is_changed):
            unmigrated = [path for each in self._subjects if options.against for path in each.old.unmigrated]
            ledger.close(proof.covered, unmigrated, options.allow)
        if written:
            ledger.add(options.to, options.asked, set(written), proved, to_do)
        # Before anything is printed, since printing can fail.
        changes = [
            *ledger.changes(),
            *(Change(file.real, file.on_disk, file.new_content) for file in written),
            *(Change(path, None, content) for path, content in models.items()),
        ]
        if failures := write_all(changes):
            return _give_up(self._failures + failures)

        still_kept = ledger.findings()
        reporting.show(line for file in self._changed for line in _diff(file))
        self._print_notes(proof, still_kept, [pair for pair in kept if pair not in still_kept])
        tell(
            f"{'Wrote' if models else 'Would write'} the converted model {shown(path)}." for path in converted
        )
        unproved = ledger.unproved()
        tell(reporting.describe_unproved(path, step) for path, step in unproved.items())
        for store in ledger.stores_that_git_ignores if written else ():
            tell([f"git ignores {shown(store)}. Add it with `git add -f`, or a clone will not know of this."])
        left = sum(len(file.findings) for file in self._given) + len(still_kept)
        findings = [*still_kept, *filter(None, to_do.values())]
        passed_over = [file for file in self._changed if proved and file not in proved]
        tell(
            [
                self._summary(written, left, proof),
                self._verdict(proof, written, passed_over, bool(unproved), bool(findings)),
            ]
        )
        is_refused = options.write and not proof and self._changed and not written
        still_open = [*unproved, *passed_over, *findings]
        code = reporting.exit_code(still_open, self._failures + self._mishaps)
        return max(code, proof.code if proof else 2 if is_refused else 0)

    def _to_do(self, file: File, proof: Proof | None) -> list[Finding]:
        """A proof settles the findings that the user allows, and those that `enable()` deals with."""
        if not proof or proof.code:
            return file.findings
        is_enabled = bool(self._held) and self._options.to == "compat"
        return [
            found
            for found in file.findings
            if found.idiom.name not in self._options.allow and not (is_enabled and found.holds_back("compat"))
        ]

    def _print_notes(
        self, proof: Proof | None, kept: list[tuple[File, Finding]], closed: list[tuple[File, Finding]]
    ) -> None:
        tell(line for part in (proof.report if proof else ()) for line in part.split("\n"))
        tell(reporting.describe(found, marks_manual=False) for found in reporting.locate(self._given, kept))
        for found in reporting.locate([], closed) if proof and not proof.code else ():
            place = reporting.where(found.path, found.place)
            tell([f"{place}: {found.finding.idiom.name} is settled by this proof."])
        tell(f"{file.path}: stays old behind `{ENABLE}()`, for those lines." for file in self._held)
        tell([*self._releases, *self._remarks])
        reporting.print_failures(self._failures + self._mishaps)

    def _summary(self, written: Sequence[File], left: int, proof: Proof | None) -> str:
        files = count(len(self._given), "file")
        if written or (self._options.write and not self._changed):
            summary = f"Rewrote {len(written)} of {files}."
        else:
            summary = f"Would rewrite {len(self._changed)} of {files}"
            can_write = self._changed and proof and not proof.code and not self._options.write
            summary += "; add --write to do so." if can_write else "."
        if left:
            summary += f" {count(left, 'finding')} left to do by hand"
            summary += ", by the new line numbers." if self._changed else "."
        return summary

    def _verdict(
        self,
        proof: Proof | None,
        written: Sequence[File],
        passed_over: Sequence[File],
        has_drafts: bool,
        has_findings: bool,
    ) -> str:
        options = self._options
        is_refused = options.write and self._changed and not written
        draft = "For a draft to edit by hand, add --unproved."
        if options.drop:
            draft = "To take what --drop changes, add --unproved, and then run `migrate --accept`."
        if not proof:
            flags = ["--write"] if self._changed and not written else []
            drops = [word for part in options.drop if not written for word in ("--drop", part)]
            command = reporting.proving_command(options, self._files, options.to, *drops, *flags)
            if is_refused:
                return f"{_UNCHANGED} {draft} To write with a proof, run: {command}"
            return f"This is unproved. To prove it{' and write it' * bool(flags)}, run: {command}"
        if passed_over:
            names = ", ".join(str(file.path) for file in passed_over)
            fate = "unproved" if options.unproved or not options.write else "unproved and not written"
            return f"{proof.verdict} Not run by it, so {fate}: {names}."
        if proof.code:
            return f"{proof.verdict} {_UNCHANGED} {draft}" if is_refused else proof.verdict
        if has_drafts:
            return f"{proof.verdict} That leaves the files above unproved."
        return (
            proof.verdict
            + " The run may not have reached the findings: see to them, or --allow them." * has_findings
        )


def _diff(file: File) -> Iterator[str]:
    before, after = file.document.parts(file.document.text), file.document.parts(file.text)
    for cell in before:
        name = f"{file.path}:cell_{cell}" if cell else str(file.path)
        old, new = ([line.rstrip("\r\n") for line in split_lines(parts[cell])] for parts in (before, after))
        for line in difflib.unified_diff(old, new, name, name, lineterm=""):
            yield "\t".join(map(printable, line.split("\t")))
