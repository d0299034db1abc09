"""A seeded sample of `make test-mutants`."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.mutation.mutants import Mutant, Port
from tests.mutation.score import is_failure
from tests.mutation.trials import AGREE, BROKE, BY_CHANCE, CHANGES, DIFFER, NO_PROOF, Trial


@pytest.mark.slow
def test_ab_agrees_with_every_port_and_with_no_sampled_mutant():
    command = [sys.executable, "-m", "tests.mutation", "--count", "10", "--jobs", "1"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "ab killed 10 of the 10 mutants" in done.stdout


def test_survivors_refused_ports_and_errors_in_ab_fail_the_run():
    port = Port(Path("port"), "port", "")
    mutant = Mutant(port.folder, "mutant", "", "drop", 1, port)

    def failing(subject, group):
        verdicts = [AGREE, DIFFER, NO_PROOF, BROKE]
        return [verdict for verdict in verdicts if is_failure(Trial(subject, group, verdict=verdict))]

    assert failing(port, "unmutated") == [DIFFER, NO_PROOF, BROKE]
    assert failing(mutant, CHANGES) == [AGREE, BROKE]
    assert failing(mutant, BY_CHANCE) == []
