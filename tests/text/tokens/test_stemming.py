import random
import subprocess
import sys
from dataclasses import replace

import pytest
import Stemmer
from nltk.stem import LancasterStemmer, PorterStemmer, SnowballStemmer

from textlasso.text import make_recipe
from textlasso.text.languages import NEGATIONS, STEMMED, function_words
from textlasso.text.lexicon import Lexicon, lexicon_for
from textlasso.text.strings import Spans
from textlasso.text.tokens.stemming import STEMMER_NAMED, make_stemmer

WORDS = {
    "arabic": "الحكومات يكتبون كتبها بالمدرسة",
    "danish": "regeringerne sundheden",
    "dutch": "regeringen lichamelijke",
    "english": "governments generously",
    "finnish": "hallituksessa terveyden",
    "french": "gouvernements continuellement",
    "german": "regierungen häuser",
    "hungarian": "kormányok egészségben",
    "italian": "governi abbandonata",
    "norwegian": "regjeringene helsen",
    "portuguese": "governos nações",
    "romanian": "guvernele sănătatea",
    "russian": "правительства важная",
    "spanish": "gobiernos rápidamente",
    "swedish": "regeringarna hälsan",
}


def test_every_language_of_either_library_is_offered():
    assert set(STEMMED) == {name for name in Stemmer.algorithms() if "porter" not in name}
    assert set(STEMMER_NAMED["nltk"].languages) == set(SnowballStemmer.languages) - {"porter"}


@pytest.mark.parametrize("language", WORDS)
def test_stems_are_the_named_librarys(terms, language):
    words, text = WORDS[language].split(), WORDS[language].title()
    expected = set(Stemmer.Stemmer(language).stemWords(words))
    assert terms(text, language=language) == expected != set(words)
    expected = {SnowballStemmer(language).stem(word) for word in words}
    assert terms(text, language=language, stemmer="nltk") == expected


@pytest.mark.parametrize("language", NEGATIONS)
def test_negations_are_the_only_listed_words_that_stay(count, language):
    negations = set(NEGATIONS[language].split())
    assert negations <= function_words(language)
    negations |= {word for word in function_words(language) if word.endswith("n't")}
    # Romanian's entries with a hyphen are two words each to the tokeniser.
    listed = sorted(word for word in function_words(language) if "-" not in word)
    kept = count(listed, language=language).counts.sum(axis=1)
    assert {word for word, n in zip(listed, kept, strict=True) if n} == negations


@pytest.mark.parametrize(
    ("language", "size", "some"),
    [
        ("english", 174, "ourselves"),
        ("finnish", 229, "minulle näiksi ketkä joilta tällä"),
        ("french", 154, "cela ceci étant"),
        ("swedish", 114, "sitt"),
    ],
)
def test_the_lists_are_snowballs(language, size, some):
    assert len(function_words(language)) == size
    assert set(some.split()) <= function_words(language)


@pytest.mark.parametrize(
    ("name", "oracle"), [("porter", PorterStemmer()), ("lancaster", LancasterStemmer())]
)
def test_other_english_stemmers(terms, name, oracle):
    expected = {oracle.stem(word) for word in ("generously", "maximum", "government")}
    assert terms("generously maximum government's", stemmer=name) == expected


def test_arabic_stems_do_not_depend_on_earlier_words():
    rng = random.Random(0)
    words = ["".join(rng.choices("كتبهاونيلمة", k=rng.randint(3, 7))) for _ in range(500)]
    alone = [SnowballStemmer("arabic").stem(word) for word in words]
    assert list(map(make_stemmer("nltk", "arabic"), words)) == alone


@pytest.mark.parametrize("language", WORDS)
def test_any_run_of_letters_has_one_stem(language):
    rng = random.Random(1)
    letters = WORDS[language].replace(" ", "") + "eisßéжب"
    words = ["".join(rng.choices(letters, k=rng.randint(2, 7))) for _ in range(1000)]
    recipe = make_recipe(language, stop_words="none")
    stems = lexicon_for(recipe).look_up(Spans.of(words), 10**6)[1].decode()
    assert len(stems) == len(words) and all(stem.isalpha() for stem in stems)


def test_language_codes_and_case():
    assert make_recipe("DE") == make_recipe("German") == make_recipe("german")


def test_the_default_recipe_loads_no_heavy_package():
    script = """
import sys
from dataclasses import replace
from textlasso.support.arrow import strings
from textlasso.text import *
count_terms(lambda: [strings(["running &amp; naïve dogs"])], make_recipe())
loaded = {name.split(".")[0] for name in sys.modules} & {"nltk", "sklearn", "ftfy", "icu4py"}
assert not loaded and "scipy.stats" not in sys.modules, loaded
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("options", [{}, {"stemmer": "porter"}, {"pretokenized": True}])
def test_the_short_cut_for_plain_words_changes_nothing(options):
    recipe = make_recipe(exclude=["taxing"], **options)
    lexicon = Lexicon(replace(recipe, stems=frozenset({("cuts", "saved")})))
    tokens = ["x", "the", "taxes", "taxing", "cuts", "Cuts", "running", "don't", "co2", "été", ""]
    assert lexicon._judge_all(tokens) == [*map(lexicon._judge, tokens)]
