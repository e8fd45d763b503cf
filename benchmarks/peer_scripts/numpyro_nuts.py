"""One chain of textlasso's lasso model under NumPyro's NUTS, on one core.

Usage: python numpyro_nuts.py FOLDER CORE. FOLDER holds X.npz (columns of unit variance), y.npy and
task.json. Each line of input is a number of seconds to go on for. The chain so far is then written
to FOLDER/chain-CORE.npz, and a line is printed. Only the iterations are on the clock.
"""

import json
import os
import sys
import time
from pathlib import Path

folder, core = Path(sys.argv[1]), int(sys.argv[2])
task = json.loads((folder / "task.json").read_text())
# Before any numeric library counts the cores.
os.sched_setaffinity(0, {core})

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402
import numpyro  # noqa: E402
import numpyro.distributions as dist  # noqa: E402
from numpyro.infer import NUTS, init_to_median  # noqa: E402
from scipy import sparse  # noqa: E402

X, y = sparse.load_npz(folder / "X.npz").toarray(), np.load(folder / "y.npy")
centred = jnp.asarray(X - X.mean(axis=0), dtype=jnp.float32)
classes = (int(y.max()) + 1,) if task["family"] == "multinomial" else ()
ones = jnp.ones((X.shape[1], *classes))


def model(centred):
    lam = jnp.sqrt(numpyro.sample("lambda2", dist.Gamma(task["shape"], task["rate"])))
    z = numpyro.sample("z", dist.Laplace(0 * ones, ones))
    if task["family"] == "gaussian":
        flat = dist.ImproperUniform(dist.constraints.real, (), ())
        sigma = jnp.exp(numpyro.sample("log_sigma", flat))
        mean = numpyro.sample("intercept", flat) + centred @ (sigma * z / lam)
        numpyro.sample("y", dist.Normal(mean, sigma), obs=y)
    elif classes:
        # Independent normals less their mean, which the likelihood does not see. Left in, it
        # would be hundreds of times wider than the rest, and lengthen every trajectory.
        intercept = numpyro.sample("intercept", dist.ZeroSumNormal(task["intercept_sd"], classes))
        numpyro.sample("y", dist.Categorical(logits=intercept + centred @ (z / lam)), obs=y)
    else:
        intercept = numpyro.sample("intercept", dist.Normal(0, task["intercept_sd"]))
        numpyro.sample("y", dist.Bernoulli(logits=intercept + centred @ (z / lam)), obs=y)


def draw_at(position):
    """Lambda, and then the coefficients."""
    lam, sigma = np.exp(position["lambda2"] / 2), np.exp(position.get("log_sigma", 0))
    return np.append(lam, sigma * position["z"] / lam)


sampler = NUTS(model, init_strategy=init_to_median)
state = sampler.init(jax.random.PRNGKey(core), task["warm_up"], model_args=(centred,))
step = jax.jit(lambda state, centred: sampler.sample(state, (centred,), {}))
jax.block_until_ready(step(step(state, centred), centred))

draws, clock, goal = [], [0.0], 0.0
for line in sys.stdin:
    goal += float(line)
    while clock[-1] < goal:
        start = time.perf_counter()
        state = jax.block_until_ready(step(state, centred))
        clock.append(clock[-1] + time.perf_counter() - start)
        draws.append(draw_at(jax.device_get(state.z)))
    np.savez(folder / f"chain-{core}.npz", draws=draws, clock=clock[1:])
    print(flush=True)
