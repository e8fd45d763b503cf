"""A result, or a word in its sentences, as text for a terminal or a pipe."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, product
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from rich.text import Text

from textlasso.evidence.finding import Entries, Section
from textlasso.evidence.table import Row
from textlasso.report import wording, words
from textlasso.report.escaping import plain
from textlasso.report.words import WordList
from textlasso.support.english import counted

if TYPE_CHECKING:
    from rich.console import Console

    from textlasso.results.result import Result
    from textlasso.text import Excerpt

_GAP = "  "
SECTION_ROWS = 8
_ORANGE, _BLUE = "color(166)", "color(32)"  # legible on light and dark backgrounds


def one_line(text: str) -> str:
    return plain(re.sub(r"\s+", " ", text))


def print_result(result: Result, console: Console) -> None:
    """Print the lists and the facts of the fit. The notes belong on standard error."""
    _print(_result_lines(result, console.width), console)


def result_text(result: Result) -> str:
    """What `print_result` shows at 80 columns, and the notes."""
    lines = list(_result_lines(result, 80))
    if result.notes:
        lines += [Text(), *_named([("Note:", note) for note in result.notes], 80)]
    return "\n".join(line.plain for line in lines)


def print_context(
    excerpts: list[Excerpt],
    sides: Sequence[str],
    console: Console,
    totals: Sequence[int] | None = None,
) -> None:
    """Print the excerpts side by side. `totals` counts each side's documents with the word."""
    lines = []
    for index, side in enumerate(sides):
        own = [excerpt for excerpt in excerpts if excerpt.side == index]
        title = Text(one_line(side), "bold")
        if totals is not None:
            title.append(f" ({len(own):,} of {counted(totals[index], 'document')})", "not bold")
        lines += [Text(), title] if index else [title]
        margin = max((len(f"{_source_of(excerpt)}  ") for excerpt in own), default=0)
        for excerpt in own:
            lines += _excerpt_lines(excerpt, margin, console)
        if not own:
            lines.append(Text("  no document holds the word", "dim"))
    _print(iter(lines), console)


def _source_of(excerpt: Excerpt) -> str:
    return "  " + one_line(excerpt.place + f" ({excerpt.value})" * bool(excerpt.value))


def _excerpt_lines(excerpt: Excerpt, margin: int, console: Console) -> Iterator[Text]:
    match = one_line(excerpt.match)
    text = Text.assemble(
        one_line(excerpt.before).lstrip(),
        # A pipe carries no styles, so there the word is bracketed.
        (match, "bold reverse") if console.color_system else f"[{match}]",
        one_line(excerpt.after).rstrip(),
    )
    for number, line in enumerate(text.wrap(console, max(console.width - margin, 30))):
        line.rstrip()
        start = "" if number else _source_of(excerpt)
        yield Text.assemble((start.ljust(margin), "dim"), line)


def _print(lines: Iterator[Text], console: Console) -> None:
    # The lines are laid out already. Left to itself, rich would crop those that are too long.
    console.print(Text("\n").join(lines), soft_wrap=True)


def _result_lines(result: Result, width: int) -> Iterator[Text]:
    details = result.options.details
    yield from _wrapped(wording.headline(result), width, style="bold")
    lede = wording.findings_ledes(result) if result.selected else [wording.why_empty(result)]
    yield from _wrapped(" ".join(lede), width)
    if result.asides or result.selected:
        lists = words.word_lists(result, result.options.top)
        rows = [row for each in lists for row in each.rows(*words.leading(result))]
        layouts = list(_layouts(result, rows, width))
        layout = next((each for each in layouts if each.width <= width), layouts[-1])
        for each in lists:
            yield from _list_lines(result, each, layout, width)
        yield Text()
        yield from _named(_key(result, lists, layout), width, style="dim")
    for section in words.printed_sections(result):
        yield from _section_lines(
            section, result.options.top if details else min(result.options.top, SECTION_ROWS), width
        )
    yield Text()
    yield from _named(wording.facts(result, brief=not details), width)


@dataclass(frozen=True)
class _Column:
    heading: str
    text: Callable[[Any], str]
    size: int
    is_number: bool

    @classmethod
    def measure(
        cls, heading: str, text: Callable[[Any], str], rows: Sequence[Any], is_number: bool = True
    ) -> _Column:
        size = max(cell_len(one_line(cell)) for cell in (heading, *map(text, rows)))
        return cls(heading, text, size, is_number)


def _width(table: list[_Column]) -> int:
    return sum(column.size + len(_GAP) for column in table) - len(_GAP)


def _table_lines(table: list[_Column], rows: Sequence[Any], colour: str = "") -> Iterator[Text]:
    headings = _GAP.join(_pad(column.heading, column.size, column.is_number) for column in table)
    yield Text(headings.rstrip(), "underline")
    for row in rows:
        cells = [_pad(column.text(row), column.size, column.is_number) for column in table]
        line = Text(_GAP.join(cells).rstrip())
        line.stylize(colour, 0, len(cells[0]))
        yield line


@dataclass(frozen=True)
class _Layout:
    """The tables of the words. All lists share them, so that they line up."""

    tables: list[list[_Column]]
    name_classes: bool
    by_sign: bool

    @property
    def width(self) -> int:
        return max(map(_width, self.tables))


def _layouts(result: Result, rows: list[Row], width: int) -> Iterator[_Layout]:
    """From the clearest to the narrowest. Only `--details` may need a second table."""
    word = _Column.measure("word", itemgetter("word"), rows, is_number=False)
    for has_interval, by_sign, name_classes in product((True, False), (False, True), (True, False)):
        marks = partial(words.signs if by_sign else words.mark_names, result)
        own, *asked = words.column_groups(result, rows, name_classes) or [[]]
        shown = own
        if not result.options.details:
            shown = [column for column in chain(own, *asked) if column.at_a_glance]
        if not has_interval and not result.options.details:
            shown = [column for column in shown if column.key != "difference_interval"]
        shown.sort(key=words.is_use, reverse=True)
        table = [word, *(_Column.measure(column.heading, column.text, rows) for column in shown)]
        tables = [[*table, _Column.measure("", marks, rows, is_number=False)]]
        if result.options.details:
            tables.append(
                [word, _Column.measure("stem", itemgetter("term"), rows, is_number=False)]
            )
            for group in asked:
                more = [_Column.measure(column.heading, column.text, rows) for column in group]
                if _width(tables[-1] + more) > width:
                    tables.append([word])
                tables[-1] += more
            if _width(joined := tables[0] + [c for each in tables[1:] for c in each[1:]]) <= width:
                tables = [joined]
        yield _Layout(tables, name_classes, by_sign)


def _list_lines(result: Result, listed: WordList, layout: _Layout, width: int) -> Iterator[Text]:
    title = Text(one_line(listed.title), "bold")
    if listed.size:
        title.append(f" ({listed.size})", "not bold")
    yield from (Text(), title)
    if not listed.parts:
        yield Text("no words", "dim")
    for part in listed.parts:
        if part.verdict not in words.leading(result) or not part.rows:
            yield from _wrapped(
                wording.in_passing(result, part, layout.by_sign), width, indent=_GAP
            )
            continue
        if part is not listed.parts[0]:
            yield Text()
        if part.verdict != words.ESTABLISHED:
            yield Text(f"{part.title}:")
        for table in layout.tables:
            if table is not layout.tables[0]:
                yield Text()
            yield from _table_lines(table, part.rows, _ORANGE if listed.sign > 0 else _BLUE)
        if part.more:
            yield Text(f"... and {part.more:,} more (--top shows them)", "dim")
    if result.options.details:
        topics: dict[str, Entries] = {}
        for row in listed.rows(*words.leading(result)):
            for topic, text in words.remarks(result, row):
                topics.setdefault(topic, []).append((one_line(row["word"]), text))
        for topic, entries in topics.items():
            yield from (Text(), Text(f"{topic}:", "dim"))
            yield from _named(entries, width, style="dim")


def _key(result: Result, lists: list[WordList], layout: _Layout) -> Entries:
    rows = [row for listed in lists for part in listed.parts for row in part.rows]
    key = wording.key(result, rows, layout.name_classes, layout.by_sign)
    if result.options.details:
        return key
    headings = (word for column in layout.tables[0] for word in column.heading.split()[-1:])
    kept = {words.ESTABLISHED, "%", "this, other", *headings}
    marks = wording.mark_key(result, rows, layout.by_sign)
    return [entry for entry in key if entry[0] in kept or entry in marks]


def _section_lines(section: Section, top: int, width: int) -> Iterator[Text]:
    yield Text()
    yield from _wrapped(section.title, width, style="bold")
    yield from _wrapped(section.text, width)
    if not section.rows:
        return
    rows = section.rows[:top]
    headings, legend = words.narrow_headings(replace(section, rows=rows), width)
    table = [_Column.measure(h, itemgetter(n), rows, n > 0) for n, h in enumerate(headings)]
    yield from _table_lines(table, rows)
    if more := len(section.rows) - len(rows):
        yield Text(f"... and {more:,} more (--details and --top show them)", "dim")
    yield from _wrapped(legend, width, style="dim")


def _pad(text: str, size: int, right: bool = False) -> str:
    text = one_line(text)
    fill = " " * (size - cell_len(text))
    return fill + text if right else text + fill


def _named(entries: list[tuple[str, str]], width: int, style: str = "") -> Iterator[Text]:
    margin = max(len(name) for name, _ in entries) + len(_GAP)
    for name, text in entries:
        for number, line in enumerate(_wrapped(text, max(width - margin, 30))):
            yield Text.assemble((("" if number else name).ljust(margin), "bold"), line, style=style)


def _wrapped(text: str, width: int, style: str = "", indent: str = "") -> Iterator[Text]:
    lines = textwrap.wrap(
        one_line(text),
        width,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return (Text(line, style) for line in lines)
