"""Reads a source's metadata, decides which rows are used, and accounts for all the others."""

from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from textlasso.corpus.authors import NOBODY, names_author
from textlasso.corpus.cells.columns import Cells, Column
from textlasso.corpus.cells.conventions import Convention, Kind
from textlasso.corpus.cells.levels import level_key
from textlasso.corpus.cells.missing import MISSING, REMOVED
from textlasso.corpus.codes import check_numbers
from textlasso.corpus.filters import Filter, Where
from textlasso.corpus.labels import finish_label, recode
from textlasso.corpus.ledger import Ledger
from textlasso.corpus.options import ReadOptions, Selection
from textlasso.corpus.scan import Scan
from textlasso.corpus.sources import Source
from textlasso.corpus.table import Chunk
from textlasso.corpus.texts import PostTexts
from textlasso.support.arrays import Bools, Floats, Ints
from textlasso.support.arrow import matching, one_of
from textlasso.support.english import listing, quote
from textlasso.support.errors import InputError
from textlasso.support.parallel import Workers, thread_count

# One post may say just NA. This many are how R writes an unanswered question, and would be a term.
_FEWEST_NULL_POSTS = 5


@dataclass(frozen=True, eq=False)
class Documents:
    """The used rows of a source. `read` is the number of `rows` plus all that were `skipped`.

    `notes` may quote cells. The reasons in `skipped` never do, since they are always saved.
    """

    name: str
    notes: tuple[str, ...]
    text_columns: tuple[str, ...]
    pretokenized: bool  # the posts came as lists of tokens, and each token ends in TOKEN_END
    label_column: str | None
    group_column: str | None
    group_is_automatic: bool
    rows: Ints
    read: int
    skipped: dict[str, Ints]
    label: Column | None
    groups: Ints | None
    weights: Floats | None
    controls: dict[str, Column]
    extra: dict[str, Column]  # under the names that were asked for
    _group_names: tuple[str, ...] = field(repr=False)  # of the known groups, which come first
    _scan: Scan = field(repr=False)
    _kept_text: list[tuple[Chunk, Bools]] | None = field(repr=False)

    @cached_property
    def sha256(self) -> str:
        return self._scan.sha256()

    @cached_property
    def group_keys(self) -> tuple[str, ...]:
        """For each code in `groups`, the name that another source would give too; "" is nobody."""
        count = 0 if self.groups is None else int(self.groups.max()) + 1
        return (*map(level_key, self._group_names), *[""] * (count - len(self._group_names)))

    def locate(self, row: int) -> str:
        """Where the user finds a row: "row 7", "row 7 of part-2.csv" or "for/post12.txt"."""
        return self._scan.locate(row)

    def places(self, rows: Ints) -> list[str] | None:
        return self._scan.places(rows)

    def texts(self, positions: Ints | None = None) -> PostTexts:
        """Of the used documents, or of those at these rising positions among them."""
        rows = self.rows if positions is None else self.rows[positions]
        return PostTexts(self._scan, rows, self._kept_text)


def read_documents(
    source: Source,
    selection: Selection | None = None,
    options: ReadOptions | None = None,
    workers: Workers = Workers(),  # noqa: B008 (frozen)
) -> Documents:
    selection = selection or Selection()
    scan = Scan(source, selection, options or ReadOptions())
    has_spare_core = workers.scheduler is None and thread_count(workers.jobs) > 1
    with scan.digesting() if has_spare_core else nullcontext():
        roles, ledger = scan.roles, Ledger(scan, workers)
    conventions = _choose_rows(ledger, selection) if len(ledger.rows) else {}
    if not ledger.used.any():
        raise _nothing_left(ledger)
    columns = {
        name: ledger.cells[name].column(how, ledger.used) for name, how in conventions.items()
    }
    label = None if roles.label is None else finish_label(ledger, columns[roles.label], selection)
    for name in *roles.controls, *roles.extra.values():
        check_numbers(ledger, columns[name])
    groups, group_names = _groups(ledger, automatic=selection.group is None)
    return Documents(
        name=scan.name,
        notes=tuple(scan.reading.notes.values()),
        text_columns=roles.texts,
        pretokenized=scan.pretokenized,
        label_column=roles.label,
        group_column=None if groups is None else roles.group,
        group_is_automatic=groups is not None and selection.group is None,
        rows=ledger.rows[ledger.used],
        read=int(ledger.used.sum()) + sum(map(len, ledger.skipped.values())),
        skipped=ledger.skipped,
        label=label,
        groups=groups,
        weights=None if roles.weights is None else columns[roles.weights].numbers,
        controls={name: columns[name] for name in roles.controls},
        extra={asked: columns[name] for asked, name in roles.extra.items()},
        _group_names=group_names,
        _scan=scan,
        _kept_text=ledger.kept_text,
    )


def _choose_rows(ledger: Ledger, selection: Selection) -> dict[str, Convention | None]:
    """Skip what cannot be used, and say how each column that is a variable is written."""
    roles = ledger.scan.roles
    _apply_where(ledger, selection)
    if selection.labelled:
        _check_one_debate(ledger)
        ledger.skip("deleted or removed post", ledger.removed_text)
        ledger.skip("blank text", ledger.blank_text)
        if ledger.null_text.sum() >= _FEWEST_NULL_POSTS:
            ledger.skip("placeholder for no answer", ledger.null_text)
    kinds: dict[str, Kind | None] = dict.fromkeys([*roles.controls, *roles.extra.values()])
    if roles.label is not None:
        _choose_classes(ledger, ledger.cells[roles.label], selection)
        is_needed = selection.labelled and not MISSING & set(map(level_key, selection.classes))
        kinds[roles.label] = None if is_needed and not selection.order else "category"
    kinds.update((name, "category") for name in roles.categorical)
    if roles.weights is not None:
        kinds[roles.weights] = "number"

    conventions = ledger.settle(kinds)
    needed = {roles.label: "no label"} if selection.labelled else {}
    needed |= {name: f"missing control {name}" for name in roles.controls}
    needed[roles.weights] = "missing weight"
    for name, reason in needed.items():
        if name is not None:
            ledger.skip(reason, ledger.cells[name].missing(conventions[name]))
    if roles.weights is not None:
        _check_weights(ledger, ledger.cells[roles.weights], conventions[roles.weights])
    return conventions


def _apply_where(ledger: Ledger, selection: Selection) -> None:
    where, reason = Where(ledger.scan.roles.where), "filtered by --where"
    ledger.skip(reason, ~where.matches(ledger.cells, ledger.used))
    if selection.values_must_occur:
        where.check()
    if ledger.used.any():
        conventions = ledger.settle(dict.fromkeys(where.compared))
        ledger.skip(reason, ~where.in_range(ledger.cells, conventions, ledger.used))


def _choose_classes(ledger: Ledger, label: Cells, selection: Selection) -> None:
    if selection.recode:
        recode(label, selection.recode, selection.values_must_occur)
    if selection.labelled:
        ledger.skip("no label", label.missing(None))
    if selection.classes and ledger.used.any():
        classes = Filter("--classes", label.name, selection.classes)
        ledger.skip("filtered by --classes", ~classes.passes(label, ledger.used))
        if selection.values_must_occur:
            classes.check()


def _check_one_debate(ledger: Ledger) -> None:
    topics = {topic for table in ledger.scan.tables for topic in table.debates}
    if len(topics) < 2:
        return
    cells = ledger.cells.get("topic")
    if cells is None or np.count_nonzero(cells.counts(ledger.used)) > 1:
        raise InputError(
            f"{ledger.scan.name} holds several debates, whose sides are not the same: "
            f"{listing(map(quote, sorted(topics)))}. Give one topic's folder, or add "
            f"--where topic={max(topics)}."
        )


def _check_weights(ledger: Ledger, cells: Cells, convention: Convention | None) -> None:
    weights = np.full(len(ledger.rows), np.nan)
    weights[ledger.used] = cells.column(convention, ledger.used).numbers
    if (weights < 0).any():
        first = np.argmax(weights < 0)
        raise InputError(
            f"Weights cannot be negative, but column {quote(cells.name)} has {weights[first]:g} in "
            f"{ledger.scan.locate(int(ledger.rows[first]))}. Correct it, or leave it blank to "
            "skip the row."
        )
    ledger.skip("zero weight", weights == 0)


def _nothing_left(ledger: Ledger) -> InputError:
    if not ledger.skipped:
        return InputError(f"{ledger.scan.name} has column names but no rows. Add the posts.")
    reasons = ", ".join(f"{reason} ({len(rows):,})" for reason, rows in ledger.skipped.items())
    mend = "Check that the right columns and filters are named."
    if not len(ledger.rows) and ledger.scan.tables[0].row_names:
        mend = "A post in a folder must be a text file, a Word file (.docx) or a PDF with text."
    return InputError(f"Every row of {ledger.scan.name} was skipped: {reasons}. {mend}")


def _groups(ledger: Ledger, automatic: bool) -> tuple[Ints | None, tuple[str, ...]]:
    """Nothing links the rows whose group is unknown, so each is a group of its own."""
    if ledger.scan.roles.group is None:
        return None, ()
    cells = ledger.cells[ledger.scan.roles.group]
    is_author = names_author(cells.name, ledger.scan.roles.texts[0])
    unknown = REMOVED | cells.absent | (NOBODY if is_author else set())
    numbered = (matching(cells.keys, r"^\d+$") | one_of(cells.keys, unknown | MISSING)).all()
    known = ~cells.matches(unknown | MISSING if numbered else unknown)
    if automatic and not known[ledger.used].any():
        return None, ()
    column = cells.column(None, ledger.used & known)
    alone = ledger.rows[ledger.used & ~known].tolist()
    codes = np.empty(ledger.used.sum(), dtype=np.int64)
    codes[known[ledger.used]] = column.codes
    codes[~known[ledger.used]] = len(column.levels) + np.arange(len(alone))
    if alone:
        ledger.scan.reading.note(
            "blank groups",
            f"Rows that name nobody in column {quote(cells.name)} ({len(alone):,}) "
            "each count as a group of their own.",
        )
    return codes, column.levels
