import os
import subprocess
from pathlib import Path

import pytest

pytest.register_assert_rewrite("harness")

TESTS = Path(__file__).resolve().parents[1]


@pytest.fixture(autouse=True)
def in_own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """Builds a C file of tests/, and returns the program."""

    def build(source, *flags, compiler="cc"):
        program = tmp_path_factory.mktemp("bin") / Path(source).stem
        subprocess.run(
            [compiler, "-O1", "-pthread", "-o", program, TESTS / source, *flags],
            check=True,
            env=os.environ | {"MPICH_CC": "cc", "OMPI_CC": "cc"},
        )
        return program

    return build


@pytest.fixture(scope="session")
def load(compiled):
    return compiled("programs/load.c")


@pytest.fixture(scope="session")
def busy(compiled):
    return compiled("cases/busy.c", compiler=os.environ["MPICC"])
