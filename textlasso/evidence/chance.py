"""Tests whether any word at all is related to the outcome, by flipping the signs of scores.

If none is, each block's contribution to a word's score is about as likely to have either sign
(Hemerik, Goeman and Finos 2020). One test covers the vocabulary, whatever the correlation between
words. It takes the more extreme of two statistics: the squared excess of the standardised scores
over a high bar, which finds a few strong words, and over a low one, which finds many weak ones.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from textlasso.evidence.adjustment import Adjustment
from textlasso.evidence.finding import Entries, Finding
from textlasso.evidence.projection import Projection, dense, summing
from textlasso.support import tall
from textlasso.support.arrays import Floats, Ints, Sparse
from textlasso.support.parallel import Workers
from textlasso.variables.design_matrix import DesignMatrix

LEVEL, CLEAR_LEVEL = 0.05, 0.01
# With the data's own pattern these make 1,000, so a p-value near the level is good to 0.007.
FLIPS = 999
# The low bar: a z-score that a third of noise words pass.
ORDINARY_Z = 1
# Ten blocks have 512 patterns, which is fewer than FLIPS, so all are tried.
MOST_ENUMERATED = 10
# The correction of a flipped score's variance is an estimate, and may at most double the score.
LEAST_VARIANCE_LEFT = 0.25
# Merging blocks at random keeps the test valid, and its cost then no longer grows with the corpus.
MAX_BLOCKS = 500
# This bounds the scratch memory, at some tens of MB, and changes no result.
COLUMNS_AT_ONCE = 2048
# So few that the arrays of scores stay in the processor's cache.
PATTERNS_AT_ONCE = 128


@dataclass(frozen=True)
class ChanceTest(Finding):
    """Whether the words, singly or together, are stronger than unrelated labels would make them."""

    p_value: float
    level: float
    flips: int
    flips_groups: bool = False
    guards_list: bool = False  # whether no word is listed unless it passes
    passes_without_controls: bool = False  # known only where it fails with them

    @property
    def passed(self) -> bool:
        return self.p_value <= self.level

    @property
    def is_narrow(self) -> bool:
        """It passed, but not by much, although there were patterns enough to."""
        return self.flips == FLIPS and CLEAR_LEVEL < self.p_value <= LEVEL

    @property
    def p_in_words(self) -> str:
        """Random flips cannot show a p-value under their floor."""
        at_floor = self.flips == FLIPS and self.p_value < 1.5 / (FLIPS + 1)
        return f"p {'at most' if at_floor else '='} {self.p_value:.3f}"

    def facts(self) -> Entries:
        verdict = "beat" if self.passed else "do not beat"
        return [("Chance test", f"the words {verdict} chance ({self.p_in_words})")]

    def methods(self) -> list[str]:
        test = (
            f"sign-flip test of all terms' score statistics, singly and together ({self.flips:,} "
            f"flips{' of whole groups' * self.flips_groups}; Hemerik, Goeman and Finos 2020)"
        )
        outcome = self.p_in_words
        if not self.guards_list:
            return [f"A {test} gave {outcome}."]
        return [
            f"Words were to be reported only if a {test} was significant at {self.level:.3g}; "
            f"it {'was' if self.passed else 'was not'} ({outcome}).",
            *[f"With p over {CLEAR_LEVEL}, some word had to differ clearly too."] * self.is_narrow,
        ]

    def to_dict(self) -> dict[str, Any]:
        return {"chance": {"p_value": self.p_value, "level": self.level, "flips": self.flips}}


@dataclass(frozen=True)
class NullFit:
    """The model without words. `residuals` and `variances` are documents x linear predictors."""

    residuals: Floats
    variances: Floats
    weights: Floats


def chance_test(
    design: DesignMatrix, null: NullFit, held: Adjustment, seed: int, jobs: int | None = 1
) -> ChanceTest:
    rng = np.random.default_rng([seed, FLIPS])
    blocks = np.arange(len(null.weights)) if held.groups is None else held.groups
    blocks = rng.permutation(blocks.max() + 1)[blocks] % MAX_BLOCKS
    signs = _sign_patterns(int(blocks.max()) + 1, rng)
    strongest, few, many = np.zeros((3, len(signs)))
    parts = np.split(signs, range(PATTERNS_AT_ONCE, len(signs), PATTERNS_AT_ONCE))
    # About one less than the largest z that noise reaches.
    notable_z = max(math.sqrt(2 * math.log(design.width * null.residuals.shape[1])) - 1, 0)
    for column in range(null.residuals.shape[1]):
        sizes = np.bincount(blocks, null.weights * np.sqrt(null.variances[:, column]))
        for scores, alike in _block_scores(design, null, held.controls, column, blocks):
            measure = partial(_statistics, scores, alike, sizes.astype(float), notable_z)
            largest, of_few, of_many = np.hstack(list(Workers(jobs).map(measure, parts)))
            strongest, few, many = np.maximum(strongest, largest), few + of_few, many + of_many
    if len(signs) > FLIPS:
        p_values = _tail_shares(1 / np.minimum(_tail_shares(few), _tail_shares(many)))
    else:  # too few patterns cannot pay for a choice between two statistics
        p_values = _tail_shares(strongest)
    # A handful of blocks cannot reach 5%; then the data must beat every other pattern.
    level = max(LEVEL, 1 / len(signs))
    return ChanceTest(float(p_values[0]), level, len(signs) - 1, held.groups is not None)


def _statistics(
    scores: Floats, alike: Floats, sizes: Floats, notable_z: float, signs: Floats
) -> Floats:
    """For each pattern: the largest z, and the squares by which the words pass each bar."""
    z = np.abs(signs @ scores) * _variance_correction(signs, alike, sizes)
    excess = ((np.maximum(z - bar, 0) ** 2).sum(axis=1) for bar in (notable_z, ORDINARY_Z))
    return np.array([z.max(axis=1), *excess])


def _tail_shares(statistics: Floats) -> Floats:
    """For each pattern, the share of patterns that are at least as extreme."""
    below = np.searchsorted(np.sort(statistics), statistics * (1 - 1e-5))  # ties survive rounding
    return (len(statistics) - below) / len(statistics)


def _variance_correction(signs: Floats, alike: Floats, sizes: Floats) -> Floats:
    """Patterns x words: restores the variance that flipped scores lose to the fitted intercept.

    Residuals are centred, so a flipped word counts only as far as it differs from a constant.
    That matters where a few blocks carry most of the weight, and in a sum over many words.
    """
    shares = (sizes / sizes.sum()).astype(np.float32)
    constant = signs @ alike
    lost = constant * (2 * (signs * shares) @ alike - constant * (shares @ shares))
    return np.asarray(1 / np.sqrt(np.maximum(1 - lost, LEAST_VARIANCE_LEFT)))


def _sign_patterns(blocks: int, rng: np.random.Generator) -> Floats:
    """Rows of signs, the first all plus; every pattern, up to its negative, if there are few."""
    if blocks <= MOST_ENUMERATED:
        flipped = (np.arange(2 ** (blocks - 1))[:, None] >> np.arange(blocks)) & 1
    else:
        flipped = rng.integers(2, size=(FLIPS + 1, blocks))
        flipped[0] = 0
    return (1 - 2 * flipped).astype(np.float32)


def _block_scores(
    design: DesignMatrix, null: NullFit, controls: Sparse, column: int, blocks: Ints
) -> Iterator[tuple[Floats, Floats]]:
    """Blocks x words, a slice of the words at a time: standardised scores net of the controls.

    With them comes what they would be if all residuals were alike, at unit length or less.
    """
    variances = null.variances[:, column]
    information = null.weights * variances
    held = Projection(controls, information)
    # The null model lacks some of these controls, such as the curve of length. One step of
    # Newton's method fits them too.
    residuals = null.residuals[:, column]
    step = held.inverse @ (held.design.T @ (null.weights * residuals))
    residuals = residuals - variances * (held.design @ step)
    # Two sums for each block: with its residuals, and as if all of them were typical and alike.
    adding = sparse.vstack(
        [summing(null.weights * r, blocks) for r in (residuals, np.sqrt(variances))], "csr"
    )
    nuisance_scores = dense(adding @ held.design)
    # Scales information to a variance of the score, whatever the units of the weights.
    mean_weight = np.average(null.weights, weights=null.weights)

    words = design.word_matrix
    word_scores = tall.row_sums(adding, words).tocsc()
    own, overlap = tall.cross(words, information, power=2), held.overlap(words)
    for start in range(0, design.width, COLUMNS_AT_ONCE):
        part = slice(start, start + COLUMNS_AT_ONCE)
        shared = overlap[:, part]
        projection = held.inverse @ shared
        scores, alike = np.split(word_scores[:, part].toarray() - nuisance_scores @ projection, 2)
        remaining = own[part] - (shared * projection).sum(axis=0)
        # Any variance that flips leave unchanged is valid; this one is chosen for power. The spread
        # over blocks discounts a word that few authors use. `alike` keeps a rare class's own word
        # from being discounted with it, and the model's variance is the floor.
        between = (alike**2).sum(axis=0)
        spread = np.minimum((scores**2).sum(axis=0), between)
        variance = np.maximum(spread, mean_weight * remaining)
        if len(scores) <= MOST_ENUMERATED:
            # So few blocks would cap every z at their root, where many noise words also reach.
            variance = np.sqrt(variance * np.maximum(mean_weight * remaining, 0))
        informative = remaining > 1e-9 * own[part]
        scores /= np.sqrt(np.where(informative, variance, np.inf))
        alike /= np.sqrt(
            np.where(informative & (between > 0), np.maximum(between, variance), np.inf)
        )
        yield scores.astype(np.float32), alike.astype(np.float32)
