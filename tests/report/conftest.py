from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import textlasso
from tests.report.corpora import (
    HOSTILE_CLASSES,
    HOSTILE_GROUP,
    HOSTILE_LABEL,
    SECRET,
    posts,
    table_of,
    with_finding,
)
from textlasso.evidence.posterior import PosteriorFinding
from textlasso.results.parts import DroppedWords


def analyze(frame, **options):
    return textlasso.analyze(frame, exclude=SECRET, repeats=1, folds=5, **options)


@pytest.fixture(scope="session")
def binary():
    """With everything: groups, a control, skipped rows, sampling, validation and excerpts."""
    frame = posts()
    frame.loc[100:129, "text"] = ""
    return analyze(frame, control="age", bayes=True, validate=True, excerpts=True)


@pytest.fixture(scope="session")
def doubtful(binary):
    """The chains did not converge, and the lasso dropped a word whose interval excludes zero."""
    sampled = binary.finding(PosteriorFinding)
    is_dropped = binary.terms["term"] == "freedom"
    dropped = binary.terms[is_dropped].assign(coef=0.0, leaning=-1.0, established=False)
    asides = (DroppedWords(sampled.aside().title, table_of(dropped)),)
    terms = binary.terms[~is_dropped].assign(converged=False)
    sampled = replace(sampled, samples=replace(sampled.samples, converged=False))
    return with_finding(replace(binary, selected=table_of(terms), asides=asides), sampled)


@pytest.fixture(scope="session")
def bare():
    return analyze(posts(), group="none")


@pytest.fixture(scope="session")
def multiclass():
    return analyze(posts(("left", "centre", "right")), bayes=True, excerpts=True, lambda_="min")


@pytest.fixture(scope="session")
def numeric():
    return analyze(posts(), label="rating", validate=True, excerpts=True)


@pytest.fixture(scope="session")
def empty():
    """Every text stands once on each side."""
    yes, no = posts(("yes",), size=180), posts(("no",), size=180)
    return analyze(pd.concat([yes, no.assign(author="b" + no["author"])]), bayes=True)


@pytest.fixture(scope="session")
def hostile():
    frame = posts(HOSTILE_CLASSES, tail=" &lt;b&gt; < 3 [/dim] \x1b[2J")
    frame = frame.rename(columns={"label": HOSTILE_LABEL, "author": HOSTILE_GROUP, "age": "<s>$"})
    return analyze(
        frame,
        label=HOSTILE_LABEL,
        group=HOSTILE_GROUP,
        control="<s>$",
        validate=True,
        excerpts=True,
    )


@pytest.fixture(scope="session")
def everything():
    """Every finding at once, with long names, and a word that changes sides with the region."""
    frame = posts(("Christlich Demokratische Union", "Sozialdemokratische Partei"), size=480)
    region = np.arange(len(frame)) // 2 % 3
    frame["region"] = [f"the very long name of region $ {number}" for number in region]
    frame.loc[(frame.index % 2 == region) & (frame.index % 5 > 0), "text"] += " harbour"
    frame["text"] = frame["text"].str.replace("freedom", "Donaudampfschifffahrtskapitän")
    asked = {"bayes": True, "validate": True, "robustness": True, "by": "region"}
    return analyze(
        frame[frame.index < 360], test=frame.take(range(479, 359, -1)), excerpts=True, **asked
    )


@pytest.fixture(scope="session")
def folded():
    """Classes that are codes, and words that people type in several ways."""
    frame = posts(("0", "1"))
    for old, new in {"freedom": "außer", "café": "Grünen", "reforms?": "wouldn't"}.items():
        frame["text"] = frame["text"].str.replace(old, new, regex=True)
    return analyze(frame, group="none", excerpts=True)


@pytest.fixture(
    params=["binary", "doubtful", "bare", "multiclass", "numeric", "empty", "hostile", "everything"]
)
def any_result(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The folder of a result, written once."""
    folders = {}

    def folder_of(result):
        if result not in folders:
            folders[result] = tmp_path_factory.mktemp("out")
            result.save(folders[result])
        return folders[result]

    return folder_of
