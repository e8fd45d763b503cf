"""The whole command with `--bayes`, as a multiple of the same command without."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import corpus_path
from benchmarks.processes import TEXTLASSO, fastest, run

CASES = {
    "healthcare": (),
    "iraq": (),
    "iraq_speeches": (),
    "federalist": ("--classes", "Hamilton,Madison"),
    "bundestag": ("--label", "party", "--language", "german"),
    "other_debates": ("--label", "topic"),
    "imdb": (),
}


def measure() -> list[pd.DataFrame]:
    for label in ("party", "president"):  # compiles the sampler, for two classes and for many
        run(TEXTLASSO, "fit", "sotu", "--label", label, "--min-df", "20%", "--bayes")
    rows = [_compare(name, corpus_path(name), *options) for name, options in CASES.items()]
    with tempfile.TemporaryDirectory() as folder:
        posts, path = pd.read_csv(corpus_path("healthcare")), Path(folder, "separated.csv")
        posts["text"] += np.where(posts["label"] == "for", " zebra", "")
        posts.to_csv(path, index=False)
        rows.append(_compare("healthcare with a separating word", path))
    return [pd.DataFrame(rows)]


def _compare(name: str, path: Path, *options: str) -> dict[str, object]:
    command = (TEXTLASSO, "fit", path, *options, "--json")
    plain, sampled = fastest(2, *command), run(*command, "--bayes")
    result, ratio = json.loads(sampled.output), sampled.seconds / plain.seconds
    sampler, short = result["sampler"], sum(not row["converged"] for row in result["posterior"])
    return {
        "corpus": name,
        "plain": f"{plain.seconds:.1f} s",
        "`--bayes`": f"{sampled.seconds:.1f} s",
        "ratio": f"{ratio:.1f}x",
        "sweeps": sampler["sweeps"],
        "converged": "yes" if sampler["converged"] else f"no, for {short} coefficients",
    }
