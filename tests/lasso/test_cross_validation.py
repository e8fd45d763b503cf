import itertools
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.metrics import log_loss

from benchmarks.matrices import load_matrix
from textlasso.families import class_probabilities, family_named
from textlasso.lasso import Problem, assign_folds, cross_validate, default_repeats, fit_path
from textlasso.support import progress
from textlasso.support.errors import InputError

FAMILIES = ["binomial", "gaussian", "multinomial"]


def example(family, noise=0.7, repeats=2, **options):
    random = np.random.default_rng(1)
    X = (random.random((240, 40)) < 0.2).astype(float)
    X[:, 0] = random.normal(2000, 10, len(X))
    y = X[:, 1] - X[:, 2] + (X[:, 0] - 2000) / 30 + noise * random.normal(size=len(X))
    if family != "gaussian":
        y = np.digitize(y, [0] if family == "binomial" else [-0.5, 0.5])
    return Problem(X, y, family, **options), assign_folds(y, family, None, 5, repeats)


@pytest.mark.parametrize("family", FAMILIES)
def test_held_out_predictions_are_those_of_a_fit_without_the_fold(family, monkeypatch):
    monkeypatch.setattr("textlasso.support.tall.CELLS_AT_ONCE", 1000)
    weights, factors = 1 + np.arange(240) % 3, np.arange(40) > 0
    problem, folds = example(family, weights=weights, penalty_factors=factors)
    result = cross_validate(problem, folds, [0.05, 0.02], tol=1e-9)
    X, y, out = problem.X, problem.y, folds[1] == 3
    alone = fit_path(Problem(X[~out], y[~out], family, weights[~out], factors), [0.02, 1e3], 1e-9)
    eta, null = X[out].toarray() @ alone.coef + alone.intercept[:, None]
    np.testing.assert_allclose(result.held_out(1)[1, out], eta, atol=1e-6)
    np.testing.assert_allclose(result.null_held_out()[1, out], null, atol=1e-6)
    loss = np.average(family_named(family).deviance(y[out], eta), weights=weights[out])
    assert result.fold_losses[1, 3, 1] == pytest.approx(loss)
    loss = np.average(family_named(family).deviance(y[out], null), weights=weights[out])
    assert result.null_fold_losses[1, 3] == pytest.approx(loss)
    assert result.fold_weights[1, 3] == weights[out].sum()


@pytest.mark.parametrize(
    ("family", "classes", "outputs"), [("binomial", 2, 1), ("multinomial", 3, 3)]
)
def test_deviance_is_twice_scikit_learns_log_loss(family, classes, outputs):
    y, eta = np.arange(30) % classes, np.random.default_rng(0).normal(size=(30, outputs))
    expected = 2 * log_loss(y, class_probabilities(eta))
    assert family_named(family).deviance(y, eta).mean() == pytest.approx(expected)


def test_repeats_do_not_shrink_the_standard_error():
    problem, folds = example("binomial", repeats=3)
    result = cross_validate(problem, folds, [0.05, 0.02], tol=1e-9)
    singles = [cross_validate(problem, one, [0.05, 0.02], tol=1e-9) for one in folds]
    np.testing.assert_allclose(result.se, np.mean([one.se for one in singles], axis=0), rtol=1e-5)


def test_the_paired_error_is_that_of_each_folds_gain_and_at_most_glmnets():
    problem, _ = example("gaussian", noise=0.05)
    result = cross_validate(problem, np.arange(240) % 5)
    gains = stats.sem(result.null_fold_losses[0, :, None] - result.fold_losses[0])
    assert (gains < result.se).any() and (gains > result.se).any()
    np.testing.assert_allclose(result.paired_se, np.minimum(gains, result.se), atol=1e-12)


def test_the_paired_rule_keeps_columns_that_a_hard_fold_would_hide():
    problem, folds = example("gaussian", noise=0.3, repeats=1)
    outlier = np.flatnonzero(problem.X[:, [1, 2]].sum(axis=1) == 0)[0]
    result = cross_validate(
        Problem(problem.X, problem.y + 12 * (np.arange(240) == outlier), "gaussian"), folds
    )
    assert not result.path.coef[result.index("1se")].any()
    assert result.path.coef[result.index("1se", paired=True), [1, 2]].all()
    assert result.index("min", paired=True) == result.index("min")


def test_the_own_grid_stops_after_the_turn_and_chooses_as_the_whole_grid_does():
    problem, folds = example("binomial")
    own = cross_validate(problem, folds)
    whole = cross_validate(problem, folds, fit_path(problem).lambdas)
    assert own.index("min") + 5 < len(own.loss) < 70
    assert not own.path.coef[0].any()
    assert (own.index("min"), own.index("1se")) == (whole.index("min"), whole.index("1se"))


def test_an_outlier_does_not_end_the_own_grid_before_the_least_loss():
    random = np.random.default_rng(0)
    X = 1.0 * (random.random((2000, 5)) < 0.3)
    y = X[:, 0] + 0.1 * random.normal(size=2000)
    X[0], y[0] = X.mean(axis=0), 300
    problem, folds = Problem(X, y, "gaussian"), np.arange(2000) % 10
    own = cross_validate(problem, folds)
    whole = cross_validate(problem, folds, fit_path(problem).lambdas)
    assert own.index(paired=True) == whole.index(paired=True)


def test_the_own_grid_goes_on_while_the_loss_falls():
    result = cross_validate(*example("gaussian", noise=0.005))
    assert result.path.lambdas[result.index("min")] < 0.005 * result.path.lambdas[0]


@pytest.mark.parametrize("include", [50.0, 0.038, 1e-7, 0.0])
def test_the_own_grid_holds_the_lambda_asked_for(include):
    path = cross_validate(*example("binomial"), include=include).path
    assert include in path.lambdas
    assert (np.diff(path.lambdas) < 0).all()


@pytest.mark.parametrize("family", ["binomial", "multinomial"])
def test_a_class_missing_from_a_training_fold_costs_the_capped_deviance(family):
    problem, folds = example(family, repeats=1)
    last = problem.y == problem.y.max()
    folds = np.where(last, 0, 1 + np.arange(240) % 3)
    result = cross_validate(problem, folds, [0.1, 0.02])
    np.testing.assert_allclose(result.fold_losses[0, 0], -2 * np.log(1e-5), rtol=1e-5)
    assert np.isfinite(result.held_out(1)).all()


def test_words_add_nothing_to_a_control_that_separates():
    problem, folds = example("binomial")
    X = np.column_stack([problem.y, problem.X.toarray()])
    result = cross_validate(Problem(X, problem.y, "binomial", None, np.arange(41) > 0), folds)
    assert not result.path.coef[:, 1:].any()
    assert result.loss.max() < 1e-4


@pytest.mark.parametrize("family", FAMILIES)
def test_jobs_and_concurrent_callers_change_nothing(family):
    problem, folds = example(family, repeats=5)
    with ThreadPoolExecutor(3) as pool:
        first, *others = pool.map(lambda jobs: cross_validate(problem, folds, jobs=jobs), [1, 2, 3])
    for other in others:
        np.testing.assert_array_equal(other.fold_losses, first.fold_losses)
        np.testing.assert_array_equal(other.refined_path().coef, first.refined_path().coef)


@pytest.mark.parametrize("scale", [1e-55, 1e-36, 1e36, 1e55])
@pytest.mark.parametrize("scaled", ["outcome", "columns", "penalty"])
def test_units_change_nothing(scaled, scale):
    problem, folds = example("gaussian")
    X, y = problem.X, problem.y
    a, b, c = (scale if scaled == part else 1 for part in ["outcome", "columns", "penalty"])
    plain = cross_validate(Problem(X, y, "gaussian", standardize=False), folds)
    result = cross_validate(
        Problem(b * X, a * y, "gaussian", None, np.full(40, c), 1, False), folds
    )
    assert (result.index(), len(result.loss)) == (plain.index(), len(plain.loss))
    np.testing.assert_allclose(result.path.lambdas / (a * b / c), plain.path.lambdas, rtol=1e-4)
    np.testing.assert_allclose(
        result.refined_path().coef * b / a, plain.refined_path().coef, atol=1e-4
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_merged_copies_of_rows_and_columns_give_the_same_fits(family, monkeypatch):
    problem, folds = example(family)
    X = problem.X[:, [1, 2, 3, 4, 1, 1, 2, 3, 4]].toarray() * [1, 1, 1, 2, 1, 1, 1, 1, 2]
    factors, weights = [1, 1, 1, 1, 1, 1, 1, 3, 1], np.arange(240) % 4
    problem = Problem(X, problem.y.round(), family, weights, factors, l1_ratio=0.5)
    merged = cross_validate(problem, folds, [0.1, 0.01], tol=1e-10)
    assert len(merged._solver.scaled.unit) == 5 and len(merged._solver.scaled.y) < 120
    monkeypatch.setattr("textlasso.lasso.solver.copies.LEAST_SHARE", 1)
    apart = cross_validate(problem, folds, [0.1, 0.01], tol=1e-10)
    np.testing.assert_allclose(merged.fold_losses, apart.fold_losses, rtol=1e-7)
    np.testing.assert_allclose(merged.path.coef, apart.path.coef, atol=1e-7)
    np.testing.assert_allclose(merged.held_out(1), apart.held_out(1), atol=1e-6)


def test_thirty_long_texts_need_little_memory():
    random, columns = np.random.default_rng(0), 30_000
    texts = random.integers(30, size=(2, columns))  # each phrase stands in one or two
    texts[1, 3000:] = texts[0, 3000:]
    X = sparse.csr_array(
        (np.ones(texts.size, bool), (texts.ravel(), np.tile(np.arange(columns), 2)))
    )
    y = np.arange(30) % 2
    problem, folds = Problem(X, y, "binomial"), assign_folds(y, "binomial", repeats=10)
    cross_validate(problem, folds, 1)  # so that compiling is not counted
    tracemalloc.start()
    result = cross_validate(problem, folds, np.geomspace(0.2, 0.02, 10))
    result.held_out(9)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.path.coef[-1].any()
    assert peak < 1000 * columns


def test_a_path_stores_only_the_columns_that_it_uses():
    path = cross_validate(*example("multinomial"), [0.1, 0.05]).refined_path()
    assert path.used_coef.shape[1] < 20 and "coef" not in vars(path)
    np.testing.assert_array_equal(path.used, np.flatnonzero(path.coef.any(axis=(0, 2))))
    np.testing.assert_array_equal(path.at(1), path.coef[1])


def test_progress_is_reported():
    heard = []
    with progress.listening(lambda *report: heard.append(report)):
        cross_validate(*example("binomial"), np.geomspace(0.1, 0.01, 60))
    assert [done for _, done, total in heard if total == 60] == [0, 25, 50, 60]


@pytest.mark.parametrize("folds", [np.zeros(240, int), np.arange(5), np.arange(240) % 3 - 1])
def test_bad_folds_are_refused(folds):
    with pytest.raises(InputError, match="fold"):
        cross_validate(example("binomial")[0], folds)


def test_the_healthcare_list_hardly_depends_on_the_seed(corpora):
    X, y = load_matrix("healthcare")
    lists = []
    for seed in range(10):
        folds = assign_folds(y, "binomial", None, 10, default_repeats(len(y)), seed)
        result = cross_validate(Problem(X, y, "binomial"), folds)
        lists.append(set(np.flatnonzero(result.path.coef[result.index("1se")])))
    assert np.mean([len(a & b) / len(a | b) for a, b in itertools.combinations(lists, 2)]) >= 0.8


@pytest.mark.parametrize("copies", [1, 3])
def test_columns_beside_the_matrix_act_as_its_last_ones(copies, monkeypatch):
    monkeypatch.setattr("textlasso.support.tall.CELLS_AT_ONCE", 1000)
    problem, folds = example("binomial")
    cells = np.tile(problem.X.toarray(), (copies, 1))
    words, others = np.tile(cells[:, 2:], copies), cells[:, :2]
    X = np.hstack([words, others])
    y, folds = np.tile(problem.y, copies), np.tile(folds, copies)
    whole, apart = (
        cross_validate(each, folds, [0.05, 0.02], tol=1e-9)
        for each in (Problem(X, y, "binomial"), Problem(words, y, "binomial", beside=others))
    )
    np.testing.assert_allclose(apart.path.coef, whole.path.coef, atol=1e-9)
    np.testing.assert_allclose(apart.held_out(1), whole.held_out(1), atol=1e-9)


@pytest.mark.parametrize("family", FAMILIES)
def test_slack_leaves_the_choice_alone_and_the_chosen_fit_is_refined(family):
    problem, folds = example(family)
    exact, loose = (cross_validate(problem, folds, slack=slack) for slack in (0, 0.01))
    index = loose.index()
    assert index == exact.index()
    # A step of the grid is 4.5%, so 1% of lambda is worth under a quarter of one.
    step = abs(np.diff(exact.loss[:30])).max()
    np.testing.assert_allclose(loose.loss[:30], exact.loss[:30], atol=step / 4)
    unit = problem.y.std() if family == "gaussian" else 1
    assert (loose.path.violation <= np.maximum(0.0101 * loose.path.lambdas / unit, 1e-5)).all()
    assert loose.path.violation[index] > 1e-5
    refined = loose.refined_path(index)
    assert refined.violation[index] <= 1e-6
    alone = fit_path(problem, refined.lambdas[[index]], 1e-9)
    np.testing.assert_allclose(refined.at(index), alone.at(0), atol=1e-4)


def test_many_rows_get_every_other_lambda_and_a_choice_within_one_step(monkeypatch):
    problem, folds = example("binomial")
    fine = cross_validate(problem, folds)
    monkeypatch.setattr("textlasso.lasso.cross_validation.MANY_ROWS", len(problem.y))
    coarse = cross_validate(problem, folds)
    shared = min(len(coarse.loss), len(fine.loss) // 2)
    np.testing.assert_allclose(coarse.path.lambdas[:shared], fine.path.lambdas[::2][:shared])
    np.testing.assert_allclose(coarse.loss[:shared], fine.loss[::2][:shared], rtol=1e-3)
    assert 2 * coarse.index() - fine.index() in (0, 1)
    assert coarse.index("min") + 3 <= len(coarse.loss) - 1 < len(fine.loss) / 2 + 5


@pytest.mark.parametrize("l1_ratio", [1, 0.2])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_tall_matrix_gives_the_same_fits_without_a_working_set(family, l1_ratio, monkeypatch):
    problem, folds = example(family, penalty_factors=np.arange(40) % 20, l1_ratio=l1_ratio)
    screened = cross_validate(problem, folds, tol=1e-8)
    monkeypatch.setattr("textlasso.lasso.solver.scaling.TALL", 1)
    whole = cross_validate(problem, folds, tol=1e-8)
    assert whole._solver.scaled.is_tall and not screened._solver.scaled.is_tall
    np.testing.assert_allclose(whole.path.lambdas, screened.path.lambdas, rtol=1e-6)
    np.testing.assert_allclose(whole.fold_losses, screened.fold_losses, rtol=1e-5)
    np.testing.assert_allclose(whole.path.coef, screened.path.coef, atol=1e-5)
