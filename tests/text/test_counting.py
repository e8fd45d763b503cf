import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from textlasso import InputError
from textlasso.support.arrow import strings
from textlasso.support.parallel import Workers
from textlasso.text import (
    Threshold,
    batches,
    count_terms,
    counting,
    lexicon,
    make_recipe,
    select_vocabulary,
)
from textlasso.text.strings import Spans, StringTable


@pytest.fixture(scope="module")
def posts():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdé", k=rng.randint(2, 6))) for _ in range(600)]
    weights = [1 / rank for rank in range(1, 601)]
    return [" ".join(rng.choices(words, weights, k=rng.randint(0, 40))) for _ in range(300)]


def assert_same(one, other):
    assert one.terms == other.terms
    for part in ("data", "indices", "indptr"):
        assert np.array_equal(getattr(one.counts, part), getattr(other.counts, part))
    assert np.array_equal(one.lengths, other.lengths)
    assert np.array_equal(one.fingerprints, other.fingerprints)
    assert np.array_equal(one.distinct_words, other.distinct_words)
    assert np.array_equal(one.copy_of, other.copy_of)
    assert all(one.spellings(j) == other.spellings(j) for j in range(len(one.terms)))


def test_three_documents_counted_by_hand(count):
    counts = count(["Taxes, taxes and a tax cut", "", "The CUTS " + "cuts " * 300])
    assert counts.terms == ("cut", "tax")
    assert counts.counts.toarray().tolist() == [[1, 3], [0, 0], [301, 0]]
    assert counts.lengths.tolist() == [6, 0, 302]
    assert counts.spellings(1) == [("taxes", 2), ("tax", 1)]


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.string_view()])
def test_missing_texts_keep_their_rows(kind):
    texts = pa.array(["skipped", "None", None, "tax"], kind)[1:]
    counts = count_terms(lambda: [texts[:0], texts], make_recipe())
    assert counts.terms == ("none", "tax")
    assert counts.counts.toarray().tolist() == [[1, 0], [0, 0], [0, 1]]


def test_taking_rows(count):
    copied = "Taxes are far too high in this town"
    some = count([copied, "tax tax", copied, copied], language="none").take(np.array([1, 3, 2]))
    assert some.counts.sum(axis=1).tolist() == some.lengths.tolist() == [2, 8, 8]
    assert some.distinct_words.tolist() == [1, 8, 8]
    assert some.copy_of.tolist() == [0, 1, 1]
    assert some.fingerprints[0] != some.fingerprints[1] == some.fingerprints[2]


def test_no_documents(count):
    assert count([], ngrams=2, floor=2).counts.shape == (0, 0)


def test_fingerprints(count, posts):
    prints = count(["post 1", "post 2", " post 1\n", "", " ", *posts], language="none").fingerprints
    assert prints[0] == prints[2] != prints[1]
    assert prints[3] == prints[4] == 0
    assert len(set(prints[5:])) == len(set(posts))


@pytest.mark.parametrize("floor", [1, 3])
def test_phrases_agree_with_scikit_learn(count, posts, floor):
    oracle = CountVectorizer(ngram_range=(1, 3), min_df=floor)
    expected = oracle.fit_transform(posts)
    counts = count(posts, floor, language="none", ngrams=3)
    vocabulary = select_vocabulary(counts, Threshold(min_docs=floor), "count")
    assert list(vocabulary.terms) == list(oracle.get_feature_names_out())
    assert (vocabulary.matrix(counts) != expected).nnz == 0
    assert counts.counts.has_canonical_format


@pytest.mark.parametrize("jobs", [1, 3])
def test_batches_and_threads_change_nothing(count, posts, monkeypatch, jobs):
    whole = count(posts, 2, language="none", ngrams=2)
    monkeypatch.setattr(batches, "BATCH_BYTES", 900)
    monkeypatch.setattr(counting, "CORPUS_MEMORY", 100)
    parts = [strings(posts[a:b]) for a, b in pairwise([0, 1, 1, 7, 200, 300])]
    assert_same(count_terms(lambda: parts, make_recipe("none", ngrams=2), Workers(jobs), 2), whole)


def test_dask_changes_nothing(count, posts, monkeypatch):
    distributed = pytest.importorskip("distributed")
    whole = count(posts, 2, language="none", ngrams=2)
    monkeypatch.setattr(batches, "BATCH_BYTES", 5000)
    options = {"n_workers": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        workers = Workers(scheduler=cluster.scheduler_address)
        recipe = make_recipe("none", ngrams=2)
        assert_same(count_terms(lambda: [strings(posts)], recipe, workers, 2), whole)


def test_each_word_is_stemmed_once(monkeypatch):
    stemmed = Counter()
    monkeypatch.setattr(lexicon, "make_stemmer", lambda *_: lambda word: stemmed.update([word]))
    monkeypatch.setattr(batches, "BATCH_BYTES", 20)
    recipe = make_recipe(stop_words=["stemmedonce"])
    count_terms(lambda: [strings(["Taxes cuts", "cuts taxes"] * 20)], recipe, Workers(3))
    assert stemmed == {"taxes": 1, "cuts": 1}


def test_an_interrupted_lexicon_recovers(monkeypatch, terms):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(lexicon.Lexicon, "_judge_all", interrupt)
        terms("interruptions")
    assert terms("interruptions") == {"interrupt"}


def test_limits(count, posts, monkeypatch):
    with pytest.raises(InputError, match=r"Document 2 holds 33\.0 MB.*Split it"):
        count(["fine", "ab " * (11 << 20)])
    monkeypatch.setattr(counting, "MAX_SPELLINGS", 100)
    with pytest.raises(InputError, match="more than 100 distinct words"):
        count(posts)


@pytest.mark.parametrize(
    "piece", ["z", "\u0301\u0323", "<", "<a ", '<a b="', "<!-- <b>", "<script><i>", "&amp;", "a."]
)
def test_pathological_text_gives_a_result(terms, piece):
    assert "tax" in terms(f"z{piece * (500_000 // len(piece))} tax", ngrams=2)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text("a\0é", max_size=20), max_size=30), max_size=3))
def test_string_table_numbers_as_a_dict_does(groups):
    table, oracle = StringTable(1), {}
    for group in groups:
        assert table.find(Spans.of(group)).tolist() == [oracle.get(each, -1) for each in group]
        expected = [oracle.setdefault(string, len(oracle)) for string in group]
        assert table.add(Spans.of(group)).tolist() == expected


def test_string_table_tells_apart_strings_that_differ_in_any_one_byte():
    words = ["a" * at + "b" + "a" * (size - at) for size in range(40) for at in range(size + 1)]
    table = StringTable()
    assert table.add(Spans.of(words * 2)).tolist() == [*range(len(words))] * 2
    assert table.strings.decode() == words


def test_fingerprints_overlook_white_space_at_the_ends_alone():
    texts = ["é tax", " é tax", "é tax\u2003", "\x85é tax\n", "é  tax", "", "\u3000", "tax", "tax "]
    keys = batches.fingerprints_of(strings(texts)).tolist()
    assert [keys.index(key) for key in keys] == [0, 0, 0, 0, 4, 5, 5, 7, 7]
    assert keys[5] == 0


def test_healthcare(real_texts):
    counts = count_terms(lambda: [real_texts("healthcare")], make_recipe())
    vocabulary = select_vocabulary(counts, Threshold())
    assert vocabulary.matrix(counts).shape == (667, 338)
    assert {"govern", "forc", "someon", "wouldnt", "will", "us"} <= set(vocabulary.terms)
    assert counts.spellings(counts.terms.index("govern"))[0][0] == "government"
