"""Draws the prior's scales given the coefficients: lambda, sigma and the local variances."""

import math

from numpy.random import Generator

from textlasso.bayes.kernels.randomness import exponential, uniform
from textlasso.bayes.kernels.state import LAMBDA, SIGMA, Hyperprior, Observations, Prior, State
from textlasso.bayes.kernels.variates import inverse_gaussian
from textlasso.support.jit import inner_kernel


@inner_kernel()
def log_hyperprior(hyperprior: Hyperprior, lam: float) -> float:
    """The log density of log(lambda), up to a constant."""
    gamma = 2 * hyperprior.shape * math.log(lam) - hyperprior.rate * lam * lam
    return gamma - math.log1p(hyperprior.cauchy * lam * lam)


@inner_kernel()
def _draw_factor(
    rng: Generator,
    terms: tuple[float, float, float],
    hyperprior: Hyperprior,
    lam: float,
    exponent: float,
) -> float:
    """Slice-sample a factor c, now 1, that takes lambda to lambda * c^exponent.

    With terms (power, linear, square), log(c) has the density
    c^power exp(-linear c - square c^2) times the hyperprior.
    """
    power, linear, square = terms
    level = log_hyperprior(hyperprior, lam) - linear - square - exponential(rng)
    # Shrinking an interval costs only the logarithm of its width, so none is stepped out.
    low = -4 * uniform(rng)
    high = low + 4
    while True:
        log_factor = low + (high - low) * uniform(rng)
        factor = math.exp(log_factor)
        height = power * log_factor - (linear + square * factor) * factor
        if not height + log_hyperprior(hyperprior, lam * math.exp(exponent * log_factor)) < level:
            return factor
        if log_factor < 0:
            low = log_factor
        else:
            high = log_factor


@inner_kernel()
def prior_terms(prior: Prior, state: State) -> tuple[float, float, float]:
    """The coefficients' log prior when its scale is divided by c, as terms for `_draw_factor`.

    The lasso's local variances are integrated out, so they are stale until `draw_tau2`.
    """
    count = linear = square = 0.0
    lam, sigma = state.scales[LAMBDA], state.scales[SIGMA]
    for k in range(state.coef.shape[0]):
        for j in range(state.coef.shape[1]):
            if state.tau2[k, j] > 0:
                count += 1
                if prior.horseshoe or prior.sparse:
                    square += state.coef[k, j] ** 2 / state.tau2[k, j]
                else:
                    linear += abs(state.coef[k, j])
    return count, linear * lam / sigma, square / (2 * sigma * sigma)


@inner_kernel()
def multiply_lambda(state: State, factor: float) -> None:
    """The local variances follow lambda, so that their own prior does not change."""
    state.scales[LAMBDA] *= factor
    for k in range(state.tau2.shape[0]):
        for j in range(state.tau2.shape[1]):
            state.tau2[k, j] /= factor * factor


@inner_kernel()
def draw_lambda(rng: Generator, prior: Prior, state: State) -> None:
    terms = prior_terms(prior, state)
    multiply_lambda(state, _draw_factor(rng, terms, prior.hyperprior, state.scales[LAMBDA], 1.0))
    if prior.horseshoe:
        # Again with the local variances held. A half-Cauchy is a gamma mixture, which gives
        # lambda^2 a gamma likelihood.
        lam, square = state.scales[LAMBDA], 0.0
        for k in range(state.tau2.shape[0]):
            for j in range(state.tau2.shape[1]):
                relative = lam * lam * state.tau2[k, j]
                square += exponential(rng) * relative / (1 + relative)
        mixture = (terms[0], 0.0, square)
        state.scales[LAMBDA] *= _draw_factor(rng, mixture, prior.hyperprior, lam, 1.0)


@inner_kernel()
def draw_sigma(rng: Generator, data: Observations, prior: Prior, state: State) -> None:
    """Draw sigma with lambda held, and then with the coefficients' scale sigma / lambda held."""
    squares, power = prior.noise_rate, 2 * prior.noise_shape
    for i in range(state.eta.shape[1]):
        squares += data.powers[i] * (data.outcome[0, i] - state.eta[0, i]) ** 2 / 2
        power += data.powers[i]
    count, linear, square = prior_terms(prior, state)
    lam = state.scales[LAMBDA]
    terms = (power + count, linear, square + squares / state.scales[SIGMA] ** 2)
    state.scales[SIGMA] /= _draw_factor(rng, terms, prior.hyperprior, lam, 0.0)
    if prior.learns_lambda:
        terms = (power, 0.0, squares / state.scales[SIGMA] ** 2)
        factor = _draw_factor(rng, terms, prior.hyperprior, lam, -1.0)
        state.scales[SIGMA] /= factor
        multiply_lambda(state, 1 / factor)


@inner_kernel()
def draw_tau2(rng: Generator, prior: Prior, state: State) -> None:
    lam, sigma = state.scales[LAMBDA], state.scales[SIGMA]
    for k in range(state.coef.shape[0]):
        for j in range(state.coef.shape[1]):
            if prior.weak_variances[j] > 0:
                continue
            size = abs(state.coef[k, j]) / sigma
            if prior.horseshoe:
                # Makalic and Schmidt's auxiliary variable makes both conditionals exponential.
                mixing = exponential(rng) / (lam * lam + 1 / state.tau2[k, j])
                state.tau2[k, j] = (mixing + size * size / 2) / exponential(rng)
            else:
                state.tau2[k, j] = 1 / inverse_gaussian(rng, size / lam, lam**2)
