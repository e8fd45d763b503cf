"""Cross-validated paths on the same 10 folds and 100 lambdas, beside glmnet, adelie and skglm."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from benchmarks import peers
from benchmarks.common import Comparison, timed
from benchmarks.matrices import NUMBERS, SOURCES, load_matrix
from textlasso.families import family_of_classes
from textlasso.lasso import Problem, assign_folds, cross_validate
from textlasso.lasso.solver import TOLERANCE
from textlasso.support.arrays import Floats, Sparse
from textlasso.support.parallel import thread_count

SCRIPTS = Path(__file__).parent / "peer_scripts"
WORK = {"binomial": "CV path", "gaussian": "linear CV path", "multinomial": "multinomial CV path"}
LOSS_AGREEMENT = 0.02  # relative; the peers stop well short of convergence at the path's end


@dataclass(frozen=True)
class Run:
    name: str
    seconds: float
    loss: Floats
    coefficients: Floats  # K x lambdas x (1 + columns), the intercept first


def slopes(X: Sparse, residual: Floats) -> Floats:
    """The loss's gradient in the standardised columns of a 0/1 matrix."""
    share = X.mean(axis=0)[:, None]
    return (X.T @ residual / len(residual) - share * residual.mean(axis=0)) / np.sqrt(
        share * (1 - share)
    )


def targets(y: Floats, family: str) -> Floats:
    return np.eye(y.max() + 1)[y] if family == "multinomial" else y[:, None]


def worst_violation(X: Sparse, y: Floats, family: str, lambdas: Floats, run: Run) -> float:
    """Worked out here, in the same way for every program, from the coefficients alone."""
    worst = 0.0
    for penalty, coef in zip(lambdas, run.coefficients.transpose(1, 2, 0), strict=True):
        fitted = X @ coef[1:] + coef[0]
        if family != "gaussian":
            fitted = expit(fitted) if family == "binomial" else softmax(fitted, axis=1)
        residual = fitted - targets(y, family)
        slope, sign = slopes(X, residual), np.sign(coef[1:])
        excess = np.where(sign == 0, abs(slope) - penalty, abs(slope + penalty * sign))
        worst = max(worst, excess.max(), abs(residual.mean(axis=0)).max())
    return worst


def run_peer(name: str, command: list[object], folder: Path, columns: int) -> Run | None:
    """None if the peer gave up."""
    (folder / "seconds").unlink(missing_ok=True)
    # The peers run a fold on each core, which more threads would only disturb.
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    subprocess.run(list(map(str, command)), check=True, env=environment)
    if not (folder / "seconds").exists():
        return None
    seconds, loss, coef = (np.fromfile(folder / f) for f in ["seconds", "loss", "coefficients"])
    return Run(name, float(seconds[0]), loss, coef.reshape(-1, len(loss), columns + 1))


def run_peers(
    X: Sparse, y: Floats, family: str, folds: Floats, lambdas: Floats, runs: int
) -> tuple[Run, float]:
    """The fastest peer's run, and glmnet's violation. A peer is stopped once it is slower."""
    cores, by_column = thread_count(None), sparse.csc_array(X)
    arrays = {"starts": by_column.indptr, "rows": by_column.indices, "y": y}
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        for name, array in (arrays | {"folds": folds, "lambdas": lambdas}).items():
            array.astype(np.float64).tofile(folder / name)
        script = [peers.rscript(), SCRIPTS / "paths_glmnet.R", folder, family]
        finished = [
            run_peer(name, [*script, workers, runs], folder, X.shape[1])
            for name, workers in [("cv.glmnet", 1), (f"cv.glmnet, {cores} workers", cores)]
        ]
        best = min(filter(None, finished), key=lambda run: run.seconds)
        violation = worst_violation(X, y, family, lambdas, best)
        for peer in ["adelie", "skglm"] if family == "binomial" else []:
            script = [peers.python_with(peer), SCRIPTS / "paths_python.py", folder, peer]
            run = run_peer(peer, [*script, cores, best.seconds, violation], folder, X.shape[1])
            if run is not None and run.seconds < best.seconds:
                best = run
    return best, violation


def compare(name: str) -> Comparison:
    X, y = load_matrix(name)
    family = "gaussian" if SOURCES[name][1] in NUMBERS else family_of_classes(int(y.max()) + 1).name
    folds = assign_folds(y, family, None, 10, 1, 0)
    largest = abs(slopes(X, targets(y, family))).max()
    lambdas = np.geomspace(largest, largest / 100, 100)
    runs = 5 if X.nnz < 1e6 and family != "multinomial" else 1  # both sides keep their best
    peer, glmnet_violation = run_peers(X, y, family, folds, lambdas, runs)

    tol = min(TOLERANCE, glmnet_violation / (y.std() if family == "gaussian" else 1))
    cross_validate(Problem(X, y, family), folds, lambdas[:1], tol=tol)  # loads the kernels
    seconds, result = min(
        (
            timed(lambda: cross_validate(Problem(X, y, family), folds, lambdas, tol=tol))
            for _ in range(runs)
        ),
        key=lambda timing: timing[0],
    )
    coefficients = np.concatenate([result.path.intercept[:, None], result.path.coef], axis=1)
    ours = Run("textlasso", seconds, result.loss, coefficients.transpose(2, 0, 1))
    violation = worst_violation(X, y, family, lambdas, ours)
    gap = abs(ours.loss / peer.loss - 1).max()
    agreement = f"losses {gap:.2%}; violations {violation:.0e}, {glmnet_violation:.0e}"
    if gap > LOSS_AGREEMENT or violation > glmnet_violation:
        raise AssertionError(f"{name} disagrees with {peer.name}: {agreement}")
    return Comparison(WORK[family], name, peer.name, peer.seconds, seconds, "s", agreement)


def measure() -> list[Comparison]:
    rows = [compare(name) for name in SOURCES]
    mean = Comparison(
        work=WORK["binomial"],
        data="geometric mean of all",
        peer="the fastest on each",
        peer_value=geometric_mean(row.peer_value for row in rows),
        our_value=geometric_mean(row.our_value for row in rows),
        unit="s",
        agreement="as above",
    )
    return [*rows, mean]


if __name__ == "__main__":
    for row in map(compare, sys.argv[1:]) if sys.argv[1:] else measure():
        print(f"{row.ratio:.1f}x", row, flush=True)
