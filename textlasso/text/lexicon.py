"""Decides what each distinct token becomes, and remembers it so that it is stemmed only once."""

import re
from functools import lru_cache
from string import ascii_lowercase
from threading import Lock

import numpy as np

from textlasso.support.arrays import Ints
from textlasso.text.recipe import Recipe
from textlasso.text.strings import Spans, StringTable, grown
from textlasso.text.tokens.folding import fold, is_one_letter
from textlasso.text.tokens.stemming import make_stemmer

# A phrase steps over a SKIPPED token, such as a stop word, and ends at a BARRED one.
KEPT, SKIPPED, BARRED = range(3)
_SKIP, _BAR = "", " "  # what the table of terms holds for them, under the numbers 0 and 1
_AT_ONCE = 2000  # tokens, after which other threads get the GIL
_DIGIT_OR_DOT = re.compile(r"[\d.]")


class Lexicon:
    """One recipe's tokens and their terms, shared by the threads of a process."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._stem = make_stemmer(recipe.stemmer, recipe.language)
        self._saved_stems = dict(recipe.stems)
        self._stop_words = frozenset(recipe.stop_words)
        self._special = self._stop_words.union(self._saved_stems, ascii_lowercase)
        # An entry as it stands goes too, so that a term copied from a result can be excluded.
        self._excluded = {*map(self._phrase_of, recipe.exclude), *recipe.exclude}
        self.excluded_phrases = Spans.of(term for term in self._excluded if " " in term).hashes()
        self.passages = [list(map(self._name_of, passage.split())) for passage in recipe.cut]
        self._lock = Lock()
        self._forget()

    def look_up(self, tokens: Spans, memory: int) -> tuple[Ints, Spans]:
        """The fate of each token, and the terms of those KEPT.

        Once more than `memory` tokens are remembered, the lexicon starts afresh.
        """
        with self._lock:
            if len(self._tokens) > memory:
                self._forget()
            try:
                term_ids = self._learn(tokens)
            except BaseException:  # Ctrl-C must not leave tokens that have no term yet
                self._forget()
                raise
            terms = self._terms.strings[term_ids[term_ids > 1]]
        return np.where(term_ids > 1, KEPT, term_ids + SKIPPED).astype(np.int8), terms

    def shrink(self, memory: int) -> None:
        """Start afresh now if more than `memory` tokens are remembered."""
        self.look_up(Spans.of([]), memory)

    def _forget(self) -> None:
        self._tokens, self._terms = StringTable(), StringTable()
        self._terms.add(Spans.of([_SKIP, _BAR]))
        self._term_ids: Ints = np.zeros(0, np.int32)

    def _learn(self, tokens: Spans) -> Ints:
        known = len(self._tokens)
        ids = self._tokens.add(tokens)
        self._term_ids = grown(self._term_ids, len(self._tokens))
        for start in range(known, len(self._tokens), _AT_ONCE):
            new = self._tokens.strings[start : start + _AT_ONCE].decode()
            terms = Spans.of(self._judge_all(new))
            self._term_ids[start : start + len(new)] = self._terms.add(terms)
        return self._term_ids[ids]

    def _judge_all(self, tokens: list[str]) -> list[str]:
        """Most are plain a to z, which no rule changes, and go straight to the stemmer."""
        stem, special, excluded = self._stem, self._special, self._excluded
        is_ours = not self._recipe.pretokenized
        return [
            (_BAR if (term := stem(token) or token) in excluded else term)
            if is_ours
            and token.isascii()
            and token.isalpha()
            and token.islower()
            and token not in special
            else self._judge(token)
            for token in tokens
        ]

    def _judge(self, token: str) -> str:
        word = fold(token, self._recipe)
        if self.skips(word):
            return _SKIP
        term = self.term_of(word)
        return _BAR if not term or term in self._excluded else term

    def skips(self, word: str) -> bool:
        if word in self._stop_words:
            return True
        return word.isspace() if self._recipe.pretokenized else is_one_letter(word)

    def term_of(self, word: str) -> str:
        """The stem of a folded word, or nothing if it can have no term."""
        if self._recipe.pretokenized:
            return word
        if word in self._saved_stems:
            return self._saved_stems[word]
        if not word.isalpha():
            if word[:1] == "#" and not any(map(str.isalpha, word)):
                return ""
            if self._recipe.whole_words and _DIGIT_OR_DOT.search(word):
                return word.partition("'")[0]  # CO2's
            if not word[:1].isalpha():  # a hashtag, a mention or an emoji
                return word
        return (self._stem(word) or word).replace("'", "")

    def _phrase_of(self, entry: str) -> str:
        words = entry.split(" ")
        return " ".join(self.term_of(w) for w in words if len(words) == 1 or not self.skips(w))

    def _name_of(self, word: str) -> str:
        """What a word of a passage is matched by: its term, or itself if it has none."""
        term = self.term_of(word)
        return word if self.skips(word) or term in self._excluded else term


_lexicons = lru_cache(maxsize=4)(Lexicon)
_lexicons_lock = Lock()


def lexicon_for(recipe: Recipe) -> Lexicon:
    with _lexicons_lock:  # or two threads would each make one
        return _lexicons(recipe)
