import numpy  # noqa: F401 (loads BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from textlasso.support.blas import one_blas_thread


def fewest_threads():
    return min(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")


def test_the_limit_is_lifted_by_whoever_leaves_last():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, "blas"):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert fewest_threads() == 1
        second.__exit__(None, None, None)
        assert fewest_threads() == 2
