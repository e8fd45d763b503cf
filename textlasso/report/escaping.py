"""Keeps users' text from being obeyed by a terminal."""

import re

# Control characters start escape sequences, direction overrides reorder the rest of a line,
# and lone surrogates cannot be encoded.
_HARMFUL = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    r"""`text` with whatever a terminal would obey spelt out, as in `\x1b`. Line feeds stay.

    Square brackets stay too, so give rich the outcome as `Text` or with `markup=False`.
    """
    return _HARMFUL.sub(lambda found: ascii(found[0])[1:-1], text)
