"""Effective draws a second of the worst parameter, lambda included, against NumPyro's NUTS.

Both sample the lasso prior's posterior on the same cores, with warm-up counted and compilation not.
textlasso runs until it has converged, and its diagnostics are on the clock. NUTS runs one chain on
each core until its worst effective sample size passes 100, and its diagnostics are off the clock.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from arviz_stats.base import array_stats
from scipy import sparse

from benchmarks.common import Comparison, timed
from benchmarks.matrices import load_matrix
from benchmarks.peers import python_with
from textlasso.bayes import Regression, SamplerSettings, sample_posterior
from textlasso.bayes.priors import INTERCEPT_SD
from textlasso.bayes.standard_form import StandardForm, standard_form_of
from textlasso.support.arrays import Floats, Sparse

SCRIPT = Path(__file__).parent / "peer_scripts" / "numpyro_nuts.py"
NUTS_WARM_UP = 150
ENOUGH_ESS = 100
# NUTS is first looked at after the least time, so that in a small case it is not all warm-up.
LEAST_SECONDS, MOST_SECONDS, SECONDS_A_LOOK = 20, 600, 10
LEAST_DRAWS = 50  # a chain; with fewer, neither an ESS nor a standard error can be estimated
LEAST_ESS = 20  # below this, a chain has not forgotten its start and its means prove nothing
AXES = {"chain_axis": 0, "draw_axis": 1}

CASES = {
    "healthcare": ("healthcare", "binomial"),
    "convote": ("convote", "binomial"),
    "rare": ("imdb, 3% positive", "binomial"),
    "imdb": ("imdb", "binomial"),
    "classes": ("debate-topics", "multinomial"),
    "linear": ("healthcare", "gaussian"),
}
MODELS = {"binomial": "logistic", "multinomial": "multinomial", "gaussian": "linear"}


@dataclass(frozen=True)
class Chains:
    """NUTS so far. Chains are cut to the shortest, and charged only for the part that is used."""

    draws: Floats  # chains x draws after the warm-up x parameters
    clock: Floats  # the chains' mean time at the end of each iteration, warm-up included

    @property
    def ess(self) -> float:
        return _worst_ess(self.draws) if self.draws.shape[1] >= LEAST_DRAWS else 0.0

    @property
    def is_hopeless(self) -> bool:
        """Past half of the warm-up, its latest pace would not give it the least draws in time."""
        done = len(self.clock)
        if done < NUTS_WARM_UP / 2:
            return False
        left = NUTS_WARM_UP + LEAST_DRAWS - done
        return bool(self.clock[-1] + left * np.diff(self.clock[-20:]).mean() > MOST_SECONDS)


def measure(names: tuple[str, ...] = tuple(CASES)) -> list[Comparison]:
    return [_compare(name, *CASES[name]) for name in names]


def _compare(name: str, data: str, family: str) -> Comparison:
    X, y = _rare_positives() if name == "rare" else load_matrix(data)
    if family == "gaussian":
        y = (y - y.mean()) / y.std()
    cores = sorted(os.sched_getaffinity(0))[:4]
    # Compiles the kernels, or loads them from the cache.
    toy = Regression(np.eye(6), np.arange(6) % len(np.unique(y)), family)
    sample_posterior(toy, SamplerSettings("lasso", draws=10))
    regression, settings = Regression(X, y, family), SamplerSettings("lasso", jobs=len(cores))
    our_seconds, posterior = timed(lambda: sample_posterior(regression, settings))
    if not posterior.converged:
        raise AssertionError(f"{data}: {posterior.notes}")

    form = standard_form_of(regression, settings)
    lam = posterior.draws["lambda"]
    coef = posterior.draws["coef"].reshape(*lam.shape, -1) * form.divisors.repeat(form.classes)
    ours = _identified(np.dstack([lam, coef]), form.classes)
    our_rate = _worst_ess(ours) / our_seconds

    with closing(_run_nuts(form, y, family, cores)) as looks:
        theirs = next(look for look in looks if _is_last(look))
    rate, agreement = _credit(ours, theirs)
    work = f"Bayesian {MODELS[family]} lasso"
    return Comparison(work, data, "NumPyro NUTS", rate, our_rate, "draws/s", agreement)


def _rare_positives() -> tuple[Sparse, Floats]:
    """5,000 reviews, of which 150 are positive."""
    X, y = load_matrix("imdb")
    rng = np.random.default_rng(0)
    sides = [rng.choice(np.flatnonzero(y == k), n, replace=False) for k, n in [(0, 4850), (1, 150)]]
    rows = np.concatenate(sides)
    return X[rows], y[rows]


def _identified(draws: Floats, classes: int) -> Floats:
    """Lambda and the coefficients; with many classes, each less its term's mean over them."""
    if classes == 1:
        return draws
    coef = draws[..., 1:].reshape(*draws.shape[:2], draws.shape[2] // classes, classes)
    contrasts = coef - coef.mean(axis=3, keepdims=True)
    return np.dstack([draws[..., 0], contrasts.reshape(draws[..., 1:].shape)])


def _run_nuts(form: StandardForm, y: Floats, family: str, cores: list[int]) -> Iterator[Chains]:
    """Ever longer chains. They wait while they are looked at."""
    task = {"family": family, "intercept_sd": INTERCEPT_SD, "warm_up": NUTS_WARM_UP}
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        folder = Path(name)
        sparse.save_npz(folder / "X.npz", sparse.csr_matrix(form.matrix), compressed=False)
        np.save(folder / "y.npy", y)
        (folder / "task.json").write_text(json.dumps(task | form.prior.hyperprior._asdict()))
        command = [python_with("numpyro"), SCRIPT, folder]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        processes = [
            stack.enter_context(subprocess.Popen([*command, str(core)], **pipes)) for core in cores
        ]
        seconds = LEAST_SECONDS
        while True:
            for process in processes:
                print(seconds, file=process.stdin, flush=True)
            if not all(process.stdout.readline() for process in processes):
                raise RuntimeError("NUTS has failed.")
            chains = [dict(np.load(folder / f"chain-{core}.npz")) for core in cores]
            length = min(len(chain["clock"]) for chain in chains)
            draws = np.array([chain["draws"][NUTS_WARM_UP:length] for chain in chains])
            clock = np.mean([chain["clock"][:length] for chain in chains], axis=0)
            yield Chains(_identified(draws, form.classes), clock)
            seconds = SECONDS_A_LOOK


def _is_last(chains: Chains) -> bool:
    return chains.ess > ENOUGH_ESS or chains.clock[-1] >= MOST_SECONDS or chains.is_hopeless


def _credit(ours: Floats, theirs: Chains) -> tuple[float, str]:
    """NUTS's effective draws a second, and how well it agrees."""
    ess, seconds = theirs.ess, float(theirs.clock[-1])
    if not ess:
        steps = len(theirs.draws) * len(theirs.clock)
        return steps / seconds, f"peer made only {steps} iterations in {seconds:.0f} s"
    means = _agreement(ours, theirs.draws) if ess >= LEAST_ESS else "too short to compare"
    return ess / seconds, f"{means}; peer's ESS {ess:.0f} in {seconds:.0f} s"


def _worst_ess(draws: Floats) -> float:
    return float(array_stats.ess(draws, method="bulk", **AXES).min())


def _agreement(ours: Floats, theirs: Floats) -> str:
    """Compare the posterior means in units of their Monte Carlo standard errors."""
    errors = [array_stats.mcse(draws, method="mean", **AXES) for draws in (ours, theirs)]
    z = (ours.mean(axis=(0, 1)) - theirs.mean(axis=(0, 1))) / np.hypot(*errors)
    typical, largest = np.sqrt(np.mean(z**2)), np.abs(z).max()
    text = f"means {typical:.2f} errors apart, at most {largest:.1f}"
    if not (typical < 1.3 and largest < 5):
        raise AssertionError(text)
    return text


if __name__ == "__main__":
    for row in measure(tuple(sys.argv[1:] or CASES)):
        print(f"{row.ratio:.1f}x", row, flush=True)
