"""Gives the slowest columns more leaps, so that a few words do not hold up all the others.

Every number of leaps leaves the posterior as it is. The numbers change only at a few checks, ever
further apart, and within a fixed allowance (Chimisov, Latuszynski and Roberts, 2018).
"""

import numpy as np

from textlasso.bayes.chains import Chains, sweep_work
from textlasso.support.arrays import Floats

# Effective draws for each sweep. With so many, a coefficient passes the first check.
QUICK = 0.3
MOST_LEAPS = 8
# The work that leaps may add to a sweep, as a share of its own: at one check, and at all of them.
SHARE_A_CHECK, SHARE_IN_ALL = 0.4, 1.0


class Focus:
    def __init__(self, chains: Chains) -> None:
        form, self.states = chains.form, chains.states
        rows = (np.diff(form.data.starts) + np.diff(form.data.gap_starts))[:-1]
        self.costs = form.classes * (2.0 * rows + 150)  # of one leap in each class
        self.work = 0 if form.data.gaussian else sweep_work(form)
        self.allowance = SHARE_IN_ALL * self.work

    def hasten(self, efficiency: Floats) -> None:
        """`efficiency` is each column's least effective draws for each sweep so far."""
        present = np.min([state.leaps for state in self.states], axis=(0, 1))
        wanted = np.minimum(np.ceil(QUICK / efficiency * np.maximum(present, 1)), MOST_LEAPS)
        slow = np.argsort(efficiency, kind="stable")[: np.count_nonzero(efficiency < QUICK)]
        spent = np.cumsum(((wanted - present) * self.costs)[slow])
        chosen = slow[spent <= min(SHARE_A_CHECK * self.work, self.allowance)]
        if len(chosen):
            self.allowance -= spent[len(chosen) - 1]
            for state in self.states:
                state.leaps[:, chosen] = wanted[chosen]
