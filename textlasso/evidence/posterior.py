"""What `--bayes` finds: each term's weight of its own, given all the others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from textlasso.evidence.finding import (
    Aside,
    Cells,
    Entries,
    Finding,
    Mark,
    Section,
    ShownColumn,
    Spread,
    Traces,
    direction,
)
from textlasso.evidence.fitted import FittedWords
from textlasso.evidence.table import Row, Table
from textlasso.support.arrays import Bools, Floats
from textlasso.support.english import counted, listing
from textlasso.support.formatting import probability, signed_format

if TYPE_CHECKING:  # the sampler loads only if asked for
    from textlasso.bayes import Posterior

MOST_SLOW_WORDS = 5
MOST_RIVALS_NAMED = 3
_ESTIMATES = ("median", "lower", "upper", "p_positive", "p_negative")
_DIAGNOSTICS = ("rhat", "ess", "converged")


@dataclass(frozen=True)
class RivalWords:
    """Correlated words that split their probability. With `probability`, one of them matters."""

    terms: tuple[str, ...]
    words: tuple[str, ...]
    classes: tuple[str, ...]
    probability: float

    def __str__(self) -> str:
        return f"at least one of {listing(self.words)} matters ({probability(self.probability)})"


@dataclass(frozen=True, eq=False)
class PosteriorFinding(Finding):
    samples: Posterior
    credible: Bools  # terms x predictors
    rivals: tuple[RivalWords, ...]
    table: Table  # of the whole vocabulary
    fdr: float
    allows_zero: bool

    def columns(self, cells: Cells) -> dict[str, Any]:
        return _columns(self.samples, self.credible, cells)

    def shown(self, rows: Sequence[Row]) -> list[ShownColumn]:
        signed = signed_format(row[end] for row in rows for end in ("lower", "upper"))

        def size(value: float) -> str:
            return signed(value) if value else "0"

        return [
            ShownColumn.of("median", size),
            ShownColumn(
                "interval",
                "credible interval",
                lambda row: row["lower"],
                lambda row: f"[{size(row['lower'])}, {size(row['upper'])}]",
            ),
            ShownColumn("sign", "P(sign)", _p_sign, lambda row: probability(_p_sign(row))),
        ]

    def marks(self) -> list[Mark]:
        credible = (
            "it has weight of its own, holding the other words fixed; "
            f"{self._bar} so marked are expected to have {self._otherwise}"
        )
        opposed = "credible, but with the sign opposite to the one shown"
        unconverged = "the chains did not converge for this word"
        return [
            Mark("c", "credible", credible, lambda row: row["credible"] and _leans_as_shown(row)),
            Mark(
                "x",
                "opposed",
                opposed,
                lambda row: row["credible"] and not _leans_as_shown(row),
                is_warning=True,
            ),
            Mark(
                "?", "unconverged", unconverged, lambda row: not row["converged"], is_warning=True
            ),
        ]

    def spread(self) -> Spread:
        return Spread("posterior median, 95% interval", ("lower", "median", "upper"))

    def remarks(self, row: Row) -> Entries:
        return [
            ("Correlated words that split their probability", str(rivals))
            for rivals in self.rivals
            if (row["term"], row["class"]) in zip(rivals.terms, rivals.classes, strict=True)
        ]

    def key(self, rows: Sequence[Row]) -> Entries:
        median = "of the word's effect given all other words, with its 95% credible interval"
        if self.samples.family.per_class:
            median += (
                "; the log-odds of one class against another move by the difference of their "
                "two effects"
            )
        sign = f"probability that this effect has the sign shown, and not {self._otherwise}"
        return [("median", median), ("P(sign)", sign)]

    def aside(self) -> Aside:
        places = np.flatnonzero(self.table["credible"] & (self.table["coef"] == 0))
        dropped = self.table.take(places)
        sure = np.maximum(dropped["p_positive"], dropped["p_negative"]).round(2)
        places = places[np.lexsort((-np.abs(dropped["median"]), -sure))]
        cells = divmod(places, self.credible.shape[1])
        return Aside("Dropped, but credible", cells, _leanings(self.samples))

    def lede(self, terms: Table) -> list[str]:
        count = int(self.credible.any(axis=1).sum())
        if count:
            listed = terms.count_terms(having="credible")
            return [
                (
                    f"Given the other words, {counted(count, 'word')} credibly "
                    f"{'carries weight of its' if count == 1 else 'carry weight of their'} own "
                    f"({listed:,} on the lasso's list)."
                )
            ]
        verdict = "Given the other words, no single word credibly carries weight of its own."
        return [verdict, *(f"Among correlated words, {rivals}." for rivals in self.rivals[:1])]

    def facts(self) -> Entries:
        samples = self.samples
        state = (
            f"{'converged' if samples.converged else 'NOT converged'}: largest R-hat "
            f"{samples.max_rhat:.3f}, smallest ESS {samples.min_ess:,.0f}"
        )
        credible = [f"{self.credible.any(axis=1).sum():,} of {len(self.credible):,} terms"]
        credible += map(str, self.rivals[:MOST_RIVALS_NAMED])
        if len(self.rivals) > MOST_RIVALS_NAMED:
            credible.append(counted(len(self.rivals) - MOST_RIVALS_NAMED, "more such set"))
        return [("Credible", "; ".join(credible)), ("Sampler", state)]

    def notes(self) -> list[str]:
        return list(self.samples.notes)

    def methods(self) -> list[str]:
        samples = self.samples
        return [
            samples.method,
            "The posterior covers the whole vocabulary, not only the selected terms.",
            "We call credible the longest list of terms whose posterior expected share of wrong "
            f"signs is at most {self.fdr:g}"
            f"{', counting an effect of zero as wrong' * self.allows_zero} (Stephens, 2017).",
            f"The chains {'converged' if samples.converged else 'did not converge'} (largest R-hat "
            f"{samples.max_rhat:.3f}, smallest effective sample size {samples.min_ess:,.0f}).",
        ]

    def tables(self) -> dict[str, Table]:
        return {"posterior": self.table}

    def diagnostics(self) -> list[Section]:
        from textlasso.bayes.diagnostics import ESS_FLOOR, RHAT_LIMIT

        samples, per_class = self.samples, self.samples.family.per_class
        slowest = np.lexsort((self.table["ess"], self.table["converged"]))[:MOST_SLOW_WORDS]
        rows = [
            [
                row["word"] + f" ({row['class']})" * per_class,
                f"{row['rhat']:.3f}",
                f"{row['ess']:,.0f}",
            ]
            for row in self.table.take(slowest).rows()
        ]
        chains, kept, *_ = samples.draws["coef"].shape
        term, predictor = divmod(slowest[0], self.credible.shape[1])
        size, draws = self.prior_size
        word_draws = samples.draws["coef"][:, :, term].reshape(chains, kept, -1)[..., predictor]
        bar = (
            f"every R-hat under {RHAT_LIMIT} and every effective sample size (ESS) over {ESS_FLOOR}"
        )
        state = f"They converged, with {bar}."
        if not samples.converged:
            state = (
                f"They did not converge, which takes {bar}. "
                "Do not rely on the intervals of words marked unconverged."
            )
        text = (
            f"{counted(chains, 'chain')} ran {counted(samples.sweeps, 'sweep')} each and kept "
            f"{counted(kept, 'draw')}. {state} The table has the words that mixed slowest."
        )
        figure = Traces({size: draws, rows[0][0]: word_draws})
        return [Section("traces", "The sampler", text, ("word", "R-hat", "ESS"), rows, figure)]

    @property
    def prior_size(self) -> tuple[str, Floats]:
        """The name and the chains of the parameter that sets how much the prior allows."""
        draws = self.samples.draws
        if "share" in draws:
            return "share of real words", draws["share"]
        return "prior lambda", draws["lambda"]

    def to_dict(self) -> dict[str, Any]:
        names = ("converged", "max_rhat", "min_ess", "sweeps")
        return {
            "sampler": {name: getattr(self.samples, name) for name in names},
            "rivals": [asdict(rivals) for rivals in self.rivals],
        }

    @property
    def _otherwise(self) -> str:
        return "the other sign or none" if self.allows_zero else "the other sign"

    @property
    def _bar(self) -> str:
        return f"at most {100 * self.fdr:g}% of the words"


def find_posterior(fitted: FittedWords) -> PosteriorFinding | None:
    """Sampling only the lasso's survivors would use the data twice, and overstate every word."""
    options, design = fitted.options, fitted.design
    if not options.bayes:
        return None
    from textlasso.bayes import Regression, SamplerSettings, sample_posterior
    from textlasso.bayes.credible import credible_signs

    regression = Regression(
        design.X,
        fitted.problem.y,
        fitted.outcome.family,
        design.is_control,
        fitted.groups,
        weights=fitted.weights,
    )
    # Only the words are reported. A control for length, being nearly their sum, mixes slowly.
    samples = sample_posterior(regression, options.make(SamplerSettings, judges_all=False))
    summary, cells = samples.summary, fitted.every_cell
    signs = summary.p_positive[design.words], summary.p_negative[design.words]
    credible = credible_signs(*signs, options.fdr)
    table = fitted.table(cells, _leanings(samples)).assign(**_columns(samples, credible, cells))
    rivals = sorted(_rival_words(fitted, samples), key=lambda each: -each.probability)
    return PosteriorFinding(
        samples, credible, tuple(rivals), table, options.fdr, options.prior == "sparse"
    )


def _rival_words(fitted: FittedWords, samples: Posterior) -> Iterator[RivalWords]:
    from textlasso.bayes.credible import rival_sets

    words, summary, leanings = fitted.design.words, samples.summary, _leanings(samples)
    draws = samples.draws["coef"]
    draws = draws.reshape(*draws.shape[:3], -1)[:, :, words]
    for k in range(draws.shape[3]):
        signs = summary.p_positive[words, k], summary.p_negative[words, k]
        for rivals in rival_sets(draws[..., k], fitted.design.X, *signs, fitted.options.fdr):
            cells = rivals.columns, np.full_like(rivals.columns, k)
            named = fitted.named(cells, leanings[cells])
            terms, spelt, classes = (tuple(named[name]) for name in ("term", "word", "class"))
            yield RivalWords(terms, spelt, classes, rivals.probability)


def _columns(samples: Posterior, credible: Bools, cells: Cells) -> dict[str, Any]:
    def of(names: Sequence[str]) -> dict[str, Any]:
        return {name: getattr(samples.summary, name)[cells] for name in names}

    return of(_ESTIMATES) | {"credible": credible[cells]} | of(_DIAGNOSTICS)


def _leanings(samples: Posterior) -> Floats:
    """Towards the likelier sign. The median would not do: it is often exactly 0."""
    return samples.summary.p_positive - samples.summary.p_negative


def _p_sign(row: Row) -> float:
    return float(row["p_positive" if direction(row) > 0 else "p_negative"])


def _leans_as_shown(row: Row) -> bool:
    return bool(_p_sign(row) == max(row["p_positive"], row["p_negative"]))
