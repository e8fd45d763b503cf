import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import expit

from textlasso.cli.app import app
from textlasso.teaching.corpora import classes_differing_in_length


@pytest.fixture
def posts():
    """400 posts in which "freedom" marks "against" and "reform" marks "for", with more columns."""
    rng = np.random.default_rng(1)
    table = classes_differing_in_length(1, documents=400, ratio=1)
    freedom, reform = rng.random((2, 400)) < 0.35
    table["text"] += np.where(freedom, " Freedom.", "") + np.where(reform, " Reforms!", "")
    table["age"] = rng.integers(18, 80, 400)
    table["region"] = rng.choice(["north", "south", "west"], 400)
    table["day"] = (np.datetime64("2020-01-01") + rng.integers(0, 1000, 400)).astype(str)
    signal = 3.0 * reform - 3.0 * freedom + (table["age"] - 50) / 30
    table["label"] = np.where(rng.random(400) < expit(signal), "for", "against")
    table["rating"] = (signal + rng.normal(size=400)).round(2)
    noisy = signal + rng.logistic(size=400) / 2
    table["party"] = np.array(["left", "centre", "right"])[np.digitize(noisy, [-1.5, 1.5])]
    return table


@pytest.fixture
def posts_file(posts, tmp_path):
    posts.to_csv(tmp_path / "posts.csv", index=False)
    return tmp_path / "posts.csv"


@pytest.fixture
def run():
    def invoke(*arguments, status=0):
        outcome = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert outcome.exit_code == status, outcome.output
        return outcome

    return invoke
