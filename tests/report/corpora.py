"""Small corpora with planted words, for tests of how results are shown."""

from dataclasses import replace

import numpy as np
import pandas as pd

from textlasso.evidence.differences import Differences
from textlasso.evidence.table import Table

FILLER = ["table", "window", "river", "garden", "bottle", "winter", "market", "pencil", "forest"]
# A word's spellings, and the chance that a post of each of three sides uses one.
PLANTED = {
    ("taxes", "taxes", "tax"): (0.7, 0.1, 0.1),
    ("freedom",): (0.5, 0.1, 0.5),
    ("reform", "reform", "reforms"): (0.1, 0.7, 0.1),
    ("café",): (0.1, 0.5, 0.1),
    ("ocean",): (0.1, 0.1, 0.7),
}
SECRET = "zanzibar"  # in posts with "reform", but excluded from the vocabulary
MARKUP = "<img src=x onerror=alert(1)></script></template>"
HOSTILE_CLASSES = ("=1+1 " + MARKUP, "[/bold] \\undefined{$x^ & 5%_#~ \x1b[31m")
HOSTILE_LABEL = "@SUM(1) [red]<i>$\\frac$\x1b]0;title\x07"
HOSTILE_GROUP = "<u>who</u>_&\x9b2J"


def posts(sides=("against", "for"), size=360, tail=""):
    rng = np.random.default_rng(0)
    side = np.arange(size) % len(sides)
    texts = []
    for own in side:
        words = [rng.choice(forms) for forms, odds in PLANTED.items() if rng.random() < odds[own]]
        if any(word.startswith("reform") for word in words):
            words.append(SECRET)
        words += list(rng.choice(FILLER, 12 - len(words)))
        texts.append(" ".join(rng.permutation(words)) + tail)
    return pd.DataFrame(
        {
            "text": texts,
            "label": np.array(sides)[side],
            "author": [f"a{number}" for number in np.arange(size) % 60],
            "age": rng.integers(20, 70, size),
            "rating": side + rng.normal(0, 0.3, size),
        }
    )


def with_finding(result, changed):
    findings = (changed if type(old) is type(changed) else old for old in result.findings)
    return replace(result, findings=tuple(findings))


def with_options(result, **options):
    return replace(result, options=replace(result.options, **options))


def crowded(result, terms, established=200):
    """A result of two classes with a made-up vocabulary of this size."""
    rng = np.random.default_rng(0)
    names = tuple(f"word{number}" for number in range(terms))
    use = 0.01 * rng.lognormal(0, 0.8, terms) * rng.lognormal(0, 0.3, (2, terms))
    found = result.finding(Differences)
    table = found.table.frame.iloc[[0] * terms].assign(
        term=names, word=names, difference=use[1] - use[0]
    )
    listed = result.terms.iloc[[0] * established].assign(
        term=names[:established], word=names[:established]
    )
    usage = replace(result.usage, words=names, use=use)
    result = replace(
        result, selected=table_of(listed), asides=(), vocabulary_terms=names, usage=usage
    )
    return with_finding(result, replace(found, table=table_of(table)))


def table_of(frame):
    return Table({name: column.to_numpy() for name, column in frame.items()})
