"""Each family's loss and its derivatives, for eight fits at once."""

import math
from typing import NamedTuple

from textlasso.families import WORST_LOG_LOSS
from textlasso.lasso.solver.lanes import (
    Lanes,
    exp,
    full_like,
    load,
    log,
    maximum,
    minimum,
    store,
    where,
)
from textlasso.support.arrays import Floats
from textlasso.support.jit import inner_kernel

GAUSSIAN, BINOMIAL, MULTINOMIAL = range(3)
FAMILY_CODES = {"gaussian": GAUSSIAN, "binomial": BINOMIAL, "multinomial": MULTINOMIAL}
ROWS_IN_CACHE = 128
LEAST_CURVATURE = 1e-12  # of a row, so that no sum of them is 0


class Response(NamedTuple):
    family: int
    y: Floats
    weights: Floats  # rows x lanes; a lane's training rows sum to 1 and its held-out rows to -1


class Scratch(NamedTuple):
    eta: Floats  # K x rows x lanes
    residual: Floats  # K x rows x lanes: the training loss's derivative in eta
    partial: Floats  # for multiply_transposed


@inner_kernel()
def _gaussian(response: Response, eta: Floats, residual: Floats, first: int, end: int) -> None:
    for i in range(first, end):
        error = load(eta, 0, i) - response.y[i]
        store(residual, 0, i, maximum(load(response.weights, i), 0) * error)
        store(eta, 0, i, 0.5 * error * error)


@inner_kernel()
def _binomial(response: Response, eta: Floats, residual: Floats, first: int, end: int) -> None:
    # Several short loops let the processor overlap more rows than one long loop would.
    for i in range(first, end):
        store(residual, 0, i, exp(-abs(load(eta, 0, i))))
    for i in range(first, end):
        sign = 1 - 2 * full_like(eta, response.y[i])
        against, odds = load(eta, 0, i) * sign, load(residual, 0, i)
        miss = where(against > 0, 1, odds) / (1 + odds)
        store(residual, 0, i, maximum(load(response.weights, i), 0) * sign * miss)
        store(eta, 0, i, maximum(against, 0) + log(1 + odds))


@inner_kernel()
def _multinomial(response: Response, eta: Floats, residual: Floats, first: int, end: int) -> None:
    for i in range(first, end):
        top = load(eta, 0, i)
        for k in range(1, len(eta)):
            top = maximum(top, load(eta, k, i))
        for k in range(len(eta)):
            store(eta, k, i, load(eta, k, i) - top)
    for k in range(len(eta)):
        for i in range(first, end):
            store(residual, k, i, exp(load(eta, k, i)))
    for i in range(first, end):
        total = full_like(eta, 0)
        for k in range(len(eta)):
            total += load(residual, k, i)
        weight, own = maximum(load(response.weights, i), 0), int(response.y[i])
        for k in range(len(eta)):
            store(residual, k, i, load(residual, k, i) * (weight / total))
        store(residual, own, i, load(residual, own, i) - weight)
        store(eta, 0, i, log(total) - load(eta, own, i))


@inner_kernel()
def find_residuals(response: Response, eta: Floats, residual: Floats) -> tuple[Lanes, Lanes]:
    """Fill `residual`, and return half the mean deviance of the training and the held-out rows.

    Each family's function leaves the rows' losses in place of `eta[0]`.
    """
    family, y, weights = response
    worst_loss = math.inf if family == GAUSSIAN else WORST_LOG_LOSS
    training = held_out = training_lost = held_out_lost = full_like(eta, 0)
    for first in range(0, len(y), ROWS_IN_CACHE):
        end = min(first + ROWS_IN_CACHE, len(y))
        if family == GAUSSIAN:
            _gaussian(response, eta, residual, first, end)
        elif family == BINOMIAL:
            _binomial(response, eta, residual, first, end)
        else:
            _multinomial(response, eta, residual, first, end)
        training_part, held_out_part = training_lost, held_out_lost
        training_odd = held_out_odd = full_like(eta, 0)  # two sums each, so that neither waits
        for i in range(first, end):
            weight, loss = load(weights, i), load(eta, 0, i)
            training_part, training_odd = training_odd, training_part + maximum(weight, 0) * loss
            capped = minimum(weight, 0) * minimum(loss, worst_loss)
            held_out_part, held_out_odd = held_out_odd, held_out_part - capped
        training_part += training_odd
        held_out_part += held_out_odd
        # Kahan's sum. Over millions of rows, single precision would lose more than a step gains.
        training_lost = training_part - ((training + training_part) - training)
        held_out_lost = held_out_part - ((held_out + held_out_part) - held_out)
        training += training_part
        held_out += held_out_part
    return training, held_out


@inner_kernel()
def find_curvatures(response: Response, residual: Floats, out: Floats) -> None:
    """The training loss's second derivative in one class's eta, from that class's residuals."""
    for i in range(len(out)):
        weight = maximum(load(response.weights, i), 0)
        if response.family != GAUSSIAN:
            miss = abs(load(residual, i))
            weight = where(
                weight > 0, maximum(miss * (1 - miss / weight), LEAST_CURVATURE * weight), 0
            )
        store(out, i, weight)
