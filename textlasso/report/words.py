"""The lists of words and their columns, which every output shows alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from textlasso.evidence.finding import Entries, Mark, Section, ShownColumn, direction
from textlasso.evidence.table import Row
from textlasso.support.english import counted
from textlasso.support.formatting import percent, signed_format

if TYPE_CHECKING:
    from textlasso.results.result import Result

ESTABLISHED, SELECTED, DROPPED = "established", "selected", "dropped"
# A class that is called 0 or TRUE means nothing without its column's name.
_CODE = re.compile(r"[^a-z]*\d[^a-z]*|true|false", re.IGNORECASE)


@dataclass(frozen=True)
class Part:
    """The words of one list that share a verdict."""

    verdict: str
    title: str
    rows: list[Row]
    more: int  # words beyond `rows`


@dataclass(frozen=True)
class WordList:
    side: str
    sign: int
    title: str
    documents: int | None  # None for a numeric outcome, and for the words that a class avoids
    parts: list[Part]  # none is without words

    @property
    def size(self) -> str:
        return "" if self.documents is None else counted(self.documents, "document")

    def rows(self, *verdicts: str) -> list[Row]:
        return [row for part in self.parts if part.verdict in verdicts for row in part.rows]

    def count(self, *verdicts: str) -> int:
        return sum(len(part.rows) + part.more for part in self.parts if part.verdict in verdicts)


def word_lists(result: Result, top: int) -> list[WordList]:
    """A list for each side, with `top` selected words and as many of each aside.

    With three or more classes, the words that a class avoids are a list of their own.
    """
    tables = (result.selected, *(aside.table for aside in result.asides))
    selected, *dropped = (_by_list(table.rows()) for table in tables)
    lists = []
    for side, sign in _sides(result):
        rows = selected.get((side, sign), [])
        sure = [row for row in rows if row["established"]]
        unsure = [row for row in rows if not row["established"]]
        parts = [
            _part(ESTABLISHED, "Established", sure, top),
            _part(SELECTED, "Selected, but not established", unsure, max(top - len(sure), 0)),
            *(
                _part(DROPPED, aside.title, found.get((side, sign), []), top)
                for aside, found in zip(result.asides, dropped, strict=True)
            ),
        ]
        parts = [part for part in parts if part.rows or part.more]
        title = side_title(result, side)
        if not result.model_family.per_class or sign > 0:
            lists.append(WordList(side, sign, title, result.class_sizes.get(side), parts))
        elif parts:
            lists.append(WordList(side, sign, f"{title} avoids", None, parts))
    return lists


def _sides(result: Result) -> list[tuple[str, int]]:
    if result.model_family.per_class:
        return [(side, sign) for side in result.sides for sign in (1, -1)]
    positive = result.positive or result.sides[1]
    return [(side, 1 if side == positive else -1) for side in result.sides]


def _by_list(rows: list[Row]) -> dict[tuple[str, int], list[Row]]:
    lists: dict[tuple[str, int], list[Row]] = {}
    for row in rows:
        lists.setdefault((row["class"], 1 if direction(row) > 0 else -1), []).append(row)
    return lists


def _part(verdict: str, title: str, rows: list[Row], top: int) -> Part:
    return Part(verdict, title, rows[:top], max(len(rows) - top, 0))


def leading(result: Result, details: bool | None = None) -> tuple[str, ...]:
    """The verdicts whose words get a line each. Failing established words, the next surest do."""
    if result.options.details if details is None else details:
        return ESTABLISHED, SELECTED, DROPPED
    if result.selected["established"].any():
        return (ESTABLISHED,)
    return (DROPPED,) if result.asides else (SELECTED,)


def listed_rows(result: Result) -> list[Row]:
    """The selected words, and those of the dropped ones whose spellings were kept."""
    dropped = (row for aside in result.asides for row in aside.table.rows())
    return [*result.selected.rows(), *(row for row in dropped if row["term"] in result.spellings)]


def side_title(result: Result, side: str) -> str:
    if result.classes is None:
        return f"{side} {result.label}"
    return f"{result.label} = {side}" if _CODE.fullmatch(side) else side


def verdict(row: Row) -> str:
    return ESTABLISHED if row["established"] else SELECTED if row["coef"] else DROPPED


def marks(result: Result, *rows: Row) -> list[Mark]:
    """Those that any of these words has."""
    every = (mark for finding in result.findings for mark in finding.marks())
    return [mark for mark in every if any(map(mark.holds, rows))]


def signs(result: Result, row: Row) -> str:
    return "".join(mark.sign for mark in marks(result, row))


def mark_names(result: Result, row: Row) -> str:
    return ", ".join(mark.name for mark in marks(result, row))


def remarks(result: Result, row: Row) -> Entries:
    return [entry for finding in result.findings for entry in finding.remarks(row)]


def column_groups(
    result: Result, rows: Sequence[Row], name_classes: bool = True
) -> list[list[ShownColumn]]:
    """The columns of every analysis, then those of each finding that was asked for."""
    if not rows:
        return []
    own: list[ShownColumn] = []
    asked = []
    for group in filter(None, (finding.shown(rows) for finding in result.findings)):
        if group[0].key == "difference" or is_use(group[0]):
            own += group
        else:
            asked.append(group)
    own.sort(key=is_use)
    if not any(map(is_use, own)):
        own += _share_columns(result, name_classes)
    if any(row["coef"] for row in rows):
        signed = signed_format(row["coef"] for row in rows)
        own.append(ShownColumn.of("coef", lambda c: signed(c) if c else "0", at_a_glance=True))
    return [own, *asked]


def columns(result: Result, rows: Sequence[Row], name_classes: bool = True) -> list[ShownColumn]:
    return [column for group in column_groups(result, rows, name_classes) for column in group]


def is_use(column: ShownColumn) -> bool:
    """Whether it tells how much a side uses the word. A finding's means replace the shares."""
    return column.key in ("share", "mean")


def has_short_names(result: Result, longest: int) -> bool:
    return all(len(side_title(result, side)) <= longest for side in result.sides)


def _share_columns(result: Result, name_classes: bool) -> list[ShownColumn]:
    def within(side: str) -> Callable[[Row], float]:
        return lambda row: row[f"share_{side}"]

    def own(row: Row) -> float:
        return within(row["class"])(row)

    def others(row: Row) -> float:
        if result.model_family.per_class:
            return float(row["other_share"])
        return within(result.sides[result.sides[0] == row["class"]])(row)

    if result.classes is None:
        shares = [("share", within("all"))]
    elif len(result.classes) == 2 and name_classes:
        shares = [(side_title(result, side), within(side)) for side in result.classes]
    else:
        shares = [("this", own), ("other", others)]
    return [_share_column(heading, value) for heading, value in shares]


def _share_column(heading: str, value: Callable[[Row], float]) -> ShownColumn:
    return ShownColumn("share", heading, value, lambda row: percent(value(row)), at_a_glance=True)


def narrow_headings(section: Section, room: int) -> tuple[list[str], str]:
    """Headings that keep a table within `room` characters: numbers if need be, with their key."""
    headings = list(section.headings)
    cells = [max(map(len, column)) for column in zip(*section.rows, strict=True)]
    if sum(max(len(h), size) + 2 for h, size in zip(headings, cells, strict=True)) - 2 <= room:
        return headings, ""
    long = [n for n in range(1, len(headings)) if len(headings[n]) > max(cells[n], 4)]
    legend = "; ".join(f"({number}) {headings[n]}" for number, n in enumerate(long, 1))
    for number, n in enumerate(long, 1):
        headings[n] = f"({number})"
    return headings, legend


def printed_sections(result: Result) -> list[Section]:
    return result.sections + (result.diagnostics if result.options.details else [])
