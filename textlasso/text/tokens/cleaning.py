"""Leaves the author's own prose: without markup, URLs, quotations or the scars of an export.

Few documents need any one step. Each therefore looks for a cheap clue first, and its regular
expression or library sees only the documents that have it.
"""

import html
import re
from collections.abc import Callable
from functools import cache
from html.entities import html5

import numpy as np
import pyarrow.compute as pc

from textlasso.support.arrays import Bools
from textlasso.support.arrow import bools, from_numpy, matching, strings
from textlasso.text.batches import Texts, spans_of
from textlasso.text.strings import Spans
from textlasso.text.tokens.rules import TokenRules

# Text that was escaped twice is common. Only these three names are safe without their semicolon.
_ENTITY = re.compile(r"&(?:amp;){0,3}(#?[0-9A-Za-z]{1,32};|(?:amp|nbsp|quot)\b)", re.ASCII)

# A tag's first attribute must have a value or be a known switch, so "a<b and c>d" is prose.
_NAME = r"[a-z][\w:.-]*"
_VALUE = r"""\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>]+)"""
_SWITCH = "async|checked|controls|defer|disabled|hidden|itemscope|noshade|nowrap|open|selected"
_ATTRIBUTES = rf"(?:\s+(?:{_NAME}{_VALUE}|{_SWITCH})(?:\s*{_NAME}(?:{_VALUE})?)*)?\s*/?>"
_BLOCK = "blockquote|br|dd|div|dt|h[1-6]|hr|li|ol|p|pre|table|td|th|title|tr|ul"

_DOMAINS = ("com", "org", "net", "gov", "edu", "info", "io", "ly", "co", "uk", "de", "fr", "eu")
_URL_START = rf"(?:https?|ftp)://|\bwww\d?\.|\b(?:[a-z0-9-]+\.)+(?:{'|'.join(_DOMAINS)})/"
# RE2 takes the Kelvin sign for a k, and a clue does not.
_SLASH_CLUES = ("://", ".u", *(f"{domain}/" for domain in _DOMAINS))
_URL = rf"""(?i)(?:{_URL_START})(?:[^\s\pZ<>"]*[^\s\pZ<>".,;:!?)\]])?"""

# Arrow's RE2 never backtracks. Each construct that may be left unclosed has a pass to itself:
# in one pattern with the tags, every tag would restart the search for its end.
_HIDDEN = {
    r"(?s)<!--.*?-->": "<!--",
    rf"(?is)<script{_ATTRIBUTES}.*?</script\s*>": "</",
    rf"(?is)<style{_ATTRIBUTES}.*?</style\s*>": "</",
}
_BLOCK_TAG = rf"(?i)</?(?:{_BLOCK}){_ATTRIBUTES}"
_TAG = rf"(?i)<(?:/?{_NAME}{_ATTRIBUTES}|(?:!doctype|\?xml)[^<>]*>)"

_QUOTE_TAG = re.compile(r"(?i)(</?blockquote\b[^<>]*>|\[/?quote\b[^\[\]]*\])")
# ">50%", ">:(", ">.<" and the spoiler ">!" are the author's own.
_QUOTED_LINE = r"(?m)^[\t\pZ]*>(?:\.?$|[^\d=$€£:;_!.\n].*|\.[^<\n].*)"

# A capital after a small letter starts a word of its own, as in "anti-" and "American".
_LINE_END = r"[-\x{2010}\xad][ \t]*\r?\n[ \t]*"
_BROKEN_WORD = rf"(\pL){_LINE_END}(\p{{Ll}})|(\p{{Lu}}){_LINE_END}(\p{{Lu}})"

# The code pages that UTF-8 is misread in, and the first bytes of characters that give each away.
# The others would match too much sound text, such as "l’état" in Mac Roman.
_MISREADINGS = {
    "latin-1": bytes(range(0xC2, 0xF1)),
    "cp1252": bytes(range(0xC2, 0xF1)),
    "cp1250": b"\xc2\xc3\xc4\xc5\xe2\xf0",
    "cp1251": b"\xc2\xc3\xd0\xd1\xe2\xf0",
    "mac-roman": b"\xc2\xc3\xc4\xc5\xe2\xf0",
    "cp437": b"\xc2\xc3\xe2\xf0",
}
# The last byte of a closing quotation mark is no character in cp1252, and is often lost.
_CUT_QUOTE = re.compile(f"â€(?![\x80-\xbf{bytes(range(0x80, 0xA0)).decode('cp1252', 'ignore')}])")


def clean(texts: Texts, rules: TokenRules) -> Texts:
    texts = _edit(texts, _holding(texts, "&"), _each(_unescape, if_matching=_ENTITY.pattern))
    if rules.repair_encoding:
        beyond_ascii = ~bools(pc.string_is_ascii(texts))
        texts = _edit(texts, beyond_ascii, _each(_repair, if_matching=_mojibake()))
    has_lines = _holding(texts, "\n")  # of its own: a tag breaks no word
    texts = _edit(texts, _holding(texts, "<"), lambda marked: _strip_tags(marked, rules.quotes))
    if not rules.quotes:
        texts = _edit(texts, _holding(texts, "[/quote"), _each(_without_block_quotes))
        texts = replace(texts, _QUOTED_LINE, "", ">")
    if rules.rejoin_lines:
        texts = _edit(texts, has_lines, _rejoin)
    return _edit(texts, _may_link(texts), _substitution(_URL, "…"))


def replace(texts: Texts, pattern: str, replacement: str, *clues: str) -> Texts:
    """Replace a pattern that cannot match without one of the clues."""
    return _edit(texts, _holding(texts, *clues), _substitution(pattern, replacement))


def _substitution(pattern: str, replacement: str) -> Callable[[Texts], Texts]:
    return lambda texts: pc.replace_substring_regex(texts, pattern, replacement)


def _holding(texts: Texts, *clues: str) -> Bools:
    return _any_of(spans_of(texts), clues)


def _any_of(spans: Spans, clues: tuple[str, ...]) -> Bools:
    return np.asarray(np.any([spans.may_hold(clue) for clue in clues], axis=0))


def _may_link(texts: Texts) -> Bools:
    spans = spans_of(texts)
    found = spans.may_hold("/")
    found[found] = _any_of(spans[found], _SLASH_CLUES)
    return found | spans.may_hold("www")


def _edit(texts: Texts, chosen: Bools, change: Callable[[Texts], Texts]) -> Texts:
    if not chosen.any():
        return texts
    if chosen.all():
        return change(texts)
    mask = from_numpy(chosen)
    before = texts.filter(mask)
    after = change(before)
    if after is before or (after := after.cast(texts.type)).equals(before):
        return texts
    return pc.replace_with_mask(texts, mask, after)


def _each(change: Callable[[str], str], if_matching: str = "") -> Callable[[Texts], Texts]:
    """A step that runs in Python."""
    return lambda texts: _edit(
        texts,
        matching(texts, if_matching),
        lambda chosen: strings(map(change, chosen.to_pylist())),
    )


def _unescape(text: str) -> str:
    def character(entity: re.Match[str]) -> str:
        name = entity[1]
        return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")

    return _ENTITY.sub(character, text)


@cache
def _mojibake() -> str:
    """Matches the start of a misread character. ftfy judges the rest, at 3 MB a second."""
    # An à or a quotation mark that lost its last byte; and œ, š or ž read as Latin-1.
    patterns = [r"Ã |â€|[\x8a\x8c\x8e\x9a\x9c\x9e\x9f]"]
    for code_page, firsts in _MISREADINGS.items():
        of_two, of_more, next_ = (
            bytes(each).decode(code_page, "ignore")
            for each in (
                (byte for byte in firsts if byte < 0xE0),
                (byte for byte in firsts if byte >= 0xE0),
                range(0x80, 0xC0),
            )
        )
        patterns.append(f"(?:[{of_two}]|[{of_more}][{next_}])[{next_}]")
    return "|".join(patterns)


def _repair(text: str) -> str:
    from ftfy import fix_encoding

    return fix_encoding(_CUT_QUOTE.sub("â€\x9d", text))


def _strip_tags(texts: Texts, keep_quotes: bool) -> Texts:
    for pattern, clue in _HIDDEN.items():
        texts = replace(texts, pattern, " ", clue)
    if not keep_quotes:
        texts = _edit(texts, _holding(texts, "<blockquote"), _each(_without_block_quotes))
    texts = pc.replace_substring(texts, "<br />", "\n\n")  # often the only tag, and far quicker
    return replace(replace(texts, _BLOCK_TAG, "\n\n", "<"), _TAG, " ", "<")


def _without_block_quotes(text: str) -> str:
    """Quotations nest. One that is never closed stays, as its end is unknown."""
    kept: list[str] = []
    opened: list[int] = []
    for place, piece in enumerate(_QUOTE_TAG.split(text)):
        if place % 2 and piece[1] != "/":
            opened.append(len(kept))
        elif place % 2 and opened:
            del kept[opened.pop() :]
            piece = "\n\n"
        kept.append(piece)
    return "".join(kept)


def _rejoin(texts: Texts) -> Texts:
    return replace(texts, _BROKEN_WORD, r"\1\2\3\4", "-\n", "-\r", "- \n", "- \r", "\u2010", "\xad")
