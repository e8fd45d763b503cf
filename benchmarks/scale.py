"""Up to a million posts beside the first release, ten million alone, and inputs past the limits.

`python -m benchmarks.scale POSTS` fits that many posts alone. They take 1.3 GB of disk a million.
"""

import json
import string
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.common import corpus_path
from benchmarks.processes import TEXTLASSO, Run, run
from benchmarks.release import RELEASE, released_textlasso, warm_up

SIZES = (200_000, 1_000_000)
LARGEST = 10_000_000  # the first release would need 26 GB
PIECES = 3
SHARD = 50_000
CAP_BYTES, CAP_SECONDS = 4 * 10**9, 60

_CLASSES = {"against": ("neg", "stance2"), "for": ("pos", "stance1")}
_LETTERS = str.maketrans("0123456789", "bakotumizr")


def measure() -> list[pd.DataFrame]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        released = released_textlasso(folder)
        warm_up(TEXTLASSO)
        warm_up(*released)
        run(TEXTLASSO, "fit", corpus_path("imdb"), "--out", folder / "model")
        rows = [_fit_and_predict(folder, size, released) for size in SIZES]
        rows.append(_fit(write_shards(folder, LARGEST), LARGEST, TEXTLASSO)[1])
        sizes = pd.DataFrame(rows)
        millions = sizes["posts"].diff() / 1e6
        for whose in "`fit`", RELEASE:
            sizes[f"{whose} MB a further million"] = sizes[f"{whose} MB"].diff() / millions
        return [sizes.astype(object).fillna(""), pd.DataFrame(_past_the_limits(folder))]


def write_shards(folder: Path, size: int) -> Path:
    """Each post joins the thirds of three real posts of one class, and adds two made-up words.

    Those are drawn from a Zipf law without end, so the vocabulary never stops growing. Single
    letters at its start, which are no terms, number the post, so that none is a copy of another.
    """
    real = pd.concat([pd.read_csv(corpus_path(name)) for name in ("imdb", "other_debates")])
    sides = [sorted(real["text"][real["label"].isin(pair)], key=len) for pair in _CLASSES.values()]
    pieces = [
        pa.array(
            text[len(text) * piece // PIECES : len(text) * (piece + 1) // PIECES]
            for side in sides
            for text in side
        )
        for piece in range(PIECES)
    ]
    counts, alphabet = np.array([len(side) for side in sides]), pa.array([*string.ascii_lowercase])
    rng, shards = np.random.default_rng(0), folder / f"{size} posts"
    shards.mkdir()
    for start in range(0, size, SHARD):
        numbers = np.arange(start, min(start + SHARD, size))
        labels = rng.integers(2, size=len(numbers))
        # Of like length, because posts that share a much longer piece are copies.
        first, last = rng.integers(counts[labels]), counts[labels] - 1
        reach = np.minimum(1000, np.minimum(first, last - first) // 4 + 20)
        others = np.clip(first + rng.integers(-reach, reach + 1, (PIECES - 1, len(first))), 0, last)
        picks = np.array([first, *others]) + counts[0] * labels
        parts = [alphabet.take(numbers // 26**place % 26) for place in range(6)]
        parts += [piece.take(pick) for piece, pick in zip(pieces, picks, strict=True)]
        for ranks in rng.zipf(1.1, (2, len(numbers))).tolist():
            parts.append(pa.array([f"zq{rank}".translate(_LETTERS) for rank in ranks]))
        texts = pc.binary_join_element_wise(*parts, " ")
        table = pa.table({"text": texts, "label": pa.array([*_CLASSES]).take(labels)})
        csv.write_csv(table, shards / f"part-{start // SHARD}.csv")
    return shards


def _fit(shards: Path, size: int, *program: object) -> tuple[Run, dict]:
    fit = run(*program, "fit", shards, "--json")
    result = json.loads(fit.output)
    if result["documents"] < 0.99 * size:  # a few count as copies; the table says how many
        raise AssertionError(f"only {result['documents']:,} of {size:,} posts were used")
    return fit, {
        "posts": size,
        "CSV MB": sum(path.stat().st_size for path in shards.iterdir()) / 1e6,
        "used": result["documents"],
        "AUC": result["score"]["auc"],
        "`fit` s": fit.seconds,
        "`fit` MB": fit.megabytes,
    }


def _fit_and_predict(folder: Path, size: int, released: tuple[object, ...]) -> dict:
    shards = write_shards(folder, size)
    (fit, ours), (old_fit, old) = _fit(shards, size, TEXTLASSO), _fit(shards, size, *released)
    if abs(ours["AUC"] - old["AUC"]) > 0.005:
        raise AssertionError(f"the AUC is {ours['AUC']}, and was {old['AUC']}")
    predict = run(TEXTLASSO, "predict", folder / "model", shards)
    if predict.output.count("\n") != size + 1:
        raise AssertionError("some posts were lost")
    return ours | {
        f"{RELEASE} s": old_fit.seconds,
        f"{RELEASE} MB": old_fit.megabytes,
        "share of its time": fit.seconds / old_fit.seconds,
        "`predict` s": predict.seconds,
        "`predict` MB": predict.megabytes,
    }


def _past_the_limits(folder: Path) -> list[dict]:
    posts = pd.read_csv(corpus_path("healthcare"))
    giant = pd.DataFrame({"text": ["health care " * (200 * 10**6 // 12)], "label": "for"})
    many = posts.sample(500_000, replace=True, random_state=0, ignore_index=True)
    many["text"] = many["text"].str[:200]
    ids = "id" + many.index.astype(str)
    cases = {
        "a post of 200 MB": (pd.concat([posts, giant]), []),
        "a control with 100,000 levels": (
            many.assign(town=ids[many.index // 5]),
            ["--control=town"],
        ),
        "500,000 distinct labels": (many.assign(label=ids), []),
    }
    rows = []
    for name, (table, flags) in cases.items():
        table.to_csv(folder / "odd.csv", index=False)
        command = TEXTLASSO, "fit", folder / "odd.csv", *flags
        ended = run(*command, cap=CAP_BYTES, seconds=CAP_SECONDS, check=False)
        if ended.status != 0 and not (ended.status == 2 and "limit" in ended.messages):
            raise AssertionError(f"{name} ended badly:\n{ended.messages}")
        outcome = "a refusal that names the limit" if ended.status else "a result"
        rows.append({"input": name, "ends in": outcome, "s": ended.seconds, "MB": ended.megabytes})
    return rows


if __name__ == "__main__":
    warm_up(TEXTLASSO)
    with tempfile.TemporaryDirectory() as scratch:
        posts = int(sys.argv[1])
        print(_fit(write_shards(Path(scratch), posts), posts, TEXTLASSO)[1])
