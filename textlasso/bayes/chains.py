"""Runs seeded chains side by side, and keeps their draws in bounded memory."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.random import SFC64, Generator, SeedSequence

from textlasso.bayes.kernels.leaps import dragged_coefficients
from textlasso.bayes.kernels.state import LAMBDA, NO_SLAB, ZERO, Prior, State
from textlasso.bayes.kernels.sweep import advance
from textlasso.bayes.specification import GammaPrior, SamplerSettings
from textlasso.bayes.standard_form import StandardForm
from textlasso.support import progress
from textlasso.support.arrays import Floats
from textlasso.support.parallel import Workers

# A kernel returns after about this much work (some 0.1 s), so that Ctrl-C and progress are prompt.
WORK_A_CALL = 40_000_000


def sweep_work(form: StandardForm) -> int:
    """The cost of a sweep, in units of one matrix entry."""
    data = form.data
    sizes = np.diff(data.bundle_starts)
    entries = np.add.reduceat(np.diff(data.starts)[data.members], data.bundle_starts[:-1])
    bundles = (sizes**3).sum() / 20 + (0 if data.gaussian else entries @ (sizes - 1) / 4)
    rows_and_columns = 30 * data.outcome.shape[1] + 50 * len(data.means)
    return form.classes * int(len(data.values) + rows_and_columns + bundles)


def dispersed_start(rng: Generator, form: StandardForm, lam: float | None) -> State:
    """Coefficients that explain from a tenth to several times the outcome's noise."""
    data, penalized = form.data, form.prior.weak_variances == 0
    shape = (form.classes, len(data.means))
    deviations = form.deviations / form.divisors
    size = math.exp(rng.uniform(-1, 1)) / math.sqrt(shape[1])
    coef = size * rng.standard_normal(shape) / deviations
    intercept = rng.uniform(-1, 1, form.classes)
    if not data.gaussian:
        shares = data.outcome.mean(axis=1)
        intercept += np.log(shares / (1 - shares))
    sigma = math.exp(rng.uniform(-1, 1)) if data.gaussian else 1.0
    slabs, slab = form.prior.slabs, np.full(shape, NO_SLAB)
    if form.prior.sparse:
        # From one real word to all, or to as many as the prior makes likely.
        cells = np.flatnonzero(np.broadcast_to(penalized, shape))
        real = int(
            min(len(cells), max(1, form.classes / (slabs.cost * slabs.variances[1])))
            ** rng.random()
        )
        slab.flat[cells] = ZERO
        slab.flat[rng.permutation(cells)[:real]] = ZERO + 1
        coef[slab == ZERO] = 0.0
        lam, tau2 = slabs.variances[ZERO + 1] ** -0.5, slabs.variances[slab]
    else:
        lam = lam or sigma * float(np.sqrt(np.mean(deviations**2))) / size
        tau2 = rng.exponential(2 / lam**2, shape)
    return State(
        coef=coef,
        fitted=coef.copy(),
        tau2=penalized * tau2,
        slab=slab,
        slab_counts=np.bincount(slab[slab != NO_SLAB], minlength=len(slabs.variances)),
        slab_odds=np.empty(len(slabs.variances)),
        intercept=intercept,
        scales=np.array([lam, sigma]),
        eta=linear_predictor(form, coef, intercept),
        gram=np.full(data.gram_starts[-1], np.nan),
        leaps=np.full(shape, int(not data.gaussian)),
    )


def linear_predictor(form: StandardForm, coef: Floats, intercept: Floats) -> Floats:
    eta = (form.matrix @ coef.T).T + (intercept - coef @ form.data.means)[:, None]
    return np.ascontiguousarray(eta)


class Chains:
    """Each chain has a generator of its own, so the number of threads cannot change a draw."""

    def __init__(self, form: StandardForm, settings: SamplerSettings) -> None:
        self.form, self.prior, self.workers = form, form.prior, Workers(settings.jobs)
        self.rngs = [
            Generator(SFC64(s)) for s in SeedSequence(settings.seed).spawn(settings.chains)
        ]
        chosen = settings.prior_lambda
        fixed = None if isinstance(chosen, str | GammaPrior) else float(chosen)
        self.states = [dispersed_start(rng, form, fixed) for rng in self.rngs]
        self.sweeps = 0
        # The most sweeps that the run can come to, once known. Progress is shown against it.
        self.limit: int | None = None
        self._sweeps_a_call = max(1, WORK_A_CALL // sweep_work(form))

    def run(self, sweeps: int, stage: str) -> Iterator[tuple[Floats, float]]:
        """Yield stretches of the trace (chains x sweeps x values), each with its EM statistic."""
        goal = self.sweeps + sweeps
        while self.sweeps < goal:
            progress.report(stage, self.sweeps, self.limit)
            length = min(self._sweeps_a_call, goal - self.sweeps)
            width = 2 + self.form.classes * (1 + len(self.form.divisors))
            trace = np.empty((len(self.states), length, width))
            task = partial(self._advance, self.prior, trace)
            statistic = sum(self.workers.map(task, range(len(self.states))))
            self.sweeps += length
            yield trace, statistic
        progress.report(stage, goal, self.limit)

    def skip(self, sweeps: int, stage: str) -> None:
        for _ in self.run(sweeps, stage):
            pass

    def warm_up(self, sweeps: int) -> None:
        """Every coefficient leaps at first. Which ones go on is settled before a draw is kept."""
        self.skip(sweeps // 3, "Warming up")
        if not self.form.data.gaussian:
            squares = self.form.matrix.power(2) * self.form.data.powers[:, None]
            for state in self.states:
                state.leaps[:] = dragged_coefficients(squares, self.prior, state)
        self.skip(sweeps - sweeps // 3, "Warming up")

    def fix_lambda(self, lam: float) -> None:
        self.prior = self.prior._replace(learns_lambda=False)
        for state in self.states:
            state.tau2[:] *= (state.scales[LAMBDA] / lam) ** 2
            state.scales[LAMBDA] = lam

    def _advance(self, prior: Prior, trace: Floats, chain: int) -> float:
        return advance(self.rngs[chain], self.form.data, prior, self.states[chain], trace[chain])


class DrawStore:
    """Up to `capacity` draws a chain, in the caller's units, one from every `thinning` sweeps."""

    def __init__(self, form: StandardForm, chains: int, capacity: int) -> None:
        self.form, self.capacity = form, capacity
        self._scalars = np.empty((chains, capacity, 2 + form.classes))
        self._coef = np.zeros((chains, capacity, len(form.varies), form.classes), np.float32)
        self.kept, self.thinning = 0, 1

    @property
    def scalars(self) -> Floats:
        """Lambda, sigma and the intercepts."""
        return self._scalars[:, : self.kept]

    @property
    def coef(self) -> Floats:
        return self._coef[:, : self.kept]

    def extend(self, chains: Chains, draws: int) -> None:
        wait = self.thinning - 1
        columns = slice(None) if self.form.varies.all() else self.form.varies
        for trace, _ in chains.run(draws * self.thinning, "Sampling the posterior"):
            chosen = trace[:, wait :: self.thinning]
            wait = (wait - trace.shape[1]) % self.thinning
            place = slice(self.kept, self.kept + chosen.shape[1])
            for chain, rows in enumerate(chosen):
                scalars, coef = self.form.unscale(rows)
                self._scalars[chain, place] = scalars
                self._coef[chain][place, columns] = coef
            self.kept = place.stop

    def thin(self) -> None:
        """Keep every second draw. The first fifth goes too: a slow chain needs a longer warm-up."""
        chosen = np.arange(self.kept - 1, self.kept // 5, -2)[::-1]
        for values in (*self._scalars, *self._coef):
            values[: len(chosen)] = values[chosen]
        self.kept, self.thinning = len(chosen), 2 * self.thinning
