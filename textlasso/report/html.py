"""A result as HTML: a table for a notebook, and the whole report as one offline file."""

from __future__ import annotations

import hashlib
import math
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from rich.cells import cell_len

from textlasso.evidence.finding import direction
from textlasso.evidence.table import Row
from textlasso.report import wording, words
from textlasso.report.chart import ENDS, panels
from textlasso.report.escaping import plain
from textlasso.report.methods import methods_paragraph
from textlasso.report.word_map import (
    LEGEND,
    Axis,
    Status,
    WordMap,
    is_logarithmic,
    mapped_sides,
    word_map,
)
from textlasso.support.arrays import Floats
from textlasso.support.english import counted
from textlasso.text.languages import APOSTROPHES, VARIANT_LETTERS

if TYPE_CHECKING:
    from textlasso.results.result import Result

CHART_WORDS = 12
MOST_MAPS = 8
SCRIPTS = ("search.js", "map.js", "report.js")
SIDES_A_WORD = 6


@dataclass(frozen=True)
class _Detail:
    """What opens under a term. It serves all the term's rows, one for each class that lists it."""

    number: int
    rows: list[Row]

    def sides(self, result: Result) -> Sequence[str]:
        """Of many classes, those that list the term and then those that use it most."""
        if len(result.sides) <= SIDES_A_WORD:
            return result.sides
        uses = self.rows[0]["documents"]
        by_share = sorted(result.sides, key=lambda side: -uses[side] / result.class_sizes[side])
        return list(dict.fromkeys([*(row["class"] for row in self.rows), *by_share]))[:SIDES_A_WORD]


def result_fragment(result: Result) -> str:
    """Plain tables with no script, which still read well where styles are stripped."""
    lists = words.word_lists(result, result.options.top)
    return _render("fragment.html", result=result, lists=lists)


def report_page(result: Result, figures: Mapping[str, bytes]) -> str:
    """report.html. `figures` is what `figure_files` returns."""
    rows = words.listed_rows(result)
    details: dict[str, _Detail] = {}
    for row in rows:
        details.setdefault(row["term"], _Detail(len(details), [])).rows.append(row)
    # In a chart of many classes each gets fewer words, so that the map is never far.
    top = min(result.options.top, CHART_WORDS if len(result.sides) == 2 else CHART_WORDS // 2)
    lists, charted = words.word_lists(result, top), words.leading(result, details=False)
    script = "".join(map(_asset, SCRIPTS))
    return _render(
        "report.html",
        result=result,
        rows=rows,
        details=details,
        panels=panels(lists, charted),
        charted=charted,
        data=_page_data(result, {term: detail.number for term, detail in details.items()}),
        is_logarithmic=is_logarithmic,
        map_legend=LEGEND,
        figures={
            name: b64encode(png).decode() for name, png in figures.items() if name.endswith(".png")
        },
        methods=methods_paragraph(result),
        style=_asset("report.css"),
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _page_data(result: Result, details: dict[str, int]) -> dict[str, Any]:
    """What the scripts need: the maps, and the letters that a search treats as one."""
    variants = {chr(a): chr(b) for table in VARIANT_LETTERS.values() for a, b in table.items()}
    terms, spellings = result.vocabulary_terms, result.usage.words
    return {
        "variants": variants,
        "apostrophes": APOSTROPHES,
        "words": spellings,
        "stems": [
            "" if term == word else term for term, word in zip(terms, spellings, strict=True)
        ],
        "details": {n: details[term] for n, term in enumerate(terms) if term in details},
        "statuses": [status.name.lower() for status in Status],
        "maps": [_map_data(result, word_map(result, s)) for s in mapped_sides(result, MOST_MAPS)],
    }


def _map_data(result: Result, chart: WordMap) -> dict[str, Any]:
    def axis(shown: Axis) -> dict[str, Any]:
        return {
            "title": plain(shown.title),
            "ticks": shown.ticks,
            "places": _short(shown.places, 4),
        }

    scale, table = wording.measure(result).shown_times, chart.differences
    return {
        "side": plain(words.side_title(result, chart.side)),
        "across": axis(chart.across),
        "up": axis(chart.up),
        "corners": list(map(plain, chart.corners)),
        "level": chart.level,
        "status": chart.status.tolist(),
        "labelled": chart.labelled.tolist(),
        "uses": [
            [plain(name), _short(wording.unit(result).times * use)] for name, use in chart.uses
        ],
        "difference": [_short(scale * table[end]) for end in ENDS],
        "q": _short(table["q"].round(4)),
    }


def _short(values: Floats, digits: int = 3) -> list[float | None]:
    """JSON has no NaN, and the page no use for more digits."""
    return [float(f"{v:.{digits}g}") if math.isfinite(v) else None for v in values.tolist()]


def _asset(name: str) -> str:
    return (files("textlasso.report") / "templates" / name).read_text(encoding="utf-8")


def _render(template: str, **context: Any) -> str:
    page = _environment().get_template(template).render(context)
    # Autoescaping leaves control characters, which HTML forbids and a terminal would obey.
    return plain(page.replace("\r", "").replace("\t", " "))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("textlasso.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals.update(wording=wording, words=words, counted=counted, direction=direction)
    environment.filters.update(
        width=cell_len, thousands="{:,}".format, minus=lambda number: number.replace("-", "−")
    )
    return environment
