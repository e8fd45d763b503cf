"""The text stage as a scikit-learn transformer."""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from textlasso.support.arrays import Sparse
from textlasso.support.arrow import TOKEN_END, strings
from textlasso.support.errors import InputError
from textlasso.support.parallel import Workers
from textlasso.text.batches import Texts
from textlasso.text.counting import TermCounts, count_terms
from textlasso.text.recipe import make_recipe
from textlasso.text.threshold import Threshold
from textlasso.text.vocabulary import check_weighting, select_vocabulary, vectorize
from textlasso.text.word_lists import WordList


class StemVectorizer(TransformerMixin, BaseEstimator):
    """Turns documents into a sparse matrix of word stems.

    Documents are strings in a list, array, Series, one-column table or any other iterable.
    A missing or empty document gives a row of zeros.

    Parameters
    ----------
    language : a name or a two-letter code, or "none" for no stemming and no stop list.
    stemmer : "snowball" (PyStemmer's), "nltk" (NLTK's Snowball), "porter", "lancaster" or "none".
    stop_words : None for the language's list less its negations; "none"; a file; or the words.
    exclude : words whose whole stems are left out, and phrases.
    ngrams : the length of the longest phrase; 2 gives single words and pairs.
    min_df : keep terms in more than this share of the documents, as 0.03 or "3%".
        None gives the default rule of `analyze`, which goes under 3% on short texts.
    min_docs : keep terms in at least this many documents. It replaces `min_df`.
    term_weighting : "presence" (0 or 1), "count", "rate" (in 1,000 words) or "tfidf".
    emoji, hashtags, mentions : keep these as terms.
    quotes : keep quoted lines, which start with ">".
    pretokenized : documents are lists of tokens, or tokens between spaces, taken as they are.
    n_jobs : threads for fitting; None means all cores. The result does not depend on it.

    Attributes
    ----------
    vocabulary_ : dict from each term to its column.
    words_ : the commonest spelling of each term, in the order of the columns.
    recipe_ : the resolved options, with the stop list.
    """

    def __init__(
        self,
        language: str = "english",
        *,
        stemmer: str = "snowball",
        stop_words: WordList | None = None,
        exclude: WordList | None = (),
        ngrams: int = 1,
        min_df: float | None = 0.03,
        min_docs: int | None = None,
        term_weighting: str = "presence",
        emoji: bool = False,
        hashtags: bool = False,
        quotes: bool = False,
        mentions: bool = False,
        pretokenized: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.language = language
        self.stemmer = stemmer
        self.stop_words = stop_words
        self.exclude = exclude
        self.ngrams = ngrams
        self.min_df = min_df
        self.min_docs = min_docs
        self.term_weighting = term_weighting
        self.emoji = emoji
        self.hashtags = hashtags
        self.quotes = quotes
        self.mentions = mentions
        self.pretokenized = pretokenized
        self.n_jobs = n_jobs

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Sparse:
        counts = self._fit(X)
        return sparse.csr_matrix(self._vocabulary.matrix(counts), copy=True)

    def transform(self, X: Iterable[str]) -> Sparse:
        check_is_fitted(self)
        texts = _as_arrow(X, self.recipe_.pretokenized)
        return sparse.csr_matrix(vectorize(texts, self.recipe_, self._vocabulary)[0])

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The terms, in the order of the columns."""
        check_is_fitted(self)
        return np.array(self._vocabulary.terms, dtype=object)

    @property
    def words_(self) -> NDArray[np.object_]:
        check_is_fitted(self)
        columns = np.arange(len(self.vocabulary_))
        return np.array([each[0][0] for each in self._spellings.of_each(columns)], dtype=object)

    def _fit(self, documents: Iterable[str]) -> TermCounts:
        recipe = make_recipe(
            self.language,
            self.stemmer,
            self.stop_words,
            self.exclude,
            self.ngrams,
            self.emoji,
            self.hashtags,
            self.quotes,
            self.mentions,
            self.pretokenized,
        )
        threshold = Threshold(self.min_df, self.min_docs)
        check_weighting(self.term_weighting)
        texts = _as_arrow(documents, recipe.pretokenized)
        counts = count_terms(lambda: [texts], recipe, Workers(self.n_jobs), threshold, copies=False)
        self._vocabulary = select_vocabulary(counts, threshold, self.term_weighting)
        self._spellings = counts.written.of_terms(self._vocabulary.columns)
        self.vocabulary_ = {term: column for column, term in enumerate(self._vocabulary.terms)}
        self.recipe_ = recipe
        for note in counts.notes:
            warnings.warn(note, stacklevel=3)
        return counts

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _as_arrow(documents: Any, pretokenized: bool) -> Texts:
    if isinstance(documents, pa.Array | pa.ChunkedArray):
        if not pa.types.is_nested(documents.type):
            return documents
        documents = documents.to_pylist()
    if isinstance(documents, str | bytes) or not isinstance(documents, Iterable):
        raise InputError(
            f"Expected many documents but got one {type(documents).__name__}. "
            "Pass a list of strings, such as [text]."
        )
    shape = getattr(documents, "shape", ())
    if len(shape) > 1:
        if shape[1:] != (1,):
            raise InputError(
                f"Expected one column of documents but got a table of shape {shape}. "
                'Pass the text column alone, such as frame["text"].'
            )
        documents = np.asarray(documents)[:, 0]
    return strings(_text_of(document, pretokenized) for document in documents)


def _text_of(document: Any, pretokenized: bool) -> str:
    if isinstance(document, str):
        return document
    if pd.isna(document) is True:
        return ""
    is_list = isinstance(document, list | tuple | np.ndarray)
    if pretokenized and is_list and all(isinstance(token, str) for token in document):
        return "".join(token + TOKEN_END for token in document)
    raise InputError(
        f"Documents must be strings, but one is of type {type(document).__name__}. "
        "Pass the text of each document, decoded; or lists of strings, with pretokenized=True."
    )
