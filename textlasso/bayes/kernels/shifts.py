"""Adds one number to a column's coefficient in every class, which only the prior notices."""

import math

from numpy.random import Generator

from textlasso.bayes.kernels.randomness import exponential, normal, uniform
from textlasso.bayes.kernels.slabs import enter_slab, slab_at
from textlasso.bayes.kernels.state import NO_SLAB, ZERO, Prior, Slabs, State
from textlasso.support.arrays import Floats, Ints
from textlasso.support.jit import inlined_kernel, inner_kernel

SHIFTS_TRIED = 2  # for each of the word's leaps, so that a slow word gets more


@inner_kernel()
def shift_classes(rng: Generator, prior: Prior, state: State) -> None:
    """Draw each column's shift, and the intercepts', given the prior variances."""
    classes, columns = state.fitted.shape
    for j in range(columns):
        precision = pull = 0.0
        for k in range(classes):
            variance = prior.weak_variances[j] + prior.style_variances[k, j] + state.tau2[k, j]
            precision += 1 / variance
            pull -= state.fitted[k, j] / variance
        if math.isinf(precision):  # a coefficient that is zero pins the others
            continue
        step = pull / precision + normal(rng) / math.sqrt(precision)
        for k in range(classes):
            state.fitted[k, j] += step
    step = normal(rng) / math.sqrt(classes * prior.intercept_precision)
    for k in range(classes):
        step -= state.intercept[k] / classes
    for k in range(classes):
        state.intercept[k] += step


@inner_kernel()
def shift_across_slabs(rng: Generator, slabs: Slabs, state: State, by_slab: Floats) -> None:
    """A Metropolis step in each word's shift, with the slabs integrated out.

    With the slabs held, a class at zero or in a narrow slab would pin the rest. The proposal
    draws one class's coefficient from the prior, and the others follow.
    """
    classes, columns = state.coef.shape
    heights, cumulative, odds = by_slab[0], by_slab[1], state.slab_odds
    _draw_slab_chances(rng, slabs, state.slab_counts, heights)
    total = 0.0
    for slab in range(len(heights)):
        total += heights[slab]
        cumulative[slab] = total
        heights[slab] /= math.sqrt(2 * math.pi * slabs.variances[slab])
    for j in range(columns):
        zeros = 0
        for k in range(classes):
            zeros += state.slab[k, j] == ZERO
        # No shift leads back to two zeros.
        if zeros > 1 or state.slab[0, j] == NO_SLAB:
            continue
        coef = state.coef[:, j]
        level = _shift_weight(slabs, heights, coef, 0.0, odds)
        step = 0.0
        for _ in range(SHIFTS_TRIED * max(1, state.leaps[0, j])):
            variance = slabs.variances[slab_at(cumulative, uniform(rng) * cumulative[-1])]
            proposal = math.sqrt(variance) * normal(rng)
            proposal -= coef[int(uniform(rng) * classes)]
            weight = _shift_weight(slabs, heights, coef, proposal, odds)
            if weight - level > -exponential(rng):
                step, level = proposal, weight
        if step == 0:
            continue
        for k in range(classes):
            coef[k] += step
            state.fitted[k, j] += step
            slab = ZERO
            if coef[k] != 0:
                _slab_density(slabs, heights, coef[k], odds)
                slab = slab_at(odds, uniform(rng) * odds[-1])
            enter_slab(slabs, state, k, j, slab)


@inner_kernel()
def _draw_slab_chances(rng: Generator, slabs: Slabs, counts: Ints, chances: Floats) -> None:
    """The probabilities that the urn integrates out, drawn given its counts, times the tilt."""
    total = 0.0
    for slab in range(len(counts)):
        chances[slab] = rng.standard_gamma(slabs.weights[slab] + counts[slab])
        total += chances[slab] * (slab != ZERO)
    real = rng.standard_gamma(slabs.real_weight + slabs.cells - counts[ZERO])
    both = real + chances[ZERO]
    for slab in range(1, len(counts)):
        chances[slab] *= real / both / total * math.exp(-slabs.cost * slabs.variances[slab])
    chances[ZERO] /= both


@inlined_kernel(fastmath={"reassoc", "contract"})
def _slab_density(slabs: Slabs, heights: Floats, value: float, odds: Floats) -> float:
    """The prior's log density at a value that is not 0. `odds` gets the slabs' cumulative parts."""
    unit: float = -value * value / (2 * slabs.variances[-1])
    odds[ZERO] = 0.0
    for slab in range(1, len(odds)):
        exponent = -value * value / (2 * slabs.variances[slab]) - unit
        odds[slab] = odds[slab - 1] + heights[slab] * math.exp(exponent)
    return unit + math.log(odds[-1])


@inlined_kernel()
def _shift_weight(slabs: Slabs, heights: Floats, coef: Floats, step: float, odds: Floats) -> float:
    """The log of the prior over the proposal: the classes' densities' product over their sum."""
    log_product, total, has_zero = 0.0, 0.0, False
    for k in range(len(coef)):
        if coef[k] + step == 0:  # the point mass is a factor of both, and all of the sum
            has_zero = True
        else:
            density = _slab_density(slabs, heights, coef[k] + step, odds)
            log_product, total = log_product + density, total + math.exp(density)
    return log_product if has_zero else log_product - math.log(total)
