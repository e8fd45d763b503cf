"""What counts as a word."""

import random
from unicodedata import normalize

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from textlasso.support.arrow import TOKEN_END, strings
from textlasso.text import find_excerpts, make_recipe, terms_of
from textlasso.text.tokens.rules import TokenRules
from textlasso.text.tokens.splitting import tokenize


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("problem.It", "problem"),
        ("I'll say x-ray", "say ray"),
        ("won’t WON'T won`t won´t wonʼt", "wont"),
        ("'quoted' dogs' dog's", "quot dog"),
        ("covid19 in 2020", "covid19"),
        ("no nor not cannot against never will us", "no nor not cannot against never will us"),
        ("gov\xadern\u200ement ｇｏｖｅｒｎ 𝐠𝐨𝐯𝐞𝐫𝐧", "govern"),
        ("ﬁnal Obamacare™", "final obamacar"),
        ("left\0right\ud800half", "left right half"),
        ("word " + "z" * 301, "word"),
    ],
)
def test_default_recipe(terms, text, expected):
    assert terms(text) == set(expected.split())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one<br />two<P CLASS=big>three</p>", "one two three"),
        ('<a href="http://x.org/?a>b" target=_blank rel>link</a>', "link"),
        ("<!DOCTYPE html><!-- hidden --><style>p {color: red}</style>seen", "seen"),
        ("<script type='a'>var hidden;</script>seen<input disabled>", "seen"),
        ("tax < cost and gain > loss", "tax cost and gain loss"),
        ("tax<cost and gain>loss", "tax cost and gain loss"),
        ("love <3 this -> that", "love this that"),
        ("caf&eacute; don&#39;t &amp;quot;so&amp;quot; &lt;em&gt;yes&nbsp", "café dont so yes"),
        ("this&nothing&copy &madeup;", "this nothing copy madeup"),
        ("see https://a.org/b_c?d=e, WWW.x.com/y (bit.ly/abc) awww.cute", "see awww cute"),
    ],
)
def test_markup_goes_and_prose_stays(terms, text, expected):
    assert terms(text, language="none") == set(expected.split())


@pytest.mark.parametrize(
    "word", ["élève", "здравоохранение", "الحُكُومَة", "स्वास्थ्य", "việt", "정부", "안"]
)
def test_words_stay_whole_in_either_normal_form(count, word):
    counts = count([word, normalize("NFD", word), word.upper()], language="none")
    assert counts.terms == (word,)
    assert counts.spellings(0) == [(word, 3)]


@pytest.mark.parametrize(
    ("language", "variants"),
    [
        ("french", "L'État l’état état qu'état"),
        ("italian", "dell'Italia l’Italia Italia"),
        ("german", "Straße STRASSE"),
        ("romanian", "țară ţară"),
        ("russian", "ёлка елка"),
        ("none", "İzmir izmir"),
        ("none", "ΛΌΓΟΣ λόγος"),
    ],
)
def test_variants_are_one_term(terms, language, variants):
    assert len(terms(variants, language=language)) == 1


def test_french_keeps_an_apostrophe_that_is_no_elision(terms):
    assert terms("aujourd'hui", language="french") == {"aujourdhui"}


def test_emoji_are_optional_and_whole(terms):
    text = "yes👍👍🏽 ❤️❤ 👩‍👩‍👧 🇫🇷🇩🇪 © 🏳️‍🌈"
    assert terms(text) == {"yes"}
    assert terms(text, emoji=True) == {"yes", "👍", "❤", "👩‍👩‍👧", "🇫🇷", "🇩🇪", "🏳‍🌈"}


def test_hashtags_are_optional_and_unstemmed(terms):
    text = "#Voting #The #yes_2#no #1 # sharp#key"
    assert terms(text) == {"vote", "yes", "no", "sharp", "key"}
    assert terms(text, hashtags=True) == {"#voting", "#the", "#yes_2", "#no", "sharp", "key"}


def test_phrases_step_over_two_stop_words_at_most(count, terms):
    counts = count(["State of the\nUnion", "state of the union", "state-union"], ngrams=2)
    assert counts.terms == ("state", "state union", "union")
    assert counts.spellings(1) == [("state of the union", 2), ("state-union", 1)]
    assert terms("state of all the union", ngrams=2) == {"state", "union"}


@pytest.mark.parametrize(
    "between", [". ", ", ", " - ", "--", "\r\n\r\n", " 12 ", "<br>", " www.a.org ", " secret "]
)
def test_phrases_stop_at_punctuation_and_excluded_words(terms, between):
    assert terms(f"tax{between}cut", ngrams=2, exclude=["secrets"]) == {"tax", "cut"}


def test_phrases_stop_at_the_end_of_a_document(count):
    assert count(["tax", "cut", ""], ngrams=3).terms == ("cut", "tax")


def test_terms_of():
    assert terms_of("Insurance companies", make_recipe()) == ["insur", "compani"]
    assert terms_of("Insurance companies", make_recipe(ngrams=2)) == ["insur compani"]
    assert terms_of("Governments", make_recipe(ngrams=2)) == ["govern"]
    assert terms_of("the", make_recipe(ngrams=2)) == terms_of("", make_recipe()) == []


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text("ab'’ -.\n1éжक\u093f\u0301𐐀😀", max_size=20), min_size=1, max_size=4))
def test_tokens_agree_with_a_regular_expression(texts):
    pattern = r"\p{L}(?:[\p{L}\p{M}]|['’](?=\p{L}))*"
    tokens = tokenize(strings(texts), TokenRules(language="english", whole_words=False))
    for text, start, stop in zip(texts, tokens.indptr, tokens.indptr[1:], strict=False):
        assert tokens.spans[start:stop].decode() == regex.findall(pattern, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CO2 co₂ CO2's", "co2"),
        ("5G 401k 2A", "5g 401k 2a"),
        ("H-1B H1B h‑1b", "h1b"),
        ("COVID-19 covid19", "covid19"),
        ("PM2.5 in 2020.", "pm2.5"),
        ("U.S. U.S u.s.'s us", "u.s. us"),
        ("the U.N.'s U.S.-led", "u.n. u.s. led"),
        ("I.So a.Tax", "tax"),
        ("12 3.5 1,000 10:30 1990-91 $5 50%", ""),
        ("5-year", "year"),
    ],
)
def test_digits_and_initials_belong_to_their_words(terms, text, expected):
    assert terms(text) == set(expected.split())


def test_mentions_are_optional_and_whole(terms):
    text = "@Tax_Now, .@ann.bsky.social. (@bo@mastodon.social) meet @ noon"
    assert terms(text) == {"meet", "noon"}
    handles = {"@tax_now", "@ann.bsky.social", "@bo@mastodon.social"}
    assert terms(text, mentions=True) == {"meet", "noon"} | handles
    assert terms("tax @ann cut", ngrams=2) == {"tax", "cut"}


@pytest.mark.parametrize(
    ("language", "variants"),
    [
        ("turkish", "IŞIK ışık Işık"),
        ("turkish", "İZMİR izmir I\u0307zmir"),
        ("greek", "ΚΥΒΕΡΝΗΣΗ κυβέρνηση Κυβέρνηση"),
        ("none", "ΦΟΡΟΣ φόρος"),
        ("catalan", "l'escola escola"),
    ],
)
def test_case_folds_by_the_rules_of_the_language(terms, language, variants):
    assert len(terms(variants, language=language)) == 1


def test_turkish_keeps_its_two_letters_i_apart(terms):
    assert terms("SIK SİK", language="turkish", stemmer="none") == {"sık", "sik"}


@pytest.mark.parametrize("ngrams", [1, 2, 3])
def test_excluding_a_phrase_leaves_its_words(terms, ngrams):
    options = {"exclude": ["New York"], "ngrams": ngrams}
    assert terms("new taxes. york", **options) >= {"new", "tax", "york"}
    assert not any("new york" in term for term in terms("big New York taxes", **options))
    if ngrams == 1:
        assert terms("big New York taxes", **options) == {"big", "tax"}


def test_the_users_own_tokens_are_taken_as_they_are(terms):
    given_ = ["The", "running", "a", "12", "<b>", "don’t", "@ann", ">"]
    assert terms(" ".join(given_), pretokenized=True) == set(given_)
    listed = TOKEN_END.join(["New York", "tax_NOUN", ""])
    assert terms(listed, pretokenized=True) == {"New York", "tax_NOUN"}
    assert terms(listed, pretokenized=True, exclude=["New York"]) == {"tax_NOUN"}
    assert terms("a b", pretokenized=True, ngrams=2) == {"a", "b", "a b"}


@pytest.mark.parametrize(
    ("language", "text", "some"),
    [
        ("chinese", "我们认为政府不应该支付CO2费用。@小明", "我们 政府 支付 co2 费用"),
        ("japanese", "政府はコンピューターの費用を払う", "政府 コンピューター 費用"),
        ("thai", "รัฐบาลไม่ควรจ่าย", "รัฐบาล ไม่ ควร จ่าย"),
    ],
)
def test_scripts_without_spaces_are_segmented(terms, language, text, some):
    found = terms(text, language=language)
    assert found >= set(some.split()) and not found & {"小", "明", "小明"}
    word = some.split()[1]
    (excerpt,) = find_excerpts([strings([text])], make_recipe(language), [word])[word]
    assert excerpt.match == word and text.startswith(excerpt.before + word + excerpt.after)


@pytest.mark.parametrize("seed", range(3))
def test_runs_of_plain_words_end_at_any_other_byte(seed):
    """Their letters are judged eight at a time, and `{` and `@` lie just outside a to z."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("azmé", [9, 9, 9, 1], k=rng.randint(1, 20))) for _ in range(400)]
    gaps = rng.choices([" ", " ", " ", "  ", "{", " [", "! ", " ` ", "\x7f"], k=len(words))
    texts = ["".join(map(str.__add__, words[:n], gaps)).rstrip() for n in (400, 1, 2, 3)]
    found = tokenize(strings(texts), make_recipe())
    assert found.spans.decode() == words + words[:1] + words[:2] + words[:3]
    assert found.linked[1:400].tolist() == [gap.strip(" `") == "" for gap in gaps[:-1]]


def test_texts_with_a_token_in_every_byte_lose_none():
    tokens = tokenize(strings(["#" * 50] * 50), TokenRules(language="none", hashtags=True))
    assert tokens.spans.decode() == ["#"] * 2500
    assert tokens.indptr.tolist() == [*range(0, 2501, 50)]


def test_segmenting_keeps_texts_apart():
    texts = ["我们的", "", "政府\n\0@", "政府", "tax"]
    rules = TokenRules(language="chinese")
    tokens = tokenize(strings(texts), rules)
    alone = [tokenize(strings([text]), rules).spans.decode() for text in texts]
    assert tokens.spans.decode() == [word for words in alone for word in words]
    assert (tokens.indptr[1:] - tokens.indptr[:-1]).tolist() == [*map(len, alone)]
