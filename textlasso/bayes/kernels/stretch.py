"""Moves lambda and all penalised coefficients together, holding their products fixed.

Given p coefficients, lambda can move by only 1 / sqrt(p) of itself. Interweaving that draw with
this one (Yu and Meng, 2011) lets the data move it too. The likelihood here is the model's own,
with the Polya-Gamma weights integrated out.
"""

import math

from numpy.random import Generator

from textlasso.bayes.kernels.coefficients import add_product
from textlasso.bayes.kernels.randomness import exponential, normal
from textlasso.bayes.kernels.scales import log_hyperprior, multiply_lambda
from textlasso.bayes.kernels.state import LAMBDA, SIGMA, Observations, Prior, Scratch, State
from textlasso.support.arrays import Floats
from textlasso.support.jit import inner_kernel

RELAXATION = -0.5
_FRESH = 1 - RELAXATION**2


@inner_kernel()
def stretch(
    rng: Generator, data: Observations, prior: Prior, state: State, scratch: Scratch
) -> None:
    """A Metropolis-Hastings step in the log of the stretch, proposed by Fisher scoring."""
    classes, n = state.eta.shape
    columns = state.coef.shape[1]
    information = n / state.scales[SIGMA] ** 2 if data.gaussian else n / 4
    # `fitted` and eta move along `direction` and `line`. Where a column's chance association
    # is less certain than its data, that association absorbs the change instead.
    direction, line = scratch.by_column, scratch.by_row
    rest, lift = direction[classes], scratch.by_class
    prior_slope = prior_curvature = 0.0
    for k in range(classes):
        lift[k] = 0.0
        for j in range(columns):
            direction[k, j] = 0.0
            if prior.weak_variances[j] == 0:
                style = prior.style_variances[k, j]
                direction[k, j] = state.coef[k, j] / (1 + style * information)
                absorbed = direction[k, j] * information
                prior_slope += absorbed * (state.fitted[k, j] - state.coef[k, j])
                prior_curvature += absorbed * absorbed * style
            rest[j] = direction[k, j] - state.fitted[k, j]
        for i in range(n):
            line[k, i] = state.eta[k, i]
        add_product(data, rest, -state.intercept[k], line[k])
        # The intercept follows, so that a rare class keeps its expected count.
        for i in range(n):
            lift[k] -= data.balance[k, i] * line[k, i]
        for i in range(n):
            line[k, i] += lift[k]
        prior_slope -= prior.intercept_precision * state.intercept[k] * lift[k]
        prior_curvature += prior.intercept_precision * lift[k] ** 2

    hyperprior = prior.hyperprior
    here = there = log_ratio = 0.0
    for sign in (-1.0, 1.0):
        factor = math.exp(here)
        step, lam = factor - 1, state.scales[LAMBDA] / factor
        height, slope, curvature = _likelihood_along(data, state, line, step)
        height += (prior_slope - prior_curvature * step / 2) * step
        height += log_hyperprior(hyperprior, lam)
        slope = (slope + prior_slope - prior_curvature * step) * factor
        bend = hyperprior.rate * lam * lam + 1 - 1 / (1 + hyperprior.cauchy * lam * lam)
        slope += 2 * (bend - hyperprior.shape)
        curvature = (curvature + prior_curvature) * factor * factor + 4 * bend + 1
        centre = here + (1 - RELAXATION) * slope / curvature
        if sign < 0:
            there = centre + math.sqrt(_FRESH / curvature) * normal(rng)
        proposal = (math.log(curvature) - curvature * (there - centre) ** 2 / _FRESH) / 2
        log_ratio += sign * (height + proposal)
        here, there = there, here

    if log_ratio > -exponential(rng):
        factor = math.exp(there)
        multiply_lambda(state, 1 / factor)
        for k in range(classes):
            for j in range(columns):
                if prior.weak_variances[j] == 0:
                    state.coef[k, j] *= factor
                    state.fitted[k, j] += (factor - 1) * direction[k, j]
            state.intercept[k] += (factor - 1) * lift[k]
            for i in range(n):
                state.eta[k, i] += (factor - 1) * line[k, i]


@inner_kernel()
def _likelihood_along(
    data: Observations, state: State, line: Floats, step: float
) -> tuple[float, float, float]:
    """The log-likelihood at eta + step * line, its slope, and its negated second derivative."""
    classes, n = line.shape
    eta, outcome, powers = state.eta, data.outcome, data.powers
    height = slope = curvature = 0.0
    if data.gaussian:
        for i in range(n):
            residual = outcome[0, i] - eta[0, i] - step * line[0, i]
            height -= powers[i] * residual * residual / 2
            slope += powers[i] * residual * line[0, i]
            curvature += powers[i] * line[0, i] ** 2
        noise = state.scales[SIGMA] ** 2
        return height / noise, slope / noise, curvature / noise
    product = 1.0
    for i in range(n):
        if classes == 1:
            value = eta[0, i] + step * line[0, i]
            top, total = max(value, 0.0), 1 + math.exp(-abs(value))
            chance = 0.5 + math.copysign(1 / total - 0.5, value)
            height += powers[i] * outcome[0, i] * value
            slope += powers[i] * (outcome[0, i] - chance) * line[0, i]
            curvature += powers[i] * chance * (1 - chance) * line[0, i] ** 2
        else:
            top = -math.inf
            for k in range(classes):
                top = max(top, eta[k, i] + step * line[k, i])
            total = first = second = 0.0
            for k in range(classes):
                value = eta[k, i] + step * line[k, i]
                odds = math.exp(value - top)
                total += odds
                first += odds * line[k, i]
                second += odds * line[k, i] ** 2
                height += powers[i] * outcome[k, i] * value
                slope += powers[i] * outcome[k, i] * line[k, i]
            slope -= powers[i] * first / total
            curvature += powers[i] * (second / total - (first / total) ** 2)
        height -= powers[i] * top
        if powers[i] != 1:
            height -= powers[i] * math.log(total)
            continue
        # One logarithm serves many rows.
        product *= total
        if product > 1e200:
            height -= math.log(product)
            product = 1.0
    return height - math.log(product), slope, curvature
