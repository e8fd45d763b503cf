"""The disk cache, in a copy of the package that has one small kernel spread over several files."""

import importlib
import os
import shutil
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numba
import pytest

from textlasso.support import jit

SOURCES = {
    "__init__.py": "",
    "report.py": "TITLE = 'Words'",
    "constants.py": "FACTOR = 2",
    "solver/__init__.py": "",
    "solver/losses.py": """
from toy.jit import inner_kernel
from ..constants import (
    FACTOR,
)

@inner_kernel()
def loss(x):
    return FACTOR * x
""",
    "solver/loop.py": """
from toy.jit import kernel
from toy.solver import losses

@kernel()
def solve(x):
    return losses.loss(x) + 1
""",
}


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "site" / "toy"
    (folder / "solver").mkdir(parents=True)
    shutil.copy(jit.__file__, folder)
    # jit.py finds the package from its own place, one folder down.
    edit(folder / "jit.py", "Path(__file__).parents[1]", "Path(__file__).parent")
    for name, source in SOURCES.items():
        (folder / name).write_text(source)
    monkeypatch.syspath_prepend(folder.parent)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr("numba.misc.appdirs.user_cache_dir", lambda *_, **__: tmp_path / "home")
    return folder


def edit(file, old, new):
    file.write_text(file.read_text().replace(old, new))


def run(argument=10, module="toy.solver.loop"):
    """Import afresh, as a new process would: the answer, and whether it came from the disk."""
    importlib.invalidate_caches()
    try:
        solve = importlib.import_module(module).solve
        return solve(argument), bool(solve.stats.cache_hits)
    finally:
        for name in [name for name in sys.modules if name.partition(".")[0] == "toy"]:
            del sys.modules[name]


def cached(folder):
    return sorted(path for path in folder.rglob("toy.*-*") if path.is_file())


@pytest.mark.parametrize(
    ("file", "old", "new", "answer"),
    [("constants.py", "2", "3", 31), ("solver/losses.py", "* x", "* x * 2", 41)],
)
def test_an_upgrade_of_any_source_runs_and_replaces_the_old_code(package, file, old, new, answer):
    assert run() == (21, False)
    edit(package / file, old, new)
    assert [run(), run()] == [(answer, False), (answer, True)]
    assert len(cached(package)) == 1


def test_an_unrelated_edit_keeps_every_signature(package):
    assert [run(10), run(0.25)] == [(21, False), (1.5, False)]
    edit(package / "report.py", "Words", "Terms")
    assert [run(10), run(0.25)] == [(21, True), (1.5, True)]


def test_a_kernel_that_moved_leaves_nothing_behind(package):
    run()
    (package / "solver/loop.py").rename(package / "moved.py")
    run(module="toy.moved")
    assert [path.name.partition("-")[0] for path in cached(package)] == ["toy.moved"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-100],
        lambda content: content.replace(b"solve", b"salve"),  # which still unpickles
    ],
)
def test_a_damaged_file_is_compiled_anew(package, damage):
    run()
    (file,) = cached(package)
    file.write_bytes(damage(file.read_bytes()))
    assert [run(), run()] == [(21, False), (21, True)]


# A file in a folder's place stops writing even for root, whom permissions do not bind.
def test_a_read_only_install_caches_in_the_home_folder(package, tmp_path):
    (package / "__pycache__").touch()
    assert [run(), run()] == [(21, False), (21, True)]
    assert len(cached(tmp_path / "home")) == 1


def test_with_nowhere_to_write_it_just_runs(package, tmp_path):
    for blocked in [package / "__pycache__", package / "solver/__pycache__", tmp_path / "home"]:
        blocked.touch()
    assert [run(), run()] == [(21, False), (21, False)]


def test_a_folder_that_windows_denies_is_tried_once(package, monkeypatch):
    """There `os.access` calls it writable, and tempfile takes each denial for a name in use."""
    attempts, os_open = [], os.open

    def deny(path, flags, *arguments, **options):
        if not flags & (os.O_WRONLY | os.O_RDWR):
            return os_open(path, flags, *arguments, **options)
        attempts.append(path)
        assert len(attempts) < 50, "it would go on for 2**31 attempts"
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "open", deny)
    monkeypatch.setattr(tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    assert run() == (21, False)
    assert len(attempts) == 2  # the package's own folder, and the home folder


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX owners")
def test_a_file_that_others_could_have_written_is_not_loaded(package, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "shared"))
    assert [run(), run()] == [(21, False), (21, True)]
    cached(tmp_path / "shared")[0].chmod(0o666)
    assert [run(), run()] == [(21, False), (21, True)]
    someone_else = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: someone_else)
    assert run() == (21, False)


def test_the_solvers_key_covers_its_constants_and_intrinsics_and_no_report(monkeypatch):
    from textlasso.lasso.solver.descent import descend

    read, read_bytes = set(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read.add(path) or read_bytes(path))
    jit._survey.cache_clear()
    jit.kernel()(descend.py_func)
    assert {"lanes.py", "families.py", "losses.py", "jit.py"} <= {path.name for path in read}
    assert not any(path.is_relative_to(jit.PACKAGE / "report") for path in read)
