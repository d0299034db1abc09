"""`compat-callbacks migrate`."""

import argparse
import difflib
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..dating.options import Asked
from ..errors import BadInputError
from ..old_apis.idioms import last_with_rules
from ..originals.choice import is_wanted
from ..sources.imports import shown
from ..sources.text import split_lines
from . import reporting
from .editing.findings import Finding
from .history import undoing
from .history.ledger import Ledger
from .history.older import Older, at_revision
from .history.stores import repair_around
from .holding_back import ENABLE, hold_back
from .migrate_options import parse
from .migration import migrate
from .native.step import free
from .project.files import Failure, File, load
from .project.programs import imported_with, with_neighbours
from .project.standing import set_contexts
from .project.workers import Workers
from .project.writing import Change, HalfWrittenError, write_all
from .proving.old_side import old_side
from .proving.proof import Proof, prove
from .proving.trial import has_moved, is_plain_python, observe
from .reporting import count, printable, tell

_UNCHANGED = "No file was changed."


def main(argv: Sequence[str]) -> int:
    options = parse(argv)
    try:
        tell(repair_around([*options.paths, *([Path(options.prove.script)] if options.prove else [])]))
        if options.undo or options.accept:
            return _carry_out((undoing.undo if options.undo else undoing.accept)(options.paths))
        return _Migration(options).run()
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


class _Migration:
    """Rewrites the files in memory. `run` then proves, writes and reports."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        with Workers() as workers:
            files, self._failures = load(options.paths, workers)
            if options.prove:
                self._files, self._entry = options.prove.among(files)
            else:
                self._files = with_neighbours(files)
            self._ledger = Ledger(options.paths, self._files)
            if options.prove:
                self._prepare_proof()
            set_contexts(self._files, options.asked)
            self._releases = list(reporting.describe_releases(self._files))
            last = last_with_rules(options.to)
            self._mishaps = migrate(self._files, last, options.asked, workers)
            self._held = hold_back(self._files, last, options.asked, workers)
        self._remarks: list[str] = []
        if options.to == "native" and not self._mishaps:
            freed = free(self._files, options.drop)
            self._files += freed.modules
            self._remarks += freed.remarks
        broken = {found.path for found in self._mishaps}
        self._given = [file for file in self._files if file.is_given and file.path not in broken]
        self._changed = [file for file in self._given if file.is_changed]

    def _prepare_proof(self) -> None:
        from ..ab.judging.differences import check_allowed

        options, entry, files = self._options, self._entry, self._files
        check_allowed(options.allow)
        self._older = (
            at_revision(options.against, entry, files) if options.against else self._ledger.older(entry)
        )
        self._old_side = old_side(entry, files, self._older, options.asked)
        if self._old_side.release.python == 2 and is_wanted(options):
            raise BadInputError(
                "the training on Python 2 cannot be watched, so --original proves no rewrite of it. Prove it "
                "without, and compare `run` with the original by `compat-callbacks ab --original SCRIPT`"
            )
        if _is_still_old(entry, files, self._older, options.asked):
            observe(options.prove, entry, files, options)

    def run(self) -> int:
        options, ledger = self._options, self._ledger
        if options.write and self._mishaps:
            return _give_up(self._failures + self._mishaps)
        proof = (
            prove(options, self._entry, self._files, self._older, self._old_side) if options.prove else None
        )
        proved = {file for file in self._files if proof and file.real in proof.covered}
        written = [file for file in self._changed if options.write and (options.unproved or file in proved)]
        # The run may have missed a late import of a copied module, which must be there all the same.
        needed = imported_with(written, self._files)
        written += [file for file in self._changed if file.is_copy and file in needed and file not in written]
        to_do = {file: self._to_do(file, proof) for file in self._given}
        kept = ledger.findings()
        # What was proved must be what is on disk afterwards.
        if proof and all(file in written for file in proved if file.is_changed):
            ledger.close(proof.covered, self._old_side.unmigrated if options.against else (), options.allow)
        if written:
            ledger.add(options.to, options.asked, set(written), proved, to_do)
        # Before anything is printed, since printing can fail.
        changes = [
            *ledger.changes(),
            *(Change(file.real, file.on_disk, file.new_content) for file in written),
        ]
        if failures := write_all(changes):
            return _give_up(self._failures + failures)

        still_kept = ledger.findings()
        reporting.show(line for file in self._changed for line in _diff(file))
        self._print_notes(proof, still_kept, [pair for pair in kept if pair not in still_kept])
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


def _is_still_old(entry: File, files: Sequence[File], older: Older, asked: Asked) -> bool:
    """Whether the program on disk can be observed. One that was edited since its old text may be a port."""
    if is_plain_python(entry, files, asked):
        return False
    edited = [file for file in imported_with([entry], files) if file.real in older.texts]
    return not edited or (entry.context.release.is_version_1 and not any(map(has_moved, edited)))


def _diff(file: File) -> Iterator[str]:
    before, after = file.document.parts(file.document.text), file.document.parts(file.text)
    for cell in before:
        name = f"{file.path}:cell_{cell}" if cell else str(file.path)
        old, new = ([line.rstrip("\r\n") for line in split_lines(parts[cell])] for parts in (before, after))
        for line in difflib.unified_diff(old, new, name, name, lineterm=""):
            yield "\t".join(map(printable, line.split("\t")))
