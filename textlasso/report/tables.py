"""Tables as CSV, for a spreadsheet."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from textlasso.report.escaping import plain

if TYPE_CHECKING:
    from textlasso.evidence.table import Table
    from textlasso.results.result import Result

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")


def spreadsheet_safe(text: str) -> str:
    """`text` as a CSV cell that no spreadsheet runs and no terminal obeys.

    What would start a formula gets an apostrophe in front. A plain number, such as -1, is left.
    """
    text = plain(text)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def terms_csv(result: Result, terms: Table) -> bytes:
    """The selected words, or any table of a finding, with one value in each cell."""
    for finding in result.findings:
        terms = finding.flat(terms)
    table: list[tuple[str, list[Any]]] = []
    for name, column in terms.columns.items():
        if name == "documents" and column.dtype == object:
            table += [
                (f"documents_{side}", [n[side] for n in column]) for side in result.class_sizes
            ]
        else:
            table.append((name, column.tolist()))
    header, columns = zip(*table, strict=True)
    return _csv(header, zip(*columns, strict=True))


def skipped_csv(result: Result) -> bytes:
    skipped = result.rows.skipped.items()
    rows = sorted((row, reason) for reason, found in skipped for row in found.tolist())
    if places := result.rows.places:
        return _csv(["row", "reason", "source"], ((*each, places[each[0]]) for each in rows))
    return _csv(["row", "reason"], rows)


def _csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, header))
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the BOM, Excel guesses a code page


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return spreadsheet_safe(value)
    return None if value != value else value
