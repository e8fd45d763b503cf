import io
import warnings
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.figure import Figure

from tests.report.corpora import table_of
from textlasso.report.plots import plot_cv, plot_paths, plot_traces
from textlasso.report.word_plots import plot_differences, plot_words

pytestmark = pytest.mark.filterwarnings("error")
LAMBDAS = np.geomspace(0.1, 0.001, 20)


@pytest.fixture
def ax():
    return Figure().subplots()


def drawn(ax, kind):
    return next(artist for artist in ax.collections if isinstance(artist, kind))


def test_bars_and_intervals_stand_beside_their_words(binary, ax):
    assert plot_words(binary, ax=ax) is ax
    words = {round(text.get_position()[1], 1): text.get_text().split()[0] for text in ax.texts}
    terms = binary.terms.set_index("word")
    bars = [path.vertices[:4] for path in drawn(ax, PolyCollection).get_paths()]
    assert {words[round(bar[:, 1].mean(), 1)]: bar[1, 0] for bar in bars} == terms["coef"].to_dict()
    for (lower, height), (upper, _) in drawn(ax, LineCollection).get_segments():
        assert [lower, upper] == terms.loc[words[height], ["lower", "upper"]].tolist()


def test_top_limits_each_list(multiclass, ax):
    texts = [text.get_text() for text in plot_words(multiclass, top=1, ax=ax).texts]
    pairs = zip(multiclass.terms["class"], multiclass.terms["coef"] < 0, strict=True)
    titles = {side + " avoids" * avoids for side, avoids in pairs}
    assert titles <= set(texts) and len(texts) == 2 * len(titles)


def test_differences_are_in_points_and_only_established_words_are_filled(bare, ax):
    terms = bare.terms.assign(established=bare.terms["word"] != "freedom")
    plot_differences(replace(bare, selected=table_of(terms)), ax=ax)
    words = {text.get_position()[1]: text.get_text() for text in ax.texts}
    dots, terms = drawn(ax, PathCollection), terms.set_index("word")
    for (points, height), face in zip(dots.get_offsets(), dots.get_facecolors(), strict=True):
        assert points == pytest.approx(100 * terms.loc[words[height], "difference"])
        assert (face == 1).all() == (words[height] == "freedom")


def test_no_words(empty, ax):
    assert plot_words(empty, ax=ax).texts[0].get_text() == "No word predicts the label"


def test_cv_marks_the_minimum_and_the_choice(ax):
    loss = (np.arange(20) - 12.0) ** 2
    plot_cv(LAMBDAS, loss, np.ones(20), chosen=0.04, ax=ax)
    lines = {line.get_label(): line.get_xdata()[0] for line in ax.lines}
    assert lines["minimum"] == LAMBDAS[12] and lines["chosen: 0.04"] == 0.04


def test_paths_name_the_largest_without_overlap(ax):
    paths = np.outer(np.linspace(0, 1, 20), [*np.linspace(1, 1.01, 30), -5])
    plot_paths(LAMBDAS, paths, [f"w{n}" for n in range(31)], ax=ax)
    assert [text.get_text() for text in ax.texts] == ["w30", *(f"w{n}" for n in range(21, 30))]
    heights = np.array([text.get_position()[1] for text in ax.texts])
    assert np.diff(heights).min() > 0.06 and heights.min() >= 0 and heights.max() <= 1 + 1e-9


def test_one_lambda_and_no_paths():
    left, right = Figure().subplots(2)
    plot_cv([0.1], [1.0], [0.1], chosen=0.1, ax=left)
    plot_paths([0.1], np.zeros((1, 0)), [], chosen=0.1, ax=right).figure.savefig(io.BytesIO())
    assert not right.texts


def test_new_axes_belong_to_pyplot():
    ax = plot_traces(np.arange(12).reshape(3, 4), "beta")
    assert plt.gca() is ax and [line.get_ydata()[0] for line in ax.lines] == [0, 4, 8]
    plt.close(ax.figure)


@pytest.mark.parametrize("name", [r"$\nonsense{$", "स्वास्थ्य 医疗 🦄 صحة \U0010fffd\x1b"])
def test_any_text_draws_without_a_complaint_from_matplotlib(name, numeric, caplog):
    warnings.filterwarnings("ignore", "No installed font")
    axes = Figure().subplots(3)
    plot_words(
        replace(numeric, label=name, selected=table_of(numeric.terms.assign(word=name))), ax=axes[0]
    )
    plot_paths(LAMBDAS, np.ones((20, 1)), [name], ax=axes[1])
    plot_traces(np.ones((2, 5)), name, ax=axes[2]).figure.savefig(io.BytesIO())
    assert not caplog.records
    assert axes[2].get_ylabel() == name or not name.isascii()
