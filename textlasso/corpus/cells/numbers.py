"""Numbers as people write them, parsed from their `level_key`. Anything else becomes NaN.

Arrow reads the plainest spellings in bulk, and the rest are parsed one by one.
"""

import math
import re

import numpy as np

from textlasso.support.arrays import Floats
from textlasso.support.arrow import Strings, floats, keep_where, matching

_NUMBERS = {
    mark: re.compile(
        rf"(?P<sign>[+−-]?)[$€£¥]? ?(?=[{mark}]?\d)"
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?:[{other} '’]\d{{2,3}})*[{other} '’]\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<power>e[+-]?\d{{1,3}})?(?: ?(?P<unit>[%$€£¥]))?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}


def parse_numbers(keys: Strings, decimal_mark: str) -> Floats:
    fraction = r"(\.\d+)?" if decimal_mark == "." else ""
    plain = matching(keys, rf"^-?\d{{1,300}}{fraction}$")
    numbers = np.empty(len(keys))
    numbers[plain] = floats(keep_where(keys, plain))
    numbers[~plain] = [_number(key, decimal_mark) for key in keep_where(keys, ~plain).to_pylist()]
    return numbers


def _number(key: str, decimal_mark: str) -> float:
    if not (parts := _NUMBERS[decimal_mark].fullmatch(key)):
        return math.nan
    whole = "".join(filter(str.isdigit, parts["whole"]))
    value = float(f"{whole}.{parts['fraction'] or 0}{parts['power'] or ''}")
    value /= 100 if parts["unit"] == "%" else 1
    return (value if parts["sign"] in "+" else -value) if math.isfinite(value) else math.nan
