"""Tables for a paper, in booktabs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from textlasso.evidence.finding import Entries, Section, ShownColumn
from textlasso.evidence.table import Row
from textlasso.report import wording, words
from textlasso.report.terminal import one_line
from textlasso.report.words import ESTABLISHED, SELECTED, WordList

if TYPE_CHECKING:
    from textlasso.results.result import Result

_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    # Straight after a row's end, [ and * would be read as options of \\.
    | {character: f"{{{character}}}" for character in "[]*`"}
    | {
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': "{''}",
        "“": "{``}",
        "”": "{''}",
        "’": "'",
    }
)
_NUMBER = re.compile(r"[-+<>\[\]\d.,%e ]+")
_PREAMBLE = (
    r"% Needs \usepackage{booktabs}. For words outside the Latin alphabet, use XeLaTeX or",
    "% LuaLaTeX with a font that has them.",
)
# What the text block of the article class holds, in the small type of a table.
LINES_A_PAGE, CHARACTERS_A_LINE = 40, 84
LONGEST_CLASS_NAME = 10
LONGEST_WORD, WRAPPED_FROM = 14, 20  # a longer word takes smaller type, and then a second line


def latex_safe(text: str) -> str:
    return re.sub("-(?=-)", "-{}", one_line(text).translate(_LATEX))


def terms_latex(result: Result) -> str:
    """The `top` words of each list, then what further findings say of them, then the sections."""
    lines = [*_PREAMBLE, *_word_tables(result)]
    for section in result.sections:
        if section.rows:
            lines += _section_table(replace(section, rows=section.rows[: result.options.top]))
    return "\n".join([*lines, ""])


def _word_tables(result: Result) -> Iterator[str]:
    lists = words.word_lists(result, result.options.top)
    verdicts = (*words.leading(result), ESTABLISHED, SELECTED)
    rows = [row for listed in lists for row in listed.rows(*verdicts)]
    about = [("N", f"{result.documents:,}"), *wording.scores(result)]
    if not rows:
        body = [rf"\parbox{{.9\linewidth}}{{{latex_safe(wording.why_empty(result))}}} \\"]
        yield from _floats(wording.headline(result), "l", [], body, _note(about))
        return
    is_tight = any(len(row["word"]) > LONGEST_WORD for row in rows)
    named = words.has_short_names(result, LONGEST_CLASS_NAME // (1 + is_tight))
    own, *asked = words.column_groups(result, rows, named)
    further = [column for group in asked for column in group if column.in_paper]
    key = wording.key(result, rows, named, by_sign=True)
    key[1:1] = [
        entry for entry in wording.verdict_key(result) if entry[0] in map(words.verdict, rows)
    ]
    later = {column.heading for group in asked for column in group} - {c.heading for c in own}

    body = _word_lines(result, lists, verdicts, own, with_verdict=True)
    note = _note([entry for entry in key if entry[0] not in later] + about)
    headings = ["word", "verdict", *map(_heading, own)]
    yield from _floats(
        wording.headline(result), "ll" + "r" * len(own), headings, body, note, is_tight
    )
    if further:
        body = _word_lines(result, lists, verdicts, further, with_verdict=False)
        headings = ["word", *(column.heading for column in further)]
        note = _note([entry for entry in key if entry[0] in later and entry[0] in headings])
        caption = "Further evidence on the same words"
        yield from _floats(caption, "l" + "r" * len(further), headings, body, note, is_tight)


def _word_lines(
    result: Result,
    lists: list[WordList],
    verdicts: Sequence[str],
    shown: list[ShownColumn],
    with_verdict: bool,
) -> list[str]:
    def line(row: Row) -> str:
        signs = words.signs(result, row)
        word = latex_safe(row["word"]) + rf"\textsuperscript{{{latex_safe(signs)}}}" * bool(signs)
        if (
            len(row["word"]) > WRAPPED_FROM
        ):  # without the \hspace, TeX never hyphenates a first word
            word = rf"\parbox[t]{{.27\linewidth}}{{\raggedright\hspace{{0pt}}{word}\strut}}"
        return _row(
            [word, *[words.verdict(row)] * with_verdict, *(_cell(c.text(row)) for c in shown)]
        )

    lines: list[str] = []
    for listed in lists:
        rows, count = listed.rows(*verdicts), listed.count(*verdicts)
        title = rf"\textbf{{{latex_safe(listed.title)}}}" + f" ({listed.size})" * bool(listed.size)
        if count > len(rows):
            title += f", the first {len(rows):,} of {count:,} words"
        space = r"\addlinespace " * bool(lines)
        if rows or listed.size:
            lines.append(
                rf"{space}\multicolumn{{{1 + with_verdict + len(shown)}}}{{@{{}}l}}{{{title}}} \\"
            )
            lines += map(line, rows)
    return lines


def _section_table(section: Section) -> Iterator[str]:
    headings, legend = words.narrow_headings(section, CHARACTERS_A_LINE)
    body = [_row([latex_safe(word), *map(_cell, cells)]) for word, *cells in section.rows]
    note = f"{section.text} {legend}{'.' * bool(legend)}"
    return _floats(section.title, "l" + "r" * (len(headings) - 1), headings, body, note)


def _floats(
    caption: str,
    alignment: str,
    headings: Sequence[str],
    body: list[str],
    note: str,
    is_tight: bool = False,
) -> Iterator[str]:
    """One table, in as many floats as it needs pages."""
    size, gap = ("scriptsize", 2) if is_tight else ("footnotesize", 3)
    for start in range(0, len(body), LINES_A_PAGE):
        title = caption + " (continued)" * bool(start)
        is_last = start + LINES_A_PAGE >= len(body)
        yield from (
            r"\begin{table}[htbp]",
            rf"\centering\{size}\setlength{{\tabcolsep}}{{{gap}pt}}",
            rf"\caption{{{latex_safe(title)}{'.' * (not title.endswith('?'))}}}",
            r"\smallskip",
            rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}",
            r"\toprule",
            *([_row(map(_stacked, headings)), r"\midrule"] if headings else []),
            *body[start : start + LINES_A_PAGE],
            r"\bottomrule",
            r"\end{tabular}",
        )
        if is_last:
            yield rf"\par\smallskip\parbox{{\linewidth}}{{\scriptsize {latex_safe(note)}}}"
        yield r"\end{table}"
        if not is_last:
            yield r"\clearpage"


def _heading(column: ShownColumn) -> str:
    """Over a side's use, whose numbers are short, a long name takes two lines."""
    is_long = words.is_use(column) and len(column.heading) > LONGEST_CLASS_NAME
    return "\n".join(column.heading.rsplit(" ", 1)) if is_long else column.heading


def _stacked(heading: str) -> str:
    lines = r"\\".join(map(latex_safe, heading.split("\n")))
    return rf"\shortstack[r]{{{lines}}}" if "\n" in heading else lines


def _cell(text: str) -> str:
    """Numbers are set as maths, for their minus signs."""
    if not _NUMBER.fullmatch(text):
        return latex_safe(text)
    maths = (
        re.sub(r",(?=\d)", "{,}", text).replace("%", r"\%").replace("<", "{<}").replace(">", "{>}")
    )
    return "$" + re.sub(r"e([+-]\d+)", r"\\mathrm{e}{\1}", maths) + "$"


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _note(entries: Entries) -> str:
    return " ".join(f"{name}: {text}." for name, text in entries)
