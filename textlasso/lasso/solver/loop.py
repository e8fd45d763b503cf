"""Takes any number of fits of one problem down one sequence of lambdas, on all cores."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import DTypeLike

from textlasso.lasso.problem import Problem
from textlasso.lasso.solver import descent
from textlasso.lasso.solver.coefficients import Path, widen
from textlasso.lasso.solver.convoy import Convoy, Goal
from textlasso.lasso.solver.lanes import LANES
from textlasso.lasso.solver.scaling import ScaledProblem
from textlasso.lasso.solver.workspace import Workspace
from textlasso.support.arrays import Bools, Floats
from textlasso.support.errors import InputError
from textlasso.support.memory import give_back
from textlasso.support.parallel import Workers, stop_if_abandoned, thread_count

TOLERANCE = 1e-5
SINGLE_PRECISION_TOLERANCE = 1e-6
FINEST_TOLERANCE = 1e-13
STRETCH = 5  # lambdas that share a working set
WIDEST_STEP = 0.75  # lambdas that lie further apart get stepping stones between them
LAST_STONE = 1e-5  # of the first lambda: from there to 0 is one step
# The tolerance is at most this share of lambda, since a violation near lambda itself would leave
# the fit undetermined.
TOLERANCE_OF_LAMBDA = 0.05
# Each move foretold is shorter than the last, so that no coefficient drifts where the loss is flat.
MOST_REACH = 0.9


class Solver:
    """`training(fit)` gives each fit's rows. Step 0 is the model with no penalised column.

    The tolerance is `tol`, or `slack` times lambda where that is more.
    """

    def __init__(
        self,
        problem: Problem,
        training: Callable[[int], Bools],
        fits: int,
        tol: float,
        jobs: int | None,
        slack: float = 0.0,
    ) -> None:
        if not 0 < tol < math.inf:
            raise InputError(f"The tolerance is {tol}. Give a positive number, such as 1e-5.")
        self.problem, self.tol, self._slack = problem, max(tol, FINEST_TOLERANCE), slack
        self.finest = min(self.tol, SINGLE_PRECISION_TOLERANCE)
        self._training = training
        self._shares = np.array_split(np.arange(fits), math.ceil(fits / LANES))
        self._places = [
            (convoy, lane)
            for convoy, share in enumerate(self._shares)
            for lane in range(len(share))
        ]
        self._threads = min(thread_count(jobs), len(self._shares))
        self.workers = Workers(self._threads)
        self._plan: list[Goal] = [Goal(math.inf, self.finest)]
        self._start(np.float32 if tol >= SINGLE_PRECISION_TOLERANCE else np.float64)
        self._catch_up()
        # The lambda at and above which each fit selects nothing.
        tops = [convoy.entries.max(axis=0)[: convoy.size] for convoy in self.convoys]
        self.largest_lambdas = np.concatenate(tops, dtype=np.float64) * self.scaled.lambda_unit
        self._penalties = [float(self.largest_lambdas.max())]

    def _start(self, dtype: DTypeLike) -> None:
        self.scaled = ScaledProblem(self.problem, dtype)
        self._workspaces: dict[int, Workspace] = {}
        rows = (np.array([self._training(fit) for fit in share]) for share in self._shares)
        self.convoys = list(self.workers.map(partial(Convoy, self.scaled), rows))
        give_back()  # the workspaces come next, and are the peak

    def _catch_up(self) -> None:
        self.for_each(self.convoys, self._advance)
        if any(map(self._needs_double, self.convoys)):
            self._start(np.float64)
            self._catch_up()

    def _needs_double(self, convoy: Convoy) -> bool:
        return convoy.gave_up and self.scaled.dtype == np.float32

    def for_each(
        self, convoys: Sequence[Convoy], task: Callable[[Convoy, Workspace], None]
    ) -> None:
        """Each thread keeps to its convoys and one workspace, which may still be split for them."""

        def work(thread: int) -> None:
            if thread not in self._workspaces:
                self._workspaces[thread] = Workspace(self.scaled)
            for convoy in convoys[thread :: self._threads]:
                task(convoy, self._workspaces[thread])

        list(self.workers.map(work, range(min(self._threads, len(convoys)))))

    def end(self) -> None:
        """Visit no more lambdas, and free what that took for each row. The solutions stay."""
        self._workspaces.clear()
        for convoy in self.convoys:
            convoy.end()

    def _advance(self, convoy: Convoy, workspace: Workspace) -> None:
        while (solved := len(convoy.solutions)) < len(self._plan):
            stop_if_abandoned()
            end = math.ceil(solved / STRETCH) * STRETCH + 1
            convoy.advance(workspace, self._plan[solved:end])
            if self._needs_double(convoy):
                return

    def visit(self, lambdas: Floats) -> list[int]:
        """Solve at `lambdas`, which fall and lie below all earlier ones; return their steps."""
        found = [self._plan_step(float(penalty)) for penalty in lambdas]
        self._catch_up()
        return found

    def _plan_step(self, target: float) -> int:
        penalties = self._penalties
        while penalties[-1] > target:
            last = penalties[-1]
            penalty = (
                max(target, WIDEST_STEP * last) if last > LAST_STONE * penalties[0] else target
            )
            reach = (last - penalty) / (penalties[-2] - last) if len(penalties) > 1 else 0
            pull = penalty * self.problem.l1_ratio / self.scaled.y_unit
            tolerance = min(self.tol, TOLERANCE_OF_LAMBDA * pull)
            tolerance = max(tolerance, self._slack * pull, self.finest)
            self._plan.append(Goal(penalty, tolerance, min(reach, MOST_REACH)))
            penalties.append(penalty)
        return len(penalties) - 1

    def held_out_losses(self, step: int) -> Floats:
        """Each fit's mean deviance on the rows that it did not train on."""
        halves = [
            convoy.solutions[step].scores[descent.HELD_OUT_LOSS, : convoy.size]
            for convoy in self.convoys
        ]
        return np.concatenate(halves, dtype=np.float64) * 2 * self.scaled.y_unit**2

    def coefficients(self, step: int, fits: slice) -> tuple[Floats, Floats]:
        """Those fits' coefficients (fits x p x K) and intercepts (fits x K)."""
        parts = []
        for convoy, places in groupby(self._places[fits], itemgetter(0)):
            columns, coef, _ = self.convoys[convoy].solutions[step]
            lanes = [lane for _, lane in places]
            used, coef, intercept = self.scaled.restore(columns, np.moveaxis(coef, -1, 0)[lanes])
            parts.append((widen(coef, used, self.problem.width), intercept))
        coefs, intercepts = zip(*parts, strict=True)
        return np.concatenate(coefs), np.concatenate(intercepts)

    def path(self, fit: int, lambdas: Floats, steps: list[int]) -> Path:
        convoy, lane = self._places[fit]
        solutions = self.convoys[convoy].solutions
        # Within the tolerance, a fit could select a column at its largest lambda; the null cannot.
        steps = np.where(lambdas >= self.largest_lambdas[fit], 0, steps).tolist()
        widest = solutions[max(steps)]
        stacked = np.zeros((len(steps), *widest.coef.shape[:2]), self.scaled.dtype)
        for row, step in zip(stacked, steps, strict=True):
            row[:, : solutions[step].coef.shape[1]] = solutions[step].coef[..., lane]
        violation = [solutions[step].scores[descent.VIOLATION, lane] for step in steps]
        used, coef, intercept = self.scaled.restore(widest.columns, stacked)
        width = self.problem.width
        return Path(lambdas, width, used, coef, intercept, np.array(violation, np.float64))
