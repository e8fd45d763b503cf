"""The generator's own draws. numba would compile each anew for every set of options of a caller."""

from numpy.random import Generator

from textlasso.support.jit import inner_kernel


@inner_kernel(fastmath=False, forceinline=False)
def uniform(rng: Generator) -> float:
    return rng.random()


@inner_kernel(fastmath=False, forceinline=False)
def normal(rng: Generator) -> float:
    return rng.standard_normal()


@inner_kernel(fastmath=False, forceinline=False)
def exponential(rng: Generator) -> float:
    return rng.standard_exponential()
