"""The runner: stopping, memory, seeds, awkward matrices, prediction and bad input."""

import signal
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse, special

from tests.bayes.kernels.oracles import Z_LIMIT, z_score
from textlasso.bayes import (
    GammaPrior,
    Regression,
    SamplerSettings,
    chains,
    sample_posterior,
    sampling,
)
from textlasso.bayes.standard_form import standard_form_of
from textlasso.support import progress
from textlasso.support.errors import InputError

FAMILIES = ["gaussian", "binomial", "multinomial"]


def problem(family, n=200, p=12, seed=0):
    rng = np.random.default_rng(seed)
    X = (rng.random((n, p)) < 0.3).astype(float)
    y = 3 * X[:, 0] - 2 * X[:, 1] + rng.logistic(size=n)
    return X, {"gaussian": y, "binomial": y > 0, "multinomial": np.digitize(y, [-1, 1])}[family]


def sample(X, y, family, unpenalized=None, **settings):
    return sample_posterior(Regression(X, y, family, unpenalized), SamplerSettings(**settings))


@pytest.mark.parametrize("prior", ["sparse", "lasso", "horseshoe"])
@pytest.mark.parametrize("family", FAMILIES)
def test_runs_until_converged_and_finds_the_signal(family, prior):
    posterior = sample(*problem(family), family, prior=prior)
    assert posterior.converged and not posterior.notes
    assert posterior.max_rhat < 1.01 and posterior.min_ess > 400
    coef = posterior.draws["coef"]
    contrast = coef[..., -1] - coef[..., 0] if family == "multinomial" else coef
    assert np.mean(contrast[..., 0] > 0) > 0.975 and np.mean(contrast[..., 1] < 0) > 0.975
    assert posterior.draws["coef"].shape[2:] == ((12, 3) if family == "multinomial" else (12,))
    assert ("sigma" in posterior.draws) == (family == "gaussian")


@pytest.mark.parametrize("family", FAMILIES)
def test_draws_depend_on_the_seed_alone(family):
    X, y = problem(family)
    first = sample(X, y, family, draws=50, jobs=1).draws["coef"]
    again = sample(sparse.csr_array(X), y, family, draws=50, jobs=3).draws["coef"]
    assert np.array_equal(first, again)
    assert not np.array_equal(first, sample(X, y, family, draws=50, seed=1).draws["coef"])
    assert not np.array_equal(first[0], first[1])


def test_the_callers_matrix_is_left_alone():
    X, y = problem("binomial")
    given = sparse.csc_array(X)
    sample(given, y, "binomial", draws=10)
    assert np.array_equal(given.toarray(), X)


def test_the_cap_is_stated_and_the_words_are_marked():
    posterior = sample(*problem("binomial"), "binomial", max_sweeps=60)
    assert posterior.sweeps == 60
    assert not posterior.converged and not posterior.summary.converged.any()
    assert "cap after 60 sweeps" in posterior.notes[0]
    assert "12 of 12 coefficients, lambda" in posterior.notes[0]


def test_chains_that_will_not_converge_stop_early_and_say_so(monkeypatch):
    """Two all but equal columns barely move once they are no longer drawn together."""
    monkeypatch.setattr("textlasso.bayes.standard_form.WIDEST_GAUSSIAN_BUNDLE", 1)
    X, _ = problem("gaussian", p=4)
    X[:, 1] = X[:, 0]
    y = X[:, 0] + X[:, 2] + 0.003 * np.random.default_rng(1).normal(size=200)
    posterior = sample(X, y, "gaussian", np.arange(4) < 2, max_sweeps=50_000)
    assert posterior.sweeps < 25_000 and "too slowly" in posterior.notes[0]
    assert posterior.summary.converged[:, 0].tolist() == [False, False, True, True]
    assert sample(X, y, "gaussian", np.arange(4) < 2, judges_all=False).converged


@pytest.mark.parametrize("draws", [None, 50])
def test_progress_has_one_total_and_never_goes_back(draws):
    heard = []
    regression = Regression(*problem("binomial"), "binomial", groups=np.arange(200) // 5)
    with progress.listening(lambda stage, done, total: heard.append((done, total))):
        posterior = sample_posterior(regression, SamplerSettings("horseshoe", draws=draws))
    done, totals = zip(*heard, strict=True)
    (total,) = set(totals) - {None}
    assert list(done) == sorted(done) and done[-1] == posterior.sweeps <= total


def test_a_long_run_is_thinned_into_bounded_memory(monkeypatch):
    monkeypatch.setattr(sampling, "MOST_CAPACITY", 40)
    posterior = sample(*problem("binomial"), "binomial", max_sweeps=1000)
    assert 500 < posterior.sweeps <= 1000
    assert 20 <= posterior.draws["coef"].shape[1] <= 40


def test_thinned_draws_are_evenly_spaced_sweeps(monkeypatch):
    monkeypatch.setattr(chains, "WORK_A_CALL", 40_000)  # calls that end between kept sweeps
    settings = SamplerSettings(chains=1)
    form = standard_form_of(Regression(*problem("binomial"), "binomial"), settings)
    whole, thinned = chains.DrawStore(form, 1, 60), chains.DrawStore(form, 1, 20)
    whole.extend(chains.Chains(form, settings), 42)
    runner = chains.Chains(form, settings)
    thinned.extend(runner, 20)
    thinned.thin()
    thinned.extend(runner, 11)
    assert np.array_equal(thinned.coef, whole.coef[:, 5::2])


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_rounding_errors_do_not_build_up_over_a_long_run(family):
    """Without signal, lambda wanders widely, and every stretch multiplies eta's errors."""
    X, _ = problem(family, n=30, p=5)
    settings = SamplerSettings(chains=8)
    form = standard_form_of(Regression(X, np.arange(30) % 2, family), settings)
    runner = chains.Chains(form, settings)
    runner.skip(10_000, "")
    for state in runner.states:
        exact = chains.linear_predictor(form, state.fitted, state.intercept)
        np.testing.assert_allclose(state.eta, exact, atol=1e-9)


def test_too_many_coefficients_are_refused():
    X = sparse.random_array((50, 150_000), density=0.02, rng=0)
    with pytest.raises(InputError, match="--min-df"):
        sample(X, np.arange(50) % 2, "binomial")


def test_ctrl_c_stops_the_chains_at_the_next_call(request):
    # A shell starts its background jobs with Ctrl-C ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    heard = []

    def listener(stage, done, total):
        heard.append(done)
        assert len(heard) <= 2
        if len(heard) == 2:
            signal.raise_signal(signal.SIGINT)

    X, y = problem("binomial", n=20_000)
    with progress.listening(listener), pytest.raises(KeyboardInterrupt):
        sample(X, y, "binomial", draws=1_000_000)
    assert heard[0] == 0 < heard[1] < 100


def test_strongly_correlated_columns_mix_because_they_are_drawn_together(monkeypatch):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 1)) + 0.03 * rng.normal(size=(100, 30))
    X[:, 1] = X[:, 0]
    y = 5 * X[:, 0] + rng.normal(size=100)
    posterior = sample(X, y, "gaussian")
    assert posterior.converged
    monkeypatch.setattr("textlasso.bayes.standard_form.WIDEST_GAUSSIAN_BUNDLE", 1)
    assert not sample(X, y, "gaussian", max_sweeps=posterior.sweeps).converged
    difference = posterior.draws["coef"][..., 0] - posterior.draws["coef"][..., 1]
    assert abs(z_score(difference, 0)) < Z_LIMIT


@pytest.mark.parametrize("family", ["gaussian", "binomial"])
def test_more_columns_than_rows(family):
    assert sample(*problem(family, n=40, p=120), family).converged


def test_separable_classes_give_a_finite_posterior():
    X, _ = problem("binomial", n=60, p=5)
    posterior = sample(X, X[:, 0], "binomial")
    assert posterior.converged
    assert 0 < posterior.summary.lower[0, 0] < posterior.summary.upper[0, 0] < np.inf


def test_an_exact_linear_fit_is_recovered():
    X, _ = problem("gaussian")
    posterior = sample(X, 2 * X[:, 0] + 1, "gaussian")
    np.testing.assert_allclose(posterior.summary.mean[:, 0], 2 * np.eye(12)[0], atol=1e-4)


def test_constant_columns_get_zero_and_change_nothing():
    X, y = problem("binomial")
    padded = sample(np.column_stack([np.zeros(200), X, np.full(200, 0.1)]), y, "binomial")
    assert np.array_equal(padded.summary.mean[1:-1], sample(X, y, "binomial").summary.mean)
    assert not padded.draws["coef"][..., [0, -1]].any()
    assert (
        padded.converged and padded.summary.p_positive[0, 0] == padded.summary.p_negative[0, 0] == 0
    )


def test_a_control_is_not_shrunk_whatever_its_units():
    X, y = problem("gaussian")
    X[:, 0] = 1e9 + 1000 * X[:, 0]
    posterior = sample(X, y, "gaussian", np.arange(12) == 0, prior_lambda=1e4)
    slope = np.polyfit(X[:, 0] - 1e9, y, 1)[0]
    # The weak prior takes off about a thousandth.
    assert posterior.summary.mean[0, 0] == pytest.approx(slope, rel=0.01)
    assert np.abs(posterior.summary.mean[1:]).max() < 0.01


@pytest.mark.parametrize("settings", [{}, {"prior_lambda": "marginal"}, {"prior": "sparse"}])
@pytest.mark.parametrize("family", FAMILIES)
def test_controls_alone(family, settings):
    posterior = sample(*problem(family, p=2), family, np.ones(2, bool), **settings)
    assert posterior.converged and posterior.summary.lower[0, -1] > 0


@pytest.mark.parametrize("prior", ["lasso", "horseshoe"])
def test_the_marginal_lambda_is_the_mode_of_its_posterior_under_a_flat_prior(prior):
    X, y = problem("binomial", p=20)
    flat = sample(X, y, "binomial", prior=prior, prior_lambda=GammaPrior(1e-3, 1e-6), draws=2000)
    chosen = sample(X, y, "binomial", prior=prior, prior_lambda="marginal", draws=10)
    assert 0.35 < np.mean(flat.draws["lambda"] < chosen.draws["lambda"][0, 0]) < 0.65


@pytest.mark.parametrize("family", FAMILIES)
def test_prediction_averages_over_the_draws(family):
    X, y = problem(family)
    posterior = sample(X, y, family, draws=100)
    eta = np.tensordot(X, posterior.draws["coef"], (1, 2)) + posterior.draws["intercept"]
    link = {"gaussian": lambda e: e, "binomial": lambda e: special.expit(np.stack([-e, e], 3))}
    expected = link.get(family, lambda e: special.softmax(e, axis=3))(eta).mean(axis=(1, 2))
    np.testing.assert_allclose(posterior.predict(sparse.coo_array(X)), expected, atol=1e-9)
    observed = y if family == "gaussian" else np.eye(y.max() + 1)[y.astype(int)]
    np.testing.assert_allclose(expected.mean(axis=0), observed.mean(axis=0), atol=0.03)
    with pytest.raises(InputError, match="12 columns"):
        posterior.predict(X[:, :3])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": np.full((200, 2), np.nan)}, "missing or infinite"),
        ({"X": np.ones((200, 2))}, "constant"),
        ({"X": np.ones((200, 0))}, "constant"),
        ({"X": np.ones(200)}, "table"),
        ({"y": np.zeros(200)}, "one value"),
        ({"y": np.arange(200) % 3}, "multinomial"),
        ({"y": np.arange(200) % 2 * 2}, "codes from 0 to 1"),
        ({"y": np.arange(5)}, "outcomes have shape"),
        ({"groups": np.arange(5)}, "groups have shape"),
        ({"weights": np.arange(200) - 1}, "weights are negative"),
        ({"weights": np.zeros(200)}, "weights are zero"),
        ({"weights": 1 + 1e7 * np.eye(200)[0]}, "nearly all the weight"),
        ({"family": "poisson"}, "family"),
    ],
)
def test_bad_data_are_named(change, message):
    X, y = problem("binomial")
    with pytest.raises(InputError, match=message):
        regression = Regression(**{"X": X, "y": y, "family": "binomial", **change})
        sample_posterior(regression, SamplerSettings())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("prior", "ridge"),
        *[("prior_lambda", value) for value in (0, np.nan, np.inf, "1se", None)],
        ("chains", 0),
        ("draws", 2.5),
        ("seed", -1),
    ],
)
def test_bad_settings_are_named(name, value):
    with pytest.raises(InputError, match=name):
        SamplerSettings(**{name: value})


def test_a_second_process_compiles_nothing_and_imports_little():
    for family in ("binomial", "multinomial"):
        sample(*problem(family), family, draws=10)
    script = """
import sys, numpy as np
from textlasso.bayes import *
from textlasso.bayes.kernels.sweep import _advance as advance
X, y = np.random.default_rng(0).random((30, 3)), np.arange(30)
for family, labels in [("gaussian", y), ("binomial", y % 2), ("multinomial", y % 3)]:
    regression = Regression(X.astype("f4"), labels, family, groups=y // 2)
    sample_posterior(regression, SamplerSettings(prior_lambda=1, draws=10))
    sample_posterior(Regression(X, labels, family), SamplerSettings("horseshoe", draws=10))
assert not advance.stats.cache_misses and len(advance.signatures) == 2
assert not {"sklearn", "scipy.stats", "matplotlib", "xarray"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
