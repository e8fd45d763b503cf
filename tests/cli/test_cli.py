import errno
import inspect
import io
import json
import os
import subprocess
import sys
from dataclasses import fields

import pandas as pd
import pytest

from textlasso import analyze
from textlasso.cli import app as cli
from textlasso.cli.console import COMPILING
from textlasso.options import Options


def python(*arguments, **keywords):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, **keywords)


def test_the_command_and_the_function_take_the_same_options():
    defaults = {option.name: option.default for option in fields(Options)}
    _source, _matrix, _terms, *keywords = inspect.signature(analyze).parameters.values()
    assert {keyword.name: keyword.default for keyword in keywords} == defaults
    assert {each.name for each in cli.fit.params} == {"sources", "json", *defaults}


def test_help_is_grouped_by_topic_and_shows_the_defaults(run):
    shown = " ".join(run("fit", "--help").stdout.split())
    assert f"Cross-validation folds. [default: {Options.folds}]" in shown
    places = [shown.index(part) for part in ("Input:", "--sheet", "Text:", "--ngrams", "Model:")]
    assert places == sorted(places)


def test_an_option_given_twice_is_an_error(run):
    refused = run("fit", "sotu", "--label", "year", "--label", "party", status=2)
    assert "--label" in refused.stderr and "more than once" in refused.stderr


def test_ctrl_c_ends_quietly_with_status_130(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("textlasso.analysis.analyze_with", interrupt)
    assert run("fit", "sotu", status=130).output == ""


def test_json_is_the_only_output_and_equals_analyze(run, posts_file):
    printed = run("fit", posts_file, "--json", "--control", "age", "--lambda", "0.05").stdout
    assert json.loads(printed) == analyze(posts_file, control="age", lambda_=0.05).to_dict()


def test_the_bundled_corpus_says_whose_words_these_are(run):
    outcome = run("fit", "sotu", "--repeats", 1)
    assert "Democrat" in outcome.stdout and "Republican" in outcome.stdout
    assert "presidents" in outcome.stderr
    assert "sotu" in run("corpora").stdout


def test_an_empty_list_is_a_normal_result(run, posts_file):
    assert "No word predicts" in run("fit", posts_file, "--label", "region", "--repeats", 1).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "absent.csv"], "absent.csv"),
        (["fit", "sotu", "--label", "\x1b[2J[bold]"], "[bold]"),
        (["fit", "sotu", "--min-df", "5"], "--min-docs"),
        (["fit", "sotu", "--classes", "Whig, old", "--classes", "Democrat"], "'Whig, old'"),
        (["predict", "absent.json", "sotu"], "absent.json"),
        (["context", "sotu", "the"], "--stop-words none"),
    ],
)
def test_a_mistake_ends_with_status_2_and_a_plain_message(run, arguments, cause):
    outcome = run(*arguments, status=2)
    assert cause in outcome.stderr and "\x1b" not in outcome.stderr
    assert outcome.stdout == ""


@pytest.mark.parametrize("new", ["id,text\n1,reform\n2,\n3,freedom\n", 'text\nreform\n""\nfreedom'])
def test_predict_keeps_order_and_writes_no_formula(run, posts, tmp_path, new):
    posts["label"] = posts["label"].replace("for", "=SUM(A1)")
    (tmp_path / "model.json").write_text(analyze(posts, repeats=1).model.to_json())
    (tmp_path / "new.csv").write_text(new)
    printed = run("predict", tmp_path, tmp_path / "new.csv", "--explain", 2).stdout
    table = pd.read_csv(io.StringIO(printed))
    assert table["row"].tolist() == [2, 3, 4]
    assert table["prediction"][[0, 2]].tolist() == ["'=SUM(A1)", "against"]
    assert table["words"][2].startswith("freedom (")


@pytest.mark.parametrize("word", ["Responsible", "respons"])
def test_context_shows_a_word_or_its_stem_by_class(run, tmp_path, word):
    (tmp_path / "c.csv").write_text(
        "text,label\nNo more. Take responsibility now.,against\nBe responsible!,for\nHello,for\n"
    )
    shown = run("context", tmp_path / "c.csv", word).stdout
    order = [
        shown.index(part) for part in ["against", "Take [responsibility] now.", "Be [responsible]"]
    ]
    assert order == sorted(order) and "Hello" not in shown and "No more" not in shown


def test_help_loads_no_numerical_library():
    imported = python("-X", "importtime", "-m", "textlasso", "--help").stderr
    assert "click" in imported and "numpy" not in imported


@pytest.mark.parametrize("options", [[], ["--json"], ["--control", "day", "--group", "age"]])
def test_the_default_command_loads_no_library_that_it_can_do_without(posts, tmp_path, options):
    posts["text"] += " <b>Caf&eacute;</b> naïve http://example.org\n> quoted"
    posts.to_csv(tmp_path / "posts.csv", index=False)
    command = "-m", "textlasso", "fit", tmp_path / "posts.csv", "--repeats", 1, *options
    imported = {
        line.split()[-1] for line in python("-X", "importtime", *command).stderr.splitlines()
    }
    unneeded = {"pandas", "sklearn", "scipy.stats", "matplotlib", "jinja2", "textlasso.bayes"}
    assert "numba" in imported and not imported & unneeded
    assert ("rich" in imported) == (options != ["--json"])


def test_only_the_first_process_compiles(posts_file, tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = ["-X", "importtime", "-m", "textlasso", "fit", posts_file, "--bayes"]
    first, second = (python(*command, env=environment) for _ in range(2))
    assert COMPILING in first.stderr and COMPILING not in second.stderr
    assert first.stdout == second.stdout
    for slow_import in ["sklearn", "scipy.stats", "matplotlib"]:
        assert f" {slow_import}\n" not in second.stderr


def test_a_folders_posts_are_named_by_their_files(run, posts, tmp_path):
    for number, post in enumerate(posts[:120].itertuples()):
        (tmp_path / "in" / post.label).mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / post.label / f"{number}.txt").write_text(post.text)
    (tmp_path / "in" / "for" / "blank.txt").write_text("")
    run("fit", tmp_path / "in", "--out", tmp_path / "out", "--repeats", 1, "--lambda", 0.1)
    assert pd.read_csv(tmp_path / "out" / "skipped.csv")["source"].tolist() == ["for/blank.txt"]
    assert "for/blank.txt" in (tmp_path / "out" / "report.html").read_text()
    scored = pd.read_csv(io.StringIO(run("predict", tmp_path / "out", tmp_path / "in").stdout))
    assert scored["source"].nunique() == 121
    assert ".txt" in run("context", tmp_path / "in", "reform").stdout


def test_a_full_disk_is_named_and_the_result_still_printed(run, posts_file, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full)
    outcome = run("fit", posts_file, "--repeats", 1, "--out", tmp_path / "out", status=2)
    assert "freedom" in outcome.stdout
    assert "No space left on device. Free some space" in outcome.stderr
    assert "Close" not in outcome.stderr and "Wrote" not in outcome.stderr


def test_predict_chooses_rows_and_passes_columns_through(run, posts, tmp_path):
    analyze(posts, control="age").save(tmp_path / "study")
    posts["id"], posts.loc[0, ["age", "region"]] = [f"00{n}" for n in posts.index], [999, "north"]
    posts["remark"] = "=1+1"
    posts.to_csv(tmp_path / "new.csv", index=False)
    options = "--where", "region=north", "--keep", "id", "--keep", "remark", "--missing", "age=999"
    outcome = run("predict", tmp_path / "study", tmp_path / "new.csv", *options)
    table = pd.read_csv(io.StringIO(outcome.stdout), dtype=str)
    assert list(table["id"]) == list(posts["id"][posts["region"] == "north"])
    assert set(table["remark"]) == {"'=1+1"}
    assert "In 1 row, the control 'age' is blank" in outcome.stderr
