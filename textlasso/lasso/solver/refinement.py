"""Tightens a fitted path, eight of its lambdas at once.

Coefficients need a finer tolerance than held-out losses do. Lowering it for the whole
cross-validation would nearly double the time; this adds a small fraction.
"""

import numpy as np

from textlasso.lasso.solver import descent
from textlasso.lasso.solver.coefficients import Path, widen
from textlasso.lasso.solver.convoy import Convoy, Goal
from textlasso.lasso.solver.lanes import LANES
from textlasso.lasso.solver.loop import Solver
from textlasso.lasso.solver.workspace import Workspace
from textlasso.support.arrays import Floats, Ints
from textlasso.support.memory import give_back
from textlasso.support.parallel import stop_if_abandoned

# Fixed, because a convoy's memory of earlier work must not depend on the number of jobs.
CONVOYS = 2


def refine_path(solver: Solver, rough: Path, chosen: Ints) -> Path:
    """`rough`, a fit of all rows, with the `chosen` lambdas at the solver's finest tolerance."""
    scaled = solver.scaled
    order = chosen[np.argsort(-rough.lambdas[chosen])]
    order = order[rough.violation[order] > solver.finest]
    batches: list[Ints] = [order[first : first + LANES] for first in range(0, len(order), LANES)]
    all_rows = np.ones((1, len(solver.problem.y)), bool)
    convoys = [Convoy(scaled, all_rows) for _ in batches[:CONVOYS]]
    give_back()

    refined: dict[int, Path] = {}

    def refine(convoy: Convoy, workspace: Workspace) -> None:
        for number in range(convoys.index(convoy), len(batches), CONVOYS):
            lanes = np.resize(batches[number], LANES)
            convoy.restart(*scaled.store(rough.at(lanes), rough.intercept[lanes]))
            while not convoy.solutions:
                stop_if_abandoned()
                convoy.advance(workspace, [Goal(rough.lambdas[lanes], solver.finest)])
            columns, solution, scores = convoy.solutions[0]
            fits = scaled.restore(columns, np.moveaxis(solution, -1, 0))
            violation = scores[descent.VIOLATION]
            refined[number] = Path(rough.lambdas[lanes], rough.width, *fits, violation)

    solver.for_each(convoys, refine)
    solver.end()
    return _best_of(rough, batches, [refined[number] for number in range(len(batches))])


def _best_of(rough: Path, batches: list[Ints], refined: list[Path]) -> Path:
    """At each lambda, the fit of least violation."""
    used = np.unique(np.concatenate([path.used for path in [rough, *refined]]))

    def aligned(path: Path) -> Floats:
        return widen(path.used_coef, np.searchsorted(used, path.used), len(used))

    coef, intercept, violation = aligned(rough), rough.intercept.copy(), rough.violation.copy()
    for batch, path in zip(batches, refined, strict=True):
        lanes = np.flatnonzero(path.violation[: len(batch)] < violation[batch])
        steps = batch[lanes]
        coef[steps], intercept[steps] = aligned(path)[lanes], path.intercept[lanes]
        violation[steps] = path.violation[lanes]
    return Path(rough.lambdas, rough.width, used, coef, intercept, violation)
