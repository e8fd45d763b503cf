"""The frozen result of an analysis."""

from __future__ import annotations

import json
import math
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from textlasso.evidence.chance import ChanceTest
from textlasso.evidence.finding import Finding, Section
from textlasso.evidence.new_scores import NewScore
from textlasso.evidence.posterior import PosteriorFinding
from textlasso.evidence.replication import Replication
from textlasso.evidence.scores import Score
from textlasso.evidence.stability import Stability, StabilityRule
from textlasso.evidence.table import Column, Table, objects
from textlasso.families import Family
from textlasso.options import Options
from textlasso.results.model import Model
from textlasso.results.parts import (
    Accounting,
    Curve,
    DroppedWords,
    Grouping,
    Provenance,
    Usage,
)
from textlasso.support.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from textlasso.bayes import Posterior
    from textlasso.text import Excerpt

Kind = TypeVar("Kind", bound=Finding)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """What `analyze` found. It holds no document's text, apart from excerpts that were asked for.

    `terms` has a row for each selected term (and class, with three or more), the established ones
    first and then by strength: term, word, class, coef, documents (a count for each key of
    `class_sizes`), a share_CLASS for each, difference, difference_lower, difference_upper, q,
    established and against_shares. `differences` covers the whole vocabulary.
    Sampling adds median, lower, upper, p_positive, p_negative, credible, rhat, ess and converged.
    Validation adds stability, stable, groups and correlated (a list of {term, word, correlation}).

    `posterior` has the same columns, less validation's, for the whole vocabulary. There `coef`
    is 0 where the lasso dropped the term.
    """

    selected: Table  # `terms`, before it is made a DataFrame
    asides: tuple[DroppedWords, ...]
    label: str
    class_sizes: dict[str, int]  # {"all": N} for a numeric outcome
    lambda_: float
    violation: float  # of the optimality conditions at that lambda, on standardised columns
    score: Score
    findings: tuple[Finding, ...]
    curve: Curve
    rows: Accounting
    group: Grouping | None
    notes: tuple[str, ...]
    spellings: dict[str, list[tuple[str, int]]]  # of the listed terms, commonest first
    vocabulary_terms: tuple[str, ...]  # a confidential model holds fewer
    usage: Usage
    preparation: tuple[str, ...]  # sentences on how the texts became a matrix
    scale: tuple[str, ...]  # the steps of a label that is a scale in words
    model: Model
    options: Options
    provenance: Provenance
    # An excerpt's `side` indexes `sides`, and its `document` is the row number in the source.
    excerpts: dict[str, list[Excerpt]] = field(default_factory=dict)

    @property
    def terms(self) -> pd.DataFrame:
        return self.selected.frame

    @property
    def family(self) -> str:
        return self.model_family.name

    @property
    def model_family(self) -> Family:
        return self.model.family

    @property
    def classes(self) -> tuple[str, ...] | None:
        return self.model.classes

    @property
    def positive(self) -> str | None:
        return self.model.positive

    @property
    def sides(self) -> tuple[str, ...]:
        """The values of the `class` column: one list of words each."""
        return self.classes or ("lower", "higher")

    @property
    def documents(self) -> int:
        return self.rows.used

    @property
    def vocabulary(self) -> int:
        return len(self.vocabulary_terms)

    @property
    def intercept(self) -> float | dict[str, float]:
        return self.model.by_class(self.model.intercept)

    @property
    def controls(self) -> dict[str, float | dict[str, float]]:
        """The coefficient of each unpenalised column, log length included."""
        pairs = zip(self.model.controls.names, self.model.control_coef, strict=True)
        return {name: self.model.by_class(coef) for name, coef in pairs}

    def finding(self, kind: type[Kind]) -> Kind | None:
        return next((found for found in self.findings if isinstance(found, kind)), None)

    @property
    def chance(self) -> ChanceTest:
        found = self.finding(ChanceTest)
        assert found is not None
        return found

    @property
    def differences(self) -> pd.DataFrame:
        return self.tables["differences"]

    @property
    def by(self) -> pd.DataFrame | None:
        return self.tables.get("by")

    @property
    def changes(self) -> pd.DataFrame | None:
        return self.tables.get("changes")

    @property
    def test(self) -> NewScore | None:
        return found.score if (found := self.finding(Replication)) else None

    @property
    def robustness(self) -> pd.DataFrame | None:
        return self.tables.get("robustness")

    @property
    def posterior(self) -> pd.DataFrame | None:
        return self.tables.get("posterior")

    @property
    def samples(self) -> Posterior | None:
        """The draws. Their columns are the vocabulary, then the controls."""
        return found.samples if (found := self.finding(PosteriorFinding)) else None

    @property
    def stability(self) -> StabilityRule | None:
        return found.rule if (found := self.finding(Stability)) else None

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The findings' own tables, by name."""
        return {name: table.frame for name, table in self.plain_tables.items()}

    @property
    def plain_tables(self) -> dict[str, Table]:
        return {name: table for found in self.findings for name, table in found.tables().items()}

    @property
    def sections(self) -> list[Section]:
        """What the findings have to show beside the list of words."""
        return [section for found in self.findings for section in found.sections()]

    @property
    def diagnostics(self) -> list[Section]:
        return [section for found in self.findings for section in found.diagnostics()]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        summary = {
            "documents": self.documents,
            "vocabulary": self.vocabulary,
            "family": self.family,
            "classes": self.classes,
            "positive": self.positive,
            "class_sizes": self.class_sizes,
            "lambda": self.lambda_,
            "violation": self.violation,
            "intercept": self.intercept,
            "controls": self.controls,
            "group": self.group and asdict(self.group),
            "folds": self.curve.folds,
            "repeats": self.curve.repeats,
            "score": {
                name: value
                for name, value in asdict(self.score).items()
                if value not in (None, {}) or (name == "auc" and self.classes)
            },
            "read": self.rows.read,
            "skipped": {reason: rows.tolist() for reason, rows in self.rows.skipped.items()},
            "notes": self.notes,
            "terms": self.selected,
        }
        summary |= self.plain_tables
        for finding in self.findings:
            summary |= finding.to_dict()
        return {name: _strict_json(value) for name, value in summary.items()}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    def to_arviz(self) -> Any:
        """The posterior draws as ArviZ data, with the terms and controls named."""
        names = [*self.vocabulary_terms, *self.model.controls.names]
        return self._sampled().samples.to_arviz(names, self.classes)

    def save(self, folder: str | Path) -> None:
        """Write the report, the tables, the figures and the model, as `--out` does."""
        from textlasso.report.folder import write_folder

        write_folder(self, Path(folder))

    def plot_words(self, top: int = 15, ax: Axes | None = None) -> Axes:
        from textlasso.report.word_plots import plot_words

        return plot_words(self, top=top, ax=ax)

    def plot_differences(self, top: int = 15, ax: Axes | None = None) -> Axes:
        from textlasso.report.word_plots import plot_differences

        return plot_differences(self, top=top, ax=ax)

    def plot_map(self, side: str | None = None, ax: Axes | None = None) -> Axes:
        """Every term by its use on the two sides (with three or more, in `side` and the rest)."""
        from textlasso.report.map_plot import plot_map

        return plot_map(self, side, ax=ax)

    def plot_cv(self, ax: Axes | None = None) -> Axes:
        from textlasso.report.plots import plot_cv

        curve = self.curve
        return plot_cv(curve.lambdas, curve.loss, curve.se, chosen=self.lambda_, ax=ax)

    def plot_paths(self, ax: Axes | None = None) -> Axes:
        from textlasso.report.plots import plot_paths

        curve = self.curve
        return plot_paths(curve.lambdas, curve.coef_path, curve.names, chosen=self.lambda_, ax=ax)

    def plot_traces(
        self, term: str | None = None, side: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """The chains of a term (for class `side`, with three or more), or of the prior's size."""
        from textlasso.report.plots import plot_traces

        sampled = self._sampled()
        if term is None:
            name, chains = sampled.prior_size
            return plot_traces(chains, name, ax=ax)
        if term not in self.vocabulary_terms:
            raise InputError(f"{term!r} is not a term. Give a stem from the `term` column.")
        chains = sampled.samples.draws["coef"][:, :, self.vocabulary_terms.index(term)]
        if self.model_family.per_class:
            if side not in self.sides:
                raise InputError(f"Give side= one of {', '.join(self.sides)}.")
            chains = chains[..., self.sides.index(side)]
        return plot_traces(chains, term, ax=ax)

    def _sampled(self) -> PosteriorFinding:
        if (found := self.finding(PosteriorFinding)) is None:
            raise InputError("This result has no posterior draws. Analyze with bayes=True.")
        return found

    def __repr__(self) -> str:
        from textlasso.report.terminal import result_text

        return result_text(self)

    def _repr_html_(self) -> str:
        from textlasso.report.html import result_fragment

        return result_fragment(self)


def _strict_json(value: Any) -> Any:
    """JSON has no NaN, infinity or tuple."""
    if isinstance(value, Table):
        return Table({name: _strict_column(each) for name, each in value.columns.items()}).rows()
    if isinstance(value, dict):
        return {key: _strict_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_strict_json(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _strict_column(column: Column) -> Column:
    if column.dtype.kind == "f":
        return np.where(np.isfinite(column), column, np.array(None))
    is_nested = len(column) and isinstance(column[0], dict | list)
    return objects([*map(_strict_json, column)]) if is_nested else column
