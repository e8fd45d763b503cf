"""Installs the programs that textlasso is timed against, each in an environment of its own."""

import os
import subprocess
import sys
from pathlib import Path

HOME = Path(os.environ.get("TEXTLASSO_PEERS", Path(__file__).parents[1] / ".peers"))

R_PACKAGES = [
    *["r-glmnet", "r-quanteda", "r-doparallel", "r-data.table", "r-r.utils", "r-jsonlite"],
    *["r-knockoff", "r-stabs", "r-susier"],
]


def rscript() -> Path:
    """Rscript with glmnet and quanteda, from conda-forge."""
    program = HOME / "r" / "bin" / "Rscript"
    if not program.exists():
        create = ["micromamba", "create", "-y", "-p", HOME / "r", "-c", "conda-forge"]
        subprocess.run([*create, *R_PACKAGES], check=True)
    return program


def python_with(peer: str) -> Path:
    """A Python that can import `peer`."""
    python, finished = HOME / peer / "bin" / "python", HOME / peer / "installed"
    if not finished.exists():
        subprocess.run([sys.executable, "-m", "venv", HOME / peer], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", peer], check=True)
        finished.touch()
    return python
