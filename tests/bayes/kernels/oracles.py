"""Two checks of a sampler that share no code with it: quadrature, and a joint-distribution test.

Each returns z-scores, which are errors in units of the Monte Carlo standard error.
"""

from functools import cache
from itertools import product
from unittest import mock

import numpy as np
from arviz_stats.base import array_stats
from scipy import special, stats

from textlasso.bayes import (
    GammaPrior,
    Regression,
    SamplerSettings,
    chains,
    sample_posterior,
    standard_form,
)
from textlasso.bayes.priors import CONTROL_SD, INTERCEPT_SD
from textlasso.bayes.standard_form import standard_form_of

# A few hundred z-scores are checked in all; a correct sampler passes them 99 times in 100.
Z_LIMIT = 4.2
LAMBDA = 4.0
HYPERPRIOR = GammaPrior(3.0, 0.25)


def slabs_by_the_book(classes, columns):
    """The docs' sparse prior at LAMBDA: its widths, each assignment of them, and its chance."""
    widths = np.array([0, 0.25, 0.625**0.5, 2.5])
    weights = np.array([1, 1 / 2, 1 / 4])
    assignments = np.array(list(product(range(4), repeat=classes * columns)))
    counts = (assignments[..., None] == np.arange(4)).sum(axis=1)
    real = counts[:, 1:].sum(axis=1)
    log_chances = (
        special.betaln(1 + real, 1 / 2 + counts[:, 0])
        + special.gammaln(weights + counts[:, 1:]).sum(axis=1)
        - special.gammaln(weights.sum() + real)
        - counts @ widths**2 / 8
    )
    return widths, assignments, special.softmax(log_chances)


def z_score(draws, exact):
    draws = np.asarray(draws, dtype=float)
    return (draws.mean() - exact) / array_stats.mcse(draws, method="mean")


@cache
def _horseshoe_table():
    local = np.tan(np.pi / 2 * (np.arange(2000) + 0.5) / 2000)
    points = np.sinh(np.linspace(-15, 15, 3001)) / 1000
    return points, special.ndtr(points[:, None] / local).mean(axis=1)


def prior_cdf(prior, x):
    """Of coefficient * lambda / sigma."""
    return stats.laplace.cdf(x) if prior == "lasso" else np.interp(x, *_horseshoe_table())


def _lambda_nodes(prior_lambda, count=60):
    """Equally likely values of lambda."""
    if not isinstance(prior_lambda, GammaPrior):
        return np.array([prior_lambda])
    levels = (np.arange(count) + 0.5) / count
    return np.sqrt(stats.gamma.ppf(levels, prior_lambda.shape, scale=1 / prior_lambda.rate))


def _cell_masses(prior, edges, rates):
    """Masses, not densities, because the horseshoe's density is infinite at 0."""
    return np.diff(prior_cdf(prior, rates[:, None] * edges), axis=1)


def _slab_masses(widths, edges):
    """Slabs x cells. The point mass has a cell of its own, whose edges are all but equal."""
    return np.diff(special.ndtr(edges / np.maximum(widths, 1e-30)[:, None]), axis=1)


def _powers(n, weighted):
    """Weights, and the powers that the docs make of them."""
    weights = 1 + 4.0 * weighted * np.random.default_rng(1).random(n) ** 2
    return weights, weights * weights.sum() / (weights**2).sum()


def _sample(regression, prior, prior_lambda, draws):
    """Without chance associations, which the joint test covers, and with leaps to the end."""
    with (
        mock.patch.object(standard_form, "design_effects", lambda X, y, *_: np.ones((len(y), 1))),
        mock.patch.object(chains, "dragged_coefficients", lambda *_: True),
    ):
        settings = SamplerSettings(prior, prior_lambda, draws=draws, jobs=1)
        return sample_posterior(regression, settings).draws


def _compare(coef, grids, mass):
    mass = mass / mass.sum()
    scores = []
    for draws, grid in zip(coef, grids, strict=True):
        scores += [z_score(draws, (mass * grid).sum()), z_score(draws**2, (mass * grid**2).sum())]
        if (zero := mass[grid == 0].sum()) and (draws == 0).any():
            scores.append(z_score(draws == 0, zero))
    return [*scores, z_score(coef[0] * coef[1], (mass * grids[0] * grids[1]).sum())]


def quadrature_z(family, prior, prior_lambda, weighted=False, draws=5000):
    """Two columns of unequal scale, one of them sparse."""
    rng = np.random.default_rng(5)
    n = 30
    first = rng.random(n) < 0.4
    X = np.column_stack([3.0 * first, 1.2 * first + rng.normal(size=n)])
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    eta = Z @ [1.0, -0.2] + 0.4
    y = eta + rng.normal(size=n) if family == "gaussian" else rng.random(n) < special.expit(eta)
    weights, powers = _powers(n, weighted)
    sampled = _sample(Regression(X, y, family, weights=weights), prior, prior_lambda, draws)

    # Fine near zero, and wide enough for the tail that the widest slab allows.
    edges = np.sinh(np.linspace(1e-12, 2.9, 161))
    edges = np.concatenate([-edges[::-1], edges])
    b1, b2 = np.meshgrid(*[(edges[1:] + edges[:-1]) / 2] * 2, indexing="ij")
    fits = b1[..., None] * Z[:, 0] + b2[..., None] * Z[:, 1]
    lambdas = _lambda_nodes(prior_lambda)

    def priors(sigma):
        """The prior mass of each cell, and the same weighted by lambda."""
        if prior == "sparse":
            widths, _, chances = slabs_by_the_book(1, 2)
            cells = _slab_masses(sigma * widths, edges)
            return np.array([cells.T @ chances.reshape(4, 4) @ cells] * 2)
        cells = _cell_masses(prior, edges, lambdas / sigma)
        return np.array([cells.T @ cells, cells.T * lambdas @ cells])

    if family == "gaussian":
        # The flat intercept integrates out, and 1 / sigma^2 is flat on a geometric grid.
        errors = y - fits
        rss = errors**2 @ powers - (errors @ powers) ** 2 / powers.sum()
        nuisance, sampled_nuisance = np.geomspace(0.4, 3, 40), sampled["sigma"]
        slices = [
            s ** (1 - powers.sum()) * np.exp(-rss / (2 * s * s)) * priors(s) for s in nuisance
        ]
    else:
        nuisance = np.linspace(-4, 7, 45)
        sampled_nuisance = sampled["intercept"] + sampled["coef"] @ X.mean(axis=0)
        signs = np.where(y, 1.0, -1.0)
        odds, cells = np.exp(-signs * fits), priors(1.0)
        slices = [
            stats.norm.pdf(a / INTERCEPT_SD)
            / np.exp(np.log1p(odds / np.exp(signs * a)) @ powers)
            * cells
            for a in nuisance
        ]
    mass, by_lambda = np.swapaxes(slices, 0, 1)
    coef = np.moveaxis(sampled["coef"] * X.std(axis=0), 2, 0)
    scores = _compare(coef, (b1, b2), mass.sum(axis=0))
    scores.append(z_score(sampled_nuisance, nuisance @ mass.sum(axis=(1, 2)) / mass.sum()))
    if len(lambdas) > 1:
        scores.append(z_score(sampled["lambda"], by_lambda.sum() / mass.sum()))
    return np.array(scores)


def multinomial_quadrature_z(prior, weighted=False, draws=5000):
    """One 0/1 column and three classes: the data see two contrasts and two intercepts."""
    table = np.array([[9, 4, 5], [2, 10, 6]])  # rows: the column's value; columns: the class
    x, y = np.repeat(np.indices(table.shape).reshape(2, -1), table.ravel(), axis=1)
    weights, powers = _powers(len(x), weighted)
    table = np.bincount(3 * x + y, powers).reshape(2, 3)
    regression = Regression(x[:, None], y, "multinomial", weights=weights)
    coef = _sample(regression, prior, LAMBDA, draws)["coef"][:, :, 0] * x.std()

    step, reach = 0.04, 125
    edges = step * (np.arange(-400, 402) - 0.5)
    if prior == "sparse":
        widths, _, chances = slabs_by_the_book(3, 1)
        cells, chances = _slab_masses(widths, edges), chances.reshape(4, 4, 4)
    else:
        cells, chances = _cell_masses(prior, edges, np.array([LAMBDA])), np.ones((1, 1, 1))
    shifted = np.array([np.roll(cells, -d, axis=1) for d in range(-reach, reach + 1)])
    masses = np.einsum("abc,ax,ibx,jcx->ij", chances, cells, shifted, shifted, optimize=True)
    d1, d2 = np.meshgrid(*[step * np.arange(-reach, reach + 1)] * 2, indexing="ij")
    likelihood = np.zeros_like(d1)
    for a1 in np.linspace(-3, 5, 23):
        for a2 in np.linspace(-3, 5, 23):
            height = -(a1 * a1 + a2 * a2 - a1 * a2) / (3 * INTERCEPT_SD**2)
            for z, counts in zip((np.arange(2) - x.mean()) / x.std(), table, strict=True):
                e1, e2 = a1 + z * d1, a2 + z * d2
                height += counts[1] * e1 + counts[2] * e2
                height -= counts.sum() * np.log(1 + np.exp(e1) + np.exp(e2))
            likelihood += np.exp(height)
    contrasts = [coef[..., 1] - coef[..., 0], coef[..., 2] - coef[..., 0]]
    # A contrast's middle cell is wide, so it holds more than the exact zeros.
    return np.array(_compare(contrasts, (d1 + 1e-300, d2 + 1e-300), likelihood * masses))


def joint_z(family, prior, prior_lambda, replicates=2500, steps=8):
    """Geweke's test: drawing data and then sweeping must leave the parameters' prior unchanged.

    Every replicate starts from the prior, so their averages are independent. The model has a
    bundle of correlated columns, a control, chance associations, and leaps.
    """
    rng = np.random.default_rng(11)
    n, classes = 12, 3 if family == "multinomial" else 1
    X = rng.normal(1, 1, size=(n, 5)) * (rng.random((n, 5)) < 0.6)
    X[:, 1] = X[:, 0] * rng.uniform(0.7, 1.3, n)
    control = np.arange(5) == 4
    settings = SamplerSettings(prior, prior_lambda)
    labels = np.arange(n) // 3 % max(classes, 2) if classes > 1 else np.arange(n) < 3
    form = standard_form_of(Regression(X, labels, family, control), settings)
    data, Z = form.data, (X - X.mean(axis=0)) / X.std(axis=0)
    assert data.bundle_starts[1] > 1
    styles = np.tile([0.0, 0.3, 0.05, 0.0, 0.2], (classes, 1))
    proper = form.prior._replace(
        style_variances=styles, intercept_precision=1.0, noise_shape=3.0, noise_rate=2.0
    )
    state = chains.dispersed_start(rng, form, None)
    state.leaps[:, 1:] = np.array([1, 3, 1, 2]) * (family != "gaussian")

    widths = slabs_by_the_book(1, 1)[0]

    def draw_slabs():
        """From the share and the slabs' weights, with the tilt by rejection."""
        while True:
            share, weights = rng.beta(1, 1 / 2), rng.dirichlet([1, 1 / 2, 1 / 4])
            slabs = rng.choice(4, 4 * classes, p=[1 - share, *share * weights])
            if rng.exponential(8) > (widths[slabs] ** 2).sum():
                return slabs

    def draw_parameters():
        lam = prior_lambda
        if isinstance(lam, GammaPrior):
            lam = rng.gamma(lam.shape, 1 / lam.rate) ** 0.5
        elif lam == "hyperprior":
            lam = abs(rng.standard_cauchy()) * n**0.5
        sigma = rng.gamma(3.0, 1 / 2.0) ** -0.5 if family == "gaussian" else 1.0
        shape = styles.shape
        unit = rng.exponential(2, shape) if prior == "lasso" else rng.standard_cauchy(shape) ** 2
        state.scales[:], state.tau2[:] = (lam, sigma), unit / lam**2 * ~control
        if prior == "sparse":
            state.slab[:, :4] = draw_slabs().reshape(classes, 4)
            state.slab_counts[:] = np.bincount(state.slab[:, :4].ravel(), minlength=4)
            state.tau2[:, :4] = widths[state.slab[:, :4]] ** 2
        state.coef[:] = rng.normal(0, np.where(control, CONTROL_SD, sigma * state.tau2**0.5))
        state.fitted[:] = rng.normal(state.coef, styles**0.5)
        state.intercept[:] = rng.normal(size=classes)
        state.eta[:] = state.intercept[:, None] + state.fitted @ Z.T

    def draw_data():
        eta = state.intercept[:, None] + state.fitted @ Z.T
        if family == "gaussian":
            data.outcome[:] = rng.normal(eta, state.scales[1])
        elif family == "binomial":
            data.outcome[:] = eta > rng.logistic(size=n)
        else:
            data.outcome[:] = np.eye(3)[:, (eta + rng.gumbel(size=eta.shape)).argmax(axis=0)]
        data.outcome_sums[:] = data.outcome @ matrix

    matrix, records = np.pad(form.matrix.toarray(), [(0, 0), (0, 1)]) - data.pivots, []
    starts, ends, scores = [], [], []
    sampler, trace = np.random.Generator(np.random.SFC64(1)), np.empty((1, 2 + 6 * classes))
    for _ in range(replicates):
        draw_parameters()
        starts.append(np.bincount(state.slab[:, :4].ravel() % 4, minlength=4))
        for _ in range(steps):
            draw_data()
            chains.advance(sampler, data, proper, state, trace)
            last = (state.scales, state.intercept[-1:], state.coef[-1], state.fitted[-1])
            if prior == "sparse":
                # Given its slab a coefficient is normal, and a zero is replaced by a normal draw.
                deviations = state.scales[1] * widths[state.slab[-1, :4]]
                assert np.array_equal(state.coef[-1, :4] == 0, deviations == 0)
                scores.append(
                    np.divide(
                        state.coef[-1, :4], deviations, rng.normal(size=4), where=deviations > 0
                    )
                )
            records.append(np.concatenate(last))
        ends.append(np.bincount(state.slab[:, :4].ravel() % 4, minlength=4))

    lam, sigma, intercept, *rest = np.transpose(records)
    coef, fitted = np.array(rest[:5]), np.array(rest[5:])
    uniforms = [
        *(special.ndtr(scores).T if scores else prior_cdf(prior, coef[:4] * lam / sigma)),
        *special.ndtr([coef[4] / CONTROL_SD, intercept]),
        *(special.ndtr((fitted[j] - coef[j]) / styles[0, j] ** 0.5) for j in (1, 2, 4)),
    ]
    if isinstance(prior_lambda, GammaPrior):
        uniforms.append(stats.gamma.cdf(lam**2 * prior_lambda.rate, prior_lambda.shape))
    elif prior_lambda == "hyperprior":
        uniforms.append(stats.halfcauchy.cdf(lam / n**0.5))
    if family == "gaussian":
        uniforms.append(stats.gamma.cdf(2.0 / sigma**2, 3.0))
    centred = np.array(uniforms) - 0.5
    errors = np.vstack([centred, centred**2 - 1 / 12]).reshape(-1, replicates, steps).mean(axis=2)
    if prior == "sparse":  # each slab must end as full as it began
        errors = np.vstack([errors, np.subtract(ends, starts).T])
    return errors.mean(axis=1) / stats.sem(errors, axis=1)
