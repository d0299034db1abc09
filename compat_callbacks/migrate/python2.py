"""The part of the `compat` step that comes before all rules: Python 2 becomes Python 3."""

import ast
import dataclasses
import re
from collections.abc import Sequence

from ..dating.options import Asked
from ..old_apis import idioms
from ..sources.python2.draft import Change
from ..sources.python2.evidence import TRANSLATED_MARK
from ..sources.python2.spelling import ToWrite
from ..sources.python2.translation import Translation, translate
from ..sources.text import BadFileError, parse, split_lines
from .editing.findings import Finding
from .project.files import Failure, File
from .project.standing import set_contexts
from .project.survey import survey


def is_python_2(file: File) -> bool:
    """For a dated file."""
    signs = file.survey.signs.python
    return bool(signs.syntax) or (file.origin.python == 2 and signs.may_be_python_2)


def findings_in(file: File, files: Sequence[File]) -> list[Finding]:
    """What `check` lists: each line that changes in silence, and the first of each kind that fails."""
    changes = _translation(file, files, ToWrite(file.context.operands)).changes if is_python_2(file) else []
    found = {(change.message, change.line * change.is_silent): change for change in reversed(changes)}
    return list(map(_finding, reversed(found.values())))


def translate_files(files: Sequence[File], asked: Asked) -> list[Failure]:
    """Leave the translation of each given file that is Python 2 in its `text`."""
    set_contexts(files, asked)
    failures = []
    for file in [file for file in files if file.is_given and is_python_2(file) and not file.origin.question]:
        try:
            if asked.python == "3":
                raise SyntaxError("--python 3 says that it is none, and yet it does not parse")
            _translate(file, files)
        except SyntaxError as error:
            failures.append(Failure(file.path, BadFileError(f"cannot translate it from Python 2: {error}")))
    return failures


def _finding(change: Change) -> Finding:
    idiom = idioms.PYTHON2_MEANING if change.is_silent else idioms.PYTHON2_SYNTAX
    return Finding(idiom, change.line, change.message, () if change.is_settled else None)


def _translation(file: File, files: Sequence[File], spelling: ToWrite) -> Translation:
    return translate(file.document.text, file.real, spelling, _is_in_package(file, files))


def _is_in_package(file: File, files: Sequence[File]) -> bool:
    """A folder of scripts may have an `__init__.py` too, so another file must import it as a package."""
    folder = file.real.parent
    if file.real.stem == "__init__" or not (folder / "__init__.py").is_file():
        return file.real.stem == "__init__"
    return any(folder.name in dotted.split(".") for other in files for dotted in other.survey.imports)


def _translate(file: File, files: Sequence[File]) -> None:
    alias = "python2_" if "python2" in file.survey.words else "python2"
    spelling = ToWrite(file.context.operands, alias)
    text, changes = _translation(file, files, spelling)
    # The mark is also for a division that stays as it is, and for the code that the rules will add.
    if text == file.document.text and not (file.survey.signs.python.doubt or file.survey.uses_frameworks):
        return
    lines = split_lines(re.sub(r"\A(#!.*\bpython)2[\d.]*", r"\g<1>3", text))
    newline = next(iter(re.findall(r"\r\n|\r|\n", text)), "\n")
    added = [line + newline for line in (TRANSLATED_MARK, *sorted(spelling.imports, key=_import_order))]
    above = _lines_above_imports(parse(text))
    file.text = "".join([*lines[:above], *added, *lines[above:]])

    def moved(line: int) -> int:
        return line + len(added) * (line > above)

    # A run that did not reach a division leaves its helper, which means the same whatever it is given.
    unsettled = [] if file.context.was_observed else [each for each in changes if not each.is_settled]
    file.findings += [_finding(dataclasses.replace(each, line=moved(each.line))) for each in unsettled]
    seen = (dataclasses.replace(each, line=moved(each.line)) for each in file.context.observations)
    file.context = dataclasses.replace(file.context, observations=tuple(seen))
    file.survey = survey(file.as_script(), file.survey.signs.named_tensorflow)
    file.translation = file.text


def _import_order(statement: str) -> tuple[bool, str]:
    return statement.startswith("from"), statement


def _lines_above_imports(tree: ast.Module) -> int:
    """The docstring and the `__future__` imports stay first, and so does a notebook's first cell mark."""
    last = 0
    for index, statement in enumerate(tree.body):
        is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if getattr(statement, "module", "") == "__future__" or (is_text and index == 0):
            last = statement.end_lineno or 0
        elif not is_text:
            break
    first = tree.body[0]
    return last or min(each.lineno for each in (first, *getattr(first, "decorator_list", ()))) - 1
