"""Takes a project from Keras 3 with this package to Keras 3 alone."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from ...dating.release import KERAS_3
from ...errors import BadInputError
from ...old_apis import idioms
from ...old_apis.tensorflow_names import GRAPH_SWITCHES
from ...sources.imports import shown
from ...sources.python2.syntax import readable
from ..editing.findings import Finding
from ..editing.rewrite import Rewriter
from ..migration import orphaned_imports
from ..project.files import File
from ..project.programs import imported_with, programs_of
from ..project.survey import survey
from ..source.script import Script
from . import dropping, stock_callback, uses, v1_names
from .copies import HELPERS, PARTS, Kind, fill, kind_of, module_for, way_to
from .copying.sources import OURS, Place
from .importing import Importing, Target
from .leftovers import holds_program, leftovers


@dataclass(frozen=True)
class Freed:
    modules: list[File]  # of copied parts, where they are not among the files yet
    remarks: list[str]


def free(files: Sequence[File], dropped: Collection[str] = (), saved: Collection[Place] = ()) -> Freed:
    """Rewrite the `text` of the given files, which are at `keras3`, and add to their `findings`.

    `saved` has the parts of models that are not on disk yet.
    """
    dropping.check_names(dropped)
    return _Project(files, saved).free(dropped)


class _Project:
    def __init__(self, files: Sequence[File], saved: Collection[Place]) -> None:
        self._files, self._saved = files, saved
        self._scripts: dict[File, Script] = {}
        for file in (file for file in files if not file.is_copy):
            self._take(file, file.text)
        # The names under which scripts import each kind.
        copies = [file.real.stem for file in files if file.is_copy]
        self._homes = {
            kind: {kind.package, *(name for name in copies if name.startswith(kind.name))}
            for kind in (PARTS, HELPERS)
        }
        holding = {file for file, script in self._scripts.items() if holds_program(script)}
        programs = (each.files for each in programs_of(files) if holding.intersection(each.files))
        self._held = {file for program in programs for file in program}
        self._moving = [file for file in self._scripts if file.is_given and file not in self._held]

    def free(self, dropped: Collection[str]) -> Freed:
        remarks = self._take_todays(dropped)
        modules = {kind: found for kind in (PARTS, HELPERS) if (found := self._filled(kind))}
        for file in self._moving:
            targets = {
                kind: Target(module.real.stem, way_to(module, file, self._files))
                for kind, module in modules.items()
            }
            changes = Importing(self._scripts[file], targets, file.path.suffix == ".ipynb").edits()
            # What cannot be edited stays, and is then found as a leftover.
            self._apply(file, [Finding(idioms.NOT_NATIVE, 1, "", tuple(changes))])
        self._report_leftovers()
        return Freed([module for module in modules.values() if module not in self._files], remarks)

    def _take_todays(self, dropped: Collection[str]) -> list[str]:
        unmet, remarks = set(dropped), list[str]()
        for file in self._moving:
            before = self._scripts[file]
            findings = list(stock_callback.to_stock(before, stock_callback.OUR_CALLBACK in dropped))
            unmet -= {stock_callback.OUR_CALLBACK} if findings else set()
            remarks += [each.message for each in findings if each.changes]
            self._apply(file, findings)
            self._leave_v1(file)
            for part in dropped:
                script = self._scripts[file]
                if found := dict.fromkeys(uses.references_to(part, script, self._homes[PARTS]), part):
                    self._apply(file, dropping.dropped(script, found))
                    unmet.discard(part)
                    remarks.append(dropping.remark_on(part))
            if self._scripts[file] is not before:
                # A model that was saved with a dropped part still needs the import.
                tidied = {"tensorflow", OURS, *(() if before.words & uses.LOADING else self._homes[PARTS])}
                self._apply(file, orphaned_imports(before, self._scripts[file], tidied))
        if unmet:
            raise BadInputError(f"there is nothing to drop: no file that can be freed uses `{min(unmet)}`")
        return list(dict.fromkeys(remarks))

    def _leave_v1(self, file: File) -> None:
        script = None
        while script is not self._scripts[file]:
            script = self._scripts[file]
            self._apply(file, () if any(script.v1_calls(*GRAPH_SWITCHES)) else v1_names.respelt(script))

    def _filled(self, kind: Kind) -> File | None:
        """The module of this kind, with all that the scripts need in it."""
        wanted: set[Place] = set()
        users = []
        scripts = {file: self._scripts[file] for file in self._moving}
        for file, script in scripts.items():
            own = uses.named_in(script, kind, self._homes[kind])
            if own or any(kind_of(dotted) is kind for _, _, dotted in script.imports()):
                users.append(file)
            wanted |= own
        if not users:
            return None
        module = module_for(kind, users, self._files)
        if kind is PARTS and any(script.words & uses.LOADING for script in scripts.values()):
            wanted |= {*uses.saved_in([module.real.parent]), *self._saved}
        if module.is_new and not wanted:
            return None
        fill(module, kind, wanted)
        module.is_given = module.is_changed
        return module

    def _apply(self, file: File, findings: Iterable[Finding]) -> None:
        rewriter = Rewriter(self._scripts[file])
        for finding in findings:
            if finding.changes is None:
                _report(file, [finding])
            elif not rewriter.accept(finding.changes) and finding.message:
                _report(file, [Finding(finding.idiom, finding.line, "this line can only be edited by hand")])
        if (text := rewriter.rewrite()) != self._scripts[file].text:
            file.text, file.findings = text, rewriter.moved(file.findings)
            self._take(file, text)

    def _take(self, file: File, text: str) -> None:
        self._scripts[file] = Script(readable(text), dataclasses.replace(file.context, release=KERAS_3))
        if file.is_changed:
            file.survey = survey(self._scripts[file], file.survey.signs.named_tensorflow)

    def _report_leftovers(self) -> None:
        found = {file: leftovers(script, file in self._held) for file, script in self._scripts.items()}
        left_out = {file for file in found if found[file] and not file.is_given}
        for file in (file for file in found if file.is_given):
            _report(file, [*found[file], *self._importing(file, left_out)])

    def _importing(self, file: File, left_out: set[File]) -> Iterator[Finding]:
        for other in imported_with([file], self._files) & left_out if left_out else ():
            yield Finding(
                idioms.NOT_NATIVE,
                1,
                f"this imports {shown(other.real)}, which is not free: give its path too",
            )


def _report(file: File, findings: Iterable[Finding]) -> None:
    """A line that has a finding of this step needs no second one, and neither does one that needs a graph."""
    lines = {each.line for each in file.findings if each.idiom in (idioms.NOT_NATIVE, idioms.GRAPH_ONLY)}
    new = (dataclasses.replace(each, step="native") for each in findings if each.line not in lines)
    file.findings = [*file.findings, *new]
