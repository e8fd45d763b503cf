"""Metropolis steps on the logistic likelihood itself, for coefficients that the weights drag.

A row that is predicted with confidence says almost nothing, yet its Polya-Gamma weight stays
near 1 / (2 |eta|). With a rare class, or classes that all but separate, a Gibbs draw is therefore
many times shorter than the posterior is wide.
"""

import math

import numpy as np
from numpy.random import Generator

from textlasso.bayes.kernels.randomness import exponential, normal, uniform
from textlasso.bayes.kernels.slabs import enter_slab, slab_at, stays_zero, weigh_slabs
from textlasso.bayes.kernels.state import LAMBDA, NO_SLAB, ZERO, Observations, Prior, Scratch, State
from textlasso.support.arrays import Bools, Floats, Ints, Sparse
from textlasso.support.jit import inlined_kernel, inner_kernel

# A leap costs more than a Gibbs draw, so it is kept for precisions overstated at least this much.
LEAST_DRAG = 2.5
# Under the sparse prior, the share of leaps that stay within the coefficient's slab.
HOLDING_CHANCE = 0.5
# So many rows' likelihoods are multiplied before a logarithm is taken. The product's own logarithm
# stays under the second number, or it could overflow.
ROWS_A_LOGARITHM, LONGEST_PRODUCT = 256, 700.0


def dragged_coefficients(squares: Sparse, prior: Prior, state: State) -> Bools:
    """Where leaps will pay, judged at this state. `squares` is the matrix, squared and weighted."""
    log_odds = state.eta
    if len(log_odds) > 1:
        others = (np.delete(state.eta, k, axis=0) for k in range(len(state.eta)))
        log_odds = state.eta - np.array([np.logaddexp.reduce(rest) for rest in others])
    half = np.maximum(np.abs(log_odds) / 2, 1e-6)
    augmented, actual = np.tanh(half) / (4 * half), (1 - np.tanh(half) ** 2) / 4
    tau2 = np.maximum(state.tau2, 2 / state.scales[LAMBDA] ** 2)
    precision = 1 / (prior.weak_variances + prior.style_variances + tau2)
    return np.asarray(
        augmented @ squares + precision > LEAST_DRAG * (actual @ squares + precision), order="C"
    )


@inner_kernel()
def leap(
    rng: Generator, data: Observations, prior: Prior, state: State, k: int, scratch: Scratch
) -> None:
    """Give class k's intercept one step, and each coefficient its number of them, in rounds.

    The proposal is the posterior under the likelihood's quadratic at the present point, so it
    can enter or leave zero. The log-odds are eta less the offsets.
    """
    columns, rounds = len(data.means), 0
    for j in range(columns):
        if state.leaps[k, j] > rounds:
            rounds = state.leaps[k, j]
    if rounds == 0:
        return
    odds, near = scratch.residuals, scratch.spare
    for i in range(len(odds)):
        odds[i] = math.exp(state.eta[k, i] - scratch.offsets[i])
    _leap_intercept(rng, data, prior, state, k, odds)
    for turn in range(rounds * columns):
        j = turn % columns
        if state.leaps[k, j] * columns <= turn:
            continue
        start, slab = state.fitted[k, j], state.slab[k, j]
        fixed = prior.weak_variances[j] + prior.style_variances[k, j]
        variance, level = fixed + state.tau2[k, j], uniform(rng)
        # Far from zero, the quadratic can be blind to how bad zero is, and propose little else.
        holds_slab = slab == NO_SLAB or uniform(rng) < HOLDING_CHANCE
        if holds_slab and slab == ZERO:
            continue
        _gather(data, j, odds, near)
        height, own, pull = _quadratic(data, prior, state, k, j, near, start, 0.0)
        if variance == 0 and stays_zero(prior.slabs, state, own, pull, level / (1 - level)):
            continue
        evidence = _evidence(prior, state, k, j, holds_slab, own, pull)
        if not holds_slab:
            slab = slab_at(state.slab_odds, (1 - level) * state.slab_odds[-1])
            variance = fixed + prior.slabs.variances[slab]
        spread = variance / (1 + own * variance)
        end = pull * spread + math.sqrt(spread) * normal(rng)
        if end == start:
            continue

        # The prior cancels. What is left is each quadratic's error at the other end.
        log_ratio = evidence - height - (pull - own * end / 2) * end
        height, own, pull = _quadratic(data, prior, state, k, j, near, start, end - start)
        log_ratio += height + (pull - own * start / 2) * start
        log_ratio -= _evidence(prior, state, k, j, holds_slab, own, pull)
        # An overflow at either end refuses the step in both directions.
        if math.isfinite(log_ratio) and log_ratio > -exponential(rng):
            _move(data, state, k, j, odds, end - start)
            state.fitted[k, j] = end
            if not holds_slab:
                enter_slab(prior.slabs, state, k, j, slab)


@inner_kernel()
def _leap_intercept(
    rng: Generator, data: Observations, prior: Prior, state: State, k: int, odds: Floats
) -> None:
    ones = len(data.means)
    before, own, pull = _quadratic(data, prior, state, k, ones, odds, 0.0, 0.0)
    noise = normal(rng)
    step = pull / own + noise / math.sqrt(own)
    after, new_own, new_pull = _quadratic(data, prior, state, k, ones, odds, 0.0, step)
    proposals = math.log(new_own / own) - new_pull**2 / new_own + noise**2
    log_ratio = after - before + proposals / 2
    if math.isfinite(log_ratio) and log_ratio > -exponential(rng):
        _move(data, state, k, ones, odds, step)


@inlined_kernel()
def _evidence(
    prior: Prior, state: State, k: int, j: int, holds_slab: bool, own: float, pull: float
) -> float:
    """The log of the prior's mean of exp(pull * b - own * b^2 / 2), up to a constant."""
    held = prior.weak_variances[j] + prior.style_variances[k, j]
    if holds_slab:
        held += state.tau2[k, j]
    blur = 1 / (1 + own * held)
    evidence: float = pull * pull * held * blur / 2
    if holds_slab:
        return evidence + math.log(blur) / 2
    evidence += weigh_slabs(prior.slabs, state, state.slab[k, j], own * blur, pull * blur)
    return evidence + math.log(state.slab_odds[-1] * math.sqrt(blur))


@inlined_kernel()
def _gather(data: Observations, j: int, odds: Floats, near: Floats) -> None:
    """The odds of the rows that move with a column, side by side: its entries', then its gaps'."""
    rows = data.rows[data.starts[j] : data.starts[j + 1]]
    gaps = data.gap_rows[data.gap_starts[j] : data.gap_starts[j + 1]]
    for at in range(len(rows)):
        near[at] = odds[rows[at]]
    near = near[len(rows) :]
    for at in range(len(gaps)):
        near[at] = odds[gaps[at]]


@inlined_kernel(fastmath={"reassoc", "contract"})
def _quadratic(
    data: Observations,
    prior: Prior,
    state: State,
    k: int,
    j: int,
    near: Floats,
    start: float,
    step: float,
) -> tuple[float, float, float]:
    """The log-likelihood's gain by a step, and its quadratic there, as pull * b - own * b^2 / 2.

    The centred intercept takes up the difference between the column's mean and its pivot, so its
    prior is counted here.
    """
    first, last = data.starts[j], data.starts[j + 1]
    rows, values = data.rows[first:last], data.values[first:last]
    gaps = data.gap_rows[data.gap_starts[j] : data.gap_starts[j + 1]]
    level, pivot = data.levels[j], data.pivots[j]
    unequal = values if level == 0 else values[:0]
    powers = data.powers if data.weighted else data.powers[:0]
    height, slope, own = _sums(near, rows, unequal, level - pivot, powers, step)
    if len(gaps):
        more = _sums(near[len(rows) :], gaps, values[:0], -pivot, powers, step)
        height, slope, own = height + more[0], slope + more[1], own + more[2]
    lever = data.levers[j]
    intercept = state.intercept[k] + step * lever
    height += step * data.outcome_sums[k, j] - prior.intercept_precision * intercept**2 / 2
    slope += data.outcome_sums[k, j] - prior.intercept_precision * intercept * lever
    own += prior.intercept_precision * lever**2
    return height, own, slope + own * (start + step)


@inner_kernel(fastmath={"reassoc", "contract"})
def _sums(
    odds: Floats, rows: Ints, values: Floats, base: float, powers: Floats, step: float
) -> tuple[float, float, float]:
    """How far -sum(powers * log(1 + odds * exp(step * x))) has risen from a step of 0, its slope,
    and its negated second derivative.

    x is base + values. Empty `values` stand for zeros, and empty `powers` for ones.
    """
    height = slope = own = 0.0
    if len(values) or len(powers) or abs(step * base) > LONGEST_PRODUCT / ROWS_A_LOGARITHM:
        value, factor, product = 0.0, 1.0, 1.0
        for at in range(len(rows)):
            entry = base + values[at] if len(values) else base
            if entry != value and step != 0:
                value, factor = entry, math.exp(step * entry)
            tilted, power = odds[at] * factor, powers[rows[at]] if len(powers) else 1.0
            against = entry / (1 + tilted)
            slope -= power * tilted * against
            own += power * tilted * against * against
            if step == 0:
                continue
            ratio = (1 + tilted) / (1 + odds[at])
            if power == 1 and 1e-100 < ratio < 1e100 and 1e-100 < product < 1e100:
                product *= ratio
            else:
                height, product = height - power * math.log(ratio) - math.log(product), 1.0
        return height - math.log(product), slope, own
    # With one factor for all rows, and no branch, this runs on vectors.
    factor = math.exp(step * base)
    for start in range(0, len(rows), ROWS_A_LOGARITHM):
        part, product = odds[start : len(rows)][:ROWS_A_LOGARITHM], 1.0
        for at in range(len(part)):
            tilted = part[at] * factor
            against = 1 / (1 + tilted)
            product *= (1 + tilted) / (1 + part[at])
            slope -= tilted * against
            own += tilted * against * against
        if step != 0:
            height -= math.log(product)
    return height, base * slope, base * base * own


@inlined_kernel()
def _move(data: Observations, state: State, k: int, j: int, odds: Floats, step: float) -> None:
    pivot, eta = data.pivots[j], state.eta[k]
    state.intercept[k] += step * data.levers[j]
    value, factor = 0.0, 1.0
    for at in range(data.starts[j], data.starts[j + 1]):
        if data.values[at] - pivot != value:
            value = data.values[at] - pivot
            factor = math.exp(step * value)
        odds[data.rows[at]] *= factor
        eta[data.rows[at]] += step * value
    factor = math.exp(-step * pivot)
    for at in range(data.gap_starts[j], data.gap_starts[j + 1]):
        odds[data.gap_rows[at]] *= factor
        eta[data.gap_rows[at]] -= step * pivot
