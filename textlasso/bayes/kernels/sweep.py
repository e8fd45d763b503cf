"""One Gibbs sweep, for every family and prior."""

import math

from numpy.random import Generator

from textlasso.bayes.kernels.coefficients import (
    add_product,
    draw_coefficients,
    fill_gram,
    split_off_styles,
)
from textlasso.bayes.kernels.leaps import leap
from textlasso.bayes.kernels.randomness import uniform
from textlasso.bayes.kernels.scales import draw_lambda, draw_sigma, draw_tau2, prior_terms
from textlasso.bayes.kernels.shifts import shift_across_slabs, shift_classes
from textlasso.bayes.kernels.state import Observations, Prior, Scratch, State, scratch_for
from textlasso.bayes.kernels.stretch import stretch
from textlasso.bayes.kernels.variates import polya_gamma
from textlasso.support.arrays import Floats
from textlasso.support.jit import inner_kernel, kernel

REFRESH_CHANCE = 1 / 16


def advance(rng: Generator, data: Observations, prior: Prior, state: State, trace: Floats) -> float:
    """Make one sweep for each row of `trace`, and write there lambda, sigma, the intercepts and
    the coefficients. Return the sum over sweeps of the statistic that Monte Carlo EM needs."""
    many, scaled = len(state.eta) > 1 or None, data.gaussian or not prior.sparse or None
    return _advance(rng, data, prior, state, scratch_for(data, prior.slabs), trace, many, scaled)


@kernel(_nrt=False)
def _advance(
    rng: Generator,
    data: Observations,
    prior: Prior,
    state: State,
    scratch: Scratch,
    trace: Floats,
    many_classes: bool | None,
    has_scales: bool | None,
) -> float:
    """The last two are True or None: numba does not compile a branch that None rules out."""
    classes = len(state.eta)
    statistic = 0.0
    for sweep in range(len(trace)):
        for k in range(classes):
            if many_classes is not None:
                _fill_offsets(state.eta, k, scratch.by_row, scratch.offsets)
            if not data.gaussian:
                leap(rng, data, prior, state, k, scratch)
            _make_normal(rng, data, state, k, scratch)
            # Gaussian weights never change, so their cross-products are computed once.
            if not data.gaussian or math.isnan(state.gram[0]):
                fill_gram(data, scratch.weights, state.gram, scratch.spare)
            draw_coefficients(rng, data, prior, state, k, scratch)
        if many_classes is not None:
            shift_classes(rng, prior, state)
        split_off_styles(rng, prior, state)
        if many_classes is not None and prior.sparse:
            shift_across_slabs(rng, prior.slabs, state, scratch.by_slab)
        # Eta is updated in place, and stretching it stretches its rounding errors too.
        # Shifts leave it off by the same amount in every class, which only the stretch notices.
        if (classes > 1 and prior.learns_lambda) or uniform(rng) < REFRESH_CHANCE:
            _refresh_eta(data, state)
        if has_scales is not None:
            statistic += _draw_scales(rng, data, prior, state, scratch)
        _record(state, trace[sweep])
    return statistic


@inner_kernel()
def _draw_scales(
    rng: Generator, data: Observations, prior: Prior, state: State, scratch: Scratch
) -> float:
    """Draw sigma, lambda and the local variances, if the model has them. Return EM's statistic."""
    statistic = 0.0
    if data.gaussian:
        draw_sigma(rng, data, prior, state)
    if prior.learns_lambda:
        draw_lambda(rng, prior, state)
        stretch(rng, data, prior, state, scratch)
    elif not prior.sparse:
        _, linear, square = prior_terms(prior, state)
        statistic = linear + 2 * square
    if not prior.sparse:
        draw_tau2(rng, prior, state)
    return statistic


@inner_kernel()
def _make_normal(
    rng: Generator, data: Observations, state: State, k: int, scratch: Scratch
) -> None:
    """Write class k's likelihood as weighted squares. For classes, the weights are drawn."""
    weights, residuals, strips = scratch.weights, scratch.residuals, scratch.strips
    for i in range(len(weights)):
        eta, power = state.eta[k, i] - scratch.offsets[i], data.powers[i]
        if data.gaussian:
            weights[i], residuals[i] = power, data.outcome[k, i] - eta
        else:
            weights[i] = polya_gamma(rng, strips, power, eta)
            residuals[i] = power * (data.outcome[k, i] - 0.5) / weights[i] - eta


@inner_kernel()
def _refresh_eta(data: Observations, state: State) -> None:
    for k in range(len(state.eta)):
        for i in range(state.eta.shape[1]):
            state.eta[k, i] = 0.0
        add_product(data, state.fitted[k], state.intercept[k], state.eta[k])


@inner_kernel()
def _record(state: State, row: Floats) -> None:
    classes, columns = state.coef.shape
    row[0], row[1] = state.scales[0], state.scales[1]
    for k in range(classes):
        row[2 + k] = state.intercept[k]
        for j in range(columns):
            row[2 + (1 + j) * classes + k] = state.coef[k, j]


@inner_kernel()
def _fill_offsets(eta: Floats, k: int, odds: Floats, offsets: Floats) -> None:
    """Given the other classes, class k is a logistic regression with log-odds eta - offsets.

    `odds` keeps exp(eta) from one class to the next, so only the class just drawn is renewed.
    """
    classes, n = eta.shape
    for changed in range(1, classes) if k == 0 else range(k - 1, k):
        for i in range(n):
            odds[changed, i] = math.exp(eta[changed, i])
    for i in range(n):
        total = 0.0
        for other in range(classes):
            if other != k:
                total += odds[other, i]
        offsets[i] = math.log(total) if 1e-300 < total < 1e300 else _far_offset(eta, k, i)


@inner_kernel()
def _far_offset(eta: Floats, k: int, i: int) -> float:
    top, total = -math.inf, 0.0
    for other in range(len(eta)):
        if other != k:
            top = max(top, eta[other, i])
    for other in range(len(eta)):
        if other != k:
            total += math.exp(eta[other, i] - top)
    return top + math.log(total)
