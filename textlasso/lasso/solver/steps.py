"""One step of orthant-wise L-BFGS, for eight fits at once, on the working set's columns alone.

The memory of past steps corrects a first guess at the Hessian (see hessian.py), and is kept from
one lambda to the next. On a wide matrix the time goes on reading that memory, so the two-loop
recursion works on products of past steps (Byrd, Nocedal and Schnabel, 1994), in three sweeps.
"""

from typing import TypeAlias

from textlasso.lasso.solver.lanes import (
    Lanes,
    full_like,
    load,
    maximum,
    minimum,
    store,
    where,
)
from textlasso.support.arrays import Floats
from textlasso.support.jit import inlined_kernel, inner_kernel

MEMORY = 6  # past steps; the helpers that take all of them at once are written out for six
Past: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes, Lanes, Lanes]
# In standard deviations of a column. Near separation the loss is flat, and an unbounded step could
# overflow.
LONGEST_MOVE = 5
FLAT = 1e-30  # a step with less curvature teaches nothing, and its inverse could overflow
# SCALING is a running mean of what each step says that it should be, within these bounds.
LEAST_SCALING, MOST_SCALING, SCALING_RATE = 1e-3, 10, 0.2

# The planes of `state`, each K x slots x lanes.
COEF, GRADIENT = 0, 1  # the best point so far, and the loss's gradient there
TRIAL, TRIAL_GRADIENT = 2, 3
LAST, LAST_GRADIENT = 4, 5  # the solution at the lambda before
MEAN, INVERSE_SD = 6, 7  # INVERSE_SD is 0 for a column that is constant in the training rows
L1, L2 = 8, 9  # the penalty's weights at lambda = 1
CENTER, INVERSE_DIAGONAL, LENGTH = 10, 11, 12  # the first guess at the Hessian
FREE, DIRECTION = 13, 14
MOVES, CHANGES = 15, 15 + MEMORY  # past steps, and the changes of gradient that they made
PLANES = 15 + 2 * MEMORY

# The rows of `memory`, each a number a lane.
INVERSE_CURVATURES, SHARES = 0, MEMORY
SCALING = 2 * MEMORY  # multiplies the inverse of the first guess
CROSSED = SCALING + 1  # MEMORY x MEMORY: each move times each later change
ALONG_LENGTH = CROSSED + MEMORY**2  # a row for each class


@inlined_kernel()
def _past(state: Floats, first: int, k: int, j: int) -> Past:
    a, b, c = load(state, first, k, j), load(state, first + 1, k, j), load(state, first + 2, k, j)
    d, e = load(state, first + 3, k, j), load(state, first + 4, k, j)
    return a, b, c, d, e, load(state, first + 5, k, j)


@inlined_kernel()
def _shares(memory: Floats) -> Past:
    a, b, c = load(memory, SHARES), load(memory, SHARES + 1), load(memory, SHARES + 2)
    return a, b, c, load(memory, SHARES + 3), load(memory, SHARES + 4), load(memory, SHARES + 5)


@inlined_kernel()
def _plus(sums: Past, past: Past, times: Lanes) -> Past:
    a, b, c = sums[0] + past[0] * times, sums[1] + past[1] * times, sums[2] + past[2] * times
    return a, b, c, sums[3] + past[3] * times, sums[4] + past[4] * times, sums[5] + past[5] * times


@inlined_kernel()
def _blend(past: Past, shares: Past) -> Lanes:
    first = past[0] * shares[0] + past[1] * shares[1] + past[2] * shares[2]
    return first + (past[3] * shares[3] + past[4] * shares[4] + past[5] * shares[5])


@inner_kernel()
def _choose_free(state: Floats, memory: Floats, newest: int, origin: int, penalty: Lanes) -> None:
    """Put the objective's slope in DIRECTION, and in FREE the sign that each coefficient may take.

    FREE is 0 for a coefficient that is zero or about to be: it is sent straight there.
    SHARES gets how much of each past change to take from the slope.
    """
    zero = full_like(state, 0)
    with_slope = with_change = (zero, zero, zero, zero, zero, zero)
    for k in range(state.shape[1]):
        intercept_slope = load(state, origin + 1, k, 0)
        for j in range(state.shape[2]):
            coef, l1 = load(state, origin, k, j), load(state, L1, k, j) * penalty
            slope = load(state, origin + 1, k, j) - load(state, CENTER, k, j) * intercept_slope
            slope += load(state, L2, k, j) * penalty * coef
            sign = where(where(coef == 0, -slope, coef) < 0, -1, full_like(state, 1))
            slope += sign * l1
            target = coef - slope * load(state, INVERSE_DIAGONAL, k, j)
            free = ((target * sign > 0) | (l1 == 0)) & (load(state, INVERSE_SD, k, j) > 0)
            slope, change = where(free, slope, 0), load(state, CHANGES + newest, k, j)
            moves = _past(state, MOVES, k, j)
            with_slope = _plus(with_slope, moves, slope)
            with_change = _plus(with_change, moves, where(free, change, 0))
            store(state, FREE, k, j, where(free, sign, 0))
            store(state, DIRECTION, k, j, slope)
    for age in range(MEMORY):
        past = (newest - age) % MEMORY
        store(memory, CROSSED + MEMORY * past + newest, with_change[past])
        share = with_slope[past]
        for younger in range(age):
            other = (newest - younger) % MEMORY
            share -= load(memory, SHARES + other) * load(memory, CROSSED + MEMORY * past + other)
        store(memory, SHARES + past, share * load(memory, INVERSE_CURVATURES + past))


@inner_kernel()
def _apply_first_guess(state: Floats, memory: Floats, newest: int) -> None:
    """Solve (diagonal + length length') x = what is left of the slope, among the free ones.

    x is INVERSE_DIAGONAL * (DIRECTION - ALONG_LENGTH * LENGTH). SHARES gets how much of each past
    move to add to it.
    """
    zero, shares, scaling = full_like(state, 0), _shares(memory), load(memory, SCALING)
    with_answer = (zero, zero, zero, zero, zero, zero)
    for k in range(state.shape[1]):
        along, norm, with_length = zero, zero, (zero, zero, zero, zero, zero, zero)
        for j in range(state.shape[2]):
            changes, length = _past(state, CHANGES, k, j), load(state, LENGTH, k, j)
            inverse = abs(load(state, FREE, k, j)) * load(state, INVERSE_DIAGONAL, k, j)
            left = load(state, DIRECTION, k, j) - _blend(changes, shares)
            along += inverse * length * left
            norm += inverse * length * length
            with_answer = _plus(with_answer, changes, inverse * left)
            with_length = _plus(with_length, changes, inverse * length)
            store(state, DIRECTION, k, j, left)
        store(memory, ALONG_LENGTH + k, along / (1 + norm))
        with_answer = _plus(with_answer, with_length, -along / (1 + norm))
    for age in range(MEMORY - 1, -1, -1):
        past = (newest - age) % MEMORY
        share = scaling * with_answer[past]
        for older in range(age + 1, MEMORY):
            other = (newest - older) % MEMORY
            share += load(memory, SHARES + other) * load(memory, CROSSED + MEMORY * other + past)
        store(memory, SHARES + past, shares[past] - share * load(memory, INVERSE_CURVATURES + past))


@inner_kernel()
def propose(
    state: Floats, memory: Floats, newest: int, origin: int, penalty: Lanes, size: Lanes
) -> None:
    """Put in TRIAL a step of `size` from the plane `origin`. No penalised sign flips in a step."""
    _choose_free(state, memory, newest, origin, penalty)
    _apply_first_guess(state, memory, newest)
    shares, scaling = _shares(memory), load(memory, SCALING)
    for k in range(state.shape[1]):
        shift, along = full_like(state, 0), load(memory, ALONG_LENGTH + k)
        for j in range(state.shape[2]):
            coef, sign = load(state, origin, k, j), load(state, FREE, k, j)
            rest = load(state, DIRECTION, k, j) - along * load(state, LENGTH, k, j)
            direction = scaling * load(state, INVERSE_DIAGONAL, k, j) * rest
            direction += _blend(_past(state, MOVES, k, j), shares)
            bound = abs(coef) + LONGEST_MOVE * load(state, INVERSE_SD, k, j)
            move = size * where(sign == 0, coef, direction)
            trial = coef - maximum(minimum(move, bound), -bound)
            trial = where((trial * sign < 0) & (load(state, L1, k, j) * penalty > 0), 0, trial)
            store(state, TRIAL, k, j, trial)
            shift += (trial - coef) * load(state, CENTER, k, j)
        store(state, TRIAL, k, 0, load(state, TRIAL, k, 0) - shift)


@inner_kernel()
def remember(
    state: Floats, memory: Floats, newest: int, penalty: Lanes, rescale: bool
) -> tuple[Lanes, Lanes, Lanes]:
    """Learn from the step between COEF and TRIAL.

    Returns the change in the penalty; the change in the loss by the trapezoid rule, which stays
    accurate where the difference of two losses would be all rounding; and the step's curvature.
    """
    penalty_change = loss_change = curvature = guessed = full_like(state, 0)
    for k in range(state.shape[1]):
        intercept_change = load(state, TRIAL_GRADIENT, k, 0) - load(state, GRADIENT, k, 0)
        shift = along = norm = full_like(state, 0)
        for j in range(state.shape[2]):
            old, new = load(state, COEF, k, j), load(state, TRIAL, k, j)
            before, after = load(state, GRADIENT, k, j), load(state, TRIAL_GRADIENT, k, j)
            move, center = new - old, load(state, CENTER, k, j)
            ridge = load(state, L2, k, j) * penalty * move
            lasso = load(state, L1, k, j) * penalty * (abs(new) - abs(old))
            penalty_change += lasso + 0.5 * ridge * (old + new)
            loss_change += 0.5 * (before + after) * move
            curvature += (after - before + ridge) * move
            shift += center * move
            change = after - before - center * intercept_change + ridge
            store(state, MOVES + newest, k, j, move)
            store(state, CHANGES + newest, k, j, change)
            inverse = where(move == 0, 0, load(state, INVERSE_DIAGONAL, k, j))
            length = load(state, LENGTH, k, j)
            guessed += inverse * change * change
            along += inverse * length * change
            norm += inverse * length * length
        store(state, MOVES + newest, k, 0, load(state, MOVES + newest, k, 0) + shift)
        guessed -= along * along / (1 + norm)
    usable = curvature > FLAT
    store(memory, INVERSE_CURVATURES + newest, where(usable, 1 / curvature, 0))
    if rescale:
        latest = minimum(maximum(curvature / guessed, LEAST_SCALING), MOST_SCALING)
        scaling = load(memory, SCALING)
        updated = (1 - SCALING_RATE) * scaling + SCALING_RATE * latest
        store(memory, SCALING, where(usable, updated, scaling))
    return penalty_change, loss_change, curvature


@inner_kernel()
def trial_violation(state: Floats, penalty: Lanes) -> Lanes:
    """How far TRIAL is from the optimality conditions, in its worst standardised column."""
    worst = full_like(state, 0)
    for k in range(state.shape[1]):
        intercept_slope = load(state, TRIAL_GRADIENT, k, 0)
        for j in range(state.shape[2]):
            coef, l1 = load(state, TRIAL, k, j), load(state, L1, k, j) * penalty
            slope = load(state, TRIAL_GRADIENT, k, j) - load(state, MEAN, k, j) * intercept_slope
            slope += load(state, L2, k, j) * penalty * coef
            excess = where(coef == 0, abs(slope) - l1, abs(slope + where(coef < 0, -l1, l1)))
            worst = maximum(worst, excess * load(state, INVERSE_SD, k, j))
    return worst


@inner_kernel()
def approach_trial(state: Floats, share: Lanes) -> None:
    """Move COEF and GRADIENT that share of the way to TRIAL and its gradient."""
    for plane in range(2):
        for k in range(state.shape[1]):
            for j in range(state.shape[2]):
                old, new = load(state, COEF + plane, k, j), load(state, TRIAL + plane, k, j)
                store(state, COEF + plane, k, j, where(share == 1, new, old + share * (new - old)))


@inner_kernel()
def extrapolate(state: Floats, reach: float) -> None:
    """Put in TRIAL the point and gradient that the last two solutions foretell."""
    for k in range(state.shape[1]):
        shift = full_like(state, 0)
        for j in range(state.shape[2]):
            coef, slope = load(state, COEF, k, j), load(state, GRADIENT, k, j)
            ahead = coef + reach * (coef - load(state, LAST, k, j))
            trial = where((ahead * coef <= 0) & (load(state, L1, k, j) > 0), 0, ahead)
            shift += (trial - ahead) * load(state, CENTER, k, j)
            store(state, TRIAL, k, j, trial)
            ahead = slope + reach * (slope - load(state, LAST_GRADIENT, k, j))
            store(state, TRIAL_GRADIENT, k, j, ahead)
            store(state, LAST, k, j, coef)
            store(state, LAST_GRADIENT, k, j, slope)
        store(state, TRIAL, k, 0, load(state, TRIAL, k, 0) - shift)
