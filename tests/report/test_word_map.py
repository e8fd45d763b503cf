from itertools import combinations

import numpy as np
import pytest
from matplotlib.figure import Figure

from tests.report.corpora import crowded
from textlasso import InputError
from textlasso.report.word_map import Status, mapped_sides, word_map


def test_every_term_stands_inside_the_map(any_result):
    for side in mapped_sides(any_result, 3):
        chart = word_map(any_result, side)
        for axis in (chart.across, chart.up):
            assert len(axis.places) == any_result.vocabulary and len(axis.ticks) >= 1
            assert axis.places.min() > 0 and axis.places.max() < 1


def test_a_word_stands_at_its_share_on_each_side(bare):
    chart = word_map(bare, "for")
    places = [bare.vocabulary_terms.index(term) for term in bare.terms["term"]]
    for axis, side in ((chart.across, "against"), (chart.up, "for")):
        assert side in axis.title
        for at, name in axis.ticks:
            is_above = bare.terms[f"share_{side}"] > float(name.rstrip("%")) / 100 + 1e-12
            assert (axis.places[places] > at + 1e-12).tolist() == is_above.tolist()


def test_each_class_is_set_against_the_rest(multiclass):
    for row in multiclass.terms.to_dict("records"):
        chart = word_map(multiclass, row["class"])
        term = multiclass.vocabulary_terms.index(row["term"])
        shares = [row[f"share_{row['class']}"], row["other_share"]]
        assert [use[term] for _, use in chart.uses] == pytest.approx(shares)
        assert chart.differences["difference"][term] == row["difference"]
        assert (chart.status[term] == Status.ESTABLISHED) == row["established"]


def test_the_figure_names_the_established_words(bare):
    named = {text.get_text() for text in bare.plot_map(ax=Figure().subplots()).texts}
    assert set(bare.terms["word"][bare.terms["established"]]) <= named
    with pytest.raises(InputError, match="side="):
        bare.plot_map("nobody")


def test_labels_never_overlap_in_a_crowd(bare):
    ax = crowded(bare, 2000).plot_map(ax=Figure((7, 6), layout="constrained").subplots())
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts]
    assert len(boxes) > 40
    assert not np.any([one.overlaps(other) for one, other in combinations(boxes, 2)])
