import io
import os
import re
import subprocess
import sys
import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len
from rich.console import Console

from tests.report.corpora import (
    HOSTILE_CLASSES,
    HOSTILE_LABEL,
    table_of,
    with_finding,
    with_options,
)
from textlasso import analyze
from textlasso.report.escaping import plain
from textlasso.report.terminal import print_context, print_result, result_text
from textlasso.report.words import word_lists
from textlasso.support.formatting import signed_format
from textlasso.text import Excerpt


def printed(show, *arguments, width=80, terminal=False, **keywords):
    colours = "standard" if terminal else None
    console = Console(
        file=io.StringIO(), width=width, force_terminal=terminal, color_system=colours
    )
    show(*arguments, console, **keywords)
    return console.file.getvalue()


def test_a_word_stands_under_its_class_with_its_numbers(bare):
    against, in_favour = printed(print_result, bare).split("\nfor (180 documents)\n")
    assert "against (180 documents)" in against
    for term, word, part in [("tax", "taxes", against), ("reform", "reform", in_favour)]:
        row = bare.terms.set_index("term").loc[term]
        cells = re.findall(r"[-+\d.%]+", re.search(rf"^{word} .*", part, re.M)[0])
        assert cells[:2] == [f"{row['documents'][side] / 180:.1%}" for side in ("against", "for")]
        points = [100 * row[f"difference{end}"] for end in ("", "_lower", "_upper")]
        assert list(map(float, cells[2:5])) == pytest.approx(points, abs=0.05)
        assert float(cells[5]) == pytest.approx(row["coef"], abs=0.005)


def test_words_that_are_not_established_get_no_line_of_their_own(bare):
    terms = bare.terms.assign(established=bare.terms["word"] != "freedom")
    text = result_text(replace(bare, selected=table_of(terms)))
    assert "Selected, but not established: freedom\n" in text
    assert not re.search("^freedom", text, re.M)
    assert re.search(
        "^freedom",
        result_text(with_options(replace(bare, selected=table_of(terms)), details=True)),
        re.M,
    )


def test_each_list_is_one_table_whatever_was_asked(everything):
    text = printed(print_result, everything).split(everything.sections[0].title)[0]
    assert len(re.findall("^word ", text, re.M)) == 2
    assert "holding the other words" in " ".join(text.split())


def test_a_class_uses_some_words_and_avoids_others(multiclass):
    lists = word_lists(multiclass, top=20)
    assert any(listed.title.endswith(" avoids") for listed in lists)
    for listed in lists:
        signs = {row["coef"] > 0 for row in listed.rows("established", "selected")}
        assert signs <= {not listed.title.endswith(" avoids")}
    assert "log-odds of the class" not in " ".join(result_text(multiclass).split())


def test_a_coded_class_is_named_with_its_column(folded):
    assert "\nlabel = 0 (180 documents)\n" in result_text(folded)


def test_a_contrary_word_and_weighted_shares_are_named(bare):
    terms = bare.terms.assign(against_shares=bare.terms["word"] == "taxes")
    text = result_text(with_options(replace(bare, selected=table_of(terms)), weights="w"))
    assert re.findall(r"^(\w+) .*  contrary$", text, re.M) == ["taxes"]
    assert "runs against its raw use" in text and "weighted by “w”" in text


def test_a_section_is_cut_at_top_and_its_long_headings_are_numbered(everything):
    text = printed(print_result, with_options(everything, top=1))
    assert all(section.title in text for section in everything.sections)
    assert re.search(r"^word +\(1\) +\(2\) +\(3\) +q\nharbour ", text, re.M)
    assert "(1) the very long name of region $ 0" in text
    assert "more (--details and --top show them)" in text


def test_healthcare_fits_one_screen():
    source = Path(os.environ.get("TEXTLASSO_CORPORA", "absent"), "healthcare.csv")
    if not source.exists():
        pytest.skip("TEXTLASSO_CORPORA is not set")
    lines = result_text(analyze(source, bayes=True, validate=True, repeats=1)).splitlines()
    assert len(lines) <= 45 and max(map(cell_len, lines)) <= 80


def test_every_result_fits_80_columns(any_result):
    assert max(map(cell_len, printed(print_result, any_result).splitlines())) <= 80


def test_details_fit_80_columns(binary):
    text = printed(print_result, with_options(binary, details=True))
    assert max(map(cell_len, text.splitlines())) <= 80


def test_a_narrow_pipe_loses_nothing(binary):
    detailed = with_options(binary, details=True)
    narrow, wide = (printed(print_result, detailed, width=n) for n in (20, 200))
    assert set(re.findall(r"\S*\d\S*", wide)) <= set(narrow.split())


def test_sampling_validation_and_controls_are_shown(binary):
    text = " ".join(printed(print_result, with_options(binary, details=True)).split())
    row = binary.terms.iloc[0]
    assert f"[{row['lower']:+.2f}, {row['upper']:+.2f}] >0.99" in text
    assert f"falsely stable words is at most {binary.stability.expected_false:g}" in text
    assert f"controls alone {binary.score.controls_auc:.3f}" in text
    assert "360 read, 330 used, 30 skipped" in text


def test_top_says_how_many_more_there_are(bare):
    text = result_text(replace(bare, options=replace(bare.options, top=1)))
    assert "freedom" not in text
    assert f"and {(bare.terms['class'] == 'against').sum() - 1} more" in text


def test_unconverged_and_overlooked_words(doubtful):
    text = result_text(doubtful)
    assert re.search(r"^taxes .*(unconverged|\?)", text, re.M)
    assert f"{doubtful.asides[0].title}: freedom" in text
    assert "did not converge for this word" in text


def test_no_words_is_a_normal_result(empty):
    assert result_text(empty).startswith("No word predicts the label")
    assert "Held-out AUC" in result_text(empty)


def test_words_that_fail_the_chance_test_are_not_called_a_finding(bare):
    doubtful = with_finding(bare, replace(bare.chance, p_value=0.4))
    assert "separate" in result_text(bare).splitlines()[0]
    assert "no more than chance" in result_text(doubtful).splitlines()[0]


def test_correlated_words(binary):
    rivals = [[{"term": "levi", "word": "levy", "correlation": 0.456}]] * len(binary.terms)
    result = replace(binary, selected=table_of(binary.terms.assign(correlated=rivals)))
    assert "levy" not in result_text(result)
    text = result_text(with_options(result, details=True))
    assert re.search(r"^taxes +levy \(0\.46\)$", text, re.M)


def test_notes_are_left_to_standard_error(bare):
    noted = replace(bare, notes=("Mind the gap.",))
    assert "Mind the gap." in result_text(noted)
    assert "Mind the gap." not in printed(print_result, noted)


def test_markup_and_escapes_stay_text(hostile):
    text = printed(print_result, hostile, width=300)
    assert all(plain(name) in text for name in (*HOSTILE_CLASSES, HOSTILE_LABEL))
    assert not set(text + repr(hostile)) & set("\x1b\x07\x9b")


def test_context_lists_each_side():
    after = " now, " + "and then " * 20 + "end"
    excerpts = [Excerpt(12, 1, "we [b]need\x1b[2J ", "reform", after, place="row 12")]
    text = printed(print_context, excerpts, ["con", "[/pro]"], totals=[0, 7])
    assert "con (0 of 0 documents)" in text and "[/pro] (1 of 7 documents)" in text
    assert r"row 12  we [b]need\x1b[2J [reform] now," in text
    assert text.split()[-1] == "end" and max(map(len, text.splitlines())) <= 80
    styled = printed(print_context, excerpts, ["con", "pro"], terminal=True)
    assert "\x1b[1;7mreform\x1b[0m" in styled and "\x1b[2J" not in styled


@settings(derandomize=True, database=None, deadline=None)
@given(st.text(st.characters(exclude_categories=())))
def test_plain_leaves_no_control_character(text):
    harmless = plain(text).replace("\n", "")
    assert not {unicodedata.category(character) for character in harmless} & {"Cc", "Cs"}


def test_plain_keeps_writing():
    assert plain("café स्वास्थ्य می‌خواهم 👩‍🔬\n[b]") == "café स्वास्थ्य می‌خواهم 👩‍🔬\n[b]"


@pytest.mark.parametrize("scale", [1e-9, 1e-4, 1, 1e3, 1e7, 1e12])
def test_numbers_keep_their_digits_on_any_scale(scale):
    large, small = 0.73456 * scale, -0.0004 * scale
    show = signed_format([large, small])
    assert float(show(large).replace(",", "")) == pytest.approx(large, rel=0.02)
    assert float(show(small).replace(",", "")) < 0


def test_printing_imports_nothing_heavy():
    code = "import sys, textlasso.report.terminal, textlasso.report.folder; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "rich" in loaded.split()
    assert not {"matplotlib", "jinja2"} & set(loaded.split())
