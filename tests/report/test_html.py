import html
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from tests.report.corpora import HOSTILE_CLASSES, SECRET, posts, table_of
from textlasso.evidence.differences import Differences
from textlasso.report.chart import ENDS, panels
from textlasso.report.html import report_page, result_fragment
from textlasso.report.words import word_lists
from textlasso.results.parts import Accounting
from textlasso.text import Excerpt
from textlasso.variables.controls import Controls

FIGURES = dict.fromkeys(["cv.png", "paths.png", "traces.png", "changes.png", "robustness.png"], b"")


def tags(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(page)
    return found


def test_the_fragment_has_the_words_and_no_script(any_result):
    fragment = result_fragment(any_result)
    assert all(re.search(rf"[> ]{word}[<, ]", fragment) for word in any_result.terms["word"])
    assert not {tag for tag, _ in tags(fragment)} & {"script", "style", "img", "u", "s"}


def test_the_page_refers_to_nothing_outside(any_result):
    for _, attributes in tags(report_page(any_result, FIGURES)):
        assert attributes.get("src", attributes.get("href", "#")).startswith(("data:", "#"))


def test_users_text_makes_no_tag(hostile):
    def with_text(text):
        terms = hostile.terms.assign(word=text)
        excerpts = {term: [Excerpt(2, 0, text, text, text)] for term in terms["term"]}
        spellings = {term: [(text, 1)] for term in terms["term"]}
        return replace(
            hostile, selected=table_of(terms), notes=(text,), excerpts=excerpts, spellings=spellings
        )

    for render in (result_fragment, lambda result: report_page(result, FIGURES)):
        page, harmless = render(with_text('" onclick="x"><blink>\x1b')), render(with_text("word"))
        shape, expected = ([(tag, *names) for tag, names in tags(p)] for p in (page, harmless))
        assert shape == expected and not any("onerror" in names for names in shape)
        assert HOSTILE_CLASSES[0] in html.unescape(page)
        assert not set(page) & set("\x1b\x07\x9b")


def test_without_excerpts_no_post_is_quoted(binary):
    def quotes(result):
        return re.findall("<blockquote.*", report_page(result, FIGURES))

    assert any(SECRET in quote for quote in quotes(binary))
    assert not quotes(replace(binary, excerpts={}))


def test_doubts_are_shown(doubtful):
    page = report_page(doubtful, FIGURES)
    assert "They did not converge" in page and re.search(
        r"<bdi>taxes</bdi>.*\n.*>unconverged<", page
    )
    assert re.search(r"<bdi>freedom</bdi>.*\n.*>dropped<", page)


def test_many_skipped_rows_do_not_swell_the_page(bare):
    rows = Accounting(1_000_360, 360, {"blank text": np.arange(1_000_000)})
    page = report_page(replace(bare, rows=rows), FIGURES)
    assert "999,988 more" in page and len(page) < len(report_page(bare, FIGURES)) + 1000


def test_of_many_classes_a_word_shows_its_own_and_its_heaviest_users(multiclass):
    sizes = {f"c{number}": 100 for number in range(40)}
    uses = {name: number for number, name in enumerate(sizes)}
    terms = multiclass.terms.iloc[:1].assign(**{"class": "c3", "documents": [uses]})
    terms = terms.assign(share_c3=0.03)
    model = replace(multiclass.model, classes=tuple(sizes), controls=Controls(), control_coef=[])
    found = multiclass.finding(Differences)
    table = found.table.frame.iloc[np.arange(40 * multiclass.vocabulary) % len(found.table)]
    usage = replace(multiclass.usage, use=multiclass.usage.use[[0] * 40], sizes=np.full(40, 100))
    findings = multiclass.chance, replace(found, table=table_of(table))
    many = replace(
        multiclass,
        model=model,
        class_sizes=sizes,
        selected=table_of(terms),
        asides=(),
        usage=usage,
        findings=findings,
    )
    shown = re.findall("<h3><bdi>(.*?)</bdi>", report_page(many, FIGURES))
    assert shown == ["c3", "c39", "c38", "c37", "c36", "c35"]


def test_the_chart_keeps_every_mark_inside_on_one_scale(any_result):
    drawn = panels(word_lists(any_result, 20), ["established", "selected"])
    assert bool(drawn) != any_result.terms.empty
    for panel in drawn:
        assert panel.high - panel.low == pytest.approx(drawn[0].high - drawn[0].low)
        assert 0 in panel.ticks and 2 <= len(panel.ticks) <= 5
        for row in panel.rows:
            ends = [row[end] for end in ENDS]
            assert panel.low <= min(ends) and max(ends) <= panel.high


def test_sections_stand_in_the_fragment_and_the_page(everything):
    for page in (result_fragment(everything), report_page(everything, FIGURES)):
        assert all(section.text in html.unescape(page) for section in everything.sections)
        assert '<td style="text-align:left"><bdi>harbour</bdi>' in page


def test_numeric_excerpts_are_the_most_extreme_of_each_end(numeric):
    frame = posts()
    low, high = frame["rating"].quantile([0.25, 0.75])
    ratings = sorted(frame["rating"][frame["text"].str.contains("tax")])
    expected = [r for r in ratings[:3] if r <= low] + [r for r in ratings[:-4:-1] if r >= high]
    excerpts = sorted(numeric.excerpts["tax"], key=lambda excerpt: excerpt.side)
    assert len(expected) > 3
    assert [float(excerpt.value) for excerpt in excerpts] == pytest.approx(expected, rel=1e-5)
