"""Writes the folder that `--out` names: all of it, or nothing."""

from __future__ import annotations

import errno
import shutil
import uuid
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from textlasso.options import Options
from textlasso.support.english import listing
from textlasso.support.errors import InputError, UnsavedResultError
from textlasso.support.manifest import MANIFEST, manifest_of, written_by_us

if TYPE_CHECKING:
    from textlasso.results.result import Result

ALWAYS = (
    *("report.html", "terms.csv", "differences.csv", "terms.tex", "skipped.csv", "methods.txt"),
    *("model.json", "result.json"),
    *(f"{figure}.{kind}" for figure in ("words", "map", "cv", "paths") for kind in ("pdf", "png")),
)
WHEN_ASKED = {
    "bayes": ("posterior.csv", "traces.pdf", "traces.png"),
    "by": ("by.csv", "changes.csv", "changes.pdf", "changes.png"),
    "robustness": ("robustness.csv", "robustness.pdf", "robustness.png"),
    "test": ("replication.csv", "confusion.csv"),
}

_MENDS = {
    errno.ENOSPC: "Free some space on that disk",
    errno.EDQUOT: "Free some space within your quota",
    errno.EACCES: "Check its permissions, close any of its files that another program has open",
    errno.EBUSY: "Close any of its files that another program has open",
}


def check_folder(folder: str | Path, options: Options, inputs: Collection[Path] = ()) -> None:
    """Refuse a folder that cannot be written safely, before the analysis spends any time."""
    folder = Path(folder).expanduser()
    given = (
        option
        for option, value in vars(options).items()
        if value is not None and value is not False
    )
    asked = (name for option in given for name in WHEN_ASKED.get(option, ()))
    try:
        nearest = _nearest_folder(folder)
        _outgoing(folder, [*ALWAYS, *asked], inputs)
        # Not through tempfile, which on Windows takes a denial for a name in use and tries again.
        _make_staging(nearest).rmdir()
    except OSError as error:
        raise InputError(_why_unwritable(folder, error)) from error


def write_folder(result: Result, folder: str | Path) -> None:
    """Write the report, tables, figures and model. A failure leaves the folder's files alone."""
    folder = Path(folder).expanduser()
    try:
        _nearest_folder(folder)
        contents = _contents(result)
        outgoing = _outgoing(folder, contents, result.provenance.inputs)
        folder.mkdir(parents=True, exist_ok=True)
        _swap_in(contents | {MANIFEST: manifest_of(contents)}, folder, outgoing)
    except InputError as error:
        raise UnsavedResultError(str(error), result) from error
    except OSError as error:
        raise UnsavedResultError(_why_unwritable(folder, error), result) from error


def _nearest_folder(folder: Path) -> Path:
    nearest = next(path for path in (folder, *folder.absolute().parents) if _is_taken(path))
    if not nearest.is_dir():
        raise InputError(f"--out needs a folder, but {nearest} is not one. Give another name.")
    return nearest


def _outgoing(folder: Path, names: Iterable[str], inputs: Collection[Path]) -> list[str]:
    """An earlier run's files, which all go, so that none is left stale beside the new ones."""
    ours = written_by_us(folder)
    in_the_way = {name for name in (*names, MANIFEST) if _is_taken(folder / name)}
    if at_risk := {_identity(folder / name): name for name in ours | in_the_way}:
        for path in inputs:
            if name := at_risk.get(_identity(path)):
                raise InputError(
                    f"--out would replace {folder / name}, which is an input of this analysis. "
                    "Give another --out."
                )
    if foreign := sorted(in_the_way - ours):
        raise InputError(
            f"--out would replace {listing(str(folder / name) for name in foreign)}, which "
            "textlasso did not write, or which changed since. Move or rename what you want to "
            "keep, or give another --out."
        )
    return sorted(ours)


def _identity(path: Path) -> object:
    """The same for one file under any of its names."""
    if not path.exists():
        return path
    state = path.stat()
    return (state.st_dev, state.st_ino) if state.st_ino else path.resolve()


def _contents(result: Result) -> dict[str, bytes]:
    # Imported here, so that `check_folder` answers at once.
    from textlasso.report import tables
    from textlasso.report.figures import figure_files
    from textlasso.report.html import report_page
    from textlasso.report.latex import terms_latex
    from textlasso.report.methods import methods_paragraph
    from textlasso.report.terminal import one_line

    figures = figure_files(result)
    texts = {
        "report.html": report_page(result, figures),
        "terms.tex": terms_latex(result),
        "methods.txt": one_line(methods_paragraph(result)) + "\n",
        "model.json": result.model.to_json(),
        "result.json": result.to_json(),
    }
    contents = figures | {name: text.encode() for name, text in texts.items()}
    contents["terms.csv"] = tables.terms_csv(result, result.selected)
    contents["skipped.csv"] = tables.skipped_csv(result)
    for name, table in result.plain_tables.items():
        contents[f"{name}.csv"] = tables.terms_csv(result, table)
    return contents


def _make_staging(folder: Path) -> Path:
    # Not mkdtemp: on Windows its files would keep their owner-only permissions when moved.
    staging = folder / f".textlasso-{uuid.uuid4().hex}"
    staging.mkdir()
    return staging


def _swap_in(contents: dict[str, bytes], folder: Path, outgoing: Iterable[str]) -> None:
    """Write beside the old files, then exchange them by renames that can be undone."""
    staging = _make_staging(folder)
    moves = [(folder / name, staging / f"earlier-{name}") for name in outgoing]
    moves += [(staging / name, folder / name) for name in contents]
    begun = []
    try:
        for name, content in contents.items():
            (staging / name).write_bytes(content)
        for source, target in moves:
            begun.append((source, target))
            source.replace(target)
    except BaseException:  # Ctrl-C too
        for source, target in reversed(begun):
            if _is_taken(target):
                target.replace(source)
        # Not in a `finally`: if undoing fails, the staging folder holds the only earlier copies.
        shutil.rmtree(staging, ignore_errors=True)
        raise
    shutil.rmtree(staging, ignore_errors=True)


def _is_taken(path: Path) -> bool:
    return path.is_symlink() or path.exists()


def _why_unwritable(folder: Path, error: OSError) -> str:
    mend = _MENDS.get(error.errno or 0)
    mend = f"{mend}, or give another --out." if mend else "Give another --out."
    return f"Cannot write to {folder}: {error.strerror or error}. {mend}"
