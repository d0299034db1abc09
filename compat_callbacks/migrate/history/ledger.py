"""What is still unproved in a project, and how a write or a proof changes that."""

import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from ...dating.options import Asked
from ...old_apis.idioms import IDIOMS, Step, last_with_rules
from ...sources.text import split_lines
from ..editing.findings import Finding
from ..project.files import File
from ..project.programs import imported_with, programs_of
from ..project.writing import HIDDEN_NAME, Change, content_of
from . import git
from .older import Older, kept_with_the_project, old_digests, snapshot
from .records import KeptFinding, Open, Record, State
from .stores import Stores, has_digest

_IMPORTS_BY_NAME = {"importlib", "import_module", "__import__", "imp", "pkgutil", "pydoc", "runpy"}


class Ledger:
    def __init__(self, paths: Sequence[Path], files: Sequence[File]) -> None:
        self._paths, self._files = {Path(os.path.realpath(path)) for path in paths}, files
        self._by_path = {file.real: file for file in files}
        self._stores = Stores([*paths, *self._by_path])
        given = [file for file in files if file.is_given]
        self._imported = (
            {file.real for file in imported_with(given, files)} if self._stores.records else set()
        )
        self._as_found = list(self._open())

    def _open(self) -> Iterator[tuple[Record, Path, Open]]:
        """But for what the user has taken back in another way, such as with git."""
        for record in (record for record in self._stores.records if record.open):
            back = {
                path
                for path, (before, _) in record.rewritten.items()
                for name in (before, record.old.get(path, before))
                if record.stored and has_digest(content_of(path) or b"", name)
            }
            if back != record.rewritten.keys():
                yield from ((record, path, found) for path, found in record.open.items() if path not in back)

    def _concerns(self, path: Path) -> bool:
        return path in self._imported or not self._paths.isdisjoint([path, *path.parents])

    def unproved(self) -> dict[Path, Step]:
        """The files that were written without a proof, with the step that they were taken to."""
        return {
            path: record.step
            for record, path, found in self._open()
            if found.state == "unproved" and self._concerns(path)
        }

    def findings(self) -> list[tuple[File, Finding]]:
        """The findings of earlier writes that the files' present text no longer shows."""
        found: list[tuple[File, Finding]] = []
        for record, path, still in self._open():
            if not (file := self._by_path.get(path)) or not file.text or not self._concerns(path):
                continue
            steps = [each.step for each in self._stores.records if path in each.rewritten] or [record.step]
            known = [*file.findings, *(finding for other, finding in found if other is file)]
            # The text always shows those of the last step, which finds them anew.
            for finding in (_restored(kept, file) for kept in still.findings if kept.step != "native"):
                twins = [
                    each for each in known if (each.idiom, each.message) == (finding.idiom, finding.message)
                ]
                if twins:
                    known.remove(min(twins, key=lambda each: abs(each.line - finding.line)))
                elif finding.matters_at(last_with_rules(steps[-1])):
                    found.append((file, finding))
        return found

    def older(self, entry: File) -> Older:
        program = imported_with([entry], self._files)
        return kept_with_the_project(self._stores, self._behind(program), entry, program)

    def _behind(self, program: Collection[File]) -> list[Record]:
        """The writes whose old text these files must be compared with, the oldest first."""
        paths = {file.real for file in program}
        may_import_more = any(file.survey.words & _IMPORTS_BY_NAME for file in program)
        records = [
            record
            for record, path, found in self._as_found
            if path in paths
            or (self._concerns(path) and (may_import_more or not path.exists()) and found.state != "findings")
        ]
        return list(dict.fromkeys(records))

    def close(
        self, covered: Mapping[Path, bytes], trusted: Collection[Path], allowed: Collection[str]
    ) -> None:
        """After a proof. `covered` has the text that the old side had, for each file that the proof covers.

        That must be the text that was kept, unless the file is `trusted` to have been no less old there.
        The run may not have reached a finding, so one stays unless it is `allowed`, or something was edited.
        """
        for record in self._stores.records:
            is_edited = any(self._is_edited(path, record) for path in record.old.keys() & covered.keys())
            for path in record.open.keys() & covered.keys():
                if path in trusted or has_digest(covered[path], record.old[path]):
                    still = record.open.pop(path)
                    left = tuple(kept for kept in still.findings if kept.idiom not in allowed)
                    if left and not is_edited:
                        record.open[path] = Open("findings", left)

    def _is_edited(self, path: Path, since: Record) -> bool:
        """By anyone but `migrate`."""
        expected = since.old[path]
        for record in self._stores.records:
            if path in record.rewritten and (record is since or record.rewritten[path][0] == expected):
                expected = record.rewritten[path][1]
        return not has_digest(content_of(path) or b"", expected)

    def add(
        self,
        step: Step,
        asked: Asked,
        written: set[File],
        proved: Collection[File],
        findings: Mapping[File, Sequence[Finding]],
    ) -> None:
        """Record a write, with the findings that it leaves."""
        programs = [
            program.files for program in programs_of(self._files) if written.intersection(program.files)
        ]
        together = {file for program in programs for file in program}
        earlier = self._behind(together)
        number = max([time.time_ns() // 1000, *(record.number + 1 for record in self._stores.records)])
        drafts = [record for record, _, found in self._as_found if found.state == "unproved"]
        folders = [path for path in self._paths if path.is_dir()]
        record = Record(
            Path(
                os.path.commonpath([*folders, *(f.real.parent for f in self._files if f.is_given)]),
                HIDDEN_NAME,
            ),
            number,
            min((record.series for record in earlier if record in drafts), default=number),
            step,
            asked.after(*(record.asked for record in earlier)),
        )
        keep = self._stores.keep
        record.rewritten = {
            file.real: (keep(file.content), keep(file.new_content)) for file in self._files if file in written
        }
        for file in self._files:
            state: State
            if file in written and file not in proved:
                state = "unproved"
            elif findings.get(file) and (file in written or not file.is_changed):
                state = "findings"
            elif file not in proved and proved and _may_wait(file, together):
                state = "waiting"
            else:
                continue
            left = () if state == "waiting" else findings.get(file, ())
            record.open[file.real] = Open(state, tuple(_kept(finding, file) for finding in left))
        if record.open:
            record.old = {path: keep(content) for path, content in snapshot(self._files).items()}
            record.old |= {path: name for path, (name, _) in old_digests(earlier).items()}
        self._stores.records.append(record)

    def changes(self) -> list[Change]:
        return self._stores.changes()

    @property
    def stores_that_git_ignores(self) -> list[Path]:
        stores = {record.store for record, _, found in self._open() if found.state == "unproved"}
        return sorted(store for store in stores if git.ignored([store], store.parent))


def _may_wait(file: File, together: Collection[File]) -> bool:
    """Whether a later proof of this file may need the others' old text."""
    return file.is_changed or (file in together and not file.is_given and file.survey.uses_frameworks)


def _line_digest(line: str) -> str:
    return git.digest(line.strip().encode(errors="backslashreplace"))


def _kept(finding: Finding, file: File) -> KeptFinding:
    code = _line_digest("".join(split_lines(file.text)[finding.line - 1 : finding.line]))
    return KeptFinding(
        finding.idiom.name, finding.message, finding.step, finding.last_step, finding.line, code
    )


def _restored(kept: KeptFinding, file: File) -> Finding:
    lines = split_lines(file.text)
    same = [number for number, line in enumerate(lines, start=1) if _line_digest(line) == kept.code]
    line = min(same, key=lambda number: abs(number - kept.line), default=max(1, min(kept.line, len(lines))))
    return Finding(IDIOMS[kept.idiom], line, kept.message, step=kept.step, last_step=kept.last_step)
