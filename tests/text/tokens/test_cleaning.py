"""What is the author's own prose, and what an export did to it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textlasso.text.strings import Spans
from textlasso.text.tokens import cleaning


@pytest.mark.parametrize(
    "reply",
    [
        "> theirs\n\nmine",
        "&gt; theirs\r\n&gt;&gt; theirs\r\nmine",
        "mine\n  >theirs\n>\n>...theirs",
        "<p>&amp;gt; theirs</p><p>mine</p>",
        "<blockquote class=x>theirs<blockquote>theirs</blockquote>theirs</BLOCKQUOTE>mine",
    ],
)
def test_quotations_go_unless_asked_for(terms, reply):
    assert terms(reply, language="none") == {"mine"}
    assert terms(reply, language="none", quotes=True) == {"mine", "theirs"}


def test_posts_that_are_all_quotation_get_a_note(count):
    flattened = ["&gt; theirs and then mine"] * 3 + ["mine"] * 90 + [" "] * 7
    (note,) = count(flattened).notes
    assert "3 of the 100" in note and "--quotes" in note
    assert count(flattened, quotes=True).notes == count(flattened[2:]).notes == ()


@pytest.mark.parametrize(
    "text", [">50% mine", ">:( mine", ">.< mine", ">!mine!<", "a > mine", "<blockquote>mine"]
)
def test_what_only_looks_like_a_quotation_stays(terms, text):
    assert terms(text, language="none") == {"mine"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("govern-\nment", "government"),
        ("govern- \r\n  ment GOVERN-\nMENT govern\xad\nment", "government"),
        ("édu-\ncation", "éducation"),
        ("anti-\nAmerican", "anti american"),
        ("first-\n\nsecond", "first second"),
        ("first -\nsecond", "first second"),
        ("first-<br>second", "first second"),
    ],
)
def test_words_broken_at_a_line_end_are_rejoined(terms, text, expected):
    assert terms(text, language="none") == set(expected.split())


@pytest.mark.parametrize("code_page", ["latin-1", "cp1252", "mac-roman"])
@pytest.mark.parametrize(
    "text", ["we don’t think it’s “fine”", "l’égalité à la dépense", "это очень плохо, don’t"]
)
def test_misread_utf8_gives_the_clean_terms(terms, text, code_page):
    """Programs drop the bytes that a code page lacks, or mark them."""
    if code_page == "cp1252" and "э" in text:
        text = text.replace("это", "да")  # one of its bytes is such, and the letter is gone
    for errors in ("ignore", "replace"):
        misread = text.encode().decode(code_page, errors)
        assert terms(misread, language="none") == terms(text, language="none")


@pytest.mark.parametrize("word", ["ausmaß“", "AMANHÃ é", "café’s", "Рёв", "NÃO", "Ångström"])
def test_sound_text_is_not_repaired(count, word):
    counts = count([word], language="none")
    assert counts.spellings(0)[0][0] in word.lower().replace("’", "'")


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text("aAwW<-*\n\r/é", max_size=40)), st.text("aw<-\n/é", min_size=1, max_size=4))
def test_no_clue_is_missed(texts, clue):
    found = Spans.of(texts).may_hold(clue)
    assert all(hit for hit, text in zip(found, texts, strict=True) if clue in text.lower())


def test_a_forums_quotations_go(terms):
    post = '[QUOTE="bob, post: 1"]waste [quote]fraud[/quote] abuse[/QUOTE]fairness'
    assert terms(post) == terms("fairness")


@pytest.mark.parametrize("domain", [*cleaning._DOMAINS, "COM", "u\N{KELVIN SIGN}"])
def test_every_domain_makes_a_link(terms, domain):
    assert terms(f"and/or example.{domain}/page", language="none") == {"and", "or"}
