import numpy as np
import pytest

from textlasso.bayes import Regression, SamplerSettings, sample_posterior
from textlasso.bayes.chains import Chains, sweep_work
from textlasso.bayes.focus import MOST_LEAPS, Focus
from textlasso.bayes.standard_form import standard_form_of


def words(classes, columns=60):
    rng = np.random.default_rng(0)
    return (rng.random((400, columns)) < 0.1).astype(float), rng.integers(classes, size=400)


def resting_chains(family):
    settings = SamplerSettings("sparse")
    regression = Regression(*words(3 if family == "multinomial" else 2), family)
    chains = Chains(standard_form_of(regression, settings), settings)
    for state in chains.states:
        state.leaps[:] = 0
    return chains


def test_only_slow_columns_leap_more_and_the_slowest_most():
    chains, efficiency = resting_chains("multinomial"), np.ones(60)
    efficiency[[3, 7]] = 0.001, 0.12
    Focus(chains).hasten(efficiency)
    expected = np.zeros((3, 60))
    expected[:, [3, 7]] = MOST_LEAPS, 3
    assert all(np.array_equal(state.leaps, expected) for state in chains.states)


@pytest.mark.parametrize("family", ["binomial", "gaussian"])
def test_leaps_at_most_double_the_work_and_a_number_has_none(family):
    chains = resting_chains(family)
    focus = Focus(chains)
    for _ in range(20):
        focus.hasten(np.linspace(0.01, 0.02, 60))
    added = (chains.states[0].leaps @ focus.costs).item() / sweep_work(chains.form)
    assert added == 0 if family == "gaussian" else 0.8 < added <= 1


def test_a_hastened_run_agrees_with_a_plain_one(monkeypatch):
    X, y = words(3, columns=8)
    X[y == 0, 0] = 0  # one class never has this word
    regression = Regression(X, y, "multinomial")
    plain = sample_posterior(regression, SamplerSettings("sparse", draws=3000, seed=1))
    monkeypatch.setattr("textlasso.bayes.focus.QUICK", 3.0)
    monkeypatch.setattr("textlasso.bayes.focus.SHARE_A_CHECK", 1.0)
    hastened = sample_posterior(regression, SamplerSettings("sparse"))
    variances = [p.draws["coef"].var(axis=(0, 1)) / p.summary.ess for p in (plain, hastened)]
    assert np.abs((plain.summary.mean - hastened.summary.mean) / np.sqrt(sum(variances))).max() < 4
