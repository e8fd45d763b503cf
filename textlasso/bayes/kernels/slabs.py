"""The sparse prior's steps: which coefficients are zero, and which slab holds each of the others.

The share of real words and the slabs' weights are integrated out. What is left is an urn, in which
a coefficient joins a slab the more readily the more others are in it.
"""

import math

from numpy.random import Generator

from textlasso.bayes.kernels.randomness import exponential, normal, uniform
from textlasso.bayes.kernels.state import ZERO, Bundle, Prior, Slabs, State
from textlasso.support.arrays import Floats, Ints
from textlasso.support.jit import inlined_kernel, inner_kernel


@inlined_kernel(fastmath={"reassoc", "contract"})
def weigh_slabs(slabs: Slabs, state: State, present: int, own: float, pull: float) -> float:
    """Fill `slab_odds` with the cumulative odds of the slabs for a coefficient now in `present`.

    The coefficient b is integrated out. In units of sigma, its log-likelihood is
    pull * b - own * b^2 / 2. Returns the logarithm of the unit that the odds are in.
    """
    counts, odds = state.slab_counts, state.slab_odds
    # The widest slab has the largest exponent, so none overflows.
    unit: float = pull * pull / (own + 1 / slabs.variances[-1]) / 2
    odds[ZERO] = (slabs.weights[ZERO] + counts[ZERO] - (present == ZERO)) * math.exp(-unit)
    real = slabs.cells - 1 - counts[ZERO] + (present == ZERO)
    entry = (slabs.real_weight + real) / (slabs.total_weight + real)
    for slab in range(1, len(counts)):
        shrink = 1 / (1 + own * slabs.variances[slab])
        exponent = slabs.variances[slab] * (pull * pull * shrink / 2 - slabs.cost) - unit
        weight = entry * (slabs.weights[slab] + counts[slab] - (present == slab))
        odds[slab] = odds[slab - 1] + weight * math.exp(exponent) * math.sqrt(shrink)
    return unit


@inlined_kernel(fastmath={"reassoc", "contract"})
def stays_zero(slabs: Slabs, state: State, own: float, pull: float, level: float) -> bool:
    """Whether a zero's odds of leaving are surely under `level`, which spares weighing most."""
    real = slabs.cells - state.slab_counts[ZERO]
    prior_odds = (slabs.real_weight + real) / (slabs.weights[ZERO] + state.slab_counts[ZERO] - 1)
    # No slab gains more than the widest, nor pays less than the narrowest.
    gain = math.exp(pull * pull / (own + 1 / slabs.variances[-1]))
    return bool(prior_odds**2 * gain < level**2 * (1 + own * slabs.variances[1]))


@inlined_kernel()
def slab_at(odds: Floats, level: float) -> int:
    slab = 0
    while odds[slab] <= level and slab < len(odds) - 1:
        slab += 1
    return slab


@inlined_kernel()
def enter_slab(slabs: Slabs, state: State, k: int, j: int, slab: int) -> None:
    state.slab_counts[state.slab[k, j]] -= 1
    state.slab_counts[slab] += 1
    state.slab[k, j], state.tau2[k, j] = slab, slabs.variances[slab]


@inlined_kernel(fastmath={"reassoc", "contract"})
def draw_slab(
    rng: Generator, slabs: Slabs, state: State, k: int, j: int, own: float, pull: float
) -> None:
    """Enter or leave zero by Metropolis's rule, which does so more often than a fresh draw."""
    present, level = state.slab[k, j], uniform(rng)
    if present == ZERO and stays_zero(slabs, state, own, pull, level):
        return
    weigh_slabs(slabs, state, present, own, pull)
    odds = state.slab_odds
    zero, nonzero = odds[ZERO], odds[-1] - odds[ZERO]
    is_zero = level * zero >= nonzero if present == ZERO else level * nonzero < zero
    enter_slab(
        slabs, state, k, j, ZERO if is_zero else slab_at(odds, zero + uniform(rng) * nonzero)
    )


@inlined_kernel(fastmath={"reassoc", "contract"})
def swap_rivals(
    rng: Generator, prior: Prior, state: State, k: int, columns: Ints, bundle: Bundle, noise: float
) -> None:
    """Offer each column's slab to another of its bundle, with both coefficients integrated out.

    One at a time, a word could take a rival's place only by way of a state that holds both or
    neither, and the first costs prior probability, the second likelihood.
    """
    curvature, slope, _, position, variance, _ = bundle
    size = len(columns)
    for a in range(size):
        # Sometimes itself, or twins would always swap and swap back.
        b = int(uniform(rng) * size)
        i, j = columns[a], columns[b]
        if (
            state.slab[k, i] == state.slab[k, j]
            or prior.weak_variances[i] + prior.weak_variances[j]
        ):
            continue
        own = (curvature[a, a], curvature[a, b], curvature[b, b])
        pull_a = slope[a] + own[0] * position[a] + own[1] * position[b]
        pull_b = slope[b] + own[1] * position[a] + own[2] * position[b]
        new_a = prior.style_variances[k, i] + noise * state.tau2[k, j]
        new_b = prior.style_variances[k, j] + noise * state.tau2[k, i]
        gain = _pair_evidence(own, pull_a, pull_b, new_a, new_b)
        gain -= _pair_evidence(own, pull_a, pull_b, variance[a], variance[b])
        if not gain > -exponential(rng):
            continue

        slab = state.slab[k, i]
        enter_slab(prior.slabs, state, k, i, state.slab[k, j])
        enter_slab(prior.slabs, state, k, j, slab)
        variance[a], variance[b] = new_a, new_b
        spread_b = new_b / (1 + own[2] * new_b)
        spread_a = new_a / (1 + max(own[0] - own[1] ** 2 * spread_b, 0.0) * new_a)
        to_a = (pull_a - own[1] * spread_b * pull_b) * spread_a
        to_a += math.sqrt(spread_a) * normal(rng)
        to_b = (pull_b - own[1] * to_a) * spread_b + math.sqrt(spread_b) * normal(rng)
        for c in range(size):
            slope[c] -= curvature[a, c] * (to_a - position[a])
            slope[c] -= curvature[b, c] * (to_b - position[b])
        position[a], position[b] = to_a, to_b


@inner_kernel(fastmath={"reassoc", "contract"})
def _pair_evidence(
    own: tuple[float, float, float], pull_a: float, pull_b: float, first: float, second: float
) -> float:
    """The log marginal likelihood of two coefficients. Their prior variances may be 0."""
    spread = second / (1 + own[2] * second)
    left, pull = max(own[0] - own[1] ** 2 * spread, 0.0), pull_a - own[1] * spread * pull_b
    square = pull_b * pull_b * spread + pull * pull * first / (1 + left * first)
    return (square - math.log((1 + own[2] * second) * (1 + left * first))) / 2
