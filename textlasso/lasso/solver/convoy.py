"""Up to eight fits of one problem, each on its own rows, that follow the path together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from textlasso.lasso.solver import descent, steps
from textlasso.lasso.solver.lanes import LANES, lane_empty, lane_zeros
from textlasso.lasso.solver.losses import Response
from textlasso.lasso.solver.rows import FIRST_COLUMN, Rows, add_moments
from textlasso.lasso.solver.scaling import ScaledProblem
from textlasso.lasso.solver.workspace import Workspace
from textlasso.support.arrays import Bools, Floats, Ints

# A column joins the working set if it would now enter at this share of the last lambda in view.
SCREEN = 0.9
# The Hessian is guessed anew once the working set has grown by this share.
NEW_SHARE = 0.3
# About a third of a second of work, after which Python gets its turn.
ENTRIES_PER_CALL = 3e8
ENTRIES_PER_ROW = 30  # what a row, or a column of the working set, costs beside its entries
LEAST_PASSES_PER_CALL = 10
# The state's room to grow, as a multiple and in slots. It takes no memory until it is used.
ROOM_TO_GROW, LEAST_ROOM = 3, 4096
NULL_PENALTY = 1e20  # stands for infinity, but times any weight it stays finite
# Passes at one lambda after which it is given up. Single precision then hands over to double.
PATIENCE = {"float32": 1_000, "float64": 20_000}
# A variance below this share of the mean square is rounding, and the column is constant.
LEAST_VARIANCE = 1e-10


class Goal(NamedTuple):
    """A lambda to solve at."""

    penalty: float | Floats  # one for all lanes, or one each
    tolerance: float
    reach: float = 0.0  # how many times the path's last move to expect


class Solution(NamedTuple):
    """Every lane's fit at one lambda."""

    columns: Ints
    coef: Floats  # K x slots x lanes
    scores: Floats


class Convoy:
    """`training` is fits x rows. The working set, `columns`, serves all lanes and only grows."""

    def __init__(self, scaled: ScaledProblem, training: Bools) -> None:
        self.scaled, self.size = scaled, len(training)
        problem, dtype = scaled.problem, scaled.dtype
        weights = np.empty((len(scaled.y), LANES))
        for lane, rows in enumerate(training):
            weights[:, lane] = scaled.merged_rows.signed_weights(problem.weights, rows)
        weights[:, self.size :] = weights[:, self.size - 1, None]  # spare lanes repeat the last fit
        self.response = Response(scaled.family, scaled.y, lane_empty(len(weights), dtype=dtype))
        self.response.weights[:] = weights
        self.constants = self._column_constants(np.maximum(weights, 0, out=weights))
        slots = FIRST_COLUMN + len(scaled.unit)
        self.gradient = lane_zeros(problem.outputs, slots, dtype=dtype)
        self.entries = lane_zeros(slots, dtype=dtype)
        self.columns: Ints = np.zeros(0, np.intp)
        self.fits = descent.Fits(
            state=lane_zeros(steps.PLANES, problem.outputs, FIRST_COLUMN, dtype=dtype),
            memory=lane_zeros(steps.ALONG_LENGTH + problem.outputs, dtype=dtype),
            scores=lane_zeros(descent.SCORES, dtype=dtype),
            counters=np.zeros(descent.COUNTERS, np.int64),
            patience=PATIENCE[dtype.name],
        )
        self.fits.state[steps.INVERSE_SD, :, 0] = 1
        self.fits.counters[descent.PASSES_SINCE_GUESS] = descent.PASSES_PER_GUESS
        self.fits.memory[steps.SCALING] = 1
        self.fits.scores[descent.LOSS] = np.inf
        self.fits.scores[descent.STEP_SIZE] = 1
        self.solutions: list[Solution] = []
        self.gave_up, self._unguessed = False, 0
        self._room = lane_zeros(0, dtype=dtype)
        self._admit(np.flatnonzero(scaled.is_tall | (scaled.penalty_factors == 0)))

    def _column_constants(self, weights: Floats) -> Floats:
        """The planes MEAN to L2 for every column, from each lane's training rows."""
        scaled, problem = self.scaled, self.scaled.problem
        moments = lane_zeros(2, FIRST_COLUMN + len(scaled.unit), dtype=np.float64)
        add_moments(scaled.rows, weights, moments[0], moments[1])
        mean, square = moments[:, FIRST_COLUMN:]
        square = np.where(scaled.has_values[:, None], square, mean)
        varies = square - mean**2 > LEAST_VARIANCE * square
        sd = np.sqrt(np.where(varies, square - mean**2, 1))
        scale = sd if problem.standardize else 1
        constants = lane_zeros(descent.CONSTANTS, moments.shape[1], dtype=scaled.dtype)
        constants[descent.MEAN, FIRST_COLUMN:] = mean
        constants[descent.INVERSE_SD, FIRST_COLUMN:] = varies / sd
        constants[descent.L1, FIRST_COLUMN:] = scaled.l1[:, None] * scale
        constants[descent.L2, FIRST_COLUMN:] = scaled.l2[:, None] * scale**2
        return constants

    def _admit(self, columns: Ints) -> None:
        """Add columns to the working set."""
        if not len(columns):
            return
        self._unguessed += len(columns)
        if self._unguessed > NEW_SHARE * len(self.columns):
            self.fits.counters[descent.PASSES_SINCE_GUESS] = descent.PASSES_PER_GUESS
            self._unguessed = 0
        slots, state = FIRST_COLUMN + columns, self._widened_state(len(columns))
        new, constants = state[:, :, -len(columns) :], self.constants[:, None, slots]
        new[steps.MEAN : steps.L2 + 1] = constants
        new[steps.GRADIENT] = new[steps.LAST_GRADIENT] = self.gradient[:, slots]
        new[steps.CENTER] = constants[descent.MEAN]
        new[steps.INVERSE_DIAGONAL] = (
            constants[descent.INVERSE_SD] ** 2 * state[steps.INVERSE_DIAGONAL, :, :1]
        )
        # This hides them from the check of outside columns. That check also finds the lambda at
        # which the path starts, and a tall matrix's penalised columns must be seen by it.
        if self.scaled.is_tall:
            slots = slots[self.scaled.penalty_factors == 0]
        self.constants[descent.INVERSE_SD, slots] = 0
        self.entries[slots] = 0
        self.columns = np.concatenate([self.columns, columns])
        self.fits = self.fits._replace(state=state)

    def _widened_state(self, more: int) -> Floats:
        """The state with `more` slots of zeros, in place if there is room: new pages are slow."""
        old = self.fits.state
        planes, outputs, width, _ = old.shape
        size = planes * outputs * (width + more)
        if len(self._room) < size:
            slots = min(max(ROOM_TO_GROW * (width + more), LEAST_ROOM), len(self.entries))
            self._room = lane_empty(planes * outputs * slots, dtype=old.dtype)
        state = self._room[:size].reshape(planes, outputs, -1, LANES)
        for plane in reversed(range(planes)):  # each moves up, onto those that have left
            state[plane, :, :width] = old[plane]
        state[:, :, width:] = 0
        return state

    def restart(self, columns: Ints, solution: Floats) -> None:
        """Forget the solutions, and go on from `solution` (lanes x K x slots)."""
        self._admit(np.setdiff1d(columns, self.columns))
        order = np.argsort(self.columns)
        slots = FIRST_COLUMN + order[np.searchsorted(self.columns, columns, sorter=order)]
        state, _, scores, counters, _ = self.fits
        state[steps.COEF] = 0
        state[steps.COEF][:, np.r_[:FIRST_COLUMN, slots]] = np.moveaxis(solution, 0, -1)
        scores[descent.STEP_SIZE] = scores[descent.IN_DOUBT] = 1
        counters[descent.PASSES_AT_LAMBDA] = 1  # so that nothing is extrapolated
        self.solutions.clear()

    def end(self) -> None:
        self.response = self.response._replace(weights=lane_zeros(0, dtype=self.scaled.dtype))

    def _working_set(self, workspace: Workspace, penalty: Floats) -> tuple[Rows, Rows]:
        """The matrix of the columns that may be in use down to `penalty`, and of those to check."""
        scaled = self.scaled
        if not scaled.is_tall:
            wanted = (SCREEN * penalty < self.entries).view(f"u{LANES}")  # by any lane
            self._admit(np.flatnonzero(wanted) - FIRST_COLUMN)
            return workspace.splitter.split(self.columns)
        if len(self.solutions) == 1:  # a guess made under the null penalty is of no use
            self.fits.counters[descent.PASSES_SINCE_GUESS] = descent.PASSES_PER_GUESS
        return scaled.rows, scaled.rows if penalty[0] > NULL_PENALTY / 2 else scaled.no_columns

    def advance(self, workspace: Workspace, plan: Sequence[Goal]) -> None:
        """Work for a while through `plan`, adding to `solutions`."""
        scaled, dtype = self.scaled, self.scaled.dtype
        penalties = lane_empty(len(plan), dtype=dtype)
        for lanes, goal in zip(penalties, plan, strict=True):
            lanes[:] = np.minimum(goal.penalty / scaled.lambda_unit, NULL_PENALTY)
        tolerances = np.array([goal.tolerance for goal in plan], float)
        reaches = np.array([goal.reach for goal in plan], float)
        inside, outside = self._working_set(workspace, penalties[-1])
        state = self.fits.state
        stretch = descent.Stretch(
            penalties,
            tolerances,
            reaches,
            solutions=lane_empty(len(penalties), *state.shape[1:3], dtype=dtype),
            scores=lane_zeros(len(penalties), len(self.fits.scores), dtype=dtype),
        )
        slots = FIRST_COLUMN + len(self.columns)
        work = (
            len(inside.one_slots) + len(inside.values) + ENTRIES_PER_ROW * (slots + len(scaled.y))
        )
        solved = descent.descend(
            inside,
            descent.Outside(outside, self.constants, self.gradient, self.entries),
            self.response,
            workspace.scratch,
            self.fits,
            stretch,
            LEAST_PASSES_PER_CALL + int(ENTRIES_PER_CALL / work / state.shape[1]),
        )
        for index in range(solved):
            found = Solution(self.columns, stretch.solutions[index], stretch.scores[index])
            self.solutions.append(found)
        violations = stretch.scores[:, descent.VIOLATION].max(axis=1)
        self.gave_up |= bool((violations > tolerances).any())
