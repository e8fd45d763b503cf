"""Marks the words of scripts that are written without spaces, by ICU's dictionaries."""

import regex

from textlasso.support.arrow import strings
from textlasso.text.batches import Texts
from textlasso.text.languages import WORD_BREAK
from textlasso.text.tokens.rules import TokenRules

# Japanese's length and voicing marks belong to no script.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ーｰﾞﾟ\u3099\u309a\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_BETWEEN_TEXTS = "\ud800"  # which UTF-8 cannot hold


def segmenter_version() -> str:
    import icu4py

    return str(icu4py.icu_version)


def segment(texts: Texts, rules: TokenRules) -> Texts:
    """Put a WORD_BREAK around each such word. Other scripts, handles and hashtags stay whole."""
    from icu4py.breakers import WordBreaker

    prefix = r"[@＠]|(?<!\w)[#＃]" if rules.hashtags else "[@＠]"
    split = regex.compile(rf"(?<!{_UNSPACED}|{prefix})({_UNSPACED}+)").split
    # One call of each kind serves the whole batch. ICU's dictionaries are alike in every locale.
    pieces = split(_BETWEEN_TEXTS.join(texts.to_pylist()))
    runs = "\n".join(["", *pieces[1::2], ""])
    pieces[1::2] = WORD_BREAK.join(WordBreaker(runs, "en")).split("\n")[1:-1]
    return strings("".join(pieces).split(_BETWEEN_TEXTS)[: len(texts)])
