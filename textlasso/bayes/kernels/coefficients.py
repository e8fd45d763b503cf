"""Draws the coefficients of one class, given a weighted Gaussian likelihood.

The log-likelihood is -sum(weights * residuals^2) / (2 sigma^2). Moving a centred column shifts
every row, so the shift is kept as one number and only the column's own entries are touched.
"""

import math
from typing import NamedTuple

from numpy.random import Generator

from textlasso.bayes.kernels.randomness import exponential, normal, uniform
from textlasso.bayes.kernels.slabs import draw_slab, swap_rivals
from textlasso.bayes.kernels.state import LAMBDA, SIGMA, Bundle, Observations, Prior, Scratch, State
from textlasso.support.arrays import Floats, Ints
from textlasso.support.jit import inlined_kernel, inner_kernel

# Adler's over-relaxation: a draw lands on the far side of its conditional mean, with this
# correlation. It offsets the drag of the Polya-Gamma weights and of the other columns.
RELAXATION = -0.5
_FRESH = math.sqrt(1 - RELAXATION**2)


class Totals(NamedTuple):
    """What centring needs of all rows. A row's true residual is `residuals` less `shift`."""

    weight: float
    residual: float
    shift: float


@inner_kernel()
def fill_gram(data: Observations, weights: Floats, gram: Floats, spread: Floats) -> None:
    """The weighted, uncentred cross-products below the diagonal of each bundle.

    `spread` is scratch.
    """
    starts, rows, values = data.starts, data.rows, data.values
    for i in range(len(spread)):
        spread[i] = 0.0
    gram[0] = 0.0
    for bundle in range(len(data.bundle_starts) - 1):
        first = data.bundle_starts[bundle]
        size = data.bundle_starts[bundle + 1] - first
        for a in range(1, size):
            j = data.members[first + a]
            for at in range(starts[j], starts[j + 1]):
                spread[rows[at]] = values[at] * weights[rows[at]]
            for b in range(a):
                other, total = data.members[first + b], 0.0
                for at in range(starts[other], starts[other + 1]):
                    total += values[at] * spread[rows[at]]
                gram[data.gram_starts[bundle] + a * size + b] = total
            for at in range(starts[j], starts[j + 1]):
                spread[rows[at]] = 0.0


@inner_kernel(fastmath={"reassoc", "contract"})
def draw_coefficients(
    rng: Generator,
    data: Observations,
    prior: Prior,
    state: State,
    k: int,
    scratch: Scratch,
) -> None:
    """Update every bundle in a random order, then the intercept. Overwrites the residuals."""
    eta, weights, residuals, bundle = (
        state.eta[k],
        scratch.weights,
        scratch.residuals,
        scratch.bundle,
    )
    total_weight = total_residual = 0.0
    for i in range(len(weights)):
        total_weight += weights[i]
        total_residual += weights[i] * residuals[i]
        eta[i] += residuals[i]
    totals = Totals(total_weight, total_residual, 0.0)

    _shuffle(rng, scratch.order)
    for place in range(len(scratch.order)):
        index = scratch.order[place]
        columns = data.members[data.bundle_starts[index] : data.bundle_starts[index + 1]]
        gram = state.gram[data.gram_starts[index] :]
        _expand_likelihood(data, state, k, columns, gram, weights, residuals, totals, bundle)
        _draw_singly(rng, prior, state, k, columns, bundle)
        if len(columns) > 1:
            if prior.sparse:
                swap_rivals(rng, prior, state, k, columns, bundle, state.scales[SIGMA] ** 2)
            _draw_jointly(rng, len(columns), bundle)
        totals = _move_columns(data, state.fitted[k], columns, bundle, residuals, totals)

    step = _intercept_step(rng, prior, state, k, totals)
    state.intercept[k] += step
    for i in range(len(weights)):
        eta[i] += totals.shift + step - residuals[i]


@inner_kernel()
def _shuffle(rng: Generator, order: Ints) -> None:
    for last in range(len(order)):
        swap = int(uniform(rng) * (last + 1))
        order[last] = order[swap]
        order[swap] = last


@inlined_kernel(fastmath={"reassoc", "contract"})
def _expand_likelihood(
    data: Observations,
    state: State,
    k: int,
    columns: Ints,
    gram: Floats,
    weights: Floats,
    residuals: Floats,
    totals: Totals,
    bundle: Bundle,
) -> None:
    """Fill in the bundle's position, and the log-likelihood's slope and curvature there."""
    starts, rows, values, means = data.starts, data.rows, data.values, data.means
    size, noise = len(columns), state.scales[SIGMA] ** 2
    for a in range(size):
        j = columns[a]
        product = total = square = 0.0
        level = data.levels[j]
        if level != 0:
            sums = _sums_over(rows[starts[j] : starts[j + 1]], weights, residuals)
            product, total, square = level * sums[1], level * sums[0], level * level * sums[0]
        else:
            for at in range(starts[j], starts[j + 1]):
                weighted = values[at] * weights[rows[at]]
                product += weighted * residuals[rows[at]]
                total += weighted
                square += weighted * values[at]
        bundle.slope[a] = (product - totals.shift * total - means[j] * totals.residual) / noise
        bundle.sums[a], bundle.position[a] = total - means[j] * totals.weight, state.fitted[k, j]
        for b in range(a + 1):
            raw = square if b == a else gram[a * size + b]
            centred = raw - means[columns[b]] * total - means[j] * bundle.sums[b]
            bundle.curvature[a, b] = bundle.curvature[b, a] = centred / noise


@inner_kernel(fastmath=False)
def _sums_over(rows: Ints, weights: Floats, residuals: Floats) -> tuple[float, float]:
    """The rows' weights and weighted residuals. Two sums of each beat the compiler's gathers."""
    total = product = other_total = other_product = 0.0
    for pair in range(len(rows) >> 1):
        row, other = rows[2 * pair], rows[2 * pair + 1]
        total += weights[row]
        product += weights[row] * residuals[row]
        other_total += weights[other]
        other_product += weights[other] * residuals[other]
    if len(rows) & 1:
        total += weights[rows[-1]]
        product += weights[rows[-1]] * residuals[rows[-1]]
    return total + other_total, product + other_product


@inlined_kernel(fastmath={"reassoc", "contract"})
def _draw_singly(
    rng: Generator, prior: Prior, state: State, k: int, columns: Ints, bundle: Bundle
) -> None:
    """Draw each column's prior variance and then its position, given the other columns."""
    curvature, slope, _, position, variance, _ = bundle
    tau2, lam, noise = state.tau2[k], state.scales[LAMBDA], state.scales[SIGMA] ** 2
    for a in range(len(columns)):
        j = columns[a]
        fixed = prior.weak_variances[j] + prior.style_variances[k, j]
        own = curvature[a, a]
        pull = slope[a] + own * position[a]
        variance[a] = fixed + noise * tau2[j]
        spread = variance[a] / (1 + own * variance[a])
        was_zero = spread == 0
        score = 0.0 if was_zero else (position[a] - pull * spread) / math.sqrt(spread)
        if prior.weak_variances[j] == 0 and prior.sparse:
            # The chance association is integrated out too, which blurs the likelihood.
            blur = 1 / (1 + own * fixed)
            sigma = state.scales[SIGMA]
            draw_slab(rng, prior.slabs, state, k, j, own * blur * noise, pull * blur * sigma)
            variance[a] = fixed + noise * tau2[j]
            spread = variance[a] / (1 + own * variance[a])
            if was_zero and spread == 0:
                continue
        elif prior.weak_variances[j] == 0:
            # Propose tau2 from its prior with the coefficient integrated out: one step can
            # then carry a coefficient between the prior's peak and its tail.
            proposal = _prior_tau2(rng, prior.horseshoe, lam)
            new_variance = fixed + noise * proposal
            new_spread = new_variance / (1 + own * new_variance)
            odds = math.exp(pull * pull * (new_spread - spread))
            if uniform(rng) ** 2 * (1 + own * new_variance) < odds * (1 + own * variance[a]):
                tau2[j], variance[a], spread = proposal, new_variance, new_spread
        score = RELAXATION * score + (1.0 if was_zero else _FRESH) * normal(rng)
        drawn = pull * spread + score * math.sqrt(spread)
        step, position[a] = drawn - position[a], drawn
        for b in range(len(columns)):
            slope[b] -= curvature[a, b] * step


@inlined_kernel(fastmath={"reassoc", "contract"})
def _move_columns(
    data: Observations,
    fitted: Floats,
    columns: Ints,
    bundle: Bundle,
    residuals: Floats,
    totals: Totals,
) -> Totals:
    """Take `fitted` to the bundle's position, and the residuals with it."""
    total_weight, total_residual, shift = totals
    for a in range(len(columns)):
        j = int(columns[a])
        step, fitted[j] = bundle.position[a] - fitted[j], bundle.position[a]
        if step == 0:
            continue
        _add_column(data, j, -step, residuals)
        shift -= step * data.means[j]
        total_residual -= step * bundle.sums[a]
    return Totals(total_weight, total_residual, shift)


@inner_kernel(fastmath={"reassoc", "contract"})
def _intercept_step(rng: Generator, prior: Prior, state: State, k: int, totals: Totals) -> float:
    noise: float = state.scales[SIGMA] ** 2
    precision = totals.weight / noise + prior.intercept_precision
    pull: float = totals.residual / noise - prior.intercept_precision * state.intercept[k]
    return (1 - RELAXATION) * (pull / precision) + _FRESH * normal(rng) / math.sqrt(precision)


@inner_kernel()
def _prior_tau2(rng: Generator, horseshoe: bool, lam: float) -> float:
    if horseshoe:
        return (normal(rng) / (normal(rng) * lam)) ** 2
    return 2 * exponential(rng) / lam**2


@inner_kernel(fastmath={"reassoc", "contract"})
def _draw_jointly(rng: Generator, size: int, bundle: Bundle) -> None:
    """Draw `position` from a bundle's normal conditional; `curvature` becomes a Cholesky factor.

    A coefficient with no prior variance is zero, and stays out of it.
    """
    curvature, slope, _, position, variance, work = bundle
    for a in range(size):
        if variance[a] == 0:
            continue
        for b in range(a + 1):
            if variance[b] == 0:
                curvature[a, b] = work[b] = 0.0
                continue
            total = curvature[a, b]
            for c in range(b):
                total -= curvature[a, c] * curvature[b, c]
            if b < a:
                curvature[a, b] = total / curvature[b, b]
            else:
                # With duplicate columns, rounding can push what is left below zero.
                least = 1e-14 * curvature[a, a]
                curvature[a, a] = math.sqrt(max(total, least) + 1 / variance[a])
        total = slope[a] - position[a] / variance[a]
        for c in range(a):
            total -= curvature[a, c] * work[c]
        work[a] = total / curvature[a, a]
    for a in range(size):
        if variance[a] > 0:
            work[a] += normal(rng)
    for a in range(size - 1, -1, -1):
        if variance[a] == 0:
            continue
        step = work[a] / curvature[a, a]
        position[a] += step
        for c in range(a):
            work[c] -= curvature[a, c] * step


@inner_kernel()
def split_off_styles(rng: Generator, prior: Prior, state: State) -> None:
    """Draw each coefficient given its sum with the chance association; both are normal."""
    noise = state.scales[SIGMA] ** 2
    for k in range(state.coef.shape[0]):
        for j in range(state.coef.shape[1]):
            style, coef = prior.style_variances[k, j], state.fitted[k, j]
            if style > 0:
                own = prior.weak_variances[j] + noise * state.tau2[k, j]
                share = own / (own + style)
                coef = share * coef + math.sqrt(share * style) * normal(rng)
            state.coef[k, j] = coef


@inner_kernel()
def add_product(data: Observations, coef: Floats, constant: float, out: Floats) -> None:
    """Add constant + centred columns @ coef to `out`. Zeros in `coef` cost nothing."""
    for j in range(len(coef)):
        factor = coef[j]
        if factor != 0:
            constant -= factor * data.means[j]
            _add_column(data, j, factor, out)
    for i in range(len(out)):
        out[i] += constant


@inlined_kernel()
def _add_column(data: Observations, j: int, factor: float, out: Floats) -> None:
    change = factor * data.levels[j]
    if change != 0:
        for at in range(data.starts[j], data.starts[j + 1]):
            out[data.rows[at]] += change
    else:
        for at in range(data.starts[j], data.starts[j + 1]):
            out[data.rows[at]] += factor * data.values[at]
