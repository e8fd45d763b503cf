"""The samplers as scikit-learn estimators."""

import warnings
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from textlasso.bayes.sampling import sample_posterior
from textlasso.bayes.specification import PriorLambda, PriorName, Regression, SamplerSettings
from textlasso.families import GAUSSIAN, Family, family_of_classes
from textlasso.support.arrays import Bools, Floats, Ints
from textlasso.support.blas import one_blas_thread
from textlasso.support.errors import InputError


class _BayesianLasso(BaseEstimator):
    def __init__(
        self,
        prior_lambda: PriorLambda = "hyperprior",
        *,
        prior: PriorName = "lasso",
        standardize: bool = True,
        unpenalized: Any = None,
        chains: int = 4,
        draws: int | None = None,
        max_sweeps: int | None = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.prior_lambda = prior_lambda
        self.prior = prior
        self.standardize = standardize
        self.unpenalized = unpenalized
        self.chains = chains
        self.draws = draws
        self.max_sweeps = max_sweeps
        self.random_state = random_state
        self.n_jobs = n_jobs

    def to_arviz(self) -> Any:
        """The draws for ArviZ, labelled with the feature names if X had any."""
        check_is_fitted(self)
        labels = (getattr(self, name, None) for name in ("feature_names_in_", "classes_"))
        return self.posterior_.to_arviz(*labels)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @one_blas_thread()
    def _sample(self, X: Any, y: Floats | Ints, family: Family, groups: Any) -> None:
        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        settings = SamplerSettings(
            prior=self.prior,
            prior_lambda=self.prior_lambda,
            chains=self.chains,
            draws=self.draws,
            seed=int(seed),
            jobs=self.n_jobs,
            max_sweeps=self.max_sweeps,
        )
        if groups is not None:
            groups = pd.factorize(np.asarray(groups).ravel())[0]
            if (groups < 0).any():
                raise InputError("Some groups are missing. Give each such row a group of its own.")
        regression = Regression(X, y, family, self._unpenalized_mask(), groups, self.standardize)
        self.posterior_ = sample_posterior(regression, settings)
        self.draws_, self.summary_ = self.posterior_.draws, self.posterior_.summary
        self.converged_ = self.posterior_.converged
        self.lambda_ = float(np.median(self.draws_["lambda"]))
        if self.draws is None and not self.converged_:
            warnings.warn(" ".join(self.posterior_.notes), ConvergenceWarning, stacklevel=4)

    def _unpenalized_mask(self) -> Bools:
        mask = np.zeros(self.n_features_in_, dtype=bool)
        if self.unpenalized is not None:
            try:
                mask[list(self.unpenalized)] = True
            except (IndexError, TypeError) as error:
                raise InputError(
                    f"unpenalized must list column positions below {len(mask)}, or hold one "
                    f"boolean for each column, not {self.unpenalized!r}."
                ) from error
        return mask

    def _predictive(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self.posterior_.predict(validate_data(self, X, accept_sparse="csr", reset=False))


class BayesianLinearLasso(RegressorMixin, _BayesianLasso):
    """Park and Casella's Bayesian lasso, for a numeric outcome.

    Parameters
    ----------
    prior_lambda : the prior's rate: a number; "hyperprior" or a GammaPrior on its square, to learn
        it; or "marginal", by Monte Carlo EM. For "sparse" a number is 1 over the narrowest slab's
        width. It is not on the scale of the lasso's lambda.
    prior : "lasso", "horseshoe", or "sparse", which puts a point mass at zero.
    standardize : put the prior on columns of unit variance. Results are in the units of X.
    unpenalized : positions or a mask of the columns that get a weak normal prior instead.
    chains, draws, max_sweeps : `draws` are kept from each chain. None samples until convergence,
        or `max_sweeps`.
    random_state, n_jobs : the draws depend on the first alone.

    Attributes
    ----------
    coef_, intercept_ : posterior means
    lambda_ : posterior median
    draws_ : dict of chains x draws arrays: "coef", "intercept", "lambda", "sigma", "share"
    summary_ : medians, 95% intervals, sign probabilities, R-hat and effective sample sizes
    converged_, posterior_
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """With `groups`, the posterior allows for dependence among the rows of a group."""
        X, y = validate_data(self, X, y, accept_sparse="csc", y_numeric=True, ensure_min_samples=2)
        self._sample(X, y, GAUSSIAN, groups)
        self.coef_ = self.summary_.mean[:, 0]
        self.intercept_ = float(self.draws_["intercept"].mean())
        return self

    def predict(self, X: Any) -> Floats:
        """The posterior predictive mean."""
        return self._predictive(X)


class BayesianLogisticLasso(ClassifierMixin, _BayesianLasso):
    """The Bayesian lasso for two classes, or for more with one coefficient vector a class.

    Parameters and attributes are those of `BayesianLinearLasso`, less sigma. With three or more
    classes, the draws of "coef" and "intercept" have a last axis for the class.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """With `groups`, the posterior allows for dependence among the rows of a group."""
        X, y = validate_data(self, X, y, accept_sparse="csc", ensure_min_samples=2)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y holds only one class. At least two are needed.")
        self._sample(X, codes, family_of_classes(len(self.classes_)), groups)
        self.coef_ = self.summary_.mean.T
        self.intercept_ = np.atleast_1d(self.draws_["intercept"].mean(axis=(0, 1)))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Posterior predictive probabilities: averaged over the draws, not taken at `coef_`."""
        return self._predictive(X)

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]
