"""Samples a posterior: warm up, then extend the chains until they converge, or never will."""

import math

import numpy as np

from textlasso.bayes.calibration import calibrate_styles
from textlasso.bayes.chains import Chains, DrawStore, sweep_work
from textlasso.bayes.diagnostics import ESS_FLOOR, has_converged, rhat_and_ess
from textlasso.bayes.focus import Focus
from textlasso.bayes.marginal import maximize_marginal_likelihood
from textlasso.bayes.posterior import Posterior, Summary
from textlasso.bayes.specification import Regression, SamplerSettings
from textlasso.bayes.standard_form import StandardForm, standard_form_of
from textlasso.bayes.summaries import summarize
from textlasso.bayes.wording import describe_method, describe_shortfall
from textlasso.support.arrays import Bools, Floats
from textlasso.support.errors import InputError

WARM_UP = 100
PILOT = 200  # draws a chain, after which the slowest columns are first looked for
FIRST_CHECK = 750  # draws a chain; with fewer, some R-hat among hundreds fails by chance
GROWTH = 1.4
SUSPECTS = 40
PATIENCE = 0.2  # the part of the cap before which no parameter is given up
# Draws a chain that are held before thinning starts: the most that fit the usual memory.
LEAST_CAPACITY, MOST_CAPACITY = 1000, 4000
USUAL_VALUES, MOST_VALUES = 50_000_000, 400_000_000  # of four bytes each
# The cap counts work, not seconds, so that a seed gives the same answer on a slower machine.
LEAST_CAP, MOST_CAP, CAP_WORK = 2_000, 100_000, 10_000_000_000


def sample_posterior(regression: Regression, settings: SamplerSettings) -> Posterior:
    form = standard_form_of(regression, settings)
    store = DrawStore(form, settings.chains, _capacity(form, settings))
    chains = Chains(form, settings)
    judged = np.ones((len(form.varies), form.classes), bool)
    judged[form.varies] = (settings.judges_all | (form.prior.weak_variances == 0))[:, None]
    scalars = np.full(store.scalars.shape[2], settings.judges_all)
    if form.chance_share:
        calibrate_styles(chains)
    if settings.prior_lambda == "marginal":
        chains.warm_up(WARM_UP)
        maximize_marginal_likelihood(chains)
    if settings.draws is None:
        sweeps = settings.max_sweeps or _default_cap(form)
        summary = _run_until_converged(chains, store, sweeps, judged, scalars)
    else:
        warm_up = max(WARM_UP, settings.draws // 10)
        chains.limit = chains.sweeps + warm_up + settings.draws
        chains.warm_up(warm_up)
        store.extend(chains, settings.draws)
        summary = summarize(store.coef, chains.workers)

    rhat, ess = rhat_and_ess(store.scalars)
    short = _unconverged(summary.converged[judged], has_converged(rhat, ess) | ~scalars)
    return Posterior(
        family=form.family,
        draws=_named_draws(store),
        summary=summary,
        converged=not short,
        max_rhat=float(np.append(rhat[scalars], summary.rhat[judged]).max()),
        min_ess=float(np.append(ess[scalars], summary.ess[judged]).min()),
        sweeps=chains.sweeps,
        design_effects=_design_effects(form),
        notes=(describe_shortfall(settings, chains.sweeps, chains.limit, short),) if short else (),
        method=describe_method(form, settings, float(store.scalars[0, 0, 0]), store.kept),
    )


def _capacity(form: StandardForm, settings: SamplerSettings) -> int:
    coefficients = len(form.varies) * form.classes
    width = settings.chains * (coefficients + 2)
    capacity = settings.draws or min(max(USUAL_VALUES // width, LEAST_CAPACITY), MOST_CAPACITY)
    if capacity * settings.chains * coefficients > MOST_VALUES:
        raise InputError(
            f"{settings.chains} chains of {capacity:,} draws of {coefficients:,} coefficients need "
            f"more than the {4 * MOST_VALUES / 1e9} GB allowed for draws. Use a smaller vocabulary "
            "(a higher --min-df or --min-docs), or fewer classes or draws."
        )
    return capacity


def _default_cap(form: StandardForm) -> int:
    return min(max(round(CAP_WORK // sweep_work(form), -3), LEAST_CAP), MOST_CAP)


def _run_until_converged(
    chains: Chains, store: DrawStore, sweeps: int, judged: Bools, scalars: Bools
) -> Summary:
    """Extend the chains while more of the allowed `sweeps` could still settle some parameter."""
    cap = chains.limit = chains.sweeps + sweeps
    chains.warm_up(min(WARM_UP, sweeps // 2))
    suspects, focus = np.zeros(0, dtype=int), Focus(chains)
    if cap - chains.sweeps >= FIRST_CHECK and not chains.form.data.gaussian:
        store.extend(chains, min(PILOT, store.capacity))
        focus.hasten(_efficiency(summarize(store.coef, chains.workers), store, judged))
    while True:
        if store.kept == store.capacity:
            store.thin()
        goal = min(max(FIRST_CHECK, int(GROWTH * store.kept)), store.capacity)
        store.extend(chains, min(goal - store.kept, (cap - chains.sweeps) // store.thinning))
        # Thinning at the very end would only lose draws.
        room = store.thinning if store.kept < store.capacity else store.thinning * store.kept // 2
        is_last = cap - chains.sweeps < room
        # The slowest parameters are checked first, which spares most checks of the rest.
        slowest = store.coef.reshape(*store.coef.shape[:2], -1)[:, :, suspects]
        watched = np.concatenate([store.scalars * scalars, slowest], axis=2)
        growth = cap / chains.sweeps if chains.sweeps > PATIENCE * cap else math.inf
        if is_last or _is_settled(*rhat_and_ess(watched), growth):
            summary = summarize(store.coef, chains.workers)
            if is_last or _is_settled(summary.rhat[judged], summary.ess[judged], growth):
                return summary
            suspects = np.flatnonzero(judged)[np.argsort(-summary.rhat[judged])[:SUSPECTS]]
            focus.hasten(_efficiency(summary, store, judged))


def _efficiency(summary: Summary, store: DrawStore, judged: Bools) -> Floats:
    """For each column that varies, the least effective draws for each sweep of a chain."""
    least = np.where(judged, summary.ess, np.inf).min(axis=1)[store.form.varies]
    return np.asarray(least / (len(store.coef) * store.kept * store.thinning))


def _is_settled(rhat: Floats, ess: Floats, growth: float) -> bool:
    """Each parameter has converged, or would not have if the chains were `growth` times as long."""
    return bool((has_converged(rhat, ess) | (ess * growth < ESS_FLOOR)).all())


def _unconverged(coefficients: Bools, scalars: Bools) -> list[str]:
    count = np.count_nonzero(~coefficients)
    verdicts = {
        f"{count:,} of {coefficients.size:,} coefficients": count == 0,
        "lambda": scalars[0],
        "sigma": scalars[1],
        "the intercept": scalars[2:].all(),
    }
    return [name for name, converged in verdicts.items() if not converged]


def _named_draws(store: DrawStore) -> dict[str, Floats]:
    per_class = slice(None) if store.form.classes > 1 else 0
    draws = {
        "coef": store.coef[..., per_class],
        "intercept": store.scalars[..., 2:][..., per_class],
        "lambda": store.scalars[..., 0],
    }
    if (prior := store.form.prior).sparse:
        controls = np.count_nonzero(prior.weak_variances) * store.form.classes
        real = np.array([np.count_nonzero(chain, axis=(1, 2)) for chain in store.coef]) - controls
        draws["share"] = real / max(prior.slabs.cells, 1)
    if store.form.data.gaussian:
        draws["sigma"] = store.scalars[..., 1]
    return draws


def _design_effects(form: StandardForm) -> Floats | None:
    if form.design_effects is None:
        return None
    effects = np.ones((len(form.varies), form.classes))
    effects[form.varies] = form.design_effects.T
    return effects
