import numba
import numpy as np
import pytest
from scipy import stats

from textlasso.bayes.kernels.strips import ROWS_A_TILT, SPARE_STRIPS, STRIPS, _density, strips
from textlasso.bayes.kernels.variates import inverse_gaussian, polya_gamma

# The ends of a row of strips, each side of the table's end at 32, and far into both tails.
ETAS = [0.0, 1e-8, 0.5, -2.0, 2.999, 3.0, -6.24, 15.0, 31.99, 32.0, -50.0, 150.0]


def many_polya_gammas(rng, eta, out, shape):
    return _fill(rng, strips(), eta, out, shape)


@numba.njit
def _fill(rng, table, eta, out, shape):
    for i in range(len(out)):
        out[i] = polya_gamma(rng, table, shape, eta)
    return out


@numba.njit
def many_inverse_gaussians(rng, inverse_mean, shape, out):
    for i in range(len(out)):
        out[i] = inverse_gaussian(rng, inverse_mean, shape)
    return out


@pytest.mark.parametrize("eta", ETAS)
def test_polya_gamma_matches_the_polyagamma_package(eta):
    oracle = pytest.importorskip("polyagamma")
    ours = many_polya_gammas(np.random.default_rng(0), eta, np.empty(100_000), 1.0)
    theirs = oracle.random_polyagamma(1, eta, size=100_000, method="devroye", random_state=1)
    assert stats.ks_2samp(ours, theirs).pvalue > 1e-3


@pytest.mark.parametrize(
    ("shape", "eta"),
    [
        *[(1.0, eta) for eta in (*ETAS, 1400.0, -1e6)],
        *[(shape, eta) for shape in (0.01, 0.4, 0.99, 2.5) for eta in (0.0, -2.0, 50.0)],
    ],
)
def test_polya_gamma_has_the_known_laplace_transform(shape, eta):
    draws = many_polya_gammas(np.random.default_rng(2), eta, np.empty(400_000), shape)

    def log_cosh(x):
        return np.logaddexp(x, -x)

    for t in np.array([0.2, 1, 5]) * max(4, 2 * abs(eta)):
        exact = np.exp(log_cosh(eta / 2) - log_cosh(np.sqrt(eta**2 / 4 + t / 2))) ** shape
        values = np.exp(-t * draws)
        assert abs(values.mean() - exact) < 4 * stats.sem(values)


@pytest.mark.parametrize("x", [0.1, 0.4, 0.63, 0.65, 1.0, 6.0])
def test_the_density_is_that_of_the_whole_series(x):
    n = np.arange(200) + 0.5
    density = np.sum((-1.0) ** (n - 0.5) * np.pi * n * np.exp(-((n * np.pi) ** 2) * x / 2))
    assert _density.py_func(x, 1.5) == pytest.approx(density * np.exp(-(1.5**2) * x / 2), 1e-12)


@pytest.mark.parametrize("row", [0, 1, 25, 100, 127])
def test_strips_of_one_area_hold_all_of_the_density(row):
    """A flaw in a tail or at the mode would be too small for a sample to show."""
    table, counts = strips()
    assert counts.max() <= STRIPS + SPARE_STRIPS
    edge, width, height, share = table[row, : counts[row]].T
    tilt, density = row / ROWS_A_TILT, np.vectorize(_density.py_func)
    assert np.abs(width) * height == pytest.approx(1 / (STRIPS * np.cosh(tilt)), 1e-12, 0)
    levels = density(edge + width * np.linspace(0, 1, 21)[:, None], tilt) / height
    assert (levels < 1 + 1e-12).all()
    assert (levels > share - 1e-12).all()
    lows, highs = np.sort([edge, edge + width], axis=0)[:, np.argsort(edge + width / 2)]
    assert np.array_equal(lows[1:], highs[:-1])
    assert density([lows[0], highs[-1]], tilt).max() < 1e-30 * height[0]


@pytest.mark.parametrize(
    ("inverse_mean", "shape", "exact"),
    [
        (2.0, 3.0, stats.invgauss(0.5 / 3, scale=3)),
        (1e-3, 1e4, stats.invgauss(0.1, scale=1e4)),
        (1e-14, 2.0, stats.levy(scale=2)),
        (0.0, 2.0, stats.levy(scale=2)),
    ],
)
def test_inverse_gaussian_is_exact_even_for_a_coefficient_of_zero(inverse_mean, shape, exact):
    draws = many_inverse_gaussians(np.random.default_rng(3), inverse_mean, shape, np.empty(50_000))
    assert stats.kstest(draws, exact.cdf).pvalue > 1e-3
