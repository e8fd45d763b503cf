import csv
import io
import re
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest

from tests.report.corpora import HOSTILE_CLASSES, posts, table_of, with_finding
from textlasso import analyze
from textlasso.evidence.stability import Stability
from textlasso.report.latex import latex_safe, terms_latex
from textlasso.report.tables import spreadsheet_safe, terms_csv

NUMBERS = ("coef", "lower", "p_positive", "stability", "share_for")


@pytest.mark.parametrize("text", ["=1+1", "+a", "-2+3", "@SUM(1)", "  =1", "\n=1", "＝1", "-"])
def test_a_formula_becomes_text(text):
    assert spreadsheet_safe(text) == "'" + text


@pytest.mark.parametrize("text", ["-1", "+2.5", "-1e-3", "a=b", "café", ""])
def test_numbers_and_words_are_left(text):
    assert spreadsheet_safe(text) == text


def test_csv_holds_the_numbers_exactly(binary):
    content = terms_csv(binary, binary.terms)
    assert content.startswith(b"\xef\xbb\xbfterm,word,class,coef,")
    table = pd.read_csv(io.BytesIO(content), converters=dict.fromkeys(NUMBERS, float))
    for name in ("word", "stable", *NUMBERS[:-1]):
        assert table[name].tolist() == binary.terms[name].tolist()
    counts = [found["for"] for found in binary.terms["documents"]]
    assert table["documents_for"].tolist() == counts
    assert table["share_for"].tolist() == [count / binary.class_sizes["for"] for count in counts]


def test_csv_of_no_words_has_its_header(empty):
    table = pd.read_csv(io.BytesIO(terms_csv(empty, empty.selected)))
    assert table.empty and {"term", "coef", "documents_yes"} <= set(table.columns)


def test_hostile_classes_are_text_in_csv(hostile):
    text = terms_csv(hostile, hostile.terms).decode("utf-8-sig")
    assert "'" + HOSTILE_CLASSES[0] in {row["class"] for row in csv.DictReader(io.StringIO(text))}
    assert "\x1b" not in text


def test_csv_counts_groups_only_where_there_are_some(binary):
    alone = with_finding(binary, replace(binary.finding(Stability), group_column=None))
    assert b",groups," in terms_csv(binary, binary.terms)
    assert b",groups," not in terms_csv(alone, alone.terms)


def test_the_papers_table_leads_with_the_verdict(everything):
    source = terms_latex(everything)
    assert r"word & verdict & difference & 95\% interval & q & " in source
    row = everything.terms.set_index("word").loc["taxes"]
    assert re.search(rf"^taxes\S* & established & \${100 * row['difference']:.1f}\$", source, re.M)
    assert all(latex_safe(section.title) in source for section in everything.sections)


def test_latex_escapes():
    assert latex_safe("[a]_\\input{x}\n\n5% --^") == (
        r"{[}a{]}\_\textbackslash{}input\{x\} 5\% -{}-\textasciicircum{}"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_and_fits_the_page(
    doubtful, multiclass, numeric, empty, hostile, everything, tmp_path
):
    long = replace(
        doubtful,
        selected=table_of(pd.concat([doubtful.terms] * 30)),
        options=replace(doubtful.options, top=99),
    )
    rates = analyze(posts(("Hamilton", "Madison")), term_weighting="rate", repeats=1, folds=3)
    tables = "\\clearpage\n".join(
        map(terms_latex, (multiclass, numeric, empty, hostile, everything, rates, long))
    )
    source = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    source += tables + r"\end{document}"
    (tmp_path / "paper.tex").write_text(source, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout
    assert "Overfull" not in run.stdout and "Float too large" not in run.stdout
