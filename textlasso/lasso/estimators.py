"""The cross-validated lasso as scikit-learn estimators."""

from collections.abc import Collection
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, is_classifier
from sklearn.model_selection import (
    KFold,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    check_cv,
)
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from textlasso.families import GAUSSIAN, Family, class_probabilities, family_of_classes
from textlasso.lasso.cross_validation import cross_validate
from textlasso.lasso.folds import assign_folds, default_repeats
from textlasso.lasso.problem import Problem
from textlasso.lasso.solver import TOLERANCE
from textlasso.support.arrays import Floats, Ints, Sparse
from textlasso.support.blas import one_blas_thread
from textlasso.support.errors import InputError

# These, like scikit-learn's default of None, would ignore groups.
UNGROUPED = (KFold, StratifiedKFold, RepeatedKFold, RepeatedStratifiedKFold)


class _LassoCV(BaseEstimator):
    def __init__(
        self,
        *,
        lambdas: ArrayLike | None = None,
        cv: Any = 10,
        repeats: int | None = None,
        rule: Literal["1se", "min"] = "1se",
        l1_ratio: float = 1.0,
        penalty_factors: ArrayLike | None = None,
        standardize: bool = True,
        tol: float = TOLERANCE,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.lambdas = lambdas
        self.cv = cv
        self.repeats = repeats
        self.rule = rule
        self.l1_ratio = l1_ratio
        self.penalty_factors = penalty_factors
        self.standardize = standardize
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @one_blas_thread()
    def _fit(
        self, X: Sparse, y: Floats | Ints, family: Family, weights: ArrayLike | None, groups: Any
    ) -> None:
        problem = Problem(
            X, y, family, weights, self.penalty_factors, self.l1_ratio, self.standardize
        )
        fold_ids = self._fold_ids(problem, groups)
        result = cross_validate(problem, fold_ids, self.lambdas, tol=self.tol, jobs=self.n_jobs)
        path, chosen = result.refined_path(), result.index(self.rule)
        self.lambdas_, self.lambda_ = path.lambdas, float(path.lambdas[chosen])
        self.cv_loss_, self.cv_se_ = result.loss, result.se
        self.violation_ = float(path.violation.max())
        self.coef_: Floats = path.coef[chosen].T.copy()
        self.intercept_: Any = path.intercept[chosen].copy()
        if family.per_class:
            self.coef_path_, self.intercept_path_ = path.coef.swapaxes(1, 2), path.intercept
        else:
            self.coef_path_, self.intercept_path_ = path.coef[..., 0], path.intercept[:, 0]

    def _fold_ids(self, problem: Problem, groups: Any) -> Ints:
        X, y = problem.X, problem.y
        if groups is not None and np.shape(groups) != y.shape:
            raise InputError(
                f"There are {np.size(groups)} groups for {len(y)} rows. Give one a row."
            )
        if isinstance(self.cv, Integral):
            repeats = self.repeats
            if repeats is None:
                repeats = default_repeats(len(y), X.nnz * problem.outputs)
            return self._deal(problem, groups, int(self.cv), repeats)
        if _names_each_fold(self.cv):
            ids: Ints = np.unique(list(self.cv), return_inverse=True)[1][None]
            if ids.size != len(y):
                raise InputError(f"cv names {ids.size} folds for {len(y)} rows. Give one a row.")
        else:
            splitter = check_cv(self.cv, y, classifier=is_classifier(self))
            if groups is not None and type(splitter) in UNGROUPED:
                repeats = getattr(splitter, "n_repeats", 1)
                return self._deal(problem, groups, splitter.get_n_splits() // repeats, repeats)
            ids = _partitions(splitter.split(X, y, groups), len(y))
        if groups is not None:
            _check_groups_are_whole(ids, groups)
        return ids

    def _deal(self, problem: Problem, groups: Any, folds: int, repeats: int) -> Ints:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        return assign_folds(problem.y, problem.family, groups, folds, repeats, int(seed))

    def _linear_predictor(self, X: Sparse) -> Floats:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        return np.asarray(X @ self.coef_.T + self.intercept_)


def _names_each_fold(cv: Any) -> bool:
    """Whether `cv` is glmnet's foldid, and not a splitter or (train, test) pairs."""
    return isinstance(cv, Collection) and np.isscalar(next(iter(cv), None))


def _check_groups_are_whole(ids: Ints, groups: ArrayLike) -> None:
    _, firsts, members = np.unique(groups, return_index=True, return_inverse=True)
    if (ids != ids[:, firsts[members]]).any():
        raise InputError(
            "cv puts rows of one group in different folds. Give a number of folds, or a splitter "
            "that keeps groups whole, such as StratifiedGroupKFold."
        )


def _partitions(splits: Any, rows: int) -> Ints:
    """Fold numbers from (train, test) pairs, which must cover the rows once a repeat."""
    repeats: list[Ints] = []
    valid, everyone = True, np.arange(rows)
    for train, test in splits:
        if not repeats or repeats[-1].min() >= 0:
            repeats.append(np.full(rows, -1))
        ids = repeats[-1]
        both = np.sort(np.concatenate([everyone[train], everyone[test]]))
        valid = valid and np.array_equal(both, everyone) and bool((ids[test] < 0).all())
        ids[test] = ids.max() + 1
    if not (valid and repeats and repeats[-1].min() >= 0):
        raise InputError(
            "cv must hold each row out once a repeat, and train on all the others. Give a number "
            "of folds, or a splitter such as KFold, GroupKFold or RepeatedStratifiedKFold."
        )
    return np.array(repeats)


class LogisticLassoCV(ClassifierMixin, _LassoCV):
    """Logistic or, for three or more classes, multinomial lasso with a cross-validated lambda.

    Parameters
    ----------
    lambdas : a grid to fit whole, on glmnet's scale; by default one that ends where the loss turns.
    cv : a number of stratified folds, each row's fold, a splitter, or (train, test) pairs. With
        groups, a splitter that ignores them, such as KFold, only says how many folds to deal.
    repeats : how often a number of folds is dealt; by default more often on smaller data.
    rule : "1se" for the largest lambda within a standard error of the least loss, or "min".
    l1_ratio : 1 for the lasso, less for the elastic net.
    penalty_factors : a multiplier of lambda for each column; 0 leaves it unpenalised.
    standardize : penalise coefficients of standardised columns. They are reported unscaled.
    tol : the violation of the optimality conditions at which a fit stops. The coefficients
        reported are refined to 1e-6 if `tol` is looser.
    random_state : seeds the folds.
    n_jobs : threads; by default one a core. The result does not depend on it.

    Attributes
    ----------
    coef_, intercept_, lambda_ : the chosen fit.
    lambdas_, coef_path_, intercept_path_ : the fit at each lambda.
    cv_loss_, cv_se_ : mean held-out deviance at each lambda, and its standard error.
    violation_ : the worst violation of the optimality conditions along the path.
    """

    def fit(
        self,
        X: Sparse,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows that share a value of `groups` are held out together."""
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self._fit(X, codes, self._family(), sample_weight, groups)
        return self

    def _family(self) -> Family:
        return family_of_classes(len(self.classes_))

    def decision_function(self, X: Sparse) -> Floats:
        eta = self._linear_predictor(X)
        return eta if self._family().per_class else eta[:, 0]

    def predict_proba(self, X: Sparse) -> Floats:
        eta = self._linear_predictor(X)
        return class_probabilities(eta)

    def predict(self, X: Sparse) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


class LinearLassoCV(RegressorMixin, _LassoCV):
    """Linear lasso with a cross-validated lambda.

    Parameters and attributes are those of `LogisticLassoCV`; the deviance is the squared error.
    """

    def fit(
        self,
        X: Sparse,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Rows that share a value of `groups` are held out together."""
        X, numbers = validate_data(self, X, y, accept_sparse="csr", y_numeric=True)
        self._fit(X, numbers.astype(np.float64), GAUSSIAN, sample_weight, groups)
        self.coef_, self.intercept_ = self.coef_[0], float(self.intercept_[0])
        return self

    def predict(self, X: Sparse) -> Floats:
        return self._linear_predictor(X)
