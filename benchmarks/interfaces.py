"""Each feature through each interface that users call, on small and large corpora.

`python -m benchmarks.interfaces` prints only the table of the further questions, in a minute.
"""

import os
import tempfile
from functools import partial
from unittest import mock

import pandas as pd

import textlasso
from benchmarks.common import corpus_path, timed
from benchmarks.processes import TEXTLASSO, fastest, run

CORPORA = {
    "healthcare": {},
    "argkp": {},
    "semeval_train": {},
    "iraq": {},
    "poliblog": {},
    "chinese_reviews": {"language": "chinese"},
    "emobank": {"label": "valence"},
    "imdb": {},
}


def measure() -> list[pd.DataFrame]:
    with tempfile.TemporaryDirectory() as folder:
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder):
            first, second = (run(TEXTLASSO, "fit", "sotu").seconds for _ in range(2))
        start_up = {
            "`--help`": fastest(5, TEXTLASSO, "--help").seconds,
            "`fit sotu`, first run (compiles)": first,
            "`fit sotu`, second run": second,
        }
        for label in ("party", "year", "president"):  # compiles each family
            run(TEXTLASSO, "fit", "sotu", "--label", label, "--min-df", "20%")
        _estimators(pd.read_csv(corpus_path("healthcare")), {})  # imports scikit-learn
        rows = [_row(name, options, folder) for name, options in CORPORA.items()]
    starts = pd.DataFrame(start_up.items(), columns=["start-up", "seconds"])
    return [pd.DataFrame(rows), further_questions(), starts]


def further_questions() -> pd.DataFrame:
    """The test is the same debate as whole speeches, and so as much text again."""
    command = partial(fastest, 3, TEXTLASSO, "fit", corpus_path("iraq"))
    questions = {
        "`--by party`": ["--by", "party"],
        "`--test`": ["--test", corpus_path("iraq_speeches")],
        "`--robustness`": ["--robustness"],
    }
    plain = command().seconds
    row = {"seconds": "iraq", "`fit`": plain}
    for name, flags in questions.items():
        seconds = command(*flags).seconds
        row[name] = f"{seconds:.1f} ({seconds / plain:.1f}x)"
    return pd.DataFrame([row])


def _row(name: str, options: dict, folder: str) -> dict:
    path = corpus_path(name)
    flags = [f"--{option.replace('_', '-')}={value}" for option, value in options.items()]
    command = partial(fastest, 1 if name == "imdb" else 3, TEXTLASSO, "fit", path, *flags)
    plain = command().seconds

    def beside_plain(*more: str) -> str:
        seconds = command(*more).seconds
        return f"{seconds:.1f} ({seconds / plain:.1f}x)"

    return {
        "seconds": name,
        "`fit`": plain,
        "`--validate`": beside_plain("--validate"),
        "`--out`": beside_plain("--out", f"{folder}/{name}"),
        "`predict`": run(TEXTLASSO, "predict", f"{folder}/{name}", path).seconds,
        "`analyze`": timed(partial(textlasso.analyze, path, **options))[0],
        "estimators": timed(partial(_estimators, pd.read_csv(path), options))[0],
    }


def _estimators(table: pd.DataFrame, options: dict) -> None:
    label = table[options.get("label", "label")]
    lasso = textlasso.LinearLassoCV()
    if label.dtype.kind != "f":
        table = table[label.map(label.value_counts()) >= 20]
        lasso = textlasso.LogisticLassoCV()
    vectorizer = textlasso.StemVectorizer(
        **{k: v for k, v in options.items() if k != "label"}, min_df=None
    )
    lasso.fit(vectorizer.fit_transform(table["text"]), label[table.index])


if __name__ == "__main__":
    print(further_questions().to_string(index=False, float_format="{:.2f}".format))
