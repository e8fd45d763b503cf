"""The memory that one thread needs, whichever fits it works on."""

from functools import cached_property

from textlasso.lasso.solver.lanes import lane_empty, lane_zeros
from textlasso.lasso.solver.losses import Scratch
from textlasso.lasso.solver.rows import FIRST_COLUMN
from textlasso.lasso.solver.scaling import ScaledProblem
from textlasso.lasso.solver.splitting import Splitter


class Workspace:
    def __init__(self, scaled: ScaledProblem) -> None:
        self.scaled = scaled
        rows, outputs = len(scaled.y), scaled.problem.outputs
        self.scratch = Scratch(
            eta=lane_empty(outputs, rows, dtype=scaled.dtype),
            residual=lane_empty(outputs, rows, dtype=scaled.dtype),
            partial=lane_zeros(FIRST_COLUMN + len(scaled.unit), dtype=scaled.dtype),
        )

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self.scaled.rows, self.scaled.one_counts, self.scaled.value_counts)
