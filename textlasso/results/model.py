"""The fitted model: scores new posts, and is saved as plain JSON with its whole text recipe."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from textlasso.corpus import Batch, ReadOptions, Selection
from textlasso.families import Family, class_probabilities
from textlasso.options import Options
from textlasso.support.arrays import Floats, Ints, Sparse
from textlasso.text import (
    Recipe,
    Vocabulary,
    drift_notes,
    foreign_text_notes,
    known_spellings,
    vectorize,
)
from textlasso.variables.controls import Controls
from textlasso.variables.transform import LogScale

if TYPE_CHECKING:  # fitting needs neither, and pandas is slow to import
    import pandas as pd

    from textlasso.results.prediction import Scored

FORMAT = "textlasso model"
VERSION = 2


@dataclass(frozen=True, eq=False)
class Model:
    """The lasso at the chosen lambda. Coefficients have a column for each linear predictor."""

    family: Family
    classes: tuple[str, ...] | None
    positive: str | None
    text_columns: tuple[str, ...]  # several are joined
    recipe: Recipe
    vocabulary: Vocabulary
    words: tuple[str, ...]  # the commonest spelling of each term
    # From `known_spellings`: the words that keep their stems, whichever stemmer is installed.
    spellings: Mapping[str, Sequence[str]] = field(repr=False)
    controls: Controls
    intercept: Floats
    coef: Floats
    control_coef: Floats
    transform: LogScale | None = None  # the scale of the coefficients, if not the outcome's own
    missing: tuple[str, ...] = ()  # the codes for no value, as --missing gave them

    def predict(
        self,
        source: Any,
        *,
        text: str | Sequence[str] | None = None,
        explain: int = 0,
        encoding: str | None = None,
        sheet: str | None = None,
        where: str | Sequence[str] | Mapping[str, Any] = (),
        missing: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
    ) -> pd.DataFrame:
        """Score posts in their order: row, prediction, and a p_CLASS column for each class.

        `source` is anything that `analyze` reads, or a list or Series of the posts themselves.
        The index of a DataFrame or Series is kept.
        `explain=N` adds a `words` column with the N words that moved each prediction most.
        `keep` passes columns through, as text. The other keywords are those of `analyze`.
        """
        import pandas as pd

        batches = self.predict_batches(
            source,
            text=text,
            explain=explain,
            encoding=encoding,
            sheet=sheet,
            where=where,
            missing=missing,
            keep=keep,
        )
        return pd.concat(list(batches))  # so that no warning seems to come from pandas

    def predict_batches(
        self,
        source: Any,
        *,
        text: str | Sequence[str] | None = None,
        explain: int = 0,
        encoding: str | None = None,
        sheet: str | None = None,
        where: str | Sequence[str] | Mapping[str, Any] = (),
        missing: str | Sequence[str] = (),
        keep: str | Sequence[str] = (),
    ) -> Iterator[pd.DataFrame]:
        """`predict`, a few thousand rows at a time, in flat memory."""
        from textlasso.results.prediction import codes_for, read_posts, scored_tables

        options = Options.parse(text=text or self.text_columns, where=where, missing=missing)
        selection = options.make(
            Selection,
            keep=(keep,) if isinstance(keep, str) else tuple(keep),
            missing=(*codes_for(self.controls, self.missing), *options.missing),
        )
        reading = ReadOptions(encoding, sheet, self.recipe.language)
        posts = read_posts(source, selection, self.controls, reading)
        words = {self.vocabulary.terms[j]: self.words[j] for j in self._needed.tolist()}
        return scored_tables(posts, partial(self._score, explain), drift_notes(self.recipe, words))

    def _score(self, explain: int, batch: Batch) -> Scored:
        from textlasso.results.prediction import Scored, driving_words

        cells, lengths, notes = self._cells(batch)
        controls = self.controls
        free = controls.append_length(controls.encode(batch.controls, len(lengths)), lengths)
        eta = cells @ self.coef + free @ self.control_coef + self.intercept
        columns = self._predictions(eta)
        if explain > 0:
            columns["words"] = driving_words(cells, self.coef, self.words, eta, explain)
        unknown = {c.name: int(c.unknown(batch.controls[c.name]).sum()) for c in controls.columns}
        return Scored.of(batch, columns, unknown, notes)

    def _cells(self, batch: Batch) -> tuple[Sparse, Ints, list[str]]:
        """The posts' terms, their lengths, and notes on them."""
        cells, lengths = vectorize(batch.texts, self._remembering_recipe, self.vocabulary)
        return cells, lengths, foreign_text_notes(batch.texts, self.recipe, self.words)

    @cached_property
    def _remembering_recipe(self) -> Recipe:
        pairs = ((word, stem) for stem, words in self.spellings.items() for word in words)
        return replace(self.recipe, stems=frozenset(pairs))

    def _predictions(self, eta: Floats) -> dict[str, Any]:
        if self.classes is None:
            numbers = eta[:, 0]
            return {"prediction": self.transform.backward(numbers) if self.transform else numbers}
        chances = class_probabilities(eta)
        if self.classes[0] == self.positive:  # the solver has the positive class last
            chances = chances[:, ::-1]
        return {
            "prediction": np.array(self.classes, dtype=object)[chances.argmax(axis=1)],
            **{f"p_{name}": p for name, p in zip(self.classes, chances.T, strict=True)},
        }

    @property
    def _needed(self) -> Ints:
        return needed_columns(self.vocabulary, self.coef)

    @property
    def needed_terms(self) -> list[str]:
        """The terms that a score depends on."""
        return [self.vocabulary.terms[j] for j in self._needed.tolist()]

    def pared(self, spellings: Mapping[str, Sequence[tuple[str, int]]]) -> Self:
        """A model with the same scores that holds only `needed_terms`, and only these spellings.

        They are as `common_spellings` gives them. A term that has none stands for itself.
        """
        kept = {term: spellings.get(term, ()) for term in self.needed_terms}
        return replace(
            self,
            vocabulary=self.vocabulary.take(self._needed),
            words=tuple(each[0][0] if each else term for term, each in kept.items()),
            spellings=known_spellings(self.recipe, kept),
            coef=self.coef[self._needed],
        )

    def by_class(self, values: Floats) -> float | dict[str, float]:
        """One number, or with three or more classes a number for each."""
        if not self.family.per_class:
            return float(values[0])
        return dict(zip(self.classes or (), values.tolist(), strict=True))

    def to_json(self) -> str:
        """The file that `load` reads."""
        saved = {
            "format": FORMAT,
            "version": VERSION,
            "family": self.family.name,
            "classes": self.classes,
            "positive": self.positive,
            "transform": self.transform and {"scale": "log", **asdict(self.transform)},
            "text_columns": self.text_columns,
            "missing": self.missing,
            "recipe": self.recipe.to_dict(),
            "vocabulary": self.vocabulary.to_dict(),
            "words": self.words,
            "spellings": dict(self.spellings),
            "controls": self.controls.to_dict(),
            "intercept": self.intercept.tolist(),
            "coef": self.coef.tolist(),
            "control_coef": self.control_coef.tolist(),
        }
        return json.dumps(saved, allow_nan=False) + "\n"


def needed_columns(vocabulary: Vocabulary, coef: Floats) -> Ints:
    """Those with a coefficient; but tf-idf scales a row by all that it holds, and so needs all."""
    weighted = coef.any(axis=1)
    return np.flatnonzero(weighted | (vocabulary.idf is not None and weighted.any()))
