"""Mends what made a proof fail, if the catalogue has it, and proves again."""

import argparse
import dataclasses
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ...old_apis import idioms
from ...sources.imports import shown
from ..native.copying.sources import Place
from ..native.uses import saved_with
from ..project.files import File
from ..reporting import tell
from .proof import Proof

# By what differed first: the idioms whose rules leave a script alone if its source shows no need.
_SUSPECTS = {
    "output": (idioms.FROZEN_BATCH_NORM,),
    "loss": (idioms.CROSSENTROPY, idioms.MASKED_STEPS),
    "update": (idioms.OPTIMIZER_FORMULAS, idioms.EMBEDDING_GRADIENTS, idioms.BATCH_NORM_AVERAGES),
}
# As `kept.load_model` words it.
_OLD_MODEL = re.compile(r"RuntimeError: .* Run: compat-callbacks convert (.*)")


class Remedies:
    """Made before the files are rewritten."""

    def __init__(self, files: Sequence[File], options: argparse.Namespace) -> None:
        self._as_read = {file: dataclasses.replace(file) for file in files}
        self._options = options
        self._suspects = frozenset[str]()
        self.converted: dict[Path, bytes] = {}  # new model files, which the new script reads
        self.saved_parts: set[Place] = set()  # that those name

    def proved(self, prove: Callable[[], Proof], rewrite: Callable[[], None]) -> Proof:
        proof = prove()
        while proof.code == 1:
            if self._convert(proof):
                self._start_again(rewrite, self._suspects)
                proof = prove()
            elif better := self._with_a_suspect(proof, prove, rewrite):
                proof = better
            else:
                break
        return proof

    def _with_a_suspect(
        self, failed: Proof, prove: Callable[[], Proof], rewrite: Callable[[], None]
    ) -> Proof | None:
        """A rewrite that does not remove the first difference is taken back."""
        known, texts = self._suspects, self._texts()
        for name in (name for name in self._suspects_of(failed) if name not in known):
            self._start_again(rewrite, known | {name})
            if self._texts() != texts:
                tell([f"Old and new differ, perhaps by {name}. Proving again, with its rewrite."])
                if _gets_further(proof := prove(), failed):
                    return proof
        if self._suspects != known:
            self._start_again(rewrite, known)
        return None

    def _suspects_of(self, proof: Proof) -> Iterator[str]:
        if proof.cause and not self._options.drop:
            usual = (idiom.name for idiom in _SUSPECTS.get(proof.cause.kind, ()))
            yield from filter(None, dict.fromkeys([proof.cause.idiom, *usual]))

    def _texts(self) -> list[str]:
        return [file.text for file in self._as_read]

    def _start_again(self, rewrite: Callable[[], None], suspects: frozenset[str]) -> None:
        self._suspects = suspects
        for file, as_read in self._as_read.items():
            vars(file).update(vars(as_read), findings=[])
            file.context = dataclasses.replace(file.context, suspects=suspects)
        rewrite()

    def _convert(self, proof: Proof) -> bool:
        """Whether the new script asked for the conversion of an old model, and that is now checked."""
        if not (asked := next(filter(None, map(_OLD_MODEL.fullmatch, proof.report)), None)):
            return False
        old, new = (Path(word) for word in shlex.split(asked[1]))
        new = new.parent.resolve() / new.name
        if new in self.converted or not old.is_file():
            return False
        tell([f"Converting {shown(old)}, which an older Keras saved."])
        with tempfile.TemporaryDirectory() as folder:
            draft = Path(folder, new.name)
            # `convert` is a later package, which only the command line may join to this one.
            command = [sys.executable, "-m", "compat_callbacks", "convert", str(old), str(draft)]
            command += ["--unguarded"] * self._options.unguarded
            done = subprocess.run(command, capture_output=True, text=True)
            if done.returncode:
                tell((done.stdout + done.stderr).splitlines())
                return False
            self.converted[new] = draft.read_bytes()
            self.saved_parts |= saved_with(draft)
        return True


def _gets_further(later: Proof, earlier: Proof) -> bool:
    if not (later.cause and earlier.cause):
        return not later.code
    steps = [
        sys.maxsize if proof.cause.step is None else proof.cause.step
        for proof in (later, earlier)
        if proof.cause
    ]
    return steps[0] > steps[1] or (steps[0] == steps[1] and later.cause.place != earlier.cause.place)
