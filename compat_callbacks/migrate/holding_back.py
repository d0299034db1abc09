"""Programs that need `tf.contrib`, Estimator or Keras's insides stay as they are, behind `enable()`.

Half of a rewrite would mix today's Keras with the old one that `enable()` brings.
"""

from collections.abc import Sequence

from ..dating.options import Asked
from ..old_apis.idioms import Step
from .checking import check_files
from .editing.findings import Fix
from .editing.rewrite import Rewriter
from .project.files import File, file_of
from .project.programs import programs_of
from .project.standing import set_contexts
from .project.workers import Workers
from .source.script import Script

ENABLE = "compat_callbacks.enable"


def hold_back(files: Sequence[File], last: Step, asked: Asked, workers: Workers) -> list[File]:
    """Undo the migration of such programs, and return the files that now start with `enable()`."""
    suspects = [file for file in files if any(found.holds_back(last) for found in file.findings)]
    if not suspects:
        return []
    as_read = {file: file_of(file.path, _in_python_3(file)) for file in files}
    set_contexts(list(as_read.values()), asked)
    old = {file for file in files if file.is_given and as_read[file].context.release.is_version_1}
    suspects = [file for file in suspects if file in old]
    findings = check_files([as_read[file] for file in suspects], last, workers)
    obstacles = {
        file: [each for each in found if each.holds_back(last)]
        for file, found in zip(suspects, findings, strict=True)
    }
    programs = [program for program in programs_of(files) if program.entry.is_given]
    held = [program for program in programs if any(obstacles.get(file) for file in program.files)]
    # The files that they share with other programs hold those back too, as long as that costs them nothing.
    while last == "compat":
        shared = {file for program in held for file in program.files if file in old and file.is_changed}
        more = [
            program
            for program in programs
            if program not in held and program.entry in old and shared.intersection(program.files)
        ]
        if not more:
            break
        held += more
    moving = {file for program in programs if program not in held for file in program.files}
    imported = {file for program in programs_of(files) for file in program.files[1:]}
    entries = [
        program.entry
        for program in held
        if program.entry not in imported or program.entry.survey.has_main_guard
    ]
    for file in dict.fromkeys(file for program in held for file in program.files):
        if file in old and file not in moving:
            file.text, file.findings = file.translation or file.document.text, obstacles.get(file, [])
    entries = [file for file in entries if file in old]
    for file in entries:
        _enable(file, asked)
    return entries


def _in_python_3(file: File) -> bytes:
    return file.document.encode(file.translation) if file.translation else file.content


def _enable(file: File, asked: Asked) -> None:
    script = Script(file.text)
    if any(script.calls(ENABLE)):
        return
    rewriter = Rewriter(script)
    given = {"tensorflow": asked.tensorflow, "keras": asked.keras, "include": list(asked.include)}
    arguments = ", ".join(f"{name}={script.literal(value)}" for name, value in given.items() if value)
    rewriter.accept(Fix(script).at_top(f"import compat_callbacks\n{ENABLE}({arguments})").edits)
    file.text = rewriter.rewrite()
    file.findings = rewriter.moved(file.findings)
